/** A series: the experiments of one name in the default folders, or the tries in one `--out`. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hashOf } from "../hash.ts";
import { projectFolder } from "./folders.ts";

const DEFAULT_FOLDER = /^(.*)-[\da-f]{8}$/;

/** `outputs/NAME-HASH`. */
export function defaultOut(name: string, hashed: unknown): string {
  const safeName = name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-+/, "").slice(0, 60);
  return join(projectFolder(), "outputs", `${safeName}-${hashOf(hashed).slice(0, 8)}`);
}

/** A default folder is known by its form, so that naming it with `--out` stays in its series. */
function nameIn(out: string): string | undefined {
  return basename(dirname(out)) === "outputs" ? DEFAULT_FOLDER.exec(basename(out))?.[1] : undefined;
}

/** The path of a file that the tries of this folder's series share. */
export function seriesFile(out: string, file: string): string {
  const name = nameIn(out);
  return name === undefined ? join(out, file) : join(dirname(out), `${name}.${file}`);
}

/** The folders of this one's series, itself among them. */
export function seriesFolders(out: string): string[] {
  const name = nameIn(out);
  if (name === undefined || !existsSync(dirname(out))) return [out];
  const beside = [...Deno.readDirSync(dirname(out))].map((entry) => join(dirname(out), entry.name));
  return [...new Set([out, ...beside.filter((folder) => nameIn(folder) === name).sort()])];
}
