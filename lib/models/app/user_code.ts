/** Calls the user's own code: a function passed to the library, or the one in a file. */
import { pathToFileURL } from "node:url";
import PQueue from "npm:p-queue@10.0.0";
import {
  type Call,
  CallFailed,
  type FunctionRequest,
  NoReply,
  partsOfCallId,
  type Reply,
} from "../../calls.ts";
import type { Environment } from "../../environment.ts";
import { InputError } from "../../errors.ts";
import { takesSettings, timedCall } from "../../runtimes/function_host.js";
import { type Launch, ProcessLost } from "../subprocess.ts";
import { Host, type HostLimits, thrownByFunction, type Traits, within } from "./host.ts";
import { type Masks, withSecretsIn } from "./masks.ts";
import { launchOf, projectFolders, splitTarget } from "./project.ts";
import { asAnswer, replyOf } from "./function.ts";

/** A function, or the absolute path of a module, with `:name` where it has several. */
export type UserCode = string | ((input: never, settings: never) => unknown);

export interface CodeOptions extends HostLimits {
  concurrency: number;
  environment: Environment;
}

export type { Traits };

interface Arguments {
  input: unknown;
  settings?: object;
}

/** A result and the time that it took. The proxy for a closure on Node returns one directly. */
export class Timed {
  constructor(readonly value: unknown, readonly seconds: number) {}
}

/** How many calls may each have a process to themselves at once. */
const MOST_ALONE = 3;

export class UserFunction {
  #code: UserCode;
  #options: CodeOptions;
  #masks: Masks;
  #print: (line: string) => void;
  #queue: PQueue;
  #aloneQueue = new PQueue({ concurrency: MOST_ALONE });
  #launch?: Launch;
  #shared?: Host;
  #hosts: Host[] = [];
  /** The keys of the calls that were under way when the shared process was lost. */
  #suspects = new Set<string>();
  #closed = new AbortController();

  constructor(code: UserCode, options: CodeOptions, print: (line: string) => void) {
    this.#code = code;
    this.#options = options;
    const folders = typeof code === "string" ? projectFolders(splitTarget(code).path) : ["."];
    this.#masks = withSecretsIn(folders, options.environment);
    this.#print = (line) => print(this.#masks.mask(line));
    this.#queue = new PQueue({ concurrency: options.concurrency });
  }

  /** Throws an `InputError` when the file cannot be loaded. */
  async load(): Promise<Traits> {
    const [code, { environment }] = [this.#code, this.#options];
    if (typeof code !== "string") return { takesSettings: takesSettings(code) };
    this.#launch = await launchOf(splitTarget(code).path, environment);
    this.#shared = this.#start();
    return await this.#shared.loaded.catch((error) => {
      const hint = error.message.startsWith("ModuleNotFound")
        ? `. It ran on ${this.#launch!.command![0]}; for another, activate its virtualenv`
        : "";
      const cause = this.#masks.mask(error.message).replace(/\.$/, "");
      throw new InputError(`${code} cannot be loaded: ${cause}${hint}.`);
    });
  }

  /** Rejects with a `NoReply` where a retry is worth its cost, and else with a `CallFailed`. */
  send({ id, request }: Call<FunctionRequest>, signal: AbortSignal): Promise<Reply> {
    const { query, settings, seed, scores } = request;
    const given = { input: query, settings: settings && { ...settings, seed } };
    return this.#queue.add(async () => {
      signal.throwIfAborted();
      const code = this.#code;
      try {
        const { value, seconds } = await (typeof code === "string"
          ? this.#callInHost(partsOfCallId(id).key, given)
          : this.#callHere(code, given));
        return replyOf(scores ? asAnswer(value, this.#masks) : value, seconds, this.#masks);
      } catch (error) {
        if (error instanceof CallFailed) error.message = this.#masks.mask(error.message);
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all(this.#hosts.map((host) => host.close()));
  }

  /** If the shared process crashes, its calls are retried alone, so only the culprit fails. */
  async #callInHost(key: string, given: Arguments): Promise<Timed> {
    const isSuspect = this.#suspects.has(key);
    try {
      if (isSuspect) return await this.#aloneQueue.add(() => this.#callAlone(given));
      if (!this.#shared?.takesCalls) this.#shared = this.#start();
      return await this.#shared.call<Timed>(given);
    } catch (error) {
      if (!(error instanceof ProcessLost)) throw error;
      this.#suspects.add(key);
      // The caller retries a `NoReply`, so that the budget counts both attempts.
      const Failure = isSuspect && !this.#closed.signal.aborted ? CallFailed : NoReply;
      throw new Failure(`the function hung or crashed: ${error.message}`);
    }
  }

  #callAlone(given: Arguments): Promise<Timed> {
    const host = this.#start();
    return host.call<Timed>(given).finally(() => host.close());
  }

  #start(): Host {
    this.#closed.signal.throwIfAborted();
    const { path, name } = splitTarget(this.#code as string);
    const target = { url: pathToFileURL(path).href, name };
    const host = new Host(this.#launch!, target, this.#options, this.#print);
    this.#hosts.push(host);
    return host;
  }

  async #callHere(code: Exclude<UserCode, string>, given: Arguments): Promise<Timed> {
    const call = timedCall(code, structuredClone(given))
      .catch((error) => Promise.reject(thrownByFunction(error)));
    const result = await within(this.#options.timeout, call, this.#closed.signal);
    return result.value instanceof Timed ? result.value : result;
  }
}
