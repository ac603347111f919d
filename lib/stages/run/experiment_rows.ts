/** An experiment's stored rows: in the order of its file, as CSV, and as a run to analyse. */
import { join } from "node:path";
import { criteriaColumns } from "../../experiment/criteria.ts";
import { shownPath } from "../../experiment/folders.ts";
import { inputColumns } from "../../experiment/identity.ts";
import { likelyInputColumns } from "../../experiment/input.ts";
import { promptText } from "../../experiment/messages.ts";
import { scaleColumns } from "../../metrics.ts";
import type { QueryRows, Row } from "../../records.ts";
import { appMetric, scoreColumns, type Scoring } from "../../scorers/scoring.ts";
import {
  ANSWER_COLUMNS,
  type Progress,
  RAW_CSV,
  type RowSource,
  type Run,
  SCORED_CSV,
} from "../../store/run.ts";
import { findName } from "../../tables/columns.ts";
import { csvLines } from "../../tables/csv.ts";
import { writeAtomically } from "../../tables/write.ts";
import type { RunOptions } from "../analyze/survey.ts";
import type { Prepared } from "../prep/prep.ts";
import { finishedQueries } from "./order.ts";

/** The scores file includes every input that a judge reads, so it can be judged again alone. */
export async function writeCsv(
  experiment: Prepared,
  source: RowSource,
  kind: "answers" | "scores",
): Promise<void> {
  const isScored = kind === "scores";
  const columns = columnsOf(source.progress!, isScored ? experiment.scoring : undefined);
  const inputs = isScored
    ? judgedColumns(experiment).filter((name) => !findName(name, columns))
    : [];
  const rows = finishedIn(experiment, source).flatMap(({ query, rows }) => {
    const cells = Object.fromEntries(inputs.map((name) => [name, query[name]]));
    return inputs.length > 0 ? rows.map((row) => ({ ...row, ...cells })) : rows;
  });
  const path = join(experiment.out, isScored ? SCORED_CSV : RAW_CSV);
  await writeAtomically(path, csvLines([...columns, ...inputs], rows));
}

/** The columns that a judge reads, beside the question and the context. */
export function judgedColumns({ versions, queries, columns, settings }: Prepared): string[] {
  const prompts = versions.filter(({ kind }) => kind === "chat");
  const ofApps = prompts.length < versions.length ? likelyInputColumns(queries[0]) : [];
  const names = [...inputColumns(prompts, columns), ...ofApps, ...criteriaColumns(settings)];
  // A file's own name for the question or the context would repeat it.
  const isRepeat = (name: string): boolean =>
    queries.every((query) => query[name] === query.question || query[name] === query.context);
  return columns.filter((name) => findName(name, names) && name !== "id" && !isRepeat(name));
}

/** The CSV's columns. With no `scoring`, the score columns are left out. */
export function columnsOf(
  { appMetrics = [] }: Pick<Progress, "appMetrics">,
  scoring?: Scoring,
): string[] {
  const scales = appMetrics.map((name) => `${name}_scale`);
  return [...ANSWER_COLUMNS, ...appMetrics, ...scoring ? scoreColumns(scoring) : [], ...scales];
}

/** Returns a function that adds, in place, the `_scale` and `same_as` columns to stored rows. */
export function describer(
  { scoring, repeats }: Prepared,
  { scored, appMetrics = [] }: Pick<Progress, "scored" | "appMetrics">,
): (rows: Row[]) => Row[] {
  const scales = scaleColumns([
    ...scored > 0 ? scoring.metrics : [],
    ...appMetrics.map((name) =>
      scoring.metrics.find((each) => each.name === name) ?? appMetric(name)
    ),
  ]);
  return (rows) =>
    rows.map((row) => Object.assign(row, scales, { same_as: repeats.get(row.query_id) ?? null }));
}

/** The finished queries with their rows, in the order of the file. `ids` keeps only some. */
function* finishedIn(
  experiment: Prepared,
  source: RowSource,
  ids?: Set<string>,
): Generator<QueryRows> {
  const progress = source.progress!;
  const describe = describer(experiment, progress);
  for (const query of finishedQueries(experiment, progress.scored || progress.answered)) {
    if (!ids || ids.has(query.id)) yield { query, rows: describe(source.rowsOf(query)) };
  }
}

export function rowsInFileOrder(experiment: Prepared, source: RowSource): IteratorObject<Row> {
  return finishedIn(experiment, source).flatMap(({ rows }) => rows);
}

export function scoredRun(experiment: Prepared, source: RowSource): Run {
  const { name, out, versions, scoring } = experiment;
  return {
    ...{ name, out, shown: shownPath(out) },
    versions: versions.map(({ name }) => name),
    eachRow(visit) {
      for (const row of rowsInFileOrder(experiment, source)) visit(row);
      return Promise.resolve(columnsOf(source.progress!, scoring));
    },
    queries: (ids) => Promise.resolve([...finishedIn(experiment, source, ids)]),
  };
}

export function runOptionsOf({ versions }: Prepared): RunOptions {
  const lengths = versions.map((version) => [version.name, promptText(version)?.length]);
  return {
    versions: versions.map(({ name }) => name),
    promptLengths: lengths.every(([, length]) => length) ? Object.fromEntries(lengths) : undefined,
  };
}
