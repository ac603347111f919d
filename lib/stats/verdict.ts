/** What `decide` takes and gives. A verdict is plain JSON; what is unknown is `null`, never 0. */

import type { Metric } from "../metrics.ts";
import type { Check, Design, Interval, Labels, Look, Rule } from "./terms.ts";

export type * from "./terms.ts";

export type Outcome = "win" | "tie" | "inconclusive" | "tradeoff";

/** Why the outcome is what it is. */
export type Reason =
  | "significant" // win: the interval excludes 0 (classic: p is below the level)
  | "above_floor" // win under the floor rule
  | "guard" // tradeoff: `leader` would win, but trips the guard
  | "within_margin" // proven tie
  | "probably_within_margin" // unproven tie: see `possibleLoss`
  | "not_significant" // tie under the classic rule
  | "within_floor" // tie under the floor rule
  // The rest are inconclusive.
  | "sample_ratio" // the split is not the intended one: say this first
  | "blank_rates" // blanks were left out, and the versions have them at different rates
  | "too_few" // under 6 pairs or 6 an arm (classic: an empty half)
  | "missing_scores" // the scored rows decide it, but not in the worst case
  | "judge_floor" // `leader` leads by no more than its judge's own error
  | "too_noisy" // the interval holds both 0 and a difference that matters
  | "futility" // stopped early, as a win had become unlikely
  | "guard_unsettled" // `leader` wins at an interim look, but might still trip the guard
  | "no_look" // an early-stopping run ended before its first look
  | "floor_unknown"; // the floor rule needs two rounds

/** What one rule concludes. */
export interface Decision {
  outcome: Outcome;
  reason: Reason;
  /** Set only for a win. */
  winner: string | null;
  /** The winner, or the version that would be but for the guard. */
  leader: string | null;
  /** `null` for a tradeoff, an inconclusive run, and a tie in which all trip the guard. */
  recommended: string | null;
  /** `guard`: the other tied versions trip it. `baseline`: nothing tells them apart. */
  recommendedBecause: "winner" | "cheaper" | "shorter_prompt" | "baseline" | "guard" | null;
}

/** The contents of `verdict.json`. Its own outcome is that of `rule`. */
export interface Verdict extends Decision {
  metric: string;
  /** The one that decides, then the other scores. */
  metrics: Metric[];
  /** `null` for an unbounded metric: extremes that the sample missed are then not covered. */
  range: Interval | null;
  lowerIsBetter: boolean;
  margin: number | null;
  confidence: number;
  rule: Rule;
  design: Design;
  baseline: string;
  /** Every version's name, in order. */
  order: string[];
  unit: "query" | "group";
  /** Distinct units, and distinct queries, over all versions. */
  units: number;
  queries: number;
  ongoing: boolean;
  look: Look | null;
  /** Whether blanks were left out; otherwise they are taken at their worst. */
  ignoreUnscored: boolean;
  /** The population standard deviation of the baseline's round means; `null` with one round. */
  noiseFloor: number | null;
  versions: Record<string, VersionSummary>;
  /** Each challenger against the baseline. */
  comparisons: Comparison[];
  /** The default rule's conclusion, to show beside that of another `rule`. */
  defaultDecision: Decision;
  /** Of a tie under the default rule: whether it is proven, and the most that `recommended` may lose. */
  tie: { proven: boolean; possibleLoss: number } | null;
  /** What "cheaper" is judged on; `null` when not even tokens are known. */
  costBasis: "uncached_cost" | "cost" | "tokens" | null;
  /** Whether `recommended` is significantly cheaper than each version that it was compared with. */
  significantlyCheaper: boolean;
  /** What would settle a run that the default rule finds inconclusive. */
  settle: {
    /** Further queries for a chance of 80%, if the difference is real; `null` when no number would do. */
    moreQueries: number | null;
    /** Scoring the missing rows could be enough. */
    rerun: boolean;
  } | null;
  classic: CrossCheck & { comparisons: ClassicComparison[] };
  floor: CrossCheck;
  /** Units of a split against their intended shares; `null` when paired. */
  sampleRatio: {
    observed: Record<string, number>;
    expected: Record<string, number>;
    p: number;
    mismatch: boolean;
  } | null;
  /** The versions have different numbers of rounds. */
  unequalRounds: boolean;
  /** The versions' answers were cut off at rates that differ, significantly or by over 5 points. */
  cutOffRatesDiffer: boolean;
  /** Each challenger's against the baseline; and the baseline's own, where it leads. */
  checks: Check[];
  /** People's labels of the deciding metric; `null` with none. */
  labels: Labels | null;
  gate: Gate | null;
  /** Sorted by name; empty without a `category` column. */
  categories: CategoryResult[];
}

