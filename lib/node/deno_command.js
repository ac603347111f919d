/** How Node starts one of promptab's programs, on the Deno that npm brought along. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { fileURLToPath } from "node:url";

const inPackage = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/**
 * The package's own launcher passes on no signal, so we start its executable ourselves. The package
 * is optional only because Deno would otherwise fetch a second copy of itself.
 */
function findDeno() {
  try {
    return createRequire(import.meta.url)("deno/install_api.cjs").runInstall();
  } catch {
    return "deno";
  }
}

/** `script` is a path in this package. */
export function denoCommand(script) {
  const config = inPackage("deno.json");
  // The task `ab` is the one place that holds the flags for V8.
  const [v8Flags] = /--v8-flags=\S+/.exec(JSON.parse(readFileSync(config, "utf8")).tasks.ab);
  return {
    program: findDeno(),
    args: ["run", "-A", "--quiet", "--frozen", v8Flags, "--config", config, inPackage(script)],
    env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" },
  };
}

export function whyNotStarted({ message }) {
  return `Deno did not start (${message}). Install promptab with its optional dependencies, ` +
    "or put Deno on the PATH: https://deno.com";
}
