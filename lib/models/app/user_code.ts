/** Calls the user's own code: a function passed to the library, or the one in a file. */
import { pathToFileURL } from "node:url";
import PQueue from "npm:p-queue@10.0.0";
import { type Call, CallFailed, type FunctionRequest, NoReply, type Reply } from "../../calls.ts";
import { type Environment, masker } from "../../environment.ts";
import { InputError, messageOf } from "../../errors.ts";
import { takesSettings } from "../../runtimes/signature.js";
import { type Launch, ProcessLost } from "../subprocess.ts";
import { Host, type HostLimits, Hung, Leaked, TIMED_OUT, within } from "./host.ts";
import { hashOfRead, projectOf, splitTarget } from "./project.ts";
import { asAnswer, replyOf } from "./function.ts";

/** A function, or the absolute path of a module, with `:name` where it has several. */
export type UserCode = string | ((input: never, settings: never) => unknown);

export interface CodeOptions extends HostLimits {
  concurrency: number;
  environment: Environment;
}

/** What a call's key must know of a function, and only loading it tells. */
export interface Traits {
  takesSettings: boolean;
  /** A hash of the files that it read meanwhile, beyond those of its revision. */
  loaded?: string;
}

interface Arguments {
  input: unknown;
  settings?: object;
}

interface Timed {
  value: unknown;
  seconds: number;
}

/** How many calls may each have a process to themselves at once. */
const MOST_ALONE = 3;

export class UserFunction {
  #code: UserCode;
  #options: CodeOptions;
  #print: (line: string) => void;
  #mask: (text: string) => string;
  #queue: PQueue;
  #aloneQueue = new PQueue({ concurrency: MOST_ALONE });
  #launch?: Launch;
  #shared?: Host;
  #spares: Host[] = [];
  #hosts = new Set<Host>();
  #closed = new AbortController();

  constructor(code: UserCode, options: CodeOptions, print: (line: string) => void) {
    this.#code = code;
    this.#options = options;
    this.#print = (line) => print(options.environment.withoutSecrets(line));
    this.#mask = masker(options.environment.keys());
    this.#queue = new PQueue({ concurrency: options.concurrency });
  }

  /** Throws an `InputError` when the file cannot be loaded. */
  async load(): Promise<Traits> {
    const [code, { environment }] = [this.#code, this.#options];
    if (typeof code !== "string") return { takesSettings: takesSettings(code) };
    this.#launch = (await projectOf(splitTarget(code).path, environment)).launch;
    const { files, ...traits } = await (this.#shared = this.#start()).loaded.catch((error) => {
      const hint = error.message.startsWith("ModuleNotFound")
        ? `. It ran on ${this.#launch!.command![0]}; for another, activate its virtualenv`
        : "";
      const cause = environment.withoutSecrets(error.message).replace(/\.$/, "");
      throw new InputError(`${code} cannot be loaded: ${cause}${hint}.`);
    });
    return { ...traits, loaded: await hashOfRead(files, this.#launch) };
  }

  /** A throw is a `NoReply`, which is worth a retry; a hang, a crash or a leak is a `CallFailed`. */
  send({ request }: Call<FunctionRequest>, signal: AbortSignal): Promise<Reply> {
    const { query, settings, seed, scores } = request;
    const given = { input: query, settings: settings && { ...settings, seed } };
    return this.#queue.add(async () => {
      signal.throwIfAborted();
      const code = this.#code;
      const { value, seconds } =
        await (typeof code === "string" ? this.#callInHost(given) : this.#callHere(code, given));
      return replyOf(scores ? asAnswer(value) : value, seconds, this.#mask);
    });
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([...this.#hosts].map((host) => host.close()));
  }

  async #callInHost(given: Arguments): Promise<Timed> {
    if (!this.#shared?.takesCalls) this.#shared = this.#start();
    try {
      return await this.#callIn(this.#shared, given);
    } catch (error) {
      if (!(error instanceof ProcessLost)) throw error;
    }
    // Another call may have brought the process down, so this one gets a process to itself.
    return await this.#aloneQueue.add(async () => {
      const spare = this.#spares.pop();
      const alone = spare?.takesCalls ? spare : this.#start();
      try {
        return await this.#callIn(alone, given);
      } catch (error) {
        this.#closed.signal.throwIfAborted();
        if (!(error instanceof ProcessLost)) throw error;
        throw new CallFailed(`the function hung or crashed: ${error.message}`);
      } finally {
        if (this.#aloneQueue.size > 0) this.#spares.push(alone);
        else await alone.close();
      }
    });
  }

  #callIn(host: Host, given: Arguments): Promise<Timed> {
    return host.call<Timed>(given).catch((error) => {
      const isFinal = error instanceof Hung || error instanceof Leaked;
      throw error instanceof CallFailed && !isFinal ? this.#thrown(error) : error;
    });
  }

  #start(): Host {
    this.#closed.signal.throwIfAborted();
    for (const host of this.#hosts) if (host.isGone) this.#hosts.delete(host) && host.close();
    const { path, name } = splitTarget(this.#code as string);
    const target = { url: pathToFileURL(path).href, name };
    const host = new Host(this.#launch!, target, this.#options, this.#print);
    this.#hosts.add(host);
    return host;
  }

  async #callHere(code: Exclude<UserCode, string>, given: Arguments): Promise<Timed> {
    const { input, settings } = structuredClone(given);
    const { signal } = this.#closed;
    const { promise, resolve, reject } = Promise.withResolvers();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    const start = performance.now();
    Promise.try(code, input as never, settings as never)
      .then(resolve, (error) => reject(this.#thrown(error)));
    const value = await within(this.#options.timeout, promise)
      .finally(() => signal.removeEventListener("abort", abort));
    if (value === TIMED_OUT) throw new Hung(this.#options.timeout);
    return { value, seconds: (performance.now() - start) / 1000 };
  }

  /** The error goes into files, and a client's error may quote its key. */
  #thrown(error: unknown): NoReply {
    const said = this.#options.environment.withoutSecrets(messageOf(error));
    return new NoReply(`the function threw: ${said}`);
  }
}
