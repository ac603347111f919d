/** Models that run on this machine. The heavy work is in a subprocess: `runtimes/local/`. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Environment } from "../../environment.ts";
import { InputError, messageOf, RunError } from "../../errors.ts";
import {
  cachePath,
  CONVERSION,
  DEFAULT_REPOSITORY,
  type DownloadProgress,
  ggufParts,
  parseHubModel,
  PROGRESS,
} from "../../runtimes/local/protocol.ts";
import type { ChatRequest, Reply, Transport } from "../../calls.ts";
import type { Model } from "../model.ts";
import { ProcessLost, Subprocess } from "../subprocess.ts";

export const DEFAULT_LOCAL_MODEL = `local:${DEFAULT_REPOSITORY}`;

/**
 * Reads `local:OWNER/NAME[@REVISION][:QUANTISATION or FILE]` or `local:PATH`, with no network.
 * A file's identity follows its content, not its place.
 */
export async function identifyLocalModel(
  spec: string,
  baseDir: string,
  environment: Environment = new Environment(),
): Promise<Model> {
  const name = spec.replace(/^local:/, "");
  const path = resolve(baseDir, name);
  const hub = parseHubModel(name);
  if (hub && !existsSync(path)) {
    const identity = `hub:${hub.repository}@${hub.revision}:${hub.choice ?? ""}:${CONVERSION}`;
    return { requestName: `local:${name}`, name, identity };
  }
  try {
    const parts = ggufParts(path);
    const checksums = await Promise.all(parts.map((part) => checksumOf(part, environment)));
    return {
      requestName: `local:${parts[0]}`,
      name: basename(path),
      identity: `gguf:${checksums}`,
    };
  } catch (error) {
    throw new InputError(
      `Cannot use the model ${spec}: ${messageOf(error)}. ` +
        "Give local:PATH of a GGUF file, or local:OWNER/NAME of a model on Hugging Face.",
    );
  }
}

/** Checksums every byte, since fine-tunes share a size and a header. The result is cached. */
async function checksumOf(path: string, environment: Environment): Promise<string> {
  const { size, mtimeNs, ctimeNs } = await stat(path, { bigint: true });
  const state = createHash("sha256").update([path, size, mtimeNs, ctimeNs].join()).digest("hex");
  const note = cachePath(environment, "checksums", state);
  const known = await Deno.readTextFile(note).catch(() => "");
  if (known) return known;

  const { crc32 } = await import("node:zlib");
  let crc: number | undefined;
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22 })) {
    if (crc === undefined && chunk.toString("latin1", 0, 4) !== "GGUF") break;
    crc = crc32(chunk, crc);
  }
  if (crc === undefined) throw new Error(`${path} is not a GGUF file`);
  const checksum = `${size}-${crc}`;
  // With a read-only cache, the next run only reads the file again.
  await Deno.mkdir(dirname(note), { recursive: true })
    .then(() => Deno.writeTextFile(note, checksum)).catch(() => {});
  return checksum;
}

/** Where a local transport reports what it is fetching. */
export interface LocalListeners {
  log(line: string): void;
  onDownload(progress: DownloadProgress): void;
}

/** Carries calls to local models, one at a time. The first call starts the runtime. */
export function localTransport(
  { log, onDownload }: LocalListeners,
  environment: Environment = new Environment(),
): Transport {
  const closing = new AbortController();
  let runtime: Subprocess | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let lastLines: string[] = [];
  /** Once set, waiting calls fail at once instead of each slowly meeting the same error. */
  let fatal: Error | undefined;

  function print(line: string): void {
    if (line.startsWith(PROGRESS)) onDownload(JSON.parse(line.slice(PROGRESS.length)));
    else lastLines = [...lastLines.slice(-7), line];
  }

  async function start(...flags: string[]): Promise<void> {
    const file = (name: string) =>
      fileURLToPath(new URL(`../../runtimes/local/${name}`, import.meta.url));
    lastLines = [];
    const args = [...flags, "--frozen", "--config", file("deno.json"), file("main.ts")];
    runtime = new Subprocess(args, print, { env: environment.toObject() });
    await runtime.request();
  }

  async function carryOut(request: ChatRequest, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    if (fatal) throw fatal;
    // Native code cannot be interrupted, so an abort ends the process. The next call starts another.
    const stop = () => runtime?.close();
    signal.addEventListener("abort", stop);
    try {
      if (!runtime?.alive) {
        await start("--cached-only").catch(() => {
          signal.throwIfAborted();
          log("Fetching the local runtime, node-llama-cpp (about 60 MB, once)");
          return start();
        });
      }
      return await runtime!.request<Reply>(request);
    } catch (error) {
      if (signal.aborted) throw error;
      if (error instanceof ProcessLost) {
        fatal = new RunError(
          [`The local model stopped: ${error.message}.`, ...lastLines].join("\n"),
        );
      } else if (error instanceof RunError) fatal = error;
      throw fatal ?? error;
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }

  return {
    send({ request }, callSignal) {
      const signal = AbortSignal.any([callSignal, closing.signal]);
      if (signal.aborted) return Promise.reject(signal.reason);
      return new Promise((resolve, reject) => {
        const abort = () => reject(signal.reason);
        signal.addEventListener("abort", abort);
        queue = queue.then(() => carryOut(request, signal)).then(resolve, reject)
          .finally(() => signal.removeEventListener("abort", abort));
      });
    },
    async close() {
      closing.abort(new RunError("The local model was closed."));
      await queue;
      await runtime?.close();
    },
  };
}
