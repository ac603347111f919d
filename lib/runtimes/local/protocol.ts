/** Code shared by the core and the local runtime. The core imports it, so it uses no packages. */
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";

/** The converter's version. Raise it when the output changes, so old answers are not reused. */
export const CONVERSION = 1;

/** Starts a line of the runtime's output that holds a `DownloadProgress` as JSON. */
export const PROGRESS = "progress ";

/** How many of a file's bytes have arrived. */
export interface DownloadProgress {
  file: string;
  bytes: number;
  total: number;
}

/** A model on the Hugging Face Hub. `choice` is a quantisation or a file's name. */
export interface HubModel {
  repository: string;
  revision: string;
  choice?: string;
}

export const DEFAULT_REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct";
const DEFAULT_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac";

/** Reads `OWNER/NAME[@REVISION][:CHOICE]`. Anything else is a path, and gives `null`. */
export function parseHubModel(text: string): HubModel | null {
  const match = /^(\w[\w.-]*\/\w[\w.-]*)(?:@(\w[\w.-]*))?(?::(.+))?$/.exec(text);
  if (!match || /\.gguf$/i.test(text) && !match[3]) return null;
  const [, repository, revision, choice] = match;
  const pinned = repository === DEFAULT_REPOSITORY ? DEFAULT_REVISION : "main";
  return { repository, revision: revision ?? pinned, choice };
}

/** Every file of a model: a large one comes as `NAME-00001-of-00003.gguf` and its siblings. */
export function ggufParts(path: string): string[] {
  const [, stem, count] = /^(.*)-\d{5}-of-(\d{5})\.gguf$/.exec(path) ?? [];
  if (!count) return [path];
  const part = (index: number) => `${stem}-${String(index + 1).padStart(5, "0")}-of-${count}.gguf`;
  return Array.from({ length: Number(count) }, (_, index) => part(index));
}

/** A path inside promptab's folder in the user's cache. */
export function cachePath(environment: Pick<Deno.Env, "get">, ...names: string[]): string {
  const base = environment.get("XDG_CACHE_HOME") || environment.get("LOCALAPPDATA") ||
    join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  return join(base, "promptab", ...names);
}
