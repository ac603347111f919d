/**
 * promptab: is the new prompt really better, or is it noise?
 *
 * ```ts ignore
 * const { verdict } = await runAbTest({
 *   queriesFile: "queries.csv",
 *   promptV1: "Answer from the context.\n{context}\n{question}",
 *   promptV2: "prompts/new.txt",
 * });
 * ```
 *
 * @module
 */
import "./report/kernel.ts";

export {
  analyze,
  calibrate,
  history,
  judge,
  label,
  noise,
  plan,
  prep,
  run,
  runAbTest,
} from "./stages/library.ts";
export { decide } from "./stages/analyze/decide.ts";
export {
  asTable,
  averages,
  compareVerdicts,
  filledPrompts,
  reportSection,
  sideBySide,
} from "./report/notebook_tables.ts";
export {
  categoriesChart,
  costBoxChart,
  differenceChart,
  distributionChart,
  metricBoxChart,
  qualityCostChart,
  roundsChart,
} from "./report/charts/mod.ts";
export { simulate, simulateBestRound, simulateFloor, simulateRows } from "./stages/simulated.ts";
export { assertGate } from "./report/assert_gate.ts";
export { assignVersion } from "./split.ts";
export { mannWhitneyU } from "./stats/mann_whitney.ts";
export { shapiroWilk } from "./stats/shapiro_wilk.ts";
export { pairedT, studentT, welchT } from "./stats/t_tests.ts";
export { InputError, RunError } from "./errors.ts";

export type { Options } from "./experiment/experiment.ts";
export type { Metric } from "./metrics.ts";
export type { Prepared as Experiment } from "./stages/prep/prep.ts";
export type { DecideOptions } from "./stages/analyze/decide.ts";
export type { Pipeline, PipelineResult, ScorerFunction } from "./models/app/types.ts";
export type { Query, Row } from "./records.ts";
export type { History } from "./report/history.ts";
export type { NoiseReport } from "./report/noise.ts";
export type { Analysis } from "./stages/analyze/analyze.ts";
export type { Calibration } from "./stages/calibrate.ts";
export type { Labelling } from "./stages/label/label.ts";
export type { Plan } from "./stages/prep/plan.ts";
export type { Results } from "./stages/library.ts";
export type { Verdict } from "./stats/verdict.ts";
