/** An experiment's own run: making its rows, storing them, and reading them back. */
import { join } from "node:path";
import { InputError, RunError } from "../../errors.ts";
import { shownPath } from "../../experiment/folders.ts";
import { promptText } from "../../experiment/messages.ts";
import { scaleColumns } from "../../metrics.ts";
import type { Query, Row } from "../../records.ts";
import { appMetric, scoreColumns, type Scoring } from "../../scorers/scoring.ts";
import { takeLook } from "../../stats/early_stop.ts";
import type { Journal } from "../../store/journal.ts";
import {
  ANSWER_COLUMNS,
  type Progress,
  RAW_CSV,
  type RowSource,
  RowWriter,
  type Run,
  SCORED_CSV,
  storedRows,
} from "../../store/run.ts";
import { csvLines } from "../../tables/csv.ts";
import { writeAtomically } from "../../tables/write.ts";
import { RowSurvey, type RunOptions } from "../analyze/survey.ts";
import type { CostEstimate } from "../prep/estimate.ts";
import { type Prepared, storePrepared } from "../prep/prep.ts";
import { answerer } from "./answering.ts";
import { appMetricsIn, checkAppMetrics } from "./app_metrics.ts";
import { closeDeployment, openDeployment } from "./deployment.ts";
import { answersFingerprint, scoresFingerprint } from "./fingerprints.ts";
import { finishedQueries } from "./order.ts";
import { carryOut } from "./pipeline.ts";
import { placeInSeries, scopeOf } from "./tries.ts";

/** `run` only answers, `judge` only scores what was answered, and `both` overlaps the two. */
export type Work = "run" | "judge" | "both";

const QUERIES_TO_SHOW_METRICS = 50;

/** Carries out the calls, stores the rows and writes them as CSV. `held` has the answers to judge. */
export async function runExperiment(
  journal: Journal,
  experiment: Prepared,
  { work, estimate, held = storedRows(journal) }: {
    work: Work;
    estimate: CostEstimate;
    held?: RowSource;
  },
): Promise<RowSource & { progress: Progress }> {
  const { out, settings, queries, scoring } = experiment;
  const answersOf = answersFingerprint(experiment);
  const answered = work === "judge" ? held.progress : undefined;
  if (work === "judge" && answered?.answersOf !== answersOf) {
    throw new InputError(
      `${shownPath(out)} holds no answers for these settings. Do run first, with the same ones.`,
    );
  }
  // Early stopping needs the scores in order to stop.
  const scores = work !== "run" || Boolean(settings.earlyStop);
  if (settings.fresh && !answered) journal.startGeneration("answer");
  if (settings.fresh) journal.startGeneration("judge");
  const appMetrics = new Set(answered?.appMetrics);
  const checkNames = (): void => checkAppMetrics([...appMetrics], scoring, settings.metric);
  if (answered) checkNames();
  storePrepared(journal, experiment);
  const deployment = answered ? undefined : openDeployment(journal, experiment);

  let queriesSeen = 0;
  const writer = new RowWriter(journal);
  const survey = settings.earlyStop ? new RowSurvey(settings) : undefined;
  const known = survey &&
    { ...runOptionsOf(experiment), earlierTries: placeInSeries(experiment, journal).earlierTries };
  const describe = describer(experiment, { scored: queries.length });
  const { done, look, incomplete } = await carryOut(journal, {
    ...{ settings, queries, estimate },
    versions: experiment.versions.map(({ name }) => name),
    answers: (runner) =>
      answered
        ? (query, dropped) =>
          held.rowsOf(query).filter(({ version }) => !dropped.includes(version)).map(withoutScores)
        : answerer(experiment, runner, deployment?.id),
    scope: scopeOf(experiment, !answered),
    available: answered?.answered,
    scoring: scores ? scoring : null,
    onQuery(finished) {
      writer.add(finished);
      for (const name of finished.rows.flatMap(appMetricsIn)) appMetrics.add(name);
      // A misspelt metric should not cost the whole run.
      if (++queriesSeen >= QUERIES_TO_SHOW_METRICS) checkNames();
      if (survey) describe(finished.rows).forEach(survey.add);
    },
    takeLook: survey &&
      ((at) => takeLook(survey.table, survey.options(known), at)),
  });
  if (done === 0) throw new RunError(incomplete!);
  checkNames();
  const progress = {
    ...{ answersOf, look, incomplete },
    answered: answered?.answered ?? done,
    scoresOf: scores ? scoresFingerprint(experiment) : null,
    scored: scores ? done : 0,
    appMetrics: appMetrics.size > 0 ? [...appMetrics].sort() : undefined,
    resumedFrom: deployment?.state === "resumed" ? deployment.began : answered?.resumedFrom,
  };
  writer.finish(progress);
  if (deployment && !incomplete) closeDeployment(journal, deployment);

  const { rowsOf } = storedRows(journal);
  const write = (name: string, columns: string[]): Promise<void> =>
    writeAtomically(
      join(out, name),
      csvLines(columns, rowsInFileOrder(experiment, { progress, rowsOf })),
    );
  await Promise.all([
    !answered && write(RAW_CSV, columnsOf(progress)),
    scores && write(SCORED_CSV, columnsOf(progress, scoring)),
  ]);
  return { progress, rowsOf };
}

/** With no `scoring`, those of the answers alone. */
function columnsOf({ appMetrics = [] }: Pick<Progress, "appMetrics">, scoring?: Scoring): string[] {
  const scales = appMetrics.map((name) => `${name}_scale`);
  return [...ANSWER_COLUMNS, ...appMetrics, ...scoring ? scoreColumns(scoring) : [], ...scales];
}

function withoutScores(row: Row): Row {
  const kept = columnsOf({ appMetrics: appMetricsIn(row) });
  const columns = Object.entries(row).filter(([name]) => kept.includes(name));
  return Object.fromEntries(columns) as Row;
}

/** Gives rows, in place, what the experiment knows of them and the journal does not repeat. */
function describer(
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
        `${source.progress ? "" : ", or wait for a run that is under way"}.`,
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
