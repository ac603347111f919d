/** The library's stage functions: each takes options, or the previous stage's result. */
import { InputError, RunError } from "../errors.ts";
import { type Options, settingsOf } from "../experiment/experiment.ts";
import { overlay } from "../experiment/load_settings.ts";
import { speltAsOptions } from "../experiment/spelling.ts";
import { describedIn } from "../metrics.ts";
import type { Row } from "../records.ts";
import { failCell, rememberResult } from "../report/failed_cell.ts";
import type { History } from "../report/history.ts";
import type { NoiseReport } from "../report/noise.ts";
import { recordsTable, withDisplay } from "../report/notebook.ts";
import { inNotebook } from "../report/progress.ts";
import type { Analysis } from "./analyze/analyze.ts";
import { calibrateJudge, type Calibration } from "./calibrate.ts";
import { compareTries } from "./history/compare.ts";
import { findSeries, historyOfSeries } from "./history/history.ts";
import { type Labelling, labelStage } from "./label/label.ts";
import { measureNoise } from "./noise.ts";
import { makePlan, type Plan } from "./prep/plan.ts";
import { decidingName, type Prepared } from "./prep/prep.ts";
import {
  allStages,
  analyzeStage,
  callingStage,
  prepStage,
  type StageEnd,
  type Start,
} from "./stages.ts";

/** Rows in the order of the query file, which know where they came from. */
export type Results = Row[] & {
  out: string;
  /** Why the run is incomplete, as a sentence; `null` when it is complete. */
  incomplete: string | null;
  /** The experiment that made them, how far it got, and how many rows that was. */
  made?: StageEnd["made"] & { rows: number };
};

/** A settings file's path, options, or what an earlier stage gave. */
export type Input = string | Options | Prepared | Row[];

/** Reads and checks the settings, the queries and the prompts. It calls no model. */
export async function prep(input: string | Options = {}, changes: Options = {}): Promise<Prepared> {
  return await call(input, changes, prepStage);
}

/** Asks every version, unless the journal has the answer, and writes `raw_results.csv`. */
export async function run(input: Input = {}, changes: Options = {}): Promise<Results> {
  return await call(input, changes, (start) => callingStage("run", start).then(resultsOf));
}

/** Scores the answers, and writes `results_with_metrics.csv`. */
export async function judge(input: Input = {}, changes: Options = {}): Promise<Results> {
  return await call(input, changes, (start) => callingStage("judge", start).then(resultsOf));
}

/** Decides, and writes the reports and `verdict.json`. */
export async function analyze(input: Input = {}, changes: Options = {}): Promise<Analysis> {
  return await call(input, changes, analyzeStage);
}

/** All four stages. Judging overlaps the answering. */
export async function runAbTest(input: Input = {}, changes: Options = {}): Promise<Analysis> {
  return await call(input, changes, allStages);
}

/** Runs the baseline against itself: its noise floor, and the bar that a change must clear. */
export async function noise(input: Input = {}, changes: Options = {}): Promise<NoiseReport> {
  return await call(input, changes, measureNoise);
}

/** The smallest visible gain, the queries needed and the cost. It calls no model. */
export async function plan(input: Input = {}, changes: Options = {}): Promise<Plan> {
  return await call(input, changes, makePlan);
}

/** Serves the page for labelling, and gives its address at once; or writes or reads the sheet. */
export async function label(input: Input = {}, changes: Options = {}): Promise<Labelling> {
  return await call(input, changes, labelStage);
}

/** Measures a judge against the stored labels, or those in the column `faithful` of `results`. */
export async function calibrate(input: Input = {}, changes: Options = {}): Promise<Calibration> {
  return await call(input, changes, calibrateJudge);
}

/** Every try of the series so far or, with `compare`, a verdict between two. It calls no model. */
export function history(input: Input, changes: Options & { compare: unknown }): Promise<Analysis>;
export function history(input: Options & { compare: unknown }): Promise<Analysis>;
export function history(input?: Input, changes?: Options): Promise<History>;
export async function history(
  input: Input = {},
  changes: Options = {},
): Promise<History | Analysis> {
  return await call<History | Analysis>(input, changes, ({ settings, origin }) => {
    const series = findSeries({ ...settings, out: settings.out ?? origin?.out });
    return settings.compare ? compareTries(series, settings) : historyOfSeries(series);
  });
}

/** Runs a stage, rewords its errors for the library, and guards a notebook's later cells. */
async function call<T extends object>(
  input: Input,
  changes: Options,
  stage: (start: Start) => Promise<T>,
): Promise<T> {
  try {
    const result = await stage(await startFrom(input, changes));
    if (inNotebook()) rememberResult(result, input);
    return result;
  } catch (error) {
    if (error instanceof InputError || error instanceof RunError) reword(error);
    if (inNotebook() && error instanceof Error) failCell(error, input);
    throw error;
  }
}

/** The stack is formatted when it is first read, so it gets the new message too. */
function reword(error: Error): void {
  const folder = /no such file|there is no file/.test(error.message)
    ? ` Paths start from ${Deno.cwd()}, and those in a settings file from its own folder.`
    : "";
  error.message = speltAsOptions(error.message) + folder;
}

async function startFrom(input: Input, changes: Options): Promise<Start> {
  if (typeof input === "string") {
    return { settings: await settingsOf({ settingsFile: input, ...changes }) };
  }
  if ("scoring" in input) return await continueFrom(input, changes);
  if (!Array.isArray(input)) return { settings: await settingsOf({ ...input, ...changes }) };
  const { made } = input as Results;
  // If the caller added, removed or renamed rows, treat them as imported results.
  if (!made || !areStillOf(made, input)) {
    return { settings: await settingsOf({ results: input, ...changes }) };
  }
  const byId = Map.groupBy(input, (row) => row.query_id);
  return {
    ...await continueFrom(made.experiment, changes),
    held: {
      progress: { ...made.progress, answered: byId.size },
      rowsOf: ({ id }) => byId.get(id)!,
    },
  };
}

function areStillOf(
  { experiment, rows: count }: NonNullable<Results["made"]>,
  rows: Row[],
): boolean {
  const ids = new Set(experiment.queries.map(({ id }) => id));
  const names = new Set(experiment.versions.map(({ name }) => name));
  return rows.length === count &&
    rows.every((row) => ids.has(row.query_id) && names.has(row.version));
}

async function continueFrom(origin: Prepared, changes: Options): Promise<Start> {
  return {
    origin,
    settings: overlay(origin.settings, await settingsOf(changes), decidingName(origin)),
  };
}

function resultsOf({ rows, made, out, incomplete }: StageEnd): Results {
  const results = rows();
  Object.defineProperties(results, {
    out: { value: out },
    incomplete: { value: incomplete },
    made: { value: made && { ...made, rows: results.length } },
  });
  const columns = made && [
    ...["query_id", "version", "round", "question", "answer"],
    ...describedIn(results[0]).map(({ name }) => name),
    ...["completion_tokens", "cost", "latency_sec"],
  ];
  return withDisplay(results as Results, () => recordsTable(results, { columns }));
}
