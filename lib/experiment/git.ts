/** `git:REF:PATH`, which names a file as it was at a commit. */
import { spawnSync } from "node:child_process";
import { posix, relative, resolve, sep } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { LIMITS, MB, overLimit } from "../tables/limits.ts";
import { decodeText } from "../tables/text.ts";

const LFS_POINTER = "version https://git-lfs.github.com/spec/";

/** Whether a prompt names a file in git. "git: explain {command}" is a prompt's own text. */
export function isGitPath(given: string): boolean {
  return /^git:[^\s{].*$/.test(given.trim());
}

/** The file's text. PATH is relative to `folder`, like any path, and `where` names the setting. */
export function readGitFile(given: string, folder: string, where: string): string {
  const [, ref, path] = /^git:([^:]+):(.+)$/.exec(given.trim()) ?? [];
  const refusal = (cause: string) => new InputError(`${where}: ${given.trim()}: ${cause}`);
  if (!ref) throw refusal("write git:REF:PATH, such as git:main:prompt.txt.");

  function git(args: string[], input?: string): string {
    const options = { cwd: folder, input, maxBuffer: 2 * LIMITS.textBytes };
    const { status, stdout, stderr, error } = spawnSync("git", args, options);
    if (status === 0) return decodeText(stdout, given);
    if (!stderr?.length) throw refusal(`git cannot be run (${messageOf(error)}).`);
    throw refusal(`git says "${String(stderr).split("\n")[0]}".`);
  }

  /** The name goes to git's standard input, where it can never be read as an option. */
  function lookUp(name: string): { id: string; type: string; size: number } {
    const line = git(["cat-file", "--batch-check", "--follow-symlinks"], `${name}\n`);
    const [, id, type, size] = /^(\w+) (\w+) (\d+)\n/.exec(line) ?? [];
    return { id, type, size: Number(size) };
  }

  function adviceOnMissingRef(): string {
    if (lookUp(`origin/${ref}^{commit}`).id) return `Write git:origin/${ref}:${path}.`;
    const isShallow = git(["rev-parse", "--is-shallow-repository"]);
    return isShallow.trim() === "true"
      ? "It is a shallow clone: fetch that commit, or give actions/checkout fetch-depth: 0."
      : "Check the spelling, or fetch it.";
  }

  // This goes first and sends no input: outside a repository, git exits before it would read any.
  const prefix = git(["rev-parse", "--show-prefix"]).trimEnd();
  const commit = lookUp(`${ref}^{commit}`);
  if (!commit.id) {
    throw refusal(`this repository has no commit "${ref}". ${adviceOnMissingRef()}`);
  }
  const fromRoot = posix.join(prefix, relative(folder, resolve(folder, path)).replaceAll(sep, "/"));
  const file = lookUp(`${commit.id}:${fromRoot}`);
  if (file.type !== "blob") {
    const start = prefix && ` The path starts in ${prefix}, like any other given there.`;
    throw refusal(`"${ref}" has no file ${fromRoot}.${start}`);
  }
  if (file.size > LIMITS.textBytes) throw overLimit(given, LIMITS.textBytes / MB, "MB");
  const text = git(["cat-file", "blob", file.id]);
  if (text.startsWith(LFS_POINTER)) throw refusal("it is kept in Git LFS. Check it out as a file.");
  return text;
}
