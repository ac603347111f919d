/** Installs the other tools, pinned, in a cache folder outside the project. It runs none of them. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { RunError } from "../../lib/errors.ts";
import { PACKAGE_ROOT } from "../../lib/experiment/folders.ts";

export const PACKAGES = {
  promptfoo: ["promptfoo@0.126.0"],
  evalite: ["evalite@0.19.0", "vitest@4.1.12", "openai@7.83.0"],
  pandas: ["pandas==3.1.2", "scipy==1.17.1", "matplotlib==3.11.2", "numpy==2.4.6"],
};

export type Peer = keyof typeof PACKAGES;

export function homeOf(peer: Peer): string {
  const cache = Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache");
  return join(cache, "promptab-bench", PACKAGES[peer][0].replace(/@|==/, "-"));
}

/** A command's standard output. */
export async function outputOf(command: string, ...args: string[]): Promise<string> {
  try {
    const { success, code, stdout } = await new Deno.Command(command, { args, stderr: "inherit" })
      .output();
    if (success) return new TextDecoder().decode(stdout).trim();
    throw new RunError(`${command} ${args.join(" ")} ended with status ${code}.`);
  } catch (error) {
    throw error instanceof Deno.errors.NotFound ? new RunError(`${command} is needed.`) : error;
  }
}

async function checkNode(): Promise<void> {
  const version = await outputOf("node", "--version").catch(() => "none");
  if (version.startsWith("v") && version.localeCompare("v22.22", "en", { numeric: true }) >= 0) {
    return;
  }
  throw new RunError(
    `promptfoo needs Node 22.22 or later, and PATH has ${version}. Get it from nodejs.org, or by ` +
      "`micromamba create -n node -c conda-forge nodejs=22`, and put it first; or use --no-peers.",
  );
}

async function installFromNpm(peer: Peer, home: string): Promise<void> {
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"];
  await outputOf("npm", "install", "--prefix", home, ...flags, ...PACKAGES[peer]);
  if (peer !== "evalite") return;
  // The one install script that runs: evalite's store is compiled against Node's own headers.
  const nodeHome = dirname(dirname(await outputOf("node", "--print", "process.execPath")));
  const build = ["--build-from-source", `--nodedir=${nodeHome}`];
  await outputOf("npm", "rebuild", "better-sqlite3", "--prefix", home, ...build);
}

async function installFromPyPi(peer: Peer, home: string): Promise<void> {
  await outputOf("python3", "-m", "venv", home);
  await outputOf(join(home, "bin", "pip"), "install", "--only-binary=:all:", ...PACKAGES[peer]);
}

/** Fetches all that the timed runs need, since they may have no network. */
export async function install(peers: Peer[]): Promise<void> {
  if (peers.includes("promptfoo")) await checkNode();
  for (const peer of peers) {
    const home = homeOf(peer);
    const record = join(home, "installed.txt");
    const pins = PACKAGES[peer].join(" ");
    if (existsSync(record) && await Deno.readTextFile(record) === pins) continue;
    console.error("Installing %s in %s", pins, home);
    await Deno.mkdir(home, { recursive: true });
    await (peer === "pandas" ? installFromPyPi : installFromNpm)(peer, home);
    await Deno.writeTextFile(record, pins);
  }
  const programs = ["lib/cli.ts", "bench/speed.ts", "bench/speed/bare_loop.ts"];
  await outputOf(Deno.execPath(), "cache", ...programs.map((path) => join(PACKAGE_ROOT, path)));
}
