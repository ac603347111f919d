import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { InputError, messageOf, RunError } from "../errors.ts";
import type { Response } from "../runtimes/serve.ts";
import { CallFailed } from "../calls.ts";

/** The subprocess ended before it answered. */
export class ProcessLost extends RunError {}

/** Errors cross the process boundary by name. */
const ERROR_CLASSES: Record<string, new (message: string) => Error> = { InputError, RunError };

/** How long output is read after the child's end. A process that it started may hold the pipes. */
const LAST_OUTPUT_MS = 300;

/** The parent's side of a Deno subprocess that calls `serve`. */
export class Subprocess {
  #child: ChildProcess;
  #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #nextId = 0;
  #ended: Promise<ProcessLost>;
  #alive = true;

  /** `args` follow `deno run -A`, or `command`. `print` gets each line that the child prints. */
  constructor(
    args: string[],
    print: (line: string) => void,
    { cwd, env, command = ["run", "-A"] }: {
      cwd?: string;
      env?: Record<string, string>;
      command?: string[];
    } = {},
  ) {
    this.#child = spawn(Deno.execPath(), [...command, "--quiet", ...args], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    this.#child.on("message", (message) => this.#settle(message));
    this.#ended = this.#listen(print);
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** Rejects with the child's `InputError` or `RunError`; any other error is a `CallFailed`. */
  request<Result>(request?: unknown): Promise<Result> {
    if (!this.#alive) return this.#ended.then((lost) => Promise.reject(lost));
    const id = this.#nextId++;
    const waiter = Promise.withResolvers<unknown>();
    // A failed send means that the child has gone or never started, which #listen reports.
    this.#child.send?.(JSON.stringify({ id, request }), () => {});
    this.#waiting.set(id, waiter);
    return waiter.promise as Promise<Result>;
  }

  async close(): Promise<void> {
    if (this.#alive) this.#child.kill("SIGKILL");
    await this.#ended;
  }

  async #listen(print: (line: string) => void): Promise<ProcessLost> {
    const streams = [this.#child.stdout!, this.#child.stderr!];
    const printed = streams.map((input) =>
      once(createInterface({ input }).on("line", (line) => line && print(line)), "close")
    );
    const cause = await once(this.#child, "exit").then(
      ([code, signal]) => `ended with ${signal ?? `status ${code}`}`,
      (error) => `failed: ${messageOf(error)}`,
    );
    this.#alive = false;
    const timeout = Promise.withResolvers();
    const timer = setTimeout(timeout.resolve, LAST_OUTPUT_MS);
    await Promise.race([Promise.allSettled(printed), timeout.promise]);
    clearTimeout(timer);
    for (const stream of streams) stream.destroy();

    const lost = new ProcessLost(`its process ${cause}`);
    for (const waiter of this.#waiting.values()) waiter.reject(lost);
    return lost;
  }

  #settle(message: unknown): void {
    // Some libraries greet a parent process, as with `process.send("ready")`.
    if (typeof message !== "string" || !message.startsWith('{"id":')) return;
    const { id, result, error }: Response = JSON.parse(message);
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) waiter?.reject(new (ERROR_CLASSES[error.name] ?? CallFailed)(error.message));
    else waiter?.resolve(result);
  }
}
