import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../environment.ts";
import { RunError } from "../../errors.ts";
import {
  type Call,
  CallFailed,
  type ChatRequest,
  NoReply,
  partsOf,
  type Reply,
  type Transport,
} from "../../calls.ts";
import { APIConnectionTimeoutError, CHAT_COMPLETIONS, Client } from "./client.ts";
import type { WireCompletion } from "./completion.ts";
import { Dialect } from "./dialect.ts";
import { describeFault, type Fault, objectsToRequest, requestedWaitMs } from "./faults.ts";
import { type Endpoint, likelyInputTokens, tierOf } from "../model.ts";
import { habitsAt } from "../servers.ts";
import { type Limits, Throttle } from "./throttle.ts";

export interface HttpOptions extends Limits {
  /** Seconds that one request may take. */
  timeout: number;
  /** Further tries after a transient fault. */
  retries: number;
  environment: Environment;
}

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 4000;
/** A server that asks for a longer wait has closed for the day, and the run stops. */
const LONGEST_WAIT_MS = 600_000;
/** For a server that has never answered, or has just used up all the retries of a call. */
const RETRIES_IN_DOUBT = 2;
/** A 403 for this many prompts, with none answered, is about the key. */
const FORBIDDEN_PROMPTS = 8;
const SMALLEST_CONTEXT = 2048;
const RETELL_MS = 60_000;

type Outcome = { reply: Reply } | { fault: Fault; sent: Record<string, unknown>; sentAt: number };

/** Calls one OpenAI-compatible server. */
export class HttpTransport implements Transport {
  #url: string;
  #options: HttpOptions;
  #client: Client;
  #throttle: Throttle;
  #dialect: Dialect;
  #underWay = new Set<AbortController>();
  #hasAnswered = false;
  #isFailing = false;
  #forbidden = new Set<string>();
  #toldAt = new Map<number | undefined, number>();

  constructor(endpoint: Endpoint, options: HttpOptions, private log: (line: string) => void) {
    this.#url = endpoint.url;
    this.#options = options;
    this.#client = new Client(endpoint, options.timeout, options.environment);
    this.#throttle = new Throttle(options);
    this.#dialect = new Dialect(endpoint.url);
  }

  /** `signal` stops what has not been sent. What is under way is paid for, so it may finish. */
  async send(call: Call, signal: AbortSignal): Promise<Reply> {
    const { request } = call;
    const tokens = (): number => likelyInputTokens(request) + request.maxTokens;

    for (let retry = 0;;) {
      const outcome = await this.#throttle.run(
        () => this.#post(request),
        { tokens, isRetry: retry > 0, signal },
      );
      if ("reply" in outcome) return outcome.reply;

      const { fault, sent, sentAt } = outcome;
      if (objectsToRequest(fault) && this.#dialect.adapt(request, sent, fault.complaint)) continue;
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** retry, LONGEST_BACKOFF_MS);
      const wait = requestedWaitMs(fault) ?? backoff * (1 - Math.random() / 4);
      if (fault.meaning === "lost") {
        // The caller tries again, within its budget. It must hear of this try even in a stopping run.
        await sleep(Math.min(wait, LONGEST_BACKOFF_MS), undefined, { signal }).catch(() => {});
        throw new NoReply(describeFault(fault));
      }
      const error = this.#finalError(call, fault, retry++, wait);
      if (error) throw error;
      if (fault.status === 429 || fault.status === 402) this.#throttle.refused(sentAt, wait);
      this.#tell(fault, wait);
      await sleep(wait, undefined, { signal });
    }
  }

  close(): Promise<void> {
    for (const request of this.#underWay) request.abort();
    return Promise.resolve();
  }

  /** The error that ends the call or the run, or `undefined` when it is to be tried again. */
  #finalError(
    { id, request }: Call,
    fault: Fault,
    retry: number,
    waitMs: number,
  ): Error | undefined {
    const { host } = this.#client;
    const said = describeFault(fault);
    const isUnreachable = fault.meaning === "unreachable";
    const isInDoubt = this.#isFailing || (isUnreachable && !this.#hasAnswered);
    const isLast =
      retry >= Math.min(this.#options.retries, isInDoubt ? RETRIES_IN_DOUBT : Infinity);
    // A rerun asks only for what has failed before, which says nothing about the key.
    if (fault.status === 403 && !this.#hasAnswered && partsOf(id).attempt === 1) {
      this.#forbidden.add(JSON.stringify(request.messages));
      if (this.#forbidden.size >= FORBIDDEN_PROMPTS) fault = { ...fault, meaning: "bad key" };
    }
    if (fault.status === 402 && isLast) fault = { ...fault, meaning: "no credit" };

    const error = this.#client.finalError(fault, request.model);
    if (error) return error;
    if (waitMs > LONGEST_WAIT_MS) {
      return new RunError(`${host} asks to wait ${Math.round(waitMs / 60_000)} minutes (${said}).`);
    }
    if (!isLast) return undefined;
    if (isUnreachable) return new RunError(`Cannot reach ${host}: check --base-url (${said}).`);
    this.#isFailing = true;
    return new CallFailed(said);
  }

  /** Says why the run is slow: once for each kind of fault, and again now and then. */
  #tell(fault: Fault, waitMs: number): void {
    const now = performance.now();
    if (now < (this.#toldAt.get(fault.status) ?? -Infinity) + RETELL_MS) return;
    this.#toldAt.set(fault.status, now);
    const seconds = (waitMs / 1000).toFixed(1);
    this.log(`Trying ${this.#client.host} again in ${seconds} s: ${describeFault(fault)}`);
  }

  async #post(request: ChatRequest): Promise<Outcome> {
    const sent = this.#dialect.body(request);
    const underWay = new AbortController();
    const { signal } = underWay;
    this.#underWay.add(underWay);
    const sentAt = performance.now();
    const response = await this.#client.post(CHAT_COMPLETIONS, { body: sent, signal })
      .catch((error) => {
        if (signal.aborted) throw new NoReply("the run was stopped before the reply came");
        if (!(error instanceof APIConnectionTimeoutError)) return error;
        throw new NoReply(`no reply within ${this.#options.timeout} s; --timeout allows more`);
      }).finally(() => this.#underWay.delete(underWay));

    const seconds = (performance.now() - sentAt) / 1000;
    const reply = this.#client.read(response, { seconds, tier: tierOf(request) });
    if ("complaint" in reply) return { fault: reply, sent, sentAt };
    [this.#hasAnswered, this.#isFailing] = [true, false];
    this.#throttle.succeeded();
    const { system_fingerprint: fingerprint } = response as WireCompletion;
    const habits = habitsAt(this.#url, request.model, fingerprint);
    // The only sign of the cut is a prompt that fills a context of one of the usual sizes.
    const input = reply.usage?.input ?? 0;
    if (habits.contextSetting && input >= SMALLEST_CONTEXT && Number.isInteger(Math.log2(input))) {
      throw new CallFailed(
        `the server cut the prompt to ${input} tokens; raise ${habits.contextSetting}`,
      );
    }
    const isIgnored = reply.reasoned && habits.ignoresTemperatureWhileThinking;
    if (isIgnored || !("temperature" in sent)) reply.temperatureRefused = true;
    // Not every server says so when the thinking has used up the limit.
    if (!reply.text.trim() && reply.usage && reply.usage.output >= request.maxTokens) {
      reply.finishReason = "length";
    }
    return { reply };
  }
}
