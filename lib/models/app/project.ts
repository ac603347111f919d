/** How the project around a user's file runs it, and which of its files the answers depend on. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { basename, dirname, extname, join, relative, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Environment } from "../../environment.ts";
import { InputError } from "../../errors.ts";
import { hashOf } from "../../hash.ts";
import { cachePath } from "../../runtimes/local/protocol.ts";
import type { Launch } from "../subprocess.ts";

export interface Project {
  /** Starts a host for the file. */
  launch: Launch;
  /** A hash of the file with all that it imports, as far as that shows without running it. */
  revision(): Promise<string>;
}

/** Code that was written for Node leaves the endings off its imports. */
const AS_IN_NODE = "--sloppy-imports";
const USES_DENO = /\bDeno\.[a-zA-Z]|["'](npm|jsr):|from ["']https:/;
/** Node cannot run this in TypeScript that its project makes CommonJS. */
const AWAITS_AT_TOP = /^(?:(?:export )?(?:const|let) [^=\n]+= (?:(?!async|=>).)*?)?\bawait /m;
const PYTHON_ROOT_MARKS = "pyproject.toml setup.py requirements.txt .venv venv .git".split(" ");

/** `app.py:answer` as its file and the function's name. */
export function splitTarget(target: string): { path: string; name?: string } {
  const [, path = target, name] = /^(.*\.\w+):([\p{ID_Continue}$.]+)$/u.exec(target) ?? [];
  return { path, name };
}

export async function projectOf(path: string, environment: Environment): Promise<Project> {
  if (extname(path) === ".py") return pythonProject(path, environment);
  const manifest = nearest(path, ["deno.json", "deno.jsonc", "package.json"]);
  const node = manifest?.endsWith("package.json") && await nodeProject(path, manifest, environment);
  if (node) return node;
  // `eval` takes its import map and packages from the user's folder, where `run` would take ours.
  const main = `import { host } from ${JSON.stringify(pathToFileURL(runtime("function_host.js")))};
    host(async (url) => ({ module: await import(url) }));`;
  const command = [Deno.execPath(), "eval", "--quiet", AS_IN_NODE, main];
  return {
    launch: { command, cwd: dirname(path), env: environment.toObject() },
    revision: async () => hashOf((await denoGraph(path)).parts.sort()),
  };
}

/**
 * A hash of those files, among the ones read as a module loaded, that are the project's: not a
 * library's cache, nor keys in a `.env`. `undefined` when there are none.
 */
export async function hashOfRead(files: string[], { cwd }: Launch): Promise<string | undefined> {
  const root = dirname(nearest(join(cwd!, ".git"), [".git"]) ?? join(cwd!, ".git"));
  const isOwn = (file: string): boolean =>
    file.endsWith(".py") || !relative(root, file).split(sep).some((part) => part.startsWith("."));
  const own = files.filter(isOwn);
  return own.length > 0 ? hashOf(await hashesOf(own)) : undefined;
}

async function hashesOf(paths: string[]): Promise<string[]> {
  const hashes = [];
  for (const path of paths) {
    const digest = createHash("sha256");
    // A file that is missing, or is none, hashes as an empty one.
    await pipeline(createReadStream(path), digest).catch(() => {});
    hashes.push(digest.digest("hex"));
  }
  return hashes.sort();
}

function pythonProject(path: string, environment: Environment): Project {
  const isWindows = Deno.build.os === "windows";
  const program = isWindows ? "Scripts/python.exe" : "bin/python";
  const active = environment.get("VIRTUAL_ENV");
  const python = (active && join(active, program)) ??
    nearest(path, [".venv", "venv", "env"].map((folder) => join(folder, program))) ??
    (isWindows ? "python" : "python3");
  const mark = nearest(path, PYTHON_ROOT_MARKS);
  const cwd = mark ? dirname(mark) : path.startsWith(Deno.cwd() + sep) ? Deno.cwd() : dirname(path);
  const command = [python, "-u", runtime("python/host.py"), path];
  const env = { ...environment.toObject(), PYTHONIOENCODING: "utf-8:replace" };
  return {
    launch: { command, cwd, env, overPipes: true },
    async revision() {
      const listed = await outputOf(path, { command: [...command, "--imports"], cwd, env });
      return hashOf(await hashesOf(JSON.parse(listed.split("\n").at(-1)!)));
    },
  };
}

/** `undefined` for code that needs Deno after all, or where there is no Node. */
async function nodeProject(
  path: string,
  manifest: string,
  environment: Environment,
): Promise<Project | undefined> {
  const config = nearest(path, ["tsconfig.json", "jsconfig.json"]);
  const cwd = dirname(manifest);
  const env = { ...config && { TSX_TSCONFIG_PATH: config }, ...environment.toObject() };
  const { texts, parts } = await denoGraph(path, "--no-lock")
    .catch(() => ({ texts: new Map<string, string>(), parts: [] }));
  const isCommonJs = !/"type"\s*:\s*"module"/.test(await Deno.readTextFile(manifest));
  const needsDeno = ([file, text]: string[]): boolean =>
    (USES_DENO.test(text) && !text.includes("typeof Deno")) ||
    (isCommonJs && file.endsWith(".ts") && AWAITS_AT_TOP.test(text));
  if (texts.entries().some(needsDeno)) return;
  if (!await outputOf(path, { command: ["node", "--version"], env }).catch(() => false)) return;

  const inTools = await installNodeTools(path, environment);
  const command = ["node", "--import", inTools("tsx/dist/loader.mjs"), runtime("node/main.js")];
  return {
    launch: { command, cwd, env },
    async revision() {
      const lister = ["node", runtime("node/imports.js"), inTools("esbuild/lib/main.js"), path];
      const files: string[] = JSON.parse(
        await outputOf(path, { command: [...lister, ...config ? [config] : []], cwd, env }),
      );
      // Deno's list comes first, as that is the revision in stored runs. It lacks `require`.
      const known = new Set(texts.keys().map((file) => Deno.realPathSync(file)));
      return hashOf([...parts, ...await hashesOf(files.filter((file) => !known.has(file)))].sort());
    },
  };
}

/** Node needs tsx in a `node_modules`, and our own folder may be read-only. Gives a file's URL. */
async function installNodeTools(
  path: string,
  environment: Environment,
): Promise<(file: string) => string> {
  const [config, lock] = ["node/deno.json", "node/deno.lock"].map(runtime);
  const cwd = cachePath(environment, "node", hashOf(await hashesOf([lock]), Deno.build.target));
  if (!existsSync(cwd)) {
    await Deno.mkdir(dirname(cwd), { recursive: true });
    const draft = await Deno.makeTempDir({ dir: dirname(cwd) });
    for (const file of [config, lock]) await Deno.copyFile(file, join(draft, basename(file)));
    const flags = [
      "--quiet",
      "--frozen",
      "--node-modules-dir=manual",
      "--node-modules-linker=hoisted",
    ];
    const command = [Deno.execPath(), "install", ...flags];
    try {
      await outputOf(`${path} needs tsx, which`, { command, cwd: draft });
      // Another run may have finished first.
      await Deno.rename(draft, cwd).catch(() => {});
    } finally {
      await Deno.remove(draft, { recursive: true }).catch(() => {});
    }
  }
  return (file) => pathToFileURL(join(cwd, "node_modules", file)).href;
}

/** A module's graph: the texts of its local files, and their hashes with its packages' versions. */
async function denoGraph(
  path: string,
  ...flags: string[]
): Promise<{ texts: Map<string, string>; parts: string[] }> {
  const command = [Deno.execPath(), "info", "--json", "--quiet", AS_IN_NODE, ...flags, path];
  const env = { ...Deno.env.toObject(), NO_COLOR: "1" };
  const modules: { specifier: string; local?: string }[] =
    JSON.parse(await outputOf(path, { command, cwd: dirname(path), env })).modules;
  const texts = new Map<string, string>();
  const parts = await Promise.all(modules.map(async ({ specifier, local }) => {
    if (!specifier.startsWith("file:")) return specifier;
    return local ? hashOf(texts.set(local, await Deno.readTextFile(local)).get(local)) : "";
  }));
  return { texts, parts };
}

async function outputOf(subject: string, { command, cwd, env }: Launch): Promise<string> {
  const [program, ...args] = command!;
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 1e9 })
    .catch(({ code, stderr, message }) => {
      const cause = code === "ENOENT" ? `there is no ${program}.` : (stderr || message).trim();
      throw new InputError(`${subject} cannot be loaded: ${cause}`);
    });
  return stdout.trim();
}

/** The first of these names in the folder of `path`, or else in the one above, and so on. */
export function nearest(path: string, names: string[]): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return names.map((name) => join(folder, name)).find(existsSync) ?? nearest(folder, names);
}

function runtime(file: string): string {
  return fileURLToPath(new URL(`../../runtimes/${file}`, import.meta.url));
}
