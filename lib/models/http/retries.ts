/** Sends a request to a model's server or to the user's service, and retries it after a fault. */
import { setTimeout as sleep } from "node:timers/promises";
import { CallFailed, NoReply, type Reply } from "../../calls.ts";
import type { Environment } from "../../environment.ts";
import { RunError } from "../../errors.ts";
import { describeFault, type Fault, requestedWaitMs } from "./faults.ts";
import { type Limits, Throttle } from "./throttle.ts";

export interface HttpOptions extends Limits {
  /** Seconds that one request may take. */
  timeout: number;
  /** Further tries after a transient fault. */
  retries: number;
  environment: Environment;
}

/** One call, as a transport makes it. */
export interface Exchange {
  /** One try. `signal` aborts when its time is up, or the transport is closed. */
  post(signal: AbortSignal): Promise<Reply | Fault>;
  /** Estimates the call's tokens, for rate limiting. */
  tokens(): number;
  /** Returns true if it changed the request after the fault. Resending then counts as no retry. */
  adapts?(fault: Fault): boolean;
  /** The error that ends the call or the run, or `undefined` when the fault is worth a retry. */
  finalError(fault: Fault, isLast: boolean): Error | undefined;
}

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 4000;
/** A server that asks for a longer wait has probably run out of quota, so the run stops. */
const LONGEST_WAIT_MS = 600_000;
/** The retries for a server that has never answered, or has just used up a call's retries. */
const RETRIES_WHILE_FAILING = 2;
const LOG_AGAIN_MS = 60_000;

export class Retrier {
  hasAnswered = false;
  #isFailing = false;
  #throttle: Throttle;
  #underWay = new Set<AbortController>();
  #loggedAt = new Map<number | undefined, number>();

  /** `setting` names where the address of `host` came from. */
  constructor(
    private readonly server: { host: string; setting: string },
    private readonly options: HttpOptions,
    private readonly log: (line: string) => void,
  ) {
    this.#throttle = new Throttle(options);
  }

  /** `signal` stops what has not been sent. What is under way is paid for, so it may finish. */
  async send(exchange: Exchange, signal: AbortSignal): Promise<Reply> {
    for (let retry = 0;;) {
      const { outcome: fault, sentAt } = await this.#throttle.run(
        () => this.#post(exchange),
        { tokens: exchange.tokens, isRetry: retry > 0, signal },
      );
      if (!("complaint" in fault)) return fault;

      if (exchange.adapts?.(fault)) continue;
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** retry, LONGEST_BACKOFF_MS);
      const wait = requestedWaitMs(fault) ?? backoff * (1 - Math.random() / 4);
      if (fault.meaning === "lost") {
        // This try may be billed, so the caller must count it, even in a run that is stopping.
        await sleep(Math.min(wait, LONGEST_BACKOFF_MS), undefined, { signal }).catch(() => {});
        throw new NoReply(describeFault(fault));
      }
      const error = this.#finalError(exchange, fault, retry++, wait);
      if (error) throw error;
      if (fault.status === 429 || fault.status === 402) this.#throttle.refused(sentAt, wait);
      this.#logRetry(fault, wait);
      await sleep(wait, undefined, { signal });
    }
  }

  close(): Promise<void> {
    for (const request of this.#underWay) {
      request.abort(new NoReply("the run was stopped before the reply came"));
    }
    return Promise.resolve();
  }

  async #post({ post }: Exchange): Promise<{ outcome: Reply | Fault; sentAt: number }> {
    const underWay = new AbortController();
    this.#underWay.add(underWay);
    const { timeout } = this.options;
    const timer = setTimeout(
      () => underWay.abort(new NoReply(`no reply within ${timeout} s; --timeout allows more`)),
      timeout * 1000,
    );
    const sentAt = performance.now();
    try {
      const outcome = await post(underWay.signal);
      if (!("complaint" in outcome)) {
        this.hasAnswered = true;
        this.#isFailing = false;
        this.#throttle.succeeded();
      } else underWay.signal.throwIfAborted();
      return { outcome, sentAt };
    } finally {
      clearTimeout(timer);
      this.#underWay.delete(underWay);
    }
  }

  #finalError(exchange: Exchange, fault: Fault, retry: number, waitMs: number): Error | undefined {
    const { host, setting } = this.server;
    const said = describeFault(fault);
    const isUnreachable = fault.meaning === "unreachable";
    const seemsDown = this.#isFailing || (isUnreachable && !this.hasAnswered);
    const isLast =
      retry >= Math.min(this.options.retries, seemsDown ? RETRIES_WHILE_FAILING : Infinity);
    const error = exchange.finalError(fault, isLast);
    if (error) return error;
    if (waitMs > LONGEST_WAIT_MS) {
      return new RunError(`${host} asks to wait ${Math.round(waitMs / 60_000)} minutes (${said}).`);
    }
    if (!isLast) return undefined;
    if (isUnreachable) return new RunError(`Cannot reach ${host}: check ${setting} (${said}).`);
    this.#isFailing = true;
    return new CallFailed(said);
  }

  /** Says why the run is slow: once for each kind of fault, and again now and then. */
  #logRetry(fault: Fault, waitMs: number): void {
    const now = performance.now();
    if (now < (this.#loggedAt.get(fault.status) ?? -Infinity) + LOG_AGAIN_MS) return;
    this.#loggedAt.set(fault.status, now);
    const seconds = (waitMs / 1000).toFixed(1);
    this.log(`Trying ${this.server.host} again in ${seconds} s: ${describeFault(fault)}`);
  }
}
