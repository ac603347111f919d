/** Calls the user's own code: a function passed to the library, or the module in a file. */
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Environment } from "../../environment.ts";
import { InputError, messageOf } from "../../errors.ts";
import { hashOf } from "../../hash.ts";
import { CallFailed, NoReply } from "../../calls.ts";
import { ProcessLost, Subprocess } from "../subprocess.ts";

/** A function, or the absolute path of a module that exports one. */
export type UserCode = string | ((input: never) => unknown);

interface Timed {
  value: unknown;
  seconds: number;
}

const HOST_URL = import.meta.resolve("../../runtimes/function_host.ts");
/** Code that was written for Node leaves the endings off its imports. */
const AS_IN_NODE = ["--sloppy-imports"];
const UNRESPONSIVE_SEC = 1;
const TIMED_OUT = Symbol("timed out");

export class UserFunction {
  #code: UserCode;
  #timeoutSec: number;
  #environment: Environment;
  #print: (line: string) => void;
  #shared?: Subprocess;
  #processes = new Set<Subprocess>();
  #closed = new AbortController();

  constructor(
    code: UserCode,
    { timeout, environment }: { timeout: number; environment: Environment },
    print: (line: string) => void,
  ) {
    this.#code = code;
    this.#timeoutSec = timeout;
    this.#environment = environment;
    this.#print = print;
  }

  /** Throws an `InputError` when the file cannot be loaded. */
  async load(): Promise<void> {
    if (typeof this.#code !== "string") return;
    await this.call(undefined).catch((error) => {
      if (!(error instanceof CallFailed)) throw error;
      throw new InputError(`${this.#code} cannot be loaded: ${error.message}.`);
    });
  }

  /** A throw is a `NoReply`, which is worth a retry; a hang or a crash is a `CallFailed`. */
  async call(input: unknown): Promise<Timed> {
    if (typeof this.#code !== "string") return await this.#callHere(this.#code, input);
    if (!this.#shared?.alive) this.#shared = this.#start();
    try {
      return await this.#callIn(this.#shared, input);
    } catch (error) {
      if (!(error instanceof ProcessLost)) throw error;
    }
    // Another call may have brought the process down, so this one gets a process to itself.
    const alone = this.#start();
    try {
      return await this.#callIn(alone, input);
    } catch (error) {
      this.#closed.signal.throwIfAborted();
      if (!(error instanceof ProcessLost)) throw error;
      throw new CallFailed(`the function hung or crashed: ${error.message}`);
    } finally {
      await alone.close();
      this.#processes.delete(alone);
    }
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([...this.#processes].map((process) => process.close()));
  }

  #start(): Subprocess {
    this.#closed.signal.throwIfAborted();
    const path = this.#code as string;
    // `eval` takes its import map and packages from the user's folder, where `run` would take ours.
    const args = [...AS_IN_NODE, `import "${HOST_URL}"`, pathToFileURL(path).href, path];
    const process = new Subprocess(args, this.#print, {
      cwd: dirname(path),
      env: this.#environment.toObject(),
      command: ["eval"],
    });
    this.#processes.add(process);
    return process;
  }

  async #callHere(code: (input: never) => unknown, input: unknown): Promise<Timed> {
    const start = performance.now();
    const running = Promise.try(code, structuredClone(input) as never).catch((error) => {
      throw this.#thrown(error);
    });
    const value = await this.#within(this.#timeoutSec, running);
    if (value === TIMED_OUT) throw this.#hung();
    return { value, seconds: (performance.now() - start) / 1000 };
  }

  async #callIn(process: Subprocess, input: unknown): Promise<Timed> {
    const running = process.request<Timed>({ input }).catch((error) => {
      throw error instanceof CallFailed ? this.#thrown(error) : error;
    });
    const result = await this.#within(this.#timeoutSec, running);
    if (result !== TIMED_OUT) return result;
    if (await this.#within(UNRESPONSIVE_SEC, process.request()) !== TIMED_OUT) throw this.#hung();
    // An endless loop blocks every call in the process, and we cannot tell whose it is.
    await process.close();
    throw new ProcessLost(`it was still busy after ${this.#timeoutSec} s`);
  }

  #within<T>(seconds: number, work: Promise<T>): Promise<T | typeof TIMED_OUT> {
    const { signal } = this.#closed;
    const { promise, resolve, reject } = Promise.withResolvers<T | typeof TIMED_OUT>();
    const timer = setTimeout(resolve, seconds * 1000, TIMED_OUT);
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    work.then(resolve, reject);
    return promise.finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    });
  }

  #hung(): CallFailed {
    return new CallFailed(
      `the function did not return within ${this.#timeoutSec} s; --timeout allows more`,
    );
  }

  /** The error goes into files, and a client's error may quote its key. */
  #thrown(error: unknown): NoReply {
    return new NoReply(`the function threw: ${this.#environment.withoutSecrets(messageOf(error))}`);
  }
}

/** A hash of a module with all that it imports: local files by content, packages by version. */
export async function revisionOfFile(path: string): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", "--quiet", ...AS_IN_NODE, path],
    cwd: dirname(path),
    env: { NO_COLOR: "1" },
  }).output();
  const decoder = new TextDecoder();
  if (!success) throw new InputError(`${path} cannot be loaded: ${decoder.decode(stderr).trim()}`);
  const modules: { specifier: string; local?: string }[] =
    JSON.parse(decoder.decode(stdout)).modules;
  const parts = await Promise.all(modules.map(async ({ specifier, local }) => {
    if (!specifier.startsWith("file:")) return specifier;
    return local ? hashOf(await Deno.readTextFile(local)) : "";
  }));
  return hashOf(parts.sort());
}
