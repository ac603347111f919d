#!/usr/bin/env node
/** The command that npm installs: it runs the command line on the Deno that npm brought along. */
import { spawn } from "node:child_process";
import process from "node:process";
import { denoCommand, whyNotStarted } from "../lib/node/deno_command.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

const { program, args, env } = denoCommand("lib/cli.ts");
const child = spawn(program, [...args, ...process.argv.slice(2)], { stdio: "inherit", env });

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
  console.error(`error: ${whyNotStarted(error)}`);
  process.exit(1);
});
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  // Ending the same way lets a shell's loop see that it was interrupted.
  process.removeAllListeners(signal).kill(process.pid, signal);
});
