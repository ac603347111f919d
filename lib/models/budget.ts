/** The next call could take the experiment past its budget. */
export class BudgetReached extends Error {
  override name = "BudgetReached";
}

/** Reserves the most that each call could cost, so that calls in flight never overspend. */
export class Budget {
  #held = 0;
  #inFlight = 0;
  /** The largest ratio of a bill to its reservation. A router may add to the list price. */
  #markUp = 1;
  #settled = Promise.withResolvers<void>();

  /** Both amounts are in USD. `spent` starts at what this try paid before it was resumed. */
  constructor(readonly limit: number, public spent: number) {}

  /** Reserves `most` USD, waiting for other calls to settle. Throws if it can never fit. */
  async hold(most: number): Promise<void> {
    while (most > 0 && this.spent + (this.#held + most) * this.#markUp > this.limit) {
      if (this.#inFlight === 0) throw new BudgetReached();
      await this.#settled.promise;
    }
    this.#held += most;
    this.#inFlight++;
  }

  settle(most: number, paid: number): void {
    this.spent += paid;
    if (most > 0) this.#markUp = Math.max(this.#markUp, paid / most);
    this.#held = --this.#inFlight === 0 ? 0 : this.#held - most;
    this.#settled.resolve();
    this.#settled = Promise.withResolvers();
  }
}
