/** One pass over the queries: each flows, with all its rows, through answering and judging. */
import { join } from "node:path";
import { InputError, RunError } from "../errors.ts";
import { shownPath } from "../experiment/folders.ts";
import type { Experiment } from "../experiment/experiment.ts";
import { csvLines } from "../tables/csv.ts";
import { writeAtomically } from "../tables/write.ts";
import { ANSWER_COLUMNS } from "../experiment/scoring.ts";
import {
  type Progress,
  type RowSource,
  RowWriter,
  storedRows,
  storeExperiment,
  storeProgress,
  withQuery,
} from "../experiment/store.ts";
import { BudgetReached } from "../models/budget.ts";
import type { Journal } from "../store/journal.ts";
import type { Query, Row } from "../records.ts";
import { lookSizes, takeLook } from "../stats/early_stop.ts";
import { Table } from "../stats/table.ts";
import type { Look } from "../stats/verdict.ts";
import { answerer } from "./run/answering.ts";
import { decideOptionsOf, tableColumns } from "./deciding.ts";
import type { Estimate } from "./prep/estimate.ts";
import { answersFingerprint, scoresFingerprint } from "./fingerprints.ts";
import { judger, scoreColumns } from "./judge/judging.ts";
import { budgetNote } from "./notes.ts";
import { finishedQueries, shuffledUnits } from "./order.ts";
import { Runner } from "./run/runner.ts";
import { inOrder } from "./run/in_order.ts";

export const RAW_CSV = "raw_results.csv";
export const SCORED_CSV = "results_with_metrics.csv";

/** `run` only answers, `judge` only scores what was answered, and `both` overlaps the two. */
export type Work = "run" | "judge" | "both";

/** Carries out the calls, stores the rows and writes them as CSV. */
export async function makePass(
  journal: Journal,
  experiment: Experiment,
  { work, estimate, source = storedRows(journal) }: {
    work: Work;
    estimate: Estimate;
    /** The answers to judge. */
    source?: RowSource;
  },
): Promise<Progress> {
  const { out, settings } = experiment;
  const answersOf = answersFingerprint(experiment);
  if (work === "judge" && source.progress?.answersOf !== answersOf) {
    throw new InputError(
      `${shownPath(out)} holds no answers for these settings. Do run first, with the same ones.`,
    );
  }
  // Early stopping needs the scores in order to stop.
  const scores = work !== "run" || Boolean(settings.earlyStop);
  if (settings.fresh && work !== "judge") journal.startGeneration("answer");
  if (settings.fresh) journal.startGeneration("judge");
  storeExperiment(journal, experiment);

  const answered = work === "judge" ? source : undefined;
  const { done, look, incomplete } = await stream(journal, experiment, estimate, {
    scores,
    answered,
  });
  if (done === 0) throw new RunError(incomplete!);
  const progress = {
    answersOf,
    answered: answered?.progress?.answered ?? done,
    scoresOf: scores ? scoresFingerprint(experiment) : null,
    scored: scores ? done : 0,
    look,
    incomplete,
  };
  storeProgress(journal, progress);

  const write = (name: string, columns: string[]): Promise<void> =>
    writeAtomically(join(out, name), csvLines(columns, rowsInFileOrder(journal, experiment, done)));
  await Promise.all([
    work !== "judge" && write(RAW_CSV, ANSWER_COLUMNS),
    scores && write(SCORED_CSV, [...ANSWER_COLUMNS, ...scoreColumns(experiment.scoring)]),
  ]);
  return progress;
}

/** The stored rows of the first `count` queries in the seeded order. */
export function* rowsInFileOrder(
  journal: Journal,
  experiment: Experiment,
  count: number,
): Generator<Row> {
  const { rowsOf } = storedRows(journal);
  for (const query of finishedQueries(experiment, count)) yield* rowsOf(query);
}

/** With `answered`, no version is asked. */
async function stream(
  journal: Journal,
  experiment: Experiment,
  { answers, judgeCalls, highCost }: Estimate,
  { scores, answered }: { scores: boolean; answered?: RowSource },
): Promise<{ done: number; look: Look | null; incomplete: string | null }> {
  const { settings, queries, scoring } = experiment;
  const each = {
    calls: (answers + judgeCalls) / queries.length,
    cost: (highCost ?? 0) / queries.length,
  };
  await using runner = new Runner(journal, settings, answers);
  const answer = answered
    ? (query: Query) => answered.rowsOf(query).map(withoutScores)
    : await answerer(experiment, runner);
  const score = scores &&
    await judger(scoring, runner, experiment.versions.map(({ name }) => name));
  async function rowsOf(query: Query): Promise<Row[]> {
    const rows = withQuery(await answer(query), query);
    return score ? await score(rows.map((row) => ({ row, query }))) : rows;
  }

  const units = shuffledUnits(queries, settings.seed);
  const plannedUnits = units.length;
  const table = settings.earlyStop ? new Table(tableColumns(experiment)) : null;
  const writer = new RowWriter(journal);
  let look: Look | null = table && { number: 0, plannedUnits };
  let [unitsDone, done, doneAtLook] = [0, 0, 0];
  let incomplete: string | null = null;

  // Nothing past a look is begun before the look is taken, so a stop really stops the calls.
  for (const next of table ? lookSizes(plannedUnits) : [{ number: 0, units: plannedUnits }]) {
    const wanted = units.slice(unitsDone, next.units).flat();
    const available = wanted.slice(0, (answered?.progress?.answered ?? Infinity) - done);
    try {
      for await (const [query, rows] of inOrder(available, rowsOf, runner, each)) {
        writer.add(query, rows);
        for (const row of rows) table?.add(row);
        runner.display.done += rows.length;
        done++;
      }
      if (available.length < wanted.length) {
        incomplete =
          `Incomplete: only ${done} of ${queries.length} queries have answers. Do run again.`;
      }
    } catch (error) {
      if (!(error instanceof BudgetReached)) throw error;
      incomplete = budgetNote(runner, done, queries.length);
    }
    if (incomplete || !table) break;
    look = takeLook(table, decideOptionsOf(experiment, table), {
      number: next.number,
      plannedUnits,
    });
    [unitsDone, doneAtLook] = [next.units, done];
    if (look.stopped) break;
  }
  writer.flush();

  // A run that was cut short is judged as the last look that it completed.
  if (incomplete && look) {
    return { done: doneAtLook || done, look: { ...look, stopped: "budget" }, incomplete };
  }
  return { done, look, incomplete };
}

function withoutScores(row: Row): Row {
  const columns = Object.entries(row).filter(([name]) => ANSWER_COLUMNS.includes(name));
  return Object.fromEntries(columns) as Row;
}
