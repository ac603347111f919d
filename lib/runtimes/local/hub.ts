/** Brings a model from the Hugging Face Hub into the cache, as GGUF. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, join } from "node:path";
import { InputError, messageOf, RunError } from "../../errors.ts";
import { convert, isConvertible } from "./convert.ts";
import {
  cachePath,
  CONVERSION,
  type DownloadProgress,
  ggufParts,
  type HubModel,
} from "./protocol.ts";

interface HubFile {
  path: string;
  size: number;
  /** Only large files have this field. `oid` is their SHA-256. */
  lfs?: { oid: string };
}

const USUAL_QUANTISATION = "Q4_K_M";

/** The path of the model's GGUF file. Once that is in the cache, no network is used. */
export async function fetchModel(
  model: HubModel,
  onProgress: (progress: DownloadProgress) => void,
): Promise<string> {
  const variant = encodeURIComponent(model.choice ?? `default-${CONVERSION}`);
  const folder = cachePath(Deno.env, "models", model.repository, `${model.revision}-${variant}`);
  if (!existsSync(folder)) {
    // The folder gets its name only when it is whole. A killed run leaves a draft to go on with,
    // and the system frees its lock.
    const draft = `${folder}.partial`;
    await Deno.mkdir(join(folder, ".."), { recursive: true });
    using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
    await lock.lock(true);
    if (!existsSync(folder)) {
      await Deno.mkdir(draft, { recursive: true });
      await fill(draft, model, onProgress);
      await Deno.rename(draft, folder);
    }
  }
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name);
  return join(folder, names.filter(isGguf).sort()[0]);
}

async function fill(
  folder: string,
  model: HubModel,
  onProgress: (progress: DownloadProgress) => void,
): Promise<void> {
  const { repository, choice } = model;
  const files = new Map((await listFiles(model)).map((file) => [file.path, file]));
  const get = async (path: string): Promise<string> => {
    const file = files.get(path);
    if (!file) throw new InputError(`${repository} has no ${path}. ${adviceOn(repository)}`);
    const target = join(folder, basename(path));
    await download(model, file, target, onProgress);
    return target;
  };
  const getJson = async (path: string) => JSON.parse(await Deno.readTextFile(await get(path)));

  const ggufs = [...files.keys()].filter(isGguf);
  if (ggufs.length > 0 || choice) {
    for (const part of ggufParts(choose(ggufs, model))) await get(part);
    return;
  }
  const config = await getJson("config.json");
  const tokenizer = await getJson("tokenizer.json");
  if (!isConvertible(config, tokenizer)) {
    throw new InputError(
      `${repository} (architecture ${config.model_type}) has no GGUF file, and only the SmolLM2 ` +
        `family is converted. ${adviceOn(repository)}`,
    );
  }
  const { chat_template } = await getJson("tokenizer_config.json");
  const weights = await get("model.safetensors");
  const target = join(folder, `${basename(repository)}-F16.gguf`);
  await convert({ config, tokenizer, chatTemplate: chat_template, weights }, target);
  await Deno.remove(weights);
}

/** A long list comes in pages. Only a link's query is used, so that the token stays with our hub. */
async function listFiles(model: HubModel, query = "?recursive=true"): Promise<HubFile[]> {
  const page = await ask(model, `api/models/${model.repository}/tree/${model.revision}${query}`);
  const next = /<([^<>]+)>;\s*rel="?next/.exec(page.headers.get("link") ?? "")?.[1];
  const files: HubFile[] = await page.json();
  return next ? files.concat(await listFiles(model, new URL(next, page.url).search)) : files;
}

function isGguf(path: string): boolean {
  return /\.gguf$/i.test(path);
}

function adviceOn(repository: string): string {
  return `Name a repository of GGUF files (often ${repository}-GGUF), or a GGUF file's path.`;
}

/** The one model among a repository's GGUF files that the user means. */
function choose(paths: string[], { repository, choice }: HubModel): string {
  // An `mmproj` file is a model's image encoder.
  const models = paths.filter((path) => path === ggufParts(path)[0] && !path.includes("mmproj"));
  if (!choice && models.length === 1) return models[0];
  const wanted = choice ?? USUAL_QUANTISATION;
  if (models.includes(wanted)) return wanted;
  const ending = new RegExp(`(^|[-._/])${RegExp.escape(wanted)}(-\\d+-of-\\d+)?(\\.gguf)?$`, "i");
  const matches = models.filter((path) => ending.test(path));
  if (matches.length === 1) return matches[0];
  throw new InputError(
    `${repository} has ${matches.length} GGUF files for ${wanted}. ` +
      (models.length > 0
        ? `Write local:${repository}:FILE, with one of: ${models.join(", ")}`
        : adviceOn(repository)),
  );
}

/** Downloads a file, resuming from the bytes that `target` already has. */
async function download(
  model: HubModel,
  { path, size: total, lfs }: HubFile,
  target: string,
  onProgress: (progress: DownloadProgress) => void,
): Promise<void> {
  await using output = await open(target, "a");
  // Only a file with a checksum is safe to resume.
  let bytes = lfs ? (await output.stat()).size : 0;
  if (bytes < total) {
    const address = `${model.repository}/resolve/${model.revision}/` +
      path.split("/").map(encodeURIComponent).join("/");
    const response = await ask(model, address, bytes > 0 ? { range: `bytes=${bytes}-` } : {});
    if (response.status !== 206) await Deno.truncate(target, bytes = 0);
    let shownAt = 0;
    try {
      for await (const chunk of response.body!) {
        await output.appendFile(chunk);
        bytes += chunk.length;
        if (!lfs || bytes < total && Date.now() - shownAt < 200) continue;
        shownAt = Date.now();
        onProgress({ file: basename(path), bytes, total });
      }
      if (bytes < total) throw new Error("the connection closed");
    } catch (error) {
      throw new RunError(
        `The download of ${path} stopped (${messageOf(error)}). Run again to resume.`,
      );
    }
  }
  if (lfs && await sha256Of(target) !== lfs.oid) {
    await Deno.truncate(target);
    throw new RunError(`The download of ${path} is damaged: its SHA-256 is wrong. Run again.`);
  }
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}

async function ask(
  { repository }: HubModel,
  address: string,
  headers: Record<string, string> = {},
): Promise<Response> {
  const hub = (Deno.env.get("HF_ENDPOINT") || "https://huggingface.co").replace(/\/$/, "");
  // `fetch` drops the token when the hub redirects to another host.
  const token = Deno.env.get("HF_TOKEN");
  if (token) headers = { ...headers, authorization: `Bearer ${token}` };
  const { host } = new URL(hub);
  const response = await fetch(`${hub}/${address}`, { headers }).catch(() => {
    throw new RunError(
      `Cannot reach ${host} to download ${repository}. Check the network, set HF_ENDPOINT to a ` +
        "mirror, or give the path of a GGUF file.",
    );
  });
  if (response.ok) return response;
  await response.body?.cancel();
  // The hub does not tell a private repository from one that does not exist.
  if (![401, 403, 404].includes(response.status)) {
    throw new RunError(`${host} answered ${response.status} for ${repository}. Try again later.`);
  }
  throw new InputError(
    `${host} does not give ${repository} (status ${response.status}). Check its name and ` +
      "revision; a private or gated model needs HF_TOKEN.",
  );
}
