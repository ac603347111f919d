/** An experiment's stored rows: in the order of its file, as CSV, and as a run to analyse. */
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { criteriaColumns } from "../../experiment/criteria.ts";
import { shownPath } from "../../experiment/folders.ts";
import { inputColumns } from "../../experiment/identity.ts";
import { likelyInputColumns } from "../../experiment/input.ts";
import { promptText } from "../../experiment/messages.ts";
import { scaleColumns } from "../../metrics.ts";
import type { Query, Row } from "../../records.ts";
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
import { projectNotes } from "../prep/changed_files.ts";
import type { Prepared } from "../prep/prep.ts";
import { checkAppMetrics } from "./app_metrics.ts";
import { answersFingerprint, scoresFingerprint } from "./fingerprints.ts";
import { finishedQueries } from "./order.ts";

export async function writeRawCsv(experiment: Prepared, source: RowSource): Promise<void> {
  const lines = csvLines(columnsOf(source.progress!), rowsInFileOrder(experiment, source));
  await writeAtomically(join(experiment.out, RAW_CSV), lines);
}

/** It has all that a judge reads of each query, so that the file can be judged again alone. */
export async function writeScoredCsv(experiment: Prepared, source: RowSource): Promise<void> {
  const columns = columnsOf(source.progress!, experiment.scoring);
  const inputs = judgedColumns(experiment).filter((name) => !findName(name, columns));
  const describe = describer(experiment, source.progress!);
  function* rows(): Generator<Row> {
    for (const query of finishedIn(experiment, source)) {
      const cells = Object.fromEntries(inputs.map((name) => [name, query[name]]));
      for (const row of describe(source.rowsOf(query))) {
        yield inputs.length > 0 ? { ...row, ...cells } : row;
      }
    }
  }
  await writeAtomically(
    join(experiment.out, SCORED_CSV),
    csvLines([...columns, ...inputs], rows()),
  );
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

/** With no `scoring`, those of the answers alone. */
export function columnsOf(
  { appMetrics = [] }: Pick<Progress, "appMetrics">,
  scoring?: Scoring,
): string[] {
  const scales = appMetrics.map((name) => `${name}_scale`);
  return [...ANSWER_COLUMNS, ...appMetrics, ...scoring ? scoreColumns(scoring) : [], ...scales];
}

/** Gives rows, in place, what the experiment knows of them and the journal does not repeat. */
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

function finishedIn(experiment: Prepared, { progress }: RowSource): Query[] {
  return finishedQueries(experiment, progress!.scored || progress!.answered);
}

export function* rowsInFileOrder(experiment: Prepared, source: RowSource): Generator<Row> {
  const describe = describer(experiment, source.progress!);
  for (const query of finishedIn(experiment, source)) yield* describe(source.rowsOf(query));
}

/** The scored rows as a run. It throws unless they were made under this experiment's settings. */
export function scoredRun(experiment: Prepared, source: RowSource): Run {
  const { name, out, versions, scoring } = experiment;
  const isAnswered = source.progress?.answersOf === answersFingerprint(experiment);
  if (!isAnswered || source.progress!.scoresOf !== scoresFingerprint(experiment)) {
    throw new InputError(
      `${shownPath(out)} holds no scores for these settings. ` +
        `Do ${isAnswered ? "judge" : "run and judge"} first, with the same ones` +
        `${source.progress ? "" : ", or wait for a run that is under way"}.` +
        projectNotes(experiment).map((note) => ` ${note}`).join(""),
    );
  }
  checkAppMetrics(source.progress!.appMetrics ?? [], scoring, experiment.settings.metric);
  const describe = describer(experiment, source.progress!);
  return {
    ...{ name, out, shown: shownPath(out) },
    versions: versions.map(({ name }) => name),
    eachRow(visit) {
      for (const row of rowsInFileOrder(experiment, source)) visit(row);
      return Promise.resolve(columnsOf(source.progress!, scoring));
    },
    queries: (ids) =>
      Promise.resolve(
        finishedIn(experiment, source).filter(({ id }) => ids.has(id))
          .map((query) => ({ query, rows: describe(source.rowsOf(query)) })),
      ),
  };
}

export function runOptionsOf({ versions }: Prepared): RunOptions {
  const lengths = versions.map((version) => [version.name, promptText(version)?.length]);
  return {
    versions: versions.map(({ name }) => name),
    promptLengths: lengths.every(([, length]) => length) ? Object.fromEntries(lengths) : undefined,
  };
}
