/** The project around a user's file, and how it runs that file. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, extname, join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Environment } from "../../environment.ts";
import { InputError } from "../../errors.ts";
import { hashOf } from "../../hash.ts";
import { cachePath } from "../../runtimes/local/protocol.ts";
import type { Launch } from "../subprocess.ts";

const USES_DENO = /\bDeno\.[a-zA-Z]|["'](npm|jsr):|from ["']https:/;
/** A top-level await, which Node cannot run in a TypeScript file of a CommonJS project. */
const AWAITS_AT_TOP = /^(?:(?:export )?(?:const|let) [^=\n]+= (?:(?!async|=>).)*?)?\bawait /m;
const SCRIPT_MANIFESTS = ["deno.json", "deno.jsonc", "package.json"];
const PYTHON_ROOT_MARKS = "pyproject.toml setup.py requirements.txt .venv venv .git".split(" ");

const run = promisify(execFile);

/** Splits `app.py:answer` into the file and the function's name. */
export function splitTarget(target: string): { path: string; name?: string } {
  const [, path = target, name] = /^(.*\.\w+):([\p{ID_Continue}$.]+)$/u.exec(target) ?? [];
  return { path, name };
}

/** A file's repository, its package and its own folder, as far as it has them. */
export function projectFolders(path: string): string[] {
  const repository = nearest(path, [".git"]);
  const packageRoot = extname(path) === ".py"
    ? pythonRoot(path)
    : dirname(nearest(path, SCRIPT_MANIFESTS) ?? path);
  const outermost = repository ? dirname(repository) : packageRoot;
  // A stray manifest above a repository is no part of it.
  return [outermost, packageRoot, dirname(path)].filter((folder) => folder.startsWith(outermost));
}

/** How to start a process that serves the functions of this file. */
export async function launchOf(path: string, environment: Environment): Promise<Launch> {
  if (extname(path) === ".py") return onPython(path, environment);
  const manifest = nearest(path, SCRIPT_MANIFESTS);
  return manifest?.endsWith("package.json") && await runsOnNode(path, manifest)
    ? await onNode(path, manifest, environment)
    : onDeno(path, environment);
}

/** With no project around it, a file imports from where promptab was run, if that is above it. */
function pythonRoot(path: string): string {
  const mark = nearest(path, PYTHON_ROOT_MARKS);
  if (mark) return dirname(mark);
  return path.startsWith(Deno.cwd() + sep) ? Deno.cwd() : dirname(path);
}

function onPython(path: string, environment: Environment): Launch {
  const isWindows = Deno.build.os === "windows";
  const program = isWindows ? "Scripts/python.exe" : "bin/python";
  const active = environment.get("VIRTUAL_ENV");
  const python = (active && join(active, program)) ??
    nearest(path, [".venv", "venv", "env"].map((folder) => join(folder, program))) ??
    (isWindows ? "python" : "python3");
  return {
    command: [python, "-u", runtime("python/host.py"), path, projectFolders(path)[0]],
    cwd: pythonRoot(path),
    env: { ...environment.toObject(), PYTHONIOENCODING: "utf-8:replace" },
  };
}

function onDeno(path: string, environment: Environment): Launch {
  // `eval` takes its import map and packages from the user's folder, where `run` would take ours.
  const main = `import { host } from ${JSON.stringify(pathToFileURL(runtime("function_host.js")))};
    host((url) => import(url));`;
  // Code that was written for Node leaves the endings off its imports.
  const command = [Deno.execPath(), "eval", "--quiet", "--sloppy-imports", main];
  return { command, cwd: dirname(path), env: environment.toObject() };
}

async function runsOnNode(path: string, manifest: string): Promise<boolean> {
  const text = await Deno.readTextFile(path);
  if (USES_DENO.test(text) && !text.includes("typeof Deno")) return false;
  const isCommonJs = !/"type"\s*:\s*"module"/.test(await Deno.readTextFile(manifest));
  if (isCommonJs && path.endsWith(".ts") && AWAITS_AT_TOP.test(text)) return false;
  return await run("node", ["--version"]).then(() => true, () => false);
}

async function onNode(path: string, manifest: string, environment: Environment): Promise<Launch> {
  const config = nearest(path, ["tsconfig.json", "jsconfig.json"]);
  return {
    command: ["node", "--import", await installTsx(environment), runtime("node/main.js")],
    cwd: dirname(manifest),
    env: { ...config && { TSX_TSCONFIG_PATH: config }, ...environment.toObject() },
  };
}

/** Node needs tsx in a `node_modules`, and our own folder may be read-only. Gives its loader's URL. */
async function installTsx(environment: Environment): Promise<string> {
  const [config, lock] = ["node/deno.json", "node/deno.lock"].map(runtime);
  const key = hashOf(await Deno.readTextFile(lock), Deno.build.target);
  const folder = cachePath(environment, "node", key);
  if (!existsSync(folder)) {
    await Deno.mkdir(dirname(folder), { recursive: true });
    const draft = await Deno.makeTempDir({ dir: dirname(folder) });
    for (const file of [config, lock]) await Deno.copyFile(file, join(draft, basename(file)));
    const layout = ["--node-modules-dir=manual", "--node-modules-linker=hoisted"];
    try {
      await run(Deno.execPath(), ["install", "--quiet", "--frozen", ...layout], { cwd: draft })
        .catch(({ stderr }) => {
          throw new InputError(`A Node app needs tsx, which cannot be fetched: ${stderr.trim()}`);
        });
      // Another run may have finished first.
      await Deno.rename(draft, folder).catch(() => {});
    } finally {
      await Deno.remove(draft, { recursive: true }).catch(() => {});
    }
  }
  return pathToFileURL(join(folder, "node_modules/tsx/dist/loader.mjs")).href;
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
