/** What a stage that calls models needs, and its orderly end. */
import { setTimeout as sleep } from "node:timers/promises";
import { RunError } from "../../errors.ts";
import type { FullSettings } from "../../experiment/settings.ts";
import { Budget } from "../../models/budget.ts";
import { Caller, type CallEvent } from "../../models/caller.ts";
import type { Journal } from "../../store/journal.ts";
import { Routes } from "../../models/routes.ts";
import { formatUsd, oneLine, truncate } from "../../text/format.ts";
import { ProgressDisplay } from "../../report/progress.ts";

/** How long a stopping run waits for the replies that it has already paid for. */
const GRACE_MS = 5000;

export class Runner {
  readonly display: ProgressDisplay;
  readonly routes: Routes;
  readonly caller: Caller;
  readonly budget?: Budget;
  /** Aborting it with an error ends the stage with that error. */
  readonly stop: AbortController = new AbortController();
  readonly howToGoOn: string;
  #impatience = Promise.withResolvers<void>();

  /** `answers` is the number that the progress bar counts to. */
  constructor(journal: Journal, readonly settings: FullSettings, answers: number) {
    const { budget, quiet, verbose, fresh } = settings;
    this.howToGoOn = fresh ? "run again without --fresh" : "run again";
    if (budget !== undefined) this.budget = new Budget(budget, journal.charges().total);
    this.display = new ProgressDisplay(answers, quiet);
    const run = { journal, budget: this.budget, signal: this.stop.signal };
    this.routes = new Routes(settings, this.display, run);
    this.caller = new Caller({
      ...run,
      onCall: (call) => {
        this.display.countCall(call.cost, call.replayed);
        if (verbose) this.display.log(describeCall(call));
      },
    });
    // Without a listener, an interrupt would also kill a notebook's kernel.
    Deno.addSignalListener("SIGINT", this.#interrupt);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.stop.abort(new RunError("The run has ended."));
    const grace = sleep(GRACE_MS, undefined, { ref: false });
    await Promise.race([this.caller.settled(), grace, this.#impatience.promise]);
    await this.routes.close();
    await this.caller.settled();
    Deno.removeSignalListener("SIGINT", this.#interrupt);
    await this.display.finish();
  }

  #interrupt = (): void => {
    if (this.stop.signal.aborted) return this.#impatience.resolve();
    this.display.log("Stopping once the calls under way are in. Interrupt again to stop now.");
    this.stop.abort(new RunError(`Interrupted. Every finished call is kept: ${this.howToGoOn}.`));
  };
}

function describeCall(call: CallEvent): string {
  const { purpose, query, version, round, reply, error, cost, replayed } = call;
  return [
    `${version ?? purpose} query ${query} round ${round}`,
    reply?.usage && `${reply.usage.input} in, ${reply.usage.output} out`,
    cost !== null && formatUsd(cost),
    reply?.latencySec && `${reply.latencySec.toFixed(2)} s`,
    replayed && "replayed",
    error ? `failed: ${error}` : oneLine(truncate(reply!.text, 60)),
  ].filter(Boolean).join(" · ");
}
