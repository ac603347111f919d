import type { Journal } from "../store/journal.ts";
import type { Budget } from "./budget.ts";
import type { HttpOptions } from "./http/retries.ts";
import type { LocalListeners } from "./local/transport.ts";
import type { Price } from "./prices.ts";

/** The run that calls are made for. Batches and queues keep their state in its journal. */
export interface RunContext {
  settings: HttpOptions & {
    prices?: Record<string, Price>;
    referencePrice?: string;
    batch?: boolean;
    queue?: string;
  };
  journal: Journal;
  budget?: Budget;
  /** Stops what has not been sent. What is under way is paid for, so it may finish. */
  signal: AbortSignal;
  display: LocalListeners;
  /** The other folders whose batches or queues may hold calls of this run. */
  holders: string[];
}
