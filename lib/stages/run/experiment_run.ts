/** An experiment's own run: making its rows, and storing them. */
import { InputError, RunError } from "../../errors.ts";
import { shownPath } from "../../experiment/folders.ts";
import { hashOfDesign, hashOfVersions } from "../../experiment/identity.ts";
import { resumeGenerations } from "../../models/batch/ledger.ts";
import { Reuse } from "../../models/reuse.ts";
import type { Row } from "../../records.ts";
import { announce } from "../../report/progress.ts";
import { paragraph } from "../../report/blocks.ts";
import { takeLook } from "../../stats/early_stop.ts";
import type { Look } from "../../stats/verdict.ts";
import type { Journal } from "../../store/journal.ts";
import { type Progress, type RowSource, StoredRows } from "../../store/run.ts";
import { listed } from "../../text/format.ts";
import { RowSurvey } from "../analyze/survey.ts";
import { projectNotes, storeProjectFiles } from "../prep/changed_files.ts";
import type { CostEstimate } from "../prep/estimate.ts";
import { type Prepared, storePrepared } from "../prep/prep.ts";
import { answerer } from "./answering.ts";
import { appMetricsIn, checkAppMetrics } from "./app_metrics.ts";
import { closeDeployment, openDeployment } from "./deployment.ts";
import {
  columnsOf,
  describer,
  runOptionsOf,
  writeRawCsv,
  writeScoredCsv,
} from "./experiment_rows.ts";
import { answersFingerprint, scoresFingerprint } from "./fingerprints.ts";
import { carryOut, type Job } from "./pipeline.ts";
import { keysOf, noteAnswerTimes, placeInCount, scopeOf, type TryAnswers } from "./tries.ts";
import { hashOfMaking, unchangedRows } from "./unchanged.ts";

/** `run` only answers, `judge` only scores what was answered, and `both` overlaps the two. */
export type Work = "run" | "judge" | "both";

const QUERIES_TO_SHOW_METRICS = 50;

/** Carries out the calls, stores the rows and writes them as CSV. `held` has the answers to judge. */
export async function runExperiment(
  journal: Journal,
  experiment: Prepared,
  { work, estimate, held = new StoredRows(journal) }: {
    work: Work;
    estimate: CostEstimate;
    held?: RowSource;
  },
): Promise<MadeRows> {
  const { out, settings } = experiment;
  const answersOf = answersFingerprint(experiment);
  const answered = work === "judge" ? held.progress : undefined;
  if (work === "judge" && answered?.answersOf !== answersOf) {
    const fault = `${
      shownPath(out)
    } holds no answers for these settings. Do run first, with the same ones.`;
    throw new InputError([fault, ...projectNotes(experiment)].join(" "));
  }
  if (settings.fresh && !answered) journal.startGeneration("answer");
  if (settings.fresh) journal.startGeneration("judge");
  resumeGenerations(journal);
  storePrepared(journal, experiment);
  if (!answered) storeProjectFiles(journal, experiment);

  // Early stopping needs the scores in order to stop.
  const scoresOf = work !== "run" || settings.earlyStop ? scoresFingerprint(experiment) : null;
  const making = (): string =>
    hashOfMaking(journal, experiment, [answersOf, scoresOf, hashOfVersions(experiment.versions)]);
  const isRepeatable = !answered && !asksEachRun(experiment);
  const made = isRepeatable && await unchangedRows(journal, experiment, making()) ||
    await makeRows(journal, experiment, {
      estimate,
      answersOf,
      scoresOf,
      held: answered ? { progress: answered, rowsOf: held.rowsOf } : undefined,
      making: isRepeatable ? making : undefined,
    });
  await Promise.all([
    !answered && writeRawCsv(experiment, made),
    scoresOf && writeScoredCsv(experiment, made),
  ]);
  return made;
}

/** An early stop counts too, since it depends on the tries before it. */
function asksEachRun({ versions, scoring, settings }: Prepared): boolean {
  const apps = [...versions, ...scoring.scorers.map(({ own }) => own)];
  return Boolean(settings.earlyStop) || apps.some((app) => Object(app).askedEachRun);
}

type MadeRows = RowSource & { progress: Progress };

interface Order extends Pick<Progress, "answersOf" | "scoresOf"> {
  estimate: CostEstimate;
  /** The answers to judge, where none are to be asked for. */
  held?: MadeRows;
  making?(): string;
}

