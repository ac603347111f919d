/**
 * The library on Node. Each call starts the engine on Deno, and answers its requests to the closures
 * among the options. The messages are those of models/subprocess.ts, on standard input and output.
 */
import { AssertionError } from "node:assert";
import { spawn, spawnSync } from "node:child_process";
import { InputError, RunError } from "../error_classes.js";
import { takesSettings, timedCall } from "../runtimes/function_host.js";
import { readLines, responseTo } from "../runtimes/serve.js";
import { denoCommand, whyNotStarted } from "./deno_command.js";

export { assignVersion } from "../assign_version.js";
export { InputError, RunError };

const ENGINE = "lib/node/engine.ts";
const stdio = ["pipe", "pipe", "inherit"];

export function runAbTest(input, changes) {
  return callEngine("runAbTest", input, changes);
}

export function analyze(input, changes) {
  return callEngine("analyze", input, changes);
}

export function decide(rows, options) {
  const { program, args, env } = denoCommand(ENGINE);
  const input = `${JSON.stringify({ name: "decide", args: [[...rows], options ?? {}] })}\n`;
  const { stdout, error } = spawnSync(program, args, { env, stdio, input, maxBuffer: Infinity });
  if (!stdout) throw new RunError(whyNotStarted(error));
  return resultOf(stdout.length > 0 ? JSON.parse(stdout) : undefined);
}

export function assertGate({ gateFailure }) {
  if (gateFailure !== null) {
    throw new AssertionError({ message: gateFailure, stackStartFn: assertGate });
  }
}

async function callEngine(name, input = {}, changes = {}) {
  const signal = changes.signal ?? input.signal;
  signal?.throwIfAborted();
  const closures = [];
  const call = JSON.stringify({ name, args: [input, changes] }, (_, value) => {
    if (signal && value === signal) return undefined;
    if (typeof value !== "function") return value;
    const index = closures.push(value) - 1;
    return { __closure: { index, source: String(value), takesSettings: takesSettings(value) } };
  });

  const { program, args, env } = denoCommand(ENGINE);
  // The engine also ends when its input closes, which it does however this process ends.
  const engine = spawn(program, args, { env, stdio, signal, killSignal: "SIGKILL" });
  let outcome, failure;
  engine.on("error", (error) => failure = error);
  engine.stdin.on("error", () => {}).write(`${call}\n`);
  readLines(engine.stdout, async (line) => {
    // A killed engine may leave half a line.
    if (engine.killed || engine.stdout.readableEnded) return;
    const message = JSON.parse(line);
    if (!message.request) {
      outcome = message;
      return engine.stdin.end();
    }
    const response = await responseTo(message, (given) => timedCall(closures[given.index], given));
    engine.stdin.write(`${response}\n`);
  });
  await new Promise((resolve) => engine.on("close", resolve));
  signal?.throwIfAborted();
  if (failure) throw new RunError(whyNotStarted(failure));
  return resultOf(outcome);
}

function resultOf(outcome) {
  if (!outcome) throw new RunError("promptab's engine ended early. Standard error may say why.");
  const { result, error } = outcome;
  if (!error) return result;
  const Expected = { InputError, RunError }[error.name];
  throw Expected ? new Expected(error.message) : new Error(`promptab failed: ${error.stack}`);
}
