/** The revision of a user's function: a hash of everything that may change what it returns. */
import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { Environment } from "../../environment.ts";
import { InputError } from "../../errors.ts";
import { hashOf } from "../../hash.ts";
import { projectFolders, splitTarget } from "./project.ts";
import { type FileHashes, hashFiles, hashOfFile } from "./project_files.ts";
import type { UserCode } from "./user_code.ts";

export interface Revision {
  /** Changes whenever its replies might. Empty for a service that declares none. */
  revision: string;
  /** Whether earlier runs' replies must not be reused, even under the same revision. */
  askedEachRun?: boolean;
}

/** The settings that name promptab's own files, which are no part of an app. */
export interface RevisionSettings {
  environment: Environment;
  require?: string;
  settingsFile?: string;
  queriesFile?: string;
  out?: string;
  results?: unknown;
}

/** A closure's captured state cannot be hashed, so its answers are reused only while it lives. */
const idsOfClosures = new WeakMap<object, string>();

/** Caches file hashes by folder, for each experiment, so that a project is read only once. */
const readings = new WeakMap<Environment, Map<string, FileHashes | undefined>>();

/** `declared` is the user's own `revision`. */
export function revisionOf(
  where: string,
  code: UserCode,
  settings: RevisionSettings,
  declared?: string,
): Revision {
  // A database or an installed package may have changed, and a gate must not pass on old answers.
  const isGated = Boolean(settings.require);
  if (typeof code !== "string") {
    const id = declared ?? idsOfClosures.getOrInsert(code, crypto.randomUUID());
    return { revision: hashOf(String(code), id), askedEachRun: !declared && isGated };
  }
  const { path, name } = splitTarget(code);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    const advice = path.includes(`${sep}git:`)
      ? " An app needs its whole project: check that commit out with git worktree."
      : "";
    throw new InputError(`${where}: there is no file ${relative(".", path)}.${advice}`);
  }
  const files = projectFilesOf(code, settings);
  // Paths are relative to the project, so that a copy of it is the same version. If it is too
  // large to hash, only its location can tell two checkouts apart.
  const root = files ? projectFolders(path)[0] : dirname(settings.settingsFile ?? "./");
  const portable = (file: string): string => relative(root, file).replaceAll(sep, "/");
  const contents = [...files ?? []].map(([file, hash]) => `${portable(file)} ${hash}`).sort();
  return {
    revision: hashOf(contents, portable(path), name, declared),
    askedEachRun: !declared && (isGated || !files),
  };
}

/** The hashes of an app's files, or `undefined` for a project that is too large to read. */
export function projectFilesOf(target: string, settings: RevisionSettings): FileHashes | undefined {
  const { environment, settingsFile, queriesFile, results, out } = settings;
  const { path } = splitTarget(target);
  const outputs = [join(Deno.cwd(), "outputs"), out, out && join(dirname(out), "history.csv")];
  const ours = [settingsFile, queriesFile, results, outputs].flat()
    .filter((each) => typeof each === "string");
  const read = readings.getOrInsertComputed(environment, () => new Map());

  const files: FileHashes = new Map();
  // If git ignores the app, such as a build in `dist`, the folder that holds it is hashed too.
  for (const folder of projectFolders(path)) {
    const found = read.getOrInsertComputed(folder, () => hashFiles(folder, ours));
    if (!found) return undefined;
    for (const [file, hash] of found) files.set(file, hash);
    if (found.has(path)) break;
  }
  // The app is given these variables, also where their files lie outside its project.
  const envFiles = [Deno.cwd(), dirname(settingsFile ?? path)].map((at) => join(at, ".env"));
  for (const file of [path, ...envFiles.filter(existsSync)]) files.set(file, hashOfFile(file));
  return files;
}
