/** The shared resources of a stage that calls models, and their orderly shutdown. */
import { RunError } from "../../errors.ts";
import type { FullSettings } from "../../experiment/settings.ts";
import { Budget } from "../../models/budget.ts";
import { Caller, type CallEvent } from "../../models/caller.ts";
import { onStopSignals } from "../../signals.ts";
import { type Journal, wasWrittenWithin } from "../../store/journal.ts";
import type { Reuse } from "../../models/reuse.ts";
import { Routes } from "../../models/routes.ts";
import { formatUsd, oneLine, truncate } from "../../text/format.ts";
import { ProgressDisplay } from "../../report/progress.ts";

/** A run that is stopping says what it is waiting for after this long. */
const SILENT_WAIT_MS = 300;
const WAITING = "Waiting for the calls under way, which are paid for. Interrupt again to stop now.";

export interface RunnerOptions {
  journal: Journal;
  settings: FullSettings;
  /** The estimate for the whole stage, to pace it and to show its progress. */
  estimate: { answers: number; highCost: number | null };
  /** Absent where the stage is no try of a series. */
  reuse?: Reuse;
}

export class Runner {
  readonly settings: FullSettings;
  readonly display: ProgressDisplay;
  readonly routes: Routes;
  readonly caller: Caller;
  readonly budget?: Budget;
  /** Aborting it with an error ends the stage with that error. */
  readonly stop: AbortController = new AbortController();
  readonly howToGoOn: string;
  #forceStop = Promise.withResolvers<void>();
  #signals: Disposable;

  constructor({ journal, settings, estimate, reuse }: RunnerOptions) {
    this.settings = settings;
    const { budget, quiet, verbose, fresh } = settings;
    this.howToGoOn = fresh ? "run again without --fresh" : "run again";
    if (budget !== undefined) this.budget = new Budget(budget, journal.charges().current);
    this.display = new ProgressDisplay(estimate.answers, quiet);
    // Other folders may have left calls in a batch or a queue, which keeps them for a week.
    const others = reuse && !fresh ? reuse.scope.folders.slice(1) : [];
    const holders = others.filter((folder) => wasWrittenWithin(7, folder));
    const run = {
      settings,
      journal,
      budget: this.budget,
      signal: this.stop.signal,
      display: this.display,
      holders,
    };
    this.routes = new Routes(run);
    this.caller = new Caller(run, reuse, (call) => {
      this.display.countCall(call.cost, call.replayed);
      if (verbose) this.display.log(describeCall(call));
    });
    // Without a listener, an interrupt would also kill a notebook's kernel.
    this.#signals = onStopSignals(() => this.#interrupt(), this.#forceStop.resolve);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.stop.abort(new RunError("The run has ended."));
    const notice = setTimeout(() => this.display.log(WAITING), SILENT_WAIT_MS);
    await Promise.race([this.caller.settled(), this.#forceStop.promise]);
    clearTimeout(notice);
    await this.routes.close();
    await this.caller.settled();
    this.#signals[Symbol.dispose]();
    await this.display.finish();
  }

  #interrupt(): void {
    if (this.stop.signal.aborted) this.#forceStop.resolve();
    this.stop.abort(new RunError(`Interrupted. Every finished call is kept: ${this.howToGoOn}.`));
  }
}

function describeCall({ purpose, version, entry, cost, replayed }: CallEvent): string {
  const { query, round, reply, error } = entry;
  return [
    `${version ?? purpose} query ${query} round ${round}`,
    reply?.usage && `${reply.usage.input} in, ${reply.usage.output} out`,
    cost !== null && formatUsd(cost),
    reply?.latencySec && `${reply.latencySec.toFixed(2)} s`,
    replayed && "replayed",
    error ? `failed: ${error}` : oneLine(truncate(reply!.text, 60)),
  ].filter(Boolean).join(" · ");
}
