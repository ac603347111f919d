import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "npm:p-queue@10.0.0";

/** How hard one server may be driven. */
export interface Limits {
  concurrency: number;
  requestsPerMinute?: number;
  tokensPerMinute?: number;
}

/** This many refusals in a row are about the account, not about one request. */
const REFUSALS_BEFORE_PAUSE = 3;

/** Paces the requests to one server: fewer at once when it refuses, and slowly more again. */
export class Throttle {
  #limits: Limits;
  #queue: PQueue;
  #allowed: number;
  #nextStart = 0;
  #pausedUntil = 0;
  #loweredAt = 0;
  #refusalsInARow = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#allowed = limits.concurrency;
    this.#queue = new PQueue({ concurrency: limits.concurrency });
  }

  /** Runs `request` in its turn. A retry goes ahead of requests that have not been tried. */
  run<T>(
    request: () => Promise<T>,
    { tokens, isRetry, signal }: { tokens: () => number; isRetry: boolean; signal: AbortSignal },
  ): Promise<T> {
    return this.#queue.add(async () => {
      signal.throwIfAborted();
      for (let wait; (wait = this.#waitMs()) > 0;) await sleep(wait, undefined, { signal });
      // Even spacing, because servers enforce a limit for the minute over shorter spans too.
      const { requestsPerMinute = Infinity, tokensPerMinute } = this.#limits;
      const minutes = Math.max(
        1 / requestsPerMinute,
        tokensPerMinute ? tokens() / tokensPerMinute : 0,
      );
      this.#nextStart = performance.now() + minutes * 60_000;
      return await request();
    }, { priority: isRetry ? 1 : 0 });
  }

  succeeded(): void {
    this.#refusalsInARow = 0;
    if (this.#allowed < this.#limits.concurrency) this.#allow(this.#allowed + 1 / this.#allowed);
  }

  /** Notes a 429 to a request that was sent at `sentAt`. */
  refused(sentAt: number, waitMs: number): void {
    const now = performance.now();
    // Requests that were already under way say nothing about the lowered pace.
    if (sentAt > this.#loweredAt) {
      this.#allow(this.#allowed / 2);
      this.#loweredAt = now;
    }
    if (++this.#refusalsInARow >= REFUSALS_BEFORE_PAUSE) {
      this.#pausedUntil = Math.max(this.#pausedUntil, now + waitMs);
    }
  }

  #waitMs(): number {
    return Math.max(this.#nextStart, this.#pausedUntil) - performance.now();
  }

  #allow(concurrency: number): void {
    this.#allowed = Math.min(Math.max(1, concurrency), this.#limits.concurrency);
    this.#queue.concurrency = Math.floor(this.#allowed);
  }
}
