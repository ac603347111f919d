/** The stages as the library and the command line call them. */
import { join } from "node:path";
import { isFile } from "../experiment/folders.ts";
import {
  type Experiment,
  loadExperiment,
  type LoadOptions,
  type Options,
  settingsOf,
} from "../experiment/experiment.ts";
import { overlay } from "../experiment/load_settings.ts";
import type { Settings } from "../experiment/settings.ts";
import {
  type Progress,
  readStoredExperiment,
  type RowSource,
  storedRows,
  storeExperiment,
} from "../experiment/store.ts";
import { Journal } from "../store/journal.ts";
import type { Row } from "../records.ts";
import { recordsTable, withDisplay } from "../report/notebook.ts";
import { noiseBlocks, type NoiseReport } from "../report/noise.ts";
import { summaryBlocks } from "../report/summary.ts";
import { type Analysis, analyzeScored, checkScored } from "./analyze.ts";
import { analyzeImported } from "./analyze_imported.ts";
import { calibrateJudge, type Calibration, calibrationReport } from "./calibrate.ts";
import { estimate } from "./prep/estimate.ts";
import { judgeImported, readAnswers } from "./judge_imported.ts";
import { measureNoise } from "./noise.ts";
import { makePass, rowsInFileOrder, SCORED_CSV, type Work } from "./pass.ts";
import { makePlan, type Plan } from "./prep/plan.ts";
import { announcePlan, planBlocks } from "./prep/prep.ts";

/** Rows in the order of the query file, which know where they came from. */
export type Results = Row[] & {
  out: string;
  /** Why the run is not whole, as a sentence; `null` when it is. */
  incomplete: string | null;
};

/** What a stage starts from: a settings file's path, options, or what an earlier stage gave. */
export type Input = string | Options | Experiment | Row[];

/** What lies behind an experiment or rows that a stage has handed out. */
const origins = new WeakMap<
  object,
  { experiment: Experiment; progress?: Progress; rows?: number }
>();

/** Reads and checks the settings, the queries and the prompts. It calls no model. */
export async function prep(
  input: string | Options = {},
  changes: Options = {},
): Promise<Experiment> {
  const experiment = await loadExperiment(await settingsFrom(input, changes));
  using journal = new Journal(experiment.out);
  storeExperiment(journal, experiment);
  const blocks = planBlocks(experiment, await estimate(experiment));
  withDisplay(experiment.queries, () => recordsTable(experiment.queries));
  origins.set(experiment, { experiment });
  return withDisplay(experiment, () => blocks);
}

/** Asks every version, unless the journal has the answer, and writes `raw_results.csv`. */
export async function run(input: Input = {}, changes: Options = {}): Promise<Results> {
  return resultsOf(await passStage("run", input, changes));
}

/** Scores the answers, and writes `results_with_metrics.csv`. */
export async function judge(input: Input = {}, changes: Options = {}): Promise<Results> {
  return resultsOf(await passStage("judge", input, changes));
}

/** Decides, and writes the reports and `verdict.json`. */
export async function analyze(input: Input = {}, changes: Options = {}): Promise<Analysis> {
  const settings = await settingsFrom(input, changes);
  const results = settings.results ?? await judgedElsewhere(settings);
  if (results) return displayed(await analyzeImported({ ...settings, results }));
  const experiment = await experimentFrom(input, settings, "analyze");
  using journal = new Journal(experiment.out);
  const source = rowsGiven(input) ?? storedRows(journal);
  checkScored(source, experiment);
  return displayed(await analyzeScored(journal, experiment, source));
}

/** All four stages. Judging overlaps the answering. */
export async function runAbTest(input: Input = {}, changes: Options = {}): Promise<Analysis> {
  const settings = await settingsFrom(input, changes);
  if (settings.results) return await analyze(input, changes);
  const experiment = await experimentFrom(input, settings);
  using journal = new Journal(experiment.out);
  await makePass(journal, experiment, { work: "both", estimate: await announcePlan(experiment) });
  return displayed(await analyzeScored(journal, experiment));
}

/** Runs the baseline against itself: its noise floor, and the bar that a change must clear. */
export async function noise(input: Input = {}, changes: Options = {}): Promise<NoiseReport> {
  const report = await measureNoise(await settingsFrom(input, changes));
  return withDisplay(report, () => noiseBlocks(report));
}

