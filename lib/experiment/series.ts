/** A series: the experiments of one name in the default folders, or the tries in one `--out`. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hashOf } from "../hash.ts";
import { journalPath } from "../store/journal.ts";
import { projectFolder } from "./folders.ts";

const DEFAULT_FOLDER = /^(.*)-[\da-f]{8}$/;

/** The default output folder: `outputs/NAME-HASH`. */
export function defaultOut(name: string, hashed: unknown): string {
  const safeName = name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-+/, "").slice(0, 60);
  return join(projectFolder(), "outputs", `${safeName}-${hashOf(hashed).slice(0, 8)}`);
}

/** The series' name, if `out` has the form of a default folder, even one given with `--out`. */
function nameIn(out: string): string | undefined {
  return basename(dirname(out)) === "outputs" ? DEFAULT_FOLDER.exec(basename(out))?.[1] : undefined;
}

export function isDefaultFolder(out: string): boolean {
  return nameIn(out) !== undefined;
}

/** The path of a file that the tries of this folder's series share. */
export function seriesFile(out: string, file: string): string {
  const name = nameIn(out);
  return name === undefined ? join(out, file) : join(dirname(out), `${name}.${file}`);
}

/** The series' folders that hold a journal: `out` first, then the most recently used. */
export function foldersByLastUse(out: string): string[] {
  const usedAt = (folder: string): number =>
    statSync(journalPath(folder), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const others = foldersBeside(out).slice(1).filter((folder) => nameIn(folder) === nameIn(out))
    .sort((a, b) => usedAt(b) - usedAt(a));
  return [out, ...others].filter(usedAt);
}

/**
 * The folders whose answers this one may reuse, itself first. A name says nothing of the queries, so
 * those of every series in `outputs/` count. A folder that the user chose stands alone.
 */
export function foldersBeside(out: string): string[] {
  return [...new Set([out, ...entriesBeside(out).filter(isDefaultFolder)])];
}

export function triesFolder(out: string): string {
  return seriesFile(out, "tries");
}

/** The folders of recorded tries that may count against this folder's, its own first. */
export function triesFoldersBeside(out: string): string[] {
  const others = entriesBeside(out).filter((path) => path.endsWith(".tries"));
  return [...new Set([triesFolder(out), ...others])];
}

/** The file that a process locks while it counts the tries and records its own. */
export function triesLockFile(out: string): string {
  return isDefaultFolder(out) ? join(dirname(out), ".tries.lock") : join(triesFolder(out), ".lock");
}

function entriesBeside(out: string): string[] {
  if (!isDefaultFolder(out) || !existsSync(dirname(out))) return [];
  return readdirSync(dirname(out)).sort().map((name) => join(dirname(out), name));
}