/** Of one column's values under one version, blanks left out. */
export interface Summary {
  n: number;
  mean: number;
  median: number;
  /** The sample standard deviation; `null` for one value. */
  sd: number | null;
}

export interface VersionSummary {
  /** Rows, failed calls among them. */
  answers: number;
  /** Rows whose deciding score is missing, and rows that the metric does not apply to. */
  unscored: number;
  notApplicable: number;
  /** Queries of a paired design that have no row under this version. */
  absent: number;
  failed: number;
  cutOff: number;
  rounds: number;
  /** Of the deciding metric, each unit's rows being averaged first. */
  mean: number | null;
  /** USD for all its answers, judge apart. */
  cost: number | null;
  /** USD per 1,000 requests, without cache discounts where those are known. */
  costPer1000: number | null;
  judgeCost: number | null;
  alwaysRefuses: boolean;
  /** By column, for those with values: the metrics, `cost`, `latency_sec`, `tokens` and so on. */
  columns: Record<string, Summary>;
  /** The deciding metric round by round; `null` with under two rounds. */
  noise: RoundNoise | null;
}

export interface RoundNoise {
  rounds: { round: number; mean: number; scored: number }[];
  /** Of the round means: their mean, extremes and population standard deviation. */
  mean: number;
  range: Interval;
  floor: number;
  /** How many queries scored differently between rounds, and the first 50 of their sorted ids. */
  flipped: number;
  flippedIds: string[];
}

/** A difference is always challenger minus baseline, in the column's own units. */
export interface TestResult {
  /** Such as "padded paired t". */
  test: string;
  /** Scored pairs, or the smaller arm. */
  n: number;
  difference: number | null;
  interval: Interval | null;
  p: number | null;
}

export interface Comparison extends TestResult {
  version: string;
  baseline: string;
  metric: string;
  /** The level of the intervals, after any correction for challengers and looks. */
  alpha: number;
  /** How the challenger fares, the guard apart. */
  standing: "better" | "worse" | "proven_tie" | "unproven_tie" | "open";
  /** The textbook test: no pad, at the same level. */
  plain: TestResult;
  /** The interval with missing scores at their worst either way; `null` with none to assume. */
  worstCase: Interval | null;
  /** Each side's share of blank scores, when those are left out and there are any. */
  blankRates: { baseline: number; version: number; p: number | null; differ: boolean } | null;
  /** `null` with neither correctness nor abstentions to compare. */
  guard: Guard | null;
  /** Per answer, on `Verdict.costBasis`. `cheaper` names a version only when significantly so. */
  cost: (TestResult & { ratio: number | null; cheaper: string | null }) | null;
}

export interface Guard extends TestResult {
  /** Correctness on the answerable queries, or the share of answers that do not abstain. */
  measure: "correctness" | "answered";
  baselineMean: number | null;
  versionMean: number | null;
  /** Those of the two versions that trip it. */
  tripped: string[];
}

/** What a usual recipe concludes by itself, with no guard. */
export interface CrossCheck {
  outcome: Outcome;
  reason: Reason;
  winner: string | null;
  /** Why it differs from the default rule; `null` when they agree, or it cannot be applied. */
  disagreement:
    | "invalid_data" // it ignores the sample ratio or the blank rates
    | "ignores_guard"
    | "ignores_missing" // it drops the missing scores
    | "half_the_data" // classic: it sees half the rows, unpaired
    | "ranks_not_means" // classic: Mann-Whitney U compares ranks
    | "pooled_variance" // classic: Student's t assumes that both arms vary alike
    | "absence_of_evidence" // it calls a tie what is merely too noisy to tell
    | "no_allowance" // classic: nothing for rare failures, several challengers or repeated looks
    | "ignores_query_sampling" // floor: it covers reruns of these queries, not other queries
    | "floor_ignores_size" // floor: one round's wobble hides a gain that all rounds together show
    | null;
}

export interface ClassicComparison {
  version: string;
  /** For the baseline's half, then the challenger's. */
  sizes: [number, number];
  means: [number | null, number | null];
  shapiroP: [number | null, number | null];
  test: "Student's t" | "Mann-Whitney U";
  statistic: number | null;
  p: number | null;
  /** Mann-Whitney U on the halves' cost. */
  costP: number | null;
}

export interface Gate {
  require: "win" | "no-regression";
  passed: boolean;
  /** `regression`: a loss is shown, and its estimate is past the margin. */
  reason: "passed" | "no_win" | "regression" | "guard" | "too_small" | "invalid_data";
  /** Of a set too small to show no regression: the queries in all, or the margin, that would do. */
  queriesNeeded: number | null;
  marginNeeded: number | null;
}

export interface CategoryResult {
  category: string;
  queries: number;
  /** The deciding metric's mean over each version's scored answers. */
  means: Record<string, number | null>;
}
