/** An experiment's own run: making its rows, and storing them. */
import { RunError } from "../../errors.ts";
import { hashOfDesign } from "../../experiment/identity.ts";
import { resumeGenerations } from "../../models/batch/ledger.ts";
import { setAside } from "../../models/earlier_replies.ts";
import { Reuse } from "../../models/reuse.ts";
import type { Query, Row } from "../../records.ts";
import { paragraph } from "../../report/blocks.ts";
import { announce } from "../../report/progress.ts";
import { takeLook } from "../../stats/early_stop.ts";
import type { Look } from "../../stats/verdict.ts";
import type { Journal } from "../../store/journal.ts";
import { type Progress, type RowSource, StoredRows } from "../../store/run.ts";
import { listed } from "../../text/format.ts";
import { RowSurvey } from "../analyze/survey.ts";
import { storeProjectFiles } from "../prep/changed_files.ts";
import { type Prepared, storePrepared } from "../prep/prep.ts";
import { answerer } from "./answering.ts";
import { appMetricsIn, checkAppMetrics } from "./app_metrics.ts";
import { closeDeployment, openDeployment } from "./deployment.ts";
import { columnsOf, describer, runOptionsOf, writeCsv } from "./experiment_rows.ts";
import { answersFingerprint, checkProgress, scoresFingerprint } from "./fingerprints.ts";
import { type Job, runJob } from "./pipeline.ts";
import { countTries, keysOf, noteAnswerTimes, scopeOf } from "./tries.ts";

interface RunRequest {
  /** `run` only answers, `judge` only scores what was answered, and `both` overlaps the two. */
  work: "run" | "judge" | "both";
  estimate: Job["estimate"];
  /** The answers to judge, if they are not the journal's. */
  held?: RowSource;
}

const QUERIES_TO_SHOW_METRICS = 50;

/** Carries out the calls, stores the rows and writes them as CSV. */
export async function runExperiment(
  journal: Journal,
  experiment: Prepared,
  { work, estimate, held = new StoredRows(journal) }: RunRequest,
): Promise<RowSource & { progress: Progress }> {
  const { settings, scoring, queries, versions } = experiment;
  const answered = work === "judge" ? checkProgress(experiment, held, "answers") : undefined;
  const scope = scopeOf(experiment);
  if (settings.fresh && !answered) setAside(journal, "answer", scope);
  if (settings.fresh) setAside(journal, "judge", scope);
  resumeGenerations(journal);
  storePrepared(journal, experiment);
  if (!answered) storeProjectFiles(journal, experiment);
  const deployment = answered ? undefined : openDeployment(journal, experiment);
  const design = answered?.design ??
    hashOfDesign(experiment, journal.generations.answer, deployment?.id);
  journal.enterTry(keysOf(experiment, design));
  // Early stopping needs the scores in order to stop.
  const isScored = work !== "run" || settings.earlyStop;
  const begun = {
    ...answered,
    answersOf: answered?.answersOf ?? answersFingerprint(experiment),
    scoresOf: isScored ? scoresFingerprint(experiment) : null,
    design,
    ...deployment?.state === "resumed" && { resumedFrom: deployment.began },
  };

  using reuse = new Reuse(journal, scope);
  const lookUp = (query: Query, dropped: string[]): Row[] =>
    held.rowsOf(query).filter(({ version }) => !dropped.includes(version)).map(withoutScores);
  const job: Omit<Job, "onQuery"> = {
    ...{ journal, settings, estimate, reuse, queries },
    versions: versions.map(({ name }) => name),
    available: answered?.answered,
    startsAnew: Boolean(deployment && settings.require),
    answers: (runner) => answered ? lookUp : answerer(experiment, runner, deployment?.id),
    scoring: isScored ? scoring : null,
  };
  let made = await makeRows(experiment, job, begun);
  const replaced = reuse.findReplaced();
  if (replaced.length > 0) {
    const notice = `Another model answers in place of ${listed(replaced)}. ` +
      "Unless that serves too, its answers are asked again.";
    if (!settings.quiet) await announce([paragraph(notice)]);
    made = await makeRows(experiment, job, begun);
  }

  const { rows, progress } = made;
  rows.finish(progress);
  if (deployment && !progress.incomplete) closeDeployment(journal, deployment);
  const source = { progress, rowsOf: rows.rowsOf };
  await Promise.all([
    !answered && writeCsv(experiment, source, "answers"),
    isScored && writeCsv(experiment, source, "scores"),
  ]);
  return source;
}

/** Takes all the queries through the pipeline once. `begun` is the progress known at the start. */
async function makeRows(
  experiment: Prepared,
  job: Omit<Job, "onQuery">,
  begun: Partial<Progress> & Pick<Progress, "answersOf" | "scoresOf"> & { design: string },
): Promise<{ rows: StoredRows; progress: Progress }> {
  const { settings, versions, scoring } = experiment;
  const rows = new StoredRows(job.journal);
  const hasApps = versions.some(({ kind }) => kind !== "chat");
  const appMetrics = new Set(begun.appMetrics);
  const checkMetrics = (): void => checkAppMetrics([...appMetrics], scoring, settings.metric);
  const answerTimes: Record<string, string[]> = {};
  const survey = new RowSurvey(settings);
  const describe = describer(experiment, { scored: 1 });
  let [queriesSeen, lacksScores] = [0, false];
  let earlierTries: number | undefined;

  function look(at: Look): Look {
    const options = survey.options(runOptionsOf(experiment));
    earlierTries ??= countTries(experiment, { design: begun.design, answerTimes })
      .triesBefore(options.metrics[0].name);
    return takeLook(survey.table, { ...options, earlierTries }, at);
  }

  const { done, ...end } = await runJob({
    ...job,
    takeLook: settings.earlyStop ? look : undefined,
    onQuery(finished) {
      rows.add(finished);
      noteAnswerTimes(answerTimes, finished.rows);
      lacksScores ||= finished.rows.some((row) => lacksScore(row, scoring));
      for (const name of hasApps ? finished.rows.flatMap(appMetricsIn) : []) appMetrics.add(name);
      // A misspelt metric should not cost the whole run.
      if (hasApps && ++queriesSeen >= QUERIES_TO_SHOW_METRICS) checkMetrics();
      if (settings.earlyStop) describe(finished.rows).forEach(survey.add);
    },
  });
  if (done === 0) throw new RunError(end.incomplete!);
  checkMetrics();
  const made = { ...end, scored: begun.scoresOf ? done : 0, appMetrics: [...appMetrics].sort() };
  return { rows, progress: { answered: done, answerTimes, ...begun, ...made, lacksScores } };
}

function lacksScore(row: Row, { metrics }: Prepared["scoring"]): boolean {
  return !row.error &&
    metrics.some(({ name }) => row[name] === null && row[`${name}_applies`] !== 0);
}

function withoutScores(row: Row): Row {
  const kept = columnsOf({ appMetrics: appMetricsIn(row) });
  const columns = Object.entries(row).filter(([name]) => kept.includes(name));
  return Object.fromEntries(columns) as Row;
}
