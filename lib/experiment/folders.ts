/** Where the user is working, and the `.env` files there. */
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";
import { Environment } from "../environment.ts";
import { readText } from "../tables/text.ts";

export const PACKAGE_ROOT = resolve(fileURLToPath(new URL("../..", import.meta.url)));
export const EXAMPLE_SETTINGS = join(PACKAGE_ROOT, "data", "en", "settings.yaml");
export const NOTEBOOK_SETTINGS = join(PACKAGE_ROOT, "notebooks", "settings.yaml");

/** Where `outputs/` goes. The bundled notebooks share it with `deno task ab`. */
export function projectFolder(): string {
  return Deno.cwd() === join(PACKAGE_ROOT, "notebooks") ? PACKAGE_ROOT : Deno.cwd();
}

/** A path for people to read: relative when it lies under `folder`. */
export function shownPath(path: string, folder = Deno.cwd()): string {
  return path.startsWith(folder + sep) ? path.slice(folder.length + 1) : path;
}

export async function isFile(path: string): Promise<boolean> {
  return await Deno.stat(path).then((info) => info.isFile, () => false);
}

/** Reads each folder's `.env` afresh. The process's variables win, then the earlier folders. */
export async function readEnvironment(...folders: string[]): Promise<Environment> {
  let variables = {};
  for (const folder of new Set([...folders, Deno.cwd(), projectFolder()])) {
    const path = join(folder, ".env");
    if (await isFile(path)) variables = { ...parseEnv(await readText(path)), ...variables };
  }
  return new Environment(variables);
}
