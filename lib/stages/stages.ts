/** The stages, on settings that are read and checked. The library and the command line call these. */
import { join } from "node:path";
import { isFile } from "../experiment/folders.ts";
import { importedRun } from "../experiment/imported_run.ts";
import { overlay } from "../experiment/load_settings.ts";
import type { Settings } from "../experiment/settings.ts";
import { readStoredExperiment } from "../experiment/stored_experiment.ts";
import type { Row } from "../records.ts";
import { recordsTable, withDisplay } from "../report/notebook.ts";
import { Journal } from "../store/journal.ts";
import { type Progress, type RowSource, SCORED_CSV, StoredRows } from "../store/run.ts";
import { type Analysis, analyzeRun, type Background, importedScores } from "./analyze/analyze.ts";
import { backgroundOf } from "./analyze/background.ts";
import { lockTries } from "./history/record.ts";
import { judgeImported } from "./judge/imported.ts";
import { labelCommand } from "./label/command.ts";
import { canBeUnscored, PREFERENCE } from "./label/criterion.ts";
import { type Labelled, withStoredLabels } from "./label/labelled_run.ts";
import { hasStoredLabels } from "./label/stored.ts";
import type { OpenRun } from "./label/worklists.ts";
import { announcePlan, announceScoring, withPlan } from "./prep/announce.ts";
import { estimateRun } from "./prep/estimate.ts";
import { prepare, type Prepared, storePrepared } from "./prep/prep.ts";
import { rowsInFileOrder, scoredRun } from "./run/experiment_rows.ts";
import { runExperiment } from "./run/experiment_run.ts";
import { checkProgress } from "./run/fingerprints.ts";

/** What a stage starts from. */
export interface Start {
  settings: Settings;
  /** The experiment that an earlier stage read. */
  origin?: Prepared;
  /** The caller's own rows, with any edits. They take precedence over the folder's. */
  held?: RowSource;
}

/** The result of `run` or `judge`. Its rows are read only if the caller asks for them. */
export interface StageEnd {
  out: string;
  incomplete: string | null;
  made?: { experiment: Prepared; progress: Progress };
  rows(): Row[];
}

export async function prepStage({ settings }: Start): Promise<Prepared> {
  const experiment = await prepare(settings);
  using journal = new Journal(experiment.out);
  storePrepared(journal, experiment);
  withDisplay(experiment.queries, () => recordsTable(experiment.queries));
  return withPlan(experiment, await estimateRun(experiment));
}

export async function callingStage(
  stage: "run" | "judge",
  { settings, origin, held }: Start,
): Promise<StageEnd> {
  if (stage === "judge" && settings.results) {
    const run = importedRun(settings, { require: ["answer"] });
    const { rows, incomplete } = await judgeImported(run, settings);
    return { out: run.out, incomplete, rows: () => rows };
  }
  const experiment = await prepare(settings, { stage, origin });
  const { out } = experiment;
  using journal = new Journal(out);
  const estimate =
    await (stage === "run" ? announcePlan(experiment, origin) : estimateRun(experiment));
  if (stage === "judge" && experiment.scoring.model && (held ?? new StoredRows(journal)).progress) {
    await announceScoring(experiment, estimate);
  }
  // With nothing to score, the answers are ready for a verdict by preference.
  const work = stage === "run" && experiment.scoring.scorers.length === 0 ? "both" : stage;
  const { progress } = await runExperiment(journal, experiment, { work, estimate, held });
  function rows(): Row[] {
    using journal = new Journal(out, "read");
    return [...rowsInFileOrder(experiment, new StoredRows(journal))];
  }
  return { out, incomplete: progress.incomplete, made: { experiment, progress }, rows };
}

export async function analyzeStage(start: Start): Promise<Analysis> {
  using opened = await openScored(start);
  return await analyzeScored(opened, start.settings);
}

/** Analyses a run with its stored labels. `given` holds the settings not stored in the folder. */
export async function analyzeScored(
  scored: Omit<Scored, typeof Symbol.dispose>,
  given: Settings,
  labelled?: Labelled,
): Promise<Analysis> {
  const { run, settings, labelsInLooks, notes } = labelled ?? await withStoredLabels(scored);
  const about = { labelsInLooks, notes, labelCommand: labelCommand(run, given) };
  using _lock = scored.background && await lockTries(run.out);
  return await analyzeRun(run, settings, scored.background, about);
}

/** All four stages. Judging overlaps the answering. */
export async function allStages(start: Start): Promise<Analysis> {
  if (start.settings.results) return await analyzeStage(start);
  const experiment = await prepare(start.settings, { origin: start.origin });
  using journal = new Journal(experiment.out);
  const estimate = await announcePlan(experiment);
  const made = await runExperiment(journal, experiment, { work: "both", estimate });
  const background = backgroundOf(experiment, made.progress, journal);
  const run = scoredRun(experiment, made);
  return await analyzeScored({ run, settings: experiment.settings, experiment, background }, {});
}

/** A scored run that is open for reading, with the settings that it is analysed under. */
export interface Scored extends OpenRun, Disposable {
  background?: Background;
}

/** Opens `--results`, or what `judge --results` left in the folder, or the experiment's rows. */
export async function openScored(
  { settings, origin, held }: Start,
  purpose?: "to label",
): Promise<Scored> {
  const imported = settings.results ? settings : await judgedInFolder(settings);
  if (imported) {
    const usual = importedScores(imported);
    const needsNoScores = canBeUnscored(imported) &&
      (purpose || imported.metric === PREFERENCE ||
        hasStoredLabels(usual.out));
    const run = needsNoScores ? importedScores(imported, purpose ? ["answer"] : []) : usual;
    return { run, settings: imported, [Symbol.dispose]() {} };
  }
  const experiment = await prepare(settings, { stage: "analyze", origin });
  using stack = new DisposableStack();
  const journal = stack.use(new Journal(experiment.out, "read"));
  const source = held ?? new StoredRows(journal);
  const background = backgroundOf(experiment, checkProgress(experiment, source, "scores"), journal);
  const run = scoredRun(experiment, source);
  return Object.assign(stack.move(), {
    run,
    settings: experiment.settings,
    experiment,
    background,
  });
}

async function judgedInFolder(given: Settings): Promise<Settings | undefined> {
  const { out, queriesFile, queries } = given;
  if (!out || queriesFile || queries || !await isFile(join(out, SCORED_CSV))) return undefined;
  const stored = await readStoredExperiment(out);
  if (stored?.settings.versions) return undefined;
  return {
    ...overlay(stored?.settings ?? {}, given, stored?.decides),
    results: join(out, SCORED_CSV),
  };
}
