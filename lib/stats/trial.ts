/** The table of claims: each challenger's contest with the baseline, and its checks. */
import { type Contest, contestOf } from "./contest.ts";
import { moments, orNull } from "./descriptive.ts";
import { blanksOf, type Evidence, evidenceOf } from "./evidence.ts";
import { guardrailChecks } from "./guardrails.ts";
import { latencyChecks } from "./latency.ts";
import { mustPassChecks } from "./must_pass.ts";
import { estimate, paddedTest } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import { sampleRatioOf } from "./sample_ratio.ts";
import { type Setup, setUp } from "./setup.ts";
import type { Table } from "./table.ts";
import type { Check, Comparison, TrialOptions, Verdict } from "./verdict.ts";

export interface Trial extends Setup {
  /** The scores and the labels of the deciding metric. */
  evidence: Evidence;
  /** `contests` and `blankRates` are in the order of the challengers. */
  contests: Contest[];
  blankRates: Comparison["blankRates"][];
  checks: Check[];
  sampleRatio: Verdict["sampleRatio"];
  /** A fault in the data that stops every rule from reaching a conclusion. */
  invalid: "sample_ratio" | "blank_rates" | null;
}

export function trialOf(table: Table, options: TrialOptions): Trial {
  const setup = setUp(table, options);
  const evidence = evidenceOf(setup, options.metrics[0]);
  const contests = setup.challengers.map((version) => contestOf(setup, version, evidence));
  const checks = contests.flatMap(({ version, standing }) => [
    ...mustPassChecks(setup, version),
    ...guardrailChecks(setup, version),
    ...latencyChecks(setup, version, standing),
  ]);
  const sampleRatio = sampleRatioOf(setup);
  const blankRates = setup.challengers.map((version) => blankRatesOf(setup, version, evidence));
  const blanksDiffer = blankRates.some((rates) => rates?.differ);
  const invalid = sampleRatio?.mismatch ? "sample_ratio" : blanksDiffer ? "blank_rates" : null;
  return { ...setup, evidence, contests, blankRates, checks, sampleRatio, invalid };
}

/** Blanks that are left out must be equally common, or the scored rows are no fair sample. */
function blankRatesOf(setup: Setup, version: string, evidence: Evidence): Comparison["blankRates"] {
  const blanks = setup.ignoreUnscored && blanksOf(setup, version, evidence);
  if (!blanks) return null;
  const level = { alpha: POLICY.invalidBelow, padFactor: 0, width: 0, ongoing: false };
  const { p } = paddedTest(estimate(setup.design, ...blanks, false), level);
  const [ofBaseline, ofVersion] = blanks.map((side) => orNull(moments(side).mean) ?? 0);
  const differ = p !== null && p < POLICY.invalidBelow;
  return { baseline: ofBaseline, version: ofVersion, p, differ };
}

/** A version's checks. The baseline breaks one wherever a challenger is clearly the better. */
export function checksOf(trial: Trial, version: string): Check[] {
  const { checks, baseline } = trial;
  if (version !== baseline) return checks.filter((check) => check.version === version);
  return checks.filter(({ gain }) => gain).map((check) => ({
    ...check,
    version: baseline,
    against: check.version,
    status: "broken",
    cause: "worse",
    value: check.otherValue,
    otherValue: check.value,
    difference: check.difference && -check.difference,
    interval: check.interval && [0 - check.interval[1], 0 - check.interval[0]],
    gain: false,
    ...check.missed && { missed: {} },
  }));
}

/** The worst status among a version's checks. */
export function statusOf(trial: Trial, version: string): Check["status"] {
  const statuses = checksOf(trial, version).map(({ status }) => status);
  return statuses.includes("broken") ? "broken" : statuses.includes("open") ? "open" : "held";
}
