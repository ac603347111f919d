/** Works on several queries at once, and hands them on in order. */
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { BudgetReached } from "../../models/budget.ts";
import type { Runner } from "./runner.ts";

/** How far work may run ahead of one slow query. It bounds the memory. */
const MOST_WAITING = 2000;
/** A replay never waits for anything, and would otherwise not hear an interrupt. */
const ITEMS_BETWEEN_YIELDS = 128;
/** Each turn of batches can take a day, so this is a full file of answers and one of judging. */
const CALLS_FOR_BATCHES = 100_000;
/** Enough to keep a hundred workers busy. */
const CALLS_FOR_WORKERS = 2048;

/** What one item takes. */
export interface Workload {
  calls: number;
  /** USD, on the high side. */
  cost: number;
}

type Slot<T> = { result?: T; error?: unknown; done: boolean };

/**
 * Yields each item with its result. `BudgetReached` is thrown in its item's turn, so that all before it
 * are whole; any other error stops the runner at once.
 */
export async function* inOrder<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  { settings, budget, stop }: Runner,
  each: Workload,
): AsyncGenerator<[Item, Result]> {
  const callsAhead = settings.batch
    ? CALLS_FOR_BATCHES
    : Math.max(2 * settings.concurrency, settings.queue ? CALLS_FOR_WORKERS : 0);
  const width = Math.max(2, Math.ceil(callsAhead / each.calls));
  const slots: Slot<Result>[] = [];
  let started = 0;
  let running = 0;
  let halted = false;
  let wake = (): void => {};

  // Near the budget fewer items are begun, so that the money goes to whole ones.
  const isAffordable = (): boolean =>
    !budget || running === 0 || budget.spent + (running + 1) * each.cost <= budget.limit;

  function startMore(): void {
    while (
      !halted && !stop.signal.aborted && started < items.length && running < width &&
      slots.length < width + MOST_WAITING && isAffordable()
    ) {
      const slot: Slot<Result> = { done: false };
      slots.push(slot);
      running++;
      work(items[started++]).then((result) => slot.result = result, (error) => {
        halted = true;
        slot.error = error;
        if (!(error instanceof BudgetReached)) stop.abort(error);
      }).finally(() => {
        slot.done = true;
        running--;
        wake();
      });
    }
  }

  const onAbort = (): void => wake();
  stop.signal.addEventListener("abort", onAbort);
  try {
    for (let handedOn = 0; handedOn < items.length;) {
      stop.signal.throwIfAborted();
      startMore();
      if (!slots[0].done) {
        await new Promise<void>((resolve) => wake = resolve);
        continue;
      }
      const { result, error } = slots.shift()!;
      if (error) throw error;
      yield [items[handedOn], result!];
      if (++handedOn % ITEMS_BETWEEN_YIELDS === 0) await yieldToEvents();
    }
  } finally {
    stop.signal.removeEventListener("abort", onAbort);
  }
}
