#!/usr/bin/env node
/** The command that npm installs: it runs the command line on the Deno that npm brought along. */
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

// The package's own launcher passes on no signal, so we start its executable ourselves. The
// package is optional only because Deno would otherwise fetch a second copy of itself.
const deno = await import("deno/install_api.cjs").then((api) => api.default.runInstall())
  .catch(() => "deno");

// The task holds the engine's flags, which docs/performance.md explains.
const config = inPackage("deno.json");
const [engineFlags] = /--v8-flags=\S+/.exec(JSON.parse(readFileSync(config, "utf8")).tasks.ab);

const child = spawn(deno, [
  ...["run", "-A", "--quiet", "--frozen", engineFlags, "--config", config],
  inPackage("lib/cli.ts"),
  ...process.argv.slice(2),
], { stdio: "inherit", env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" } });

// On Windows the console tells the child too, and `kill` would end it before it had wound down.
const passOn = (signal) => process.platform === "win32" || child.kill(signal);
for (const signal of SIGNALS) process.on(signal, passOn);

// A `kill -9` of this process cannot be passed on, but it closes the shell's input.
if (process.platform !== "win32" && child.pid) {
  const script = `trap "" INT TERM HUP; read _ || kill -s KILL ${child.pid}`;
  const { stdin } = spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"] })
    .on("error", () => {});
  child.on("exit", () => stdin?.on("error", () => {}).end("\n"));
}

child.on("error", (error) => {
  console.error(
    `error: Deno did not start (${error.message}). Install promptab with its optional ` +
      "dependencies, or put Deno on the PATH: https://deno.com",
  );
  process.exit(1);
});
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  // Ending the same way lets a shell's loop see that it was interrupted.
  process.removeAllListeners(signal).kill(process.pid, signal);
});
