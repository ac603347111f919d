/** Hashes every file of an app's project, since we cannot trace which ones the app reads. */
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, sep } from "node:path";

/** The hash of each file, by its absolute path. */
export type FileHashes = Map<string, string>;

const MOST_FILES = 20_000;
const MOST_BYTES = 200e6;
export const TOO_LARGE = "over 20,000 files or 200 MB";

const INSTALLED = /^(node_modules|(site|dist)-packages|.*\.egg-info)$/;
const CACHE = /^(\.git|__pycache__|\.(\w+_)?cache|\.DS_Store|.*\.(pyc|swp|tsbuildinfo))$/;
const LOG_OR_NOTEBOOK = /\.(log(\.[\d-]+)?|ipynb(_checkpoints)?)$/;
/** A folder that holds one of these is a virtualenv, a cache, or an experiment's results. */
const LEFT_OUT_MARKS = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "journal.sqlite"];
/** In a folder with this lock, the names that `BESIDE_RESULTS` matches are promptab's own files. */
const HISTORY_LOCK = ".history.lock";
const BESIDE_RESULTS = /^(\.history\.lock|history\.csv)$|.\.(tries|attachments|labels\.[\w-]+)$/;
export const ENV_FILE = /^\.env(\.|$)/;

/** Hashes the files under `root`, following symlinks. Returns `undefined` if over the limits. */
export function hashFiles(root: string, leftOut: string[]): FileHashes | undefined {
  const hashes: FileHashes = new Map();
  const ignored = new Set<string>();
  let bytes = 0;

  /** `above` holds the real paths of the folders on the way here, which a symlink may lead back to. */
  function visit(folder: string, above: string[]): boolean {
    const real = Deno.realPathSync(folder);
    if (above.includes(real)) return true;
    const names = namesIn(folder);
    const isRoot = folder === root;
    if (!isRoot && LEFT_OUT_MARKS.some((mark) => names.includes(mark))) return true;
    if (names.includes(".git") || (isRoot && names.includes(".gitignore"))) {
      for (const path of ignoredByGit(folder)) ignored.add(path);
    }
    const kindsLeftOut = [INSTALLED, CACHE, LOG_OR_NOTEBOOK];
    if (names.includes(HISTORY_LOCK)) kindsLeftOut.push(BESIDE_RESULTS);
    return names.every((name) => {
      const path = folder + sep + name;
      if (leftOut.includes(path) || (ignored.has(path) && !ENV_FILE.test(name))) return true;
      if (kindsLeftOut.some((kind) => kind.test(name))) return true;
      const info = unlessUnreadable(() => Deno.statSync(path));
      if (info?.isDirectory) return visit(path, [...above, real]);
      if (!info?.isFile) return true;
      bytes += info.size;
      if (hashes.size >= MOST_FILES || bytes > MOST_BYTES) return false;
      hashes.set(path, hashOfFile(path));
      return true;
    });
  }
  return visit(root, []) ? hashes : undefined;
}

export function hashOfFile(path: string): string {
  return unlessUnreadable(() => hash("sha256", Deno.readFileSync(path)).slice(0, 16)) ?? "";
}

export function namesIn(folder: string): string[] {
  return unlessUnreadable(() => [...Deno.readDirSync(folder)].map(({ name }) => name)) ?? [];
}

/** Ignores read errors: the app cannot read such a file, a broken link for example, either. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Where git is missing or refuses, nothing is ignored: that costs calls, but hides no change. */
function ignoredByGit(folder: string): string[] {
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1e9 });
  // Git reads a `.gitignore` only for a repository, so a project that has none borrows an empty one.
  const borrowed = existsSync(join(folder, ".git")) ? undefined : Deno.makeTempDirSync();
  const listed = unlessUnreadable(() => {
    if (borrowed) git(`--git-dir=${borrowed}`, "init", "--bare");
    const flags = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    return git(`--git-dir=${borrowed ?? ".git"}`, "--work-tree=.", "ls-files", ...flags);
  });
  if (borrowed) Deno.removeSync(borrowed, { recursive: true });
  return listed?.match(/[^\0]+/g)?.map((path) => join(folder, path.replace(/\/$/, ""))) ?? [];
}
