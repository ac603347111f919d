/**
 * A child process that answers requests, as lines of JSON on its standard input and output.
 * `{ id, request }` goes out, and `{ id, result }` or `{ id, error }` comes back, in any order. A
 * message with no request only asks whether the child is still responsive.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { InputError, messageOf, RunError } from "../errors.ts";
import { CallFailed } from "../calls.ts";
import { readLines } from "../runtimes/serve.js";
import { parseJson } from "../text/json.ts";

interface Response {
  id: number;
  result?: unknown;
  error?: { name: string; message: string };
}

export interface Launch {
  /** The program and its first arguments. Default: `deno run -A`. */
  command?: string[];
  cwd?: string;
  env?: Record<string, string>;
}

/** The subprocess ended before it answered. */
export class ProcessLost extends RunError {}

/** Errors cross the process boundary by name. */
const ERROR_CLASSES: Record<string, new (message: string) => Error> = { InputError, RunError };

/** How long output is read after the child's end. A daemon that it started may hold the pipes. */
const LAST_OUTPUT_MS = 300;

const HAS_GROUPS = Deno.build.os !== "windows";

/**
 * Ends a process group once its own input closes, which it does however we end, `kill -9` included.
 * The child cannot be relied on for that: it may be in an endless loop, or have children of its own.
 */
function groupKiller(group: number): ChildProcess {
  const script = `trap "" INT TERM HUP; read _; kill -s KILL -- -${group}`;
  return spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"], detached: true });
}

/** The requests that await a response. */
export class Requests {
  #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #nextId = 0;

  constructor(private readonly send: (message: string) => unknown) {}

  /** Rejects with the other side's `InputError` or `RunError`; any other error is a `CallFailed`. */
  make<Result>(request?: unknown): Promise<Result> {
    const id = this.#nextId++;
    const waiter = Promise.withResolvers<unknown>();
    this.send(JSON.stringify({ id, request }));
    this.#waiting.set(id, waiter);
    return waiter.promise as Promise<Result>;
  }

  /** Returns whether the line was a response. */
  settle(line: string): boolean {
    // A process that died may have left half a line.
    const response = line.startsWith('{"id":') && parseJson(line);
    if (!response) return false;
    const { id, result, error } = response as Response;
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) waiter?.reject(new (ERROR_CLASSES[error.name] ?? CallFailed)(error.message));
    else waiter?.resolve(result);
    return true;
  }

  failAll(error: Error): void {
    for (const waiter of this.#waiting.values()) waiter.reject(error);
  }
}

/** The parent's side of a subprocess that calls `serve`, or of the Python host. */
export class Subprocess {
  #child: ChildProcess;
  #requests = new Requests((message) => this.#child.stdin?.write(`${message}\n`));
  #ended: Promise<ProcessLost>;
  #alive = true;

  /** `print` gets each line that the child prints. */
  constructor(
    args: string[],
    print: (line: string) => void,
    { cwd, env, command = [Deno.execPath(), "run", "-A", "--quiet"] }: Launch = {},
  ) {
    const [program, ...first] = command;
    this.#child = spawn(program, [...first, ...args], { cwd, env, detached: HAS_GROUPS });
    // A failed write means that the child has gone or never started, which #listen reports.
    this.#child.stdin?.on("error", () => {});
    this.#ended = this.#listen(print);
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get alive(): boolean {
    return this.#alive;
  }

  request<Result>(request?: unknown): Promise<Result> {
    if (!this.#alive) return this.#ended.then((lost) => Promise.reject(lost));
    return this.#requests.make(request);
  }

  async close(): Promise<void> {
    if (this.#alive) this.#child.kill("SIGKILL");
    await this.#ended;
  }

  async #listen(print: (line: string) => void): Promise<ProcessLost> {
    const { pid, stdout, stderr } = this.#child;
    const killer = HAS_GROUPS && pid ? groupKiller(pid) : undefined;
    // It fails to start in a container that has no shell.
    const killed = killer && once(killer, "exit").catch(() => {});
    const printed = Promise.allSettled([
      readLines(stdout!, (line) => this.#requests.settle(line) || print(line)),
      readLines(stderr!, print),
    ]);
    const cause = await once(this.#child, "exit").then(
      ([code, signal]) => `ended with ${signal ?? `status ${code}`}`,
      (error) => `failed: ${messageOf(error)}`,
    );
    this.#alive = false;
    killer?.stdin?.destroy();
    await killed;
    const stopReading = (): unknown => [stdout!.destroy(), stderr!.destroy()];
    const timer = setTimeout(stopReading, LAST_OUTPUT_MS);
    await printed;
    clearTimeout(timer);

    const lost = new ProcessLost(`its process ${cause}`);
    this.#requests.failAll(lost);
    return lost;
  }
}
