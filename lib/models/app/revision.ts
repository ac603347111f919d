/** What a function, as a version or a scorer, is known by: all that may change what it returns. */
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
  /** Whether no earlier run's replies will do, although the revision is the same. */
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

/** What a closure holds cannot be hashed, so its answers are reused only while it lives. */
const idsOfClosures = new WeakMap<object, string>();

/** By folder. An experiment has one environment, so its functions share one reading of a project. */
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
  // Paths are taken from the project, so that a copy of it is the same version. With no files to
  // tell two checkouts apart, only their places can.
  const root = files ? projectFolders(path)[0] : dirname(settings.settingsFile ?? "./");
  const portable = (file: string): string => relative(root, file).replaceAll(sep, "/");
  const contents = [...files ?? []].map(([file, hash]) => `${portable(file)} ${hash}`).sort();
  return {
    revision: hashOf(contents, portable(path), name, declared),
    askedEachRun: !declared && (isGated || !files),
  };
}

/** `undefined` for a project that is too large to read. */
export function projectFilesOf(target: string, settings: RevisionSettings): FileHashes | undefined {
  const { environment, settingsFile, queriesFile, results, out } = settings;
  const { path } = splitTarget(target);
  const outputs = [join(Deno.cwd(), "outputs"), out, out && join(dirname(out), "history.csv")];
  const ours = [settingsFile, queriesFile, results, outputs].flat()
    .filter((each) => typeof each === "string");
  const read = readings.getOrInsertComputed(environment, () => new Map());

  const files: FileHashes = new Map();
  // An app that its repository ignores, such as a build in `dist`, adds the folder that holds it.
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
