/** Works on several queries at once, and hands them on in order. */
import { once } from "node:events";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { BudgetReached } from "../../models/budget.ts";
import type { Query, QueryRows } from "../../records.ts";

/** How far work may run ahead of one slow query. It bounds the memory. */
const MOST_WAITING = 2000;
/** A replay never waits for I/O, so it must yield to the event loop to notice an interrupt. */
const QUERIES_BETWEEN_YIELDS = 128;

export interface Flow {
  work(query: Query): Promise<QueryRows>;
  handOn(finished: QueryRows): void;
  /** Whether one more query may begin beside this many. */
  hasRoom(running: number): boolean;
  stop: AbortController;
}

/**
 * `BudgetReached` is thrown only after all earlier queries have been handed on. Any other error
 * aborts `stop`, which ends the waiting at once.
 */
export async function inOrder(queries: Query[], flow: Flow): Promise<void> {
  const { work, handOn, hasRoom, stop } = flow;
  const begun: Promise<QueryRows>[] = [];
  let [next, running, hasFailed] = [0, 0, false];

  function beginMore(): void {
    if (hasFailed || stop.signal.aborted) return;
    while (next < queries.length && begun.length - running < MOST_WAITING && hasRoom(running)) {
      running++;
      begun.push(work(queries[next++]));
      begun.at(-1)!.then(() => {
        running--;
        beginMore();
      }, (error) => {
        hasFailed = true;
        if (!(error instanceof BudgetReached)) stop.abort(error);
      });
    }
  }

  async function handAllOn(): Promise<void> {
    for (let count = 1; count <= queries.length; count++) {
      beginMore();
      const finished = await begun.shift();
      stop.signal.throwIfAborted();
      handOn(finished!);
      if (count % QUERIES_BETWEEN_YIELDS === 0) await yieldToEvents();
    }
  }

  await Promise.race([handAllOn(), once(stop.signal, "abort")]);
  stop.signal.throwIfAborted();
}