async function makeRows(journal: Journal, experiment: Prepared, order: Order): Promise<MadeRows> {
  const { settings, scoring } = experiment;
  const { estimate, answersOf, scoresOf, held, making } = order;
  const answered = held?.progress;
  if (answered) checkAppMetrics(answered.appMetrics ?? [], scoring, settings.metric);
  const deployment = held ? undefined : openDeployment(journal, experiment);
  const design = answered?.design ??
    hashOfDesign(experiment, journal.generations.answer, deployment?.id);
  journal.enterTry(keysOf(experiment, design));

  using reuse = new Reuse(journal, scopeOf(experiment, !held));
  const job: Pass["job"] = {
    estimate,
    reuse,
    scoring: scoresOf ? scoring : null,
    available: answered?.answered,
    answers: (runner) =>
      held
        ? (query, dropped) =>
          held.rowsOf(query).filter(({ version }) => !dropped.includes(version)).map(withoutScores)
        : answerer(experiment, runner, deployment?.id),
  };
  let pass = await goThrough(journal, experiment, { job, design });
  const replaced = reuse.findReplaced();
  if (replaced.length > 0) {
    const notice = `Another model answers in place of ${listed(replaced)}. ` +
      "Unless that serves too, its answers are asked again.";
    if (!settings.quiet) await announce([paragraph(notice)]);
    pass = await goThrough(journal, experiment, { job, design });
  }

  const { rows, done, look, incomplete } = pass;
  const appMetrics = [...new Set([...answered?.appMetrics ?? [], ...pass.appMetrics])].sort();
  checkAppMetrics(appMetrics, scoring, settings.metric);
  const progress = {
    answersOf,
    answered: answered?.answered ?? done,
    scoresOf,
    scored: scoresOf ? done : 0,
    look,
    incomplete,
    appMetrics: appMetrics.length > 0 ? appMetrics : undefined,
    resumedFrom: deployment?.state === "resumed" ? deployment.began : answered?.resumedFrom,
    design,
    answerTimes: answered?.answerTimes ?? pass.answerTimes,
    making: making && { hash: making(), calls: pass.callsUsed },
  };
  rows.finish(progress);
  if (deployment && !incomplete) closeDeployment(journal, deployment);
  return { progress, rowsOf: rows.rowsOf };
}

interface Pass {
  job: Pick<Job, "estimate" | "reuse" | "scoring" | "available" | "answers">;
  design: string;
}

/** Takes all the queries through the pipeline once, and stores their rows. */
async function goThrough(journal: Journal, experiment: Prepared, { job, design }: Pass) {
  const { settings, queries, versions, scoring } = experiment;
  const rows = new StoredRows(journal);
  const appMetrics = new Set<string>();
  const hasApps = versions.some(({ kind }) => kind !== "chat");
  const answerTimes: TryAnswers["answerTimes"] = {};
  const survey = settings.earlyStop ? new RowSurvey(settings) : undefined;
  const describe = describer(experiment, { scored: queries.length });
  let queriesSeen = 0;
  let earlierTries: number | undefined;

  function look(at: Look): Look {
    const options = survey!.options(runOptionsOf(experiment));
    earlierTries ??= placeInCount(experiment, { design, answerTimes })
      .triesBefore(options.metrics[0].name);
    return takeLook(survey!.table, { ...options, earlierTries }, at);
  }

  const end = await carryOut(journal, {
    ...job,
    settings,
    queries,
    versions: versions.map(({ name }) => name),
    takeLook: survey && look,
    onQuery(finished) {
      rows.add(finished);
      noteAnswerTimes(answerTimes, finished.rows);
      for (const name of hasApps ? finished.rows.flatMap(appMetricsIn) : []) appMetrics.add(name);
      // A misspelt metric should not cost the whole run.
      if (hasApps && ++queriesSeen >= QUERIES_TO_SHOW_METRICS && job.available === undefined) {
        checkAppMetrics([...appMetrics], scoring, settings.metric);
      }
      if (survey) describe(finished.rows).forEach(survey.add);
    },
  });
  if (end.done === 0) throw new RunError(end.incomplete!);
  return { ...end, rows, appMetrics, answerTimes };
}

function withoutScores(row: Row): Row {
  const kept = columnsOf({ appMetrics: appMetricsIn(row) });
  const columns = Object.entries(row).filter(([name]) => kept.includes(name));
  return Object.fromEntries(columns) as Row;
}
