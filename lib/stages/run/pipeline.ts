/** Takes each query, with all its rows, from its answers through the scorers. */
import type { FullSettings } from "../../experiment/settings.ts";
import { BudgetReached } from "../../models/budget.ts";
import type { Reuse } from "../../models/reuse.ts";
import type { Query, QueryRows, Row } from "../../records.ts";
import type { Scoring } from "../../scorers/scoring.ts";
import { lookSizes } from "../../stats/early_stop.ts";
import type { Look } from "../../stats/verdict.ts";
import type { Journal } from "../../store/journal.ts";
import { withQuery } from "../../store/run.ts";
import { formatCount, formatUsd } from "../../text/format.ts";
import { judger } from "../judge/judging.ts";
import { inOrder } from "./in_order.ts";
import { shuffledUnits } from "./order.ts";
import { Runner } from "./runner.ts";

/** `dropped` names the versions that have left a race. */
export type AnswersTo = (query: Query, dropped: string[]) => Row[] | Promise<Row[]>;

export interface Job {
  settings: FullSettings;
  queries: Query[];
  versions: string[];
  /** Of the whole job, to pace it. */
  estimate: { answers: number; highCost: number | null };
  /** Absent where the job is no try of a series. */
  reuse?: Reuse;
  /** Asks the versions, or looks their answers up. */
  answers(runner: Runner): AnswersTo | Promise<AnswersTo>;
  /** How many queries have answers to look up, in the seeded order. Default: all. */
  available?: number;
  /** `null` leaves the answers unscored. */
  scoring: Scoring | null;
  /** Gets the finished queries, in the seeded order. */
  onQuery(finished: QueryRows): void;
  /** Under `--early-stop`, it judges the queries that were handed on so far. */
  takeLook?(at: Look): Look;
}

export interface JobEnd {
  /** The queries that count. */
  done: number;
  callsUsed: number;
  look: Look | null;
  incomplete: string | null;
}

export async function carryOut(journal: Journal, job: Job): Promise<JobEnd> {
  const { settings, queries, estimate, takeLook, available = Infinity } = job;
  const each = {
    calls: estimate.answers / queries.length,
    cost: (estimate.highCost ?? 0) / queries.length,
  };
  await using runner = new Runner(journal, settings, estimate.answers, job.reuse);
  const answersTo = await job.answers(runner);
  const score = job.scoring && await judger(job.scoring, runner, job.versions);
  async function finish(query: Query): Promise<Row[]> {
    const rows = withQuery(await answersTo(query, Object.keys(look?.dropped ?? {})), query);
    await score?.({ query, rows });
    return rows;
  }

  const units = shuffledUnits(queries, settings.seed);
  const plannedUnits = units.length;
  let look: Look | null = takeLook ? { number: 0, plannedUnits } : null;
  let [unitsDone, done, doneAtLook] = [0, 0, 0];
  let incomplete: string | null = null;
  // Nothing past a look is begun before the look is taken, so a stop really stops the calls.
  for (const next of takeLook ? lookSizes(plannedUnits) : [{ number: 0, units: plannedUnits }]) {
    const wanted = units.slice(unitsDone, next.units).flat();
    const answered = wanted.slice(0, available - done);
    try {
      for await (const [query, rows] of inOrder(answered, finish, runner, each)) {
        job.onQuery({ query, rows });
        runner.display.countAnswers(rows);
        done++;
      }
      if (answered.length < wanted.length) {
        incomplete =
          `Incomplete: only ${done} of ${queries.length} queries have answers. Do run again.`;
      }
    } catch (error) {
      if (!(error instanceof BudgetReached)) throw error;
      incomplete = budgetNote(runner, done, queries.length);
    }
    if (incomplete || !takeLook) break;
    look = takeLook({ ...look!, number: next.number });
    [unitsDone, doneAtLook] = [next.units, done];
    if (look.stopped) break;
  }
  // A run that was cut short is judged as the last look that it completed.
  if (incomplete && look) {
    done = doneAtLook || done;
    look = { ...look, stopped: "budget" };
  }
  return { done, callsUsed: runner.callsUsed, look, incomplete };
}

function budgetNote({ budget, howToGoOn }: Runner, done: number, queries: number): string {
  const { limit, spent } = budget!;
  return `Incomplete: the budget of ${formatUsd(limit)} allowed ${formatCount(done)} of ` +
    `${formatCount(queries)} queries. ${formatUsd(spent)} is spent, and the next call might cost ` +
    `more than the rest. Raise --budget and ${howToGoOn}: only the new calls are paid for.`;
}
