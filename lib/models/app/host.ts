/** One process with the user's function in it. It is watched for hangs and for leaks. */
import { execFile } from "node:child_process";
import { totalmem } from "node:os";
import { constrainedMemory } from "node:process";
import { promisify } from "node:util";
import { CallFailed, NoReply } from "../../calls.ts";
import { messageOf } from "../../errors.ts";
import { type Launch, ProcessLost, Subprocess } from "../subprocess.ts";

export interface HostLimits {
  /** Seconds that one call may take. */
  timeout: number;
  /** In MB. The default is a quarter of the machine's memory. */
  maxMemory?: number;
}

/** What is known about a function only once it is loaded. */
export interface Traits {
  takesSettings: boolean;
}

/** The function did not return in time, although its process still responds. */
class Hung extends CallFailed {
  constructor(seconds: number) {
    super(`the function did not return within ${seconds} s; --timeout allows more`);
  }
}

/** The function threw. It may have paid for a model first, so the budget counts each retry. */
export function thrownByFunction(error: unknown): NoReply {
  return new NoReply(`the function threw: ${messageOf(error)}`);
}

const SHORTEST_LOAD_TIMEOUT_SEC = 30;
const UNRESPONSIVE_SEC = 1;
const MEMORY_CHECK_MS = 200;

/** Rejects with `Hung` once the time is up, and with the signal's reason if that comes first. */
export function within<T>(seconds: number, work: Promise<T>, signal?: AbortSignal): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const timer = setTimeout(() => reject(new Hung(seconds)), seconds * 1000);
  const abort = (): void => reject(signal!.reason);
  signal?.addEventListener("abort", abort);
  work.then(resolve, reject);
  return promise.finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  });
}

export class Host {
  /** Rejects with a `CallFailed` or a `ProcessLost`. */
  readonly loaded: Promise<Traits>;
  #process: Subprocess;
  #timeout: number;
  /** The calls under way, the oldest first. */
  #calls = new Set<{ failure?: CallFailed }>();
  /** While draining, the process takes no new calls, and ends after those under way. */
  #isDraining = false;
  #watch: ReturnType<typeof setInterval>;

  constructor(
    launch: Launch,
    target: { url: string; name?: string },
    { timeout, maxMemory = defaultMemory() }: HostLimits,
    print: (line: string) => void,
  ) {
    this.#process = new Subprocess([], print, launch);
    this.#timeout = timeout;
    this.#watch = setInterval(() => this.#checkMemory(maxMemory), MEMORY_CHECK_MS);
    const loadSec = Math.max(timeout, SHORTEST_LOAD_TIMEOUT_SEC);
    this.loaded = within(loadSec, this.#process.request<Traits>(target)).catch(async (error) => {
      await this.close();
      if (!(error instanceof Hung)) throw error;
      throw new CallFailed(`it was still loading after ${loadSec} s; --timeout allows more`);
    });
  }

  get takesCalls(): boolean {
    return this.#process.alive && !this.#isDraining;
  }

  /** Calls the function. If this throws `ProcessLost`, another call may have caused the crash. */
  async call<Result>(request: object): Promise<Result> {
    await this.loaded;
    const call: { failure?: CallFailed } = {};
    this.#calls.add(call);
    try {
      return await within(this.#timeout, this.#process.request<Result>(request));
    } catch (error) {
      if (error instanceof ProcessLost) throw call.failure ?? error;
      throw error instanceof Hung ? await this.#causeOfHang(error) : thrownByFunction(error);
    } finally {
      this.#calls.delete(call);
      if (!this.takesCalls && this.#calls.size === 0) await this.close();
    }
  }

  close(): Promise<void> {
    this.#isDraining = true;
    clearInterval(this.#watch);
    return this.#process.close();
  }

  async #causeOfHang(hung: Hung): Promise<Error> {
    // A call that hangs may go on working and spending until its process ends.
    this.#isDraining = true;
    return await within(UNRESPONSIVE_SEC, this.#process.request()).then(() => hung, async () => {
      // An endless loop blocks every call in the process, and we cannot tell whose it is.
      await this.close();
      return new ProcessLost(`it was still busy after ${this.#timeout} s`);
    });
  }

  /** Fails the oldest call, as the likeliest cause. A slow leak thus fails one call per restart. */
  async #checkMemory(most: number): Promise<void> {
    const [oldest] = this.#calls;
    if (!oldest || await megabytesOf(this.#process.pid) <= most) return;
    oldest.failure = new CallFailed(
      `the function's process grew past ${most} MB; if that is no leak, raise its max-memory`,
    );
    await this.close();
  }
}

function defaultMemory(): number {
  return Math.round(Math.min(totalmem(), constrainedMemory() || Infinity) / 4e6);
}

/** The memory that a process uses, or 0 if that cannot be read. */
async function megabytesOf(pid?: number): Promise<number> {
  try {
    // On Linux, files that it has only mapped, such as a model's weights, are left out.
    const kilobytes = Deno.build.os === "linux"
      ? /^RssAnon:\s*(\d+)/m.exec(await Deno.readTextFile(`/proc/${pid}/status`))![1]
      : (await promisify(execFile)("ps", ["-o", "rss=", "-p", `${pid}`])).stdout;
    return Number(kilobytes) / 1000;
  } catch {
    return 0;
  }
}
