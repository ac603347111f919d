/**
 * The protocol is JSON: `{ id, request }` goes out, and `{ id, result }` or `{ id, error }` comes
 * back, in any order. A message with no request only asks whether the child is still responsive.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { InputError, messageOf, RunError } from "../errors.ts";
import { CallFailed } from "../calls.ts";
import { readLines } from "../runtimes/serve.js";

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
  /** Whether messages are lines of standard input and output, for a child with no IPC channel. */
  overPipes?: boolean;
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

  /** Returns whether the message was a response. */
  settle(message: unknown): boolean {
    if (typeof message !== "string" || !message.startsWith('{"id":')) return false;
    let response: Response;
    try {
      response = JSON.parse(message);
    } catch {
      return false; // The process died in the middle of a line.
    }
    const { id, result, error } = response;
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
  // A failed send means that the child has gone or never started, which #listen reports.
  #requests = new Requests((message) =>
    this.#child.stdin?.write(`${message}\n`) ?? this.#child.send?.(message, () => {})
  );
  #ended: Promise<ProcessLost>;
  #alive = true;

  /** `print` gets each line that the child prints. */
  constructor(
    args: string[],
    print: (line: string) => void,
    { cwd, env, overPipes, command = [Deno.execPath(), "run", "-A", "--quiet"] }: Launch = {},
  ) {
    this.#child = spawn(command[0], [...command.slice(1), ...args], {
      cwd,
      env,
      detached: HAS_GROUPS,
      stdio: overPipes ? "pipe" : ["ignore", "pipe", "pipe", "ipc"],
    });
    // Some libraries greet a parent process, as with `process.send("ready")`.
    this.#child.on("message", (message) => this.#requests.settle(message));
    this.#child.stdin?.on("error", () => {});
    this.#ended = this.#listen(
      (line) => (overPipes && this.#requests.settle(line)) || print(line),
      print,
    );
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

  /** The readers are those of standard output and standard error. */
  async #listen(...readers: ((line: string) => unknown)[]): Promise<ProcessLost> {
    const { pid, stdout, stderr } = this.#child;
    const killer = HAS_GROUPS && pid ? groupKiller(pid) : undefined;
    // It fails to start in a container that has no shell.
    const killed = killer && once(killer, "exit").catch(() => {});
    const streams = [stdout!, stderr!];
    const printed = streams.map((stream, at) => readLines(stream, readers[at]));
    const cause = await once(this.#child, "exit").then(
      ([code, signal]) => `ended with ${signal ?? `status ${code}`}`,
      (error) => `failed: ${messageOf(error)}`,
    );
    this.#alive = false;
    killer?.stdin?.destroy();
    await killed;
    const timeout = Promise.withResolvers();
    const timer = setTimeout(timeout.resolve, LAST_OUTPUT_MS);
    await Promise.race([Promise.allSettled(printed), timeout.promise]);
    clearTimeout(timer);
    for (const stream of streams) stream.destroy();

    const lost = new ProcessLost(`its process ${cause}`);
    this.#requests.failAll(lost);
    return lost;
  }
}
