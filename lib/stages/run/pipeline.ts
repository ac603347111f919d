/** Takes each query, with all its rows, from its answers through the scorers. */
import { BudgetReached } from "../../models/budget.ts";
import type { Query, QueryRows, Row } from "../../records.ts";
import type { Scoring } from "../../scorers/scoring.ts";
import { lookSizes } from "../../stats/early_stop.ts";
import type { Look } from "../../stats/verdict.ts";
import { withQuery } from "../../store/run.ts";
import { formatCount, formatUsd } from "../../text/format.ts";
import { judger } from "../judge/judging.ts";
import { inOrder } from "./in_order.ts";
import { shuffledUnits } from "./order.ts";
import { Runner, type RunnerOptions } from "./runner.ts";

/** Each batch can take a day, so start enough calls for a full file of answers and of judging. */
const CALLS_FOR_BATCHES = 100_000;
/** Enough calls in flight to keep a hundred queue workers busy. */
const CALLS_FOR_WORKERS = 2048;

/** `dropped` names the versions that early stopping has eliminated. */
export type AnswersTo = (query: Query, dropped: string[]) => Row[] | Promise<Row[]>;

export interface Job extends RunnerOptions {
  queries: Query[];
  versions: string[];
  /** Asks the versions, or looks their answers up. */
  answers(runner: Runner): AnswersTo | Promise<AnswersTo>;
  /** How many queries have answers to look up, in the seeded order. Default: all. */
  available?: number;
  /** Whether a rerun would ask some version from the start. */
  startsAnew?: boolean;
  /** `null` leaves the answers unscored. */
  scoring: Scoring | null;
  /** Gets the finished queries, in the seeded order. */
  onQuery(finished: QueryRows): void;
  /** Under `--early-stop`, runs an interim analysis of the queries that have finished so far. */
  takeLook?(at: Look): Look;
}

export interface JobEnd {
  /** The number of queries that count towards the verdict. */
  done: number;
  look: Look | null;
  incomplete: string | null;
}

export async function runJob(job: Job): Promise<JobEnd> {
  const { settings, queries, takeLook, available = Infinity } = job;
  await using runner = new Runner(job);
  const answersTo = await job.answers(runner);
  const score = job.scoring && await judger(job.scoring, runner, job.versions);
  const units = shuffledUnits(queries, settings.seed);
  const plannedUnits = units.length;
  let look: Look | null = takeLook ? { number: 0, plannedUnits } : null;
  let [done, doneAtLook] = [0, 0];
  const flow = {
    stop: runner.stop,
    hasRoom: pacer(job, runner),
    async work(query: Query): Promise<QueryRows> {
      const rows = withQuery(await answersTo(query, Object.keys(look?.dropped ?? {})), query);
      await score?.({ query, rows });
      return { query, rows };
    },
    handOn(finished: QueryRows): void {
      job.onQuery(finished);
      runner.display.countAnswers(finished.rows);
      done++;
    },
  };
  // A run that was cut short is judged as of its last completed interim analysis.
  const cutShort = (why: string): JobEnd => ({
    done: doneAtLook || done,
    look: look && { ...look, stopped: "budget" },
    incomplete: `Incomplete: ${why}`,
  });

  // No query past an interim analysis begins before it, so a stop really stops the calls.
  for (const next of takeLook ? lookSizes(plannedUnits) : [{ number: 0, units: plannedUnits }]) {
    const wanted = units.slice(0, next.units).flat();
    try {
      await inOrder(wanted.slice(done, available), flow);
    } catch (error) {
      if (!(error instanceof BudgetReached)) throw error;
      return cutShort(budgetNote(runner, done, job));
    }
    if (done < wanted.length) {
      return cutShort(`only ${done} of ${queries.length} queries have answers. Do run again.`);
    }
    look &&= takeLook!({ ...look, number: next.number });
    doneAtLook = done;
    if (look?.stopped) break;
  }
  return { done, look, incomplete: null };
}

/** Tells whether one more query may begin beside those that are running. */
function pacer({ settings, estimate, queries }: Job, { budget }: Runner) {
  const callsAhead = settings.batch
    ? CALLS_FOR_BATCHES
    : Math.max(2 * settings.concurrency, settings.queue ? CALLS_FOR_WORKERS : 0);
  const width = Math.max(2, callsAhead * queries.length / estimate.answers);
  const costOfOne = (estimate.highCost ?? 0) / queries.length;
  // Near the budget fewer queries are begun, so that the money is not spent on unfinished ones.
  const isAffordable = (count: number): boolean =>
    !budget || budget.spent + count * costOfOne <= budget.limit;
  return (running: number): boolean =>
    running === 0 || (running < width && isAffordable(running + 1));
}

function budgetNote({ budget, howToGoOn }: Runner, done: number, job: Job): string {
  const { limit, spent } = budget!;
  const price = job.startsAnew
    ? "under --require, an app with no revision is asked from the start"
    : "only the new calls are paid for";
  return `the budget of ${formatUsd(limit)} allowed ${formatCount(done)} of ` +
    `${formatCount(job.queries.length)} queries. ${formatUsd(spent)} is spent, counting any ` +
    "failed call at the most that it could cost, and the next call might cost more than the " +
    `rest. Raise --budget and ${howToGoOn}: ${price}.`;
}
