/** Finds or installs Jupyter, gives it a Deno kernel, and executes notebooks with it. */
import { basename, join, sep } from "node:path";
import { RunError } from "../lib/errors.ts";
import { cachePath } from "../lib/runtimes/local/protocol.ts";

const PACKAGES = ["jupyterlab>=4,<5", "nbconvert>=7,<8"];
const IS_WINDOWS = Deno.build.os === "windows";

/** A name of our own leaves the user's `deno` kernel as it is. The notebooks ask for it. */
const KERNEL_NAME = "promptab";

/** Runs a Jupyter command, such as `lab`, and throws if it fails. */
export type Jupyter = (...args: string[]) => Promise<void>;

/** The part of the notebook format that we read. */
export interface Cell {
  cell_type: string;
  source: string[];
  outputs?: { output_type: string; name?: string; data?: Record<string, string | string[]> }[];
}

async function works(command: string, ...args: string[]): Promise<boolean> {
  try {
    return (await new Deno.Command(command, { args }).output()).success;
  } catch {
    return false;
  }
}

async function mustRun(command: string, args: string[], env?: Record<string, string>) {
  const { success } = await new Deno.Command(command, { args, env }).spawn().status;
  if (!success) throw new RunError(`${basename(command)} ${args.join(" ")} failed.`);
}

/** The `jupyter` on the PATH if it has what we need, else one in the user's cache folder. */
async function findOrInstall(): Promise<string> {
  const folder = cachePath(Deno.env, "jupyter");
  const program = (name: string) => join(folder, IS_WINDOWS ? "Scripts" : "bin", name);
  for (const jupyter of ["jupyter", program("jupyter")]) {
    const checks = ["lab", "nbconvert"].map((tool) => works(jupyter, tool, "--version"));
    if ((await Promise.all(checks)).every(Boolean)) return jupyter;
  }

  console.error(`Installing JupyterLab in ${folder} (once)`);
  const python = IS_WINDOWS ? "python" : "python3";
  if (await works("uv", "--version")) {
    await mustRun("uv", ["venv", "--quiet", "--allow-existing", folder]);
    await mustRun("uv", ["pip", "install", "--quiet", "--python", program("python"), ...PACKAGES]);
  } else if (await works(python, "-m", "venv", folder)) {
    await mustRun(program("python"), ["-m", "pip", "install", "--quiet", ...PACKAGES]);
  } else {
    throw new RunError(
      "Jupyter needs uv (https://docs.astral.sh/uv/), or Python 3 with its venv module " +
        "(on Debian and Ubuntu, the package python3-venv). Install either, and run this again.",
    );
  }
  return program("jupyter");
}

/** `env` is Jupyter's and the kernel's. Its `JUPYTER_DATA_DIR` moves the kernel's registration. */
export async function setUpJupyter(env?: Record<string, string>): Promise<Jupyter> {
  const command = await findOrInstall();
  const jupyter: Jupyter = (...args) => mustRun(command, args, env);

  // `deno jupyter --install` can pick a folder that Jupyter does not read, so Jupyter places it.
  const spec = await Deno.makeTempDir();
  const kernel = {
    argv: [Deno.execPath(), "jupyter", "--quiet", "--kernel", "--conn", "{connection_file}"],
    display_name: "Deno (promptab)",
    language: "typescript",
  };
  await Deno.writeTextFile(join(spec, "kernel.json"), JSON.stringify(kernel));
  await jupyter("kernelspec", "install", spec, "--user", "--name", KERNEL_NAME, "--log-level=WARN")
    .finally(() => Deno.remove(spec, { recursive: true }));
  return jupyter;
}

export function notebooksIn(project: string): string[] {
  const folder = join(project, "notebooks");
  return [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".ipynb"))
    .map(({ name }) => join(folder, name)).sort();
}

export function codeCells(path: string): Cell[] {
  const cells: Cell[] = JSON.parse(Deno.readTextFileSync(path)).cells;
  return cells.filter((cell) => cell.cell_type === "code");
}

/** Runs a notebook of `project`, saves its outputs in it, and throws if a cell went wrong. */
export async function execute(jupyter: Jupyter, project: string, path: string): Promise<void> {
  await jupyter(
    ...["nbconvert", "--to=notebook", "--execute", "--inplace", "--log-level=WARN", path],
    "--ExecutePreprocessor.record_timing=False",
  );
  // Saved outputs name files as the notebook does, and not by this machine's path.
  const inJson = JSON.stringify(project + sep).slice(1, -1);
  await Deno.writeTextFile(path, (await Deno.readTextFile(path)).replaceAll(inJson, "../"));
  // deno.json leaves notebooks out: `deno fmt --check` fails on any, even one that it has just written.
  const style = ["--no-config", "--line-width=100", "--prose-wrap=preserve"];
  await mustRun(Deno.execPath(), ["fmt", "--quiet", ...style, path]);

  const fault = codeCells(path).find(isFaulty);
  if (!fault) return;
  throw new RunError(
    `${basename(path)}: this cell failed or showed nothing:\n${fault.source.join("")}\n` +
      JSON.stringify(fault.outputs),
  );
}

/** Jupyter itself lets a floating rejection pass, and a display that throws. */
export function isFaulty({ source, outputs = [] }: Cell): boolean {
  const onlyImports = source[0].startsWith("import {");
  return outputs.some((output) => output.output_type === "error" || output.name === "stderr") ||
    (!onlyImports && outputs.length === 0);
}