/** The smallest visible gain, the queries needed and the cost. It calls no model. */
export async function plan(input: Input = {}, changes: Options = {}): Promise<Plan> {
  const { plan, blocks } = await makePlan(await settingsFrom(input, changes));
  return withDisplay(plan, () => blocks);
}

/** Measures a judge against the labels in the column `faithful` of `results`. */
export async function calibrate(input: Input = {}, changes: Options = {}): Promise<Calibration> {
  const calibration = await calibrateJudge(await settingsFrom(input, changes));
  return withDisplay(calibration, () => calibrationReport(calibration));
}

/** A stage's end. Its rows are read only by a caller who wants them. */
export interface PassEnd {
  out: string;
  incomplete: string | null;
  made?: { experiment: Experiment; progress: Progress };
  rows(): Row[];
}

export async function passStage(
  work: Exclude<Work, "both">,
  input: Input,
  changes: Options = {},
): Promise<PassEnd> {
  const settings = await settingsFrom(input, changes);
  if (work === "judge" && settings.results) {
    const { rows, out, incomplete } = await judgeImported(settings, await readAnswers(settings));
    return { out, incomplete, rows: () => rows };
  }
  const experiment = await experimentFrom(input, settings, work);
  const isAnnounced = work === "run" && !originOf(input);
  using journal = new Journal(experiment.out);
  const costs = await (isAnnounced ? announcePlan : estimate)(experiment);
  const progress = await makePass(journal, experiment, {
    work,
    estimate: costs,
    source: rowsGiven(input),
  });
  const { answered, scored, incomplete } = progress;
  function rows(): Row[] {
    using journal = new Journal(experiment.out);
    return [...rowsInFileOrder(journal, experiment, scored || answered)];
  }
  return { out: experiment.out, incomplete, made: { experiment, progress }, rows };
}

function resultsOf({ rows, made, out, incomplete }: PassEnd): Results {
  const results = Object.defineProperties(rows(), {
    out: { value: out },
    incomplete: { value: incomplete },
  });
  if (made) origins.set(results, { ...made, rows: results.length });
  const columns = made && [
    ...["query_id", "version", "round", "question", "answer"],
    ...made.experiment.scoring.metrics.filter((metric) => metric in results[0]),
    ...["completion_tokens", "cost", "latency_sec"],
  ];
  return withDisplay(results as Results, () => recordsTable(results, { columns }));
}

function displayed(analysis: Analysis): Analysis {
  withDisplay(analysis.verdict, () => summaryBlocks(analysis));
  return withDisplay(analysis, () => summaryBlocks(analysis));
}

async function settingsFrom(input: Input, changes: Options): Promise<Settings> {
  const origin = originOf(input);
  if (origin) return overlay(origin.experiment.settings, await settingsOf(changes));
  if (typeof input === "string") return await settingsOf({ settingsFile: input, ...changes });
  return await settingsOf({
    ...Array.isArray(input) ? { results: input } : input as Options,
    ...changes,
  });
}

function experimentFrom(
  input: Input,
  settings: Settings,
  stage?: LoadOptions["stage"],
): Promise<Experiment> {
  return loadExperiment(settings, { stage, origin: originOf(input)?.experiment });
}

/** Rows that were added to or taken from are no longer that run's, but results made elsewhere. */
function originOf(input: Input): ReturnType<typeof origins.get> {
  const origin = origins.get(input as object);
  return Array.isArray(input) && origin?.rows !== input.length ? undefined : origin;
}

/** The very rows that the caller holds, edits included, whatever the folder has had since. */
function rowsGiven(input: Input): RowSource | undefined {
  const progress = originOf(input)?.progress;
  if (!progress) return undefined;
  const byQuery = Map.groupBy(input as Row[], (row) => row.query_id);
  return {
    progress: { ...progress, answered: byQuery.size },
    rowsOf: ({ id }) => byQuery.get(id)!,
  };
}

/** What `judge --results` left in a folder that holds no experiment. */
async function judgedElsewhere(
  { out, queriesFile, queries }: Settings,
): Promise<string | undefined> {
  if (!out || queriesFile || queries || !await isFile(join(out, SCORED_CSV))) return undefined;
  return await readStoredExperiment(out) ? undefined : join(out, SCORED_CSV);
}
