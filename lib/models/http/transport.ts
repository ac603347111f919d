import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../environment.ts";
import { RunError } from "../../errors.ts";
import { type Call, CallFailed, NoReply, type Reply, type Transport } from "../../calls.ts";
import { APIConnectionTimeoutError, CHAT_COMPLETIONS, Client } from "./client.ts";
import { readCompletion, type WireCompletion } from "./completion.ts";
import { Dialect } from "./dialect.ts";
import { describeFault, type Fault, objectsToRequest, requestedWaitMs } from "./faults.ts";
import { type Endpoint, likelyInputTokens } from "../model.ts";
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
/** A server that has never answered is more likely a wrong address than a passing fault. */
const RETRIES_TO_FIRST_CONTACT = 2;
const RETELL_MS = 60_000;

type Outcome = { reply: Reply } | { fault: Fault; sent: Record<string, unknown>; sentAt: number };

/** Calls one OpenAI-compatible server. */
export class HttpTransport implements Transport {
  #url: string;
  #options: HttpOptions;
  #client: Client;
  #throttle: Throttle;
  #dialects = new Map<string, Dialect>();
  #underWay = new Set<AbortController>();
  #hasAnswered = false;
  #toldAt = new Map<number | undefined, number>();

  constructor(endpoint: Endpoint, options: HttpOptions, private log: (line: string) => void) {
    this.#url = endpoint.url;
    this.#options = options;
    this.#client = new Client(endpoint, options.timeout, options.environment);
    this.#throttle = new Throttle(options);
  }

  /** `signal` stops what has not been sent. What is under way is paid for, so it may finish. */
  async send({ request }: Call, signal: AbortSignal): Promise<Reply> {
    const { host } = this.#client;
    const { retries } = this.#options;
    const dialect = this.#dialects.getOrInsertComputed(request.model, () => new Dialect(this.#url));
    const tokens = (): number => likelyInputTokens(request) + request.maxTokens;

    for (let retry = 0;;) {
      const outcome = await this.#throttle.run(
        () => this.#post(dialect.body(request)),
        { tokens, isRetry: retry > 0, signal },
      );
      if ("reply" in outcome) return outcome.reply;

      const { fault, sent, sentAt } = outcome;
      if (objectsToRequest(fault) && dialect.adapt(request, sent, fault.complaint)) continue;
      const error = this.#client.finalError(fault, request.model);
      if (error) throw error;
      const patience = Math.min(retries, this.#hasAnswered ? Infinity : RETRIES_TO_FIRST_CONTACT);
      if (fault.complaint.includes("client error (Connect)") && retry >= patience) {
        throw new RunError(`Cannot reach ${host}: check --base-url (${describeFault(fault)}).`);
      }

      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** retry, LONGEST_BACKOFF_MS);
      const wait = requestedWaitMs(fault) ?? backoff * (1 - Math.random() / 4);
      if (wait > LONGEST_WAIT_MS) {
        const minutes = Math.round(wait / 60_000);
        throw new RunError(`${host} asks to wait ${minutes} minutes (${describeFault(fault)}).`);
      }
      if (fault.status === 429) this.#throttle.refused(sentAt, wait);
      if (retry++ >= retries) throw new CallFailed(describeFault(fault));
      this.#tell(fault, wait);
      await sleep(wait, undefined, { signal });
    }
  }

  close(): Promise<void> {
    for (const request of this.#underWay) request.abort();
    return Promise.resolve();
  }

  /** Says why the run is slow: once for each kind of fault, and again now and then. */
  #tell(fault: Fault, waitMs: number): void {
    const now = performance.now();
    if (now < (this.#toldAt.get(fault.status) ?? -Infinity) + RETELL_MS) return;
    this.#toldAt.set(fault.status, now);
    const seconds = (waitMs / 1000).toFixed(1);
    this.log(`Trying ${this.#client.host} again in ${seconds} s: ${describeFault(fault)}`);
  }

  async #post(sent: Record<string, unknown>): Promise<Outcome> {
    const request = new AbortController();
    this.#underWay.add(request);
    const sentAt = performance.now();
    try {
      const body = await this.#client.post<WireCompletion | undefined>(CHAT_COMPLETIONS, {
        body: sent,
        signal: request.signal,
      });
      this.#hasAnswered = true;
      const reply = readCompletion(body, (performance.now() - sentAt) / 1000);
      if (!reply) return { fault: this.#client.faultIn(body), sent, sentAt };
      this.#throttle.succeeded();
      if (!("temperature" in sent)) reply.temperatureRefused = true;
      return { reply };
    } catch (error) {
      if (request.signal.aborted) throw new NoReply("the run was stopped before the reply came");
      if (error instanceof APIConnectionTimeoutError) {
        throw new NoReply(`no reply within ${this.#options.timeout} s; --timeout allows more`);
      }
      return { fault: this.#client.faultIn(error), sent, sentAt };
    } finally {
      this.#underWay.delete(request);
    }
  }
}
