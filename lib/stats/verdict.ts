/** What `decide` takes and gives. A verdict is plain JSON; what is unknown is `null`, never 0. */

import type { Metric } from "../records.ts";
import type { Check } from "./check_result.ts";
import type { CategoryResult, Changes, Labels, VersionSummary } from "./figures.ts";
import type { Design, Interval, Look, Rule, Stress, TrialOptions } from "./options.ts";

export type * from "./check_result.ts";
export type * from "./figures.ts";
export type * from "./options.ts";

export type VerdictOutcome = "win" | "tie" | "inconclusive" | "tradeoff";

/** How a challenger fares on the deciding metric, the checks apart. */
export type Standing = "better" | "worse" | "proven_tie" | "unproven_tie" | "open";

/** Why a standing is open. */
export type Doubt =
  | "too_noisy" // the interval holds both 0 and a difference that matters
  | Stress // the lead, or the tie, does not survive it
  | "too_few" // under 6 pairs or 6 an arm (classic: an empty half)
  | "too_few_labels" // only people score the metric, and under 20 queries are labelled
  | "different_times"; // latency decides, and the versions were not timed together

/** Why the outcome is what it is. */
export type Reason =
  | "significant" // win: the interval excludes 0 (classic: p is below the level)
  | "above_floor" // win under the floor rule
  | "broken_check" // tradeoff: `leader` would be recommended, but breaks a check
  | "within_margin" // proven tie
  | "probably_within_margin" // unproven tie: see `possibleLoss`
  | "not_significant" // tie under the classic rule
  | "within_floor" // tie under the floor rule
  // The rest are inconclusive.
  | Doubt
  | "open_check" // `leader` would be recommended, but has a check still open
  | "sample_ratio" // the split is not the intended one: say this first
  | "blank_rates" // blanks were left out, and the versions have them at different rates
  | "futility" // stopped early, as a win had become unlikely
  | "rules_disagree" // the classic or floor rule picks `leader`, against the default test's evidence
  | "no_look" // an early-stopping run ended before its first look
  | "floor_unknown"; // the floor rule needs two rounds

/** How the challengers fare under one rule, in their order, and the rule's word for each outcome. */
export interface Ruling {
  standings: Standing[];
  gains: number[];
  reasons: Record<"win" | "tie" | "inconclusive", Reason>;
}

/** What one rule concludes. */
export interface Decision {
  outcome: VerdictOutcome;
  reason: Reason;
  /** Set only for a win. */
  winner: string | null;
  /** The winner, or the version that is ahead but unproven, or held back by a check or the gate. */
  leader: string | null;
  /** The advice. With `null`, keep the baseline for now. It is never a challenger if the gate fails. */
  recommended: string | null;
  /** The version to ship if you must choose today: the one recommended, a likely one, or the baseline. */
  bet: string;
  /**
   * In a tie, `gain`: it is clearly better on some check. `checks`: the alternative fails one.
   * `baseline`: nothing tells them apart.
   */
  recommendedBecause:
    | "winner"
    | "gain"
    | "cheaper"
    | "shorter_prompt"
    | "baseline"
    | "checks"
    | null;
}

/** The contents of `verdict.json`. Its own outcome is that of `rule`. */
export interface Verdict extends Decision {
  metric: string;
  /** The deciding metric, then the other scores. */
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
  /** The number of independent units over all versions. Identical queries are one unit. */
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
  /** For a default-rule tie: whether it is proven, and the most that `recommended` may lose. */
  tie: { proven: boolean; possibleLoss: number } | null;
  /** What "cheaper" is judged on; `null` when not even tokens are known. */
  costBasis: "uncached_cost" | "cost" | "tokens" | null;
  /** Whether `recommended` is significantly cheaper than each version that it was compared with. */
  significantlyCheaper: boolean;
  /** What would settle a run that the default rule finds inconclusive. */
  settle: {
    /** Further queries for 80% power, if the difference is real; `null` if no number would do. */
    moreQueries: number | null;
  } | null;
  /** Which try this is on these queries, and how many fresh queries would confirm its lead. */
  tries: { number: number; freshQueries: number | null };
  /** The challengers, the best first. */
  ranking: Place[];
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
  /** A split is compared within its categories; `uneven` when the versions' mixes of them differ. */
  mix: "even" | "uneven" | null;
  /** Each challenger's checks against the baseline, and the baseline's own checks if it leads. */
  checks: Check[];
  /** People's labels of the deciding metric; `null` with none. */
  labels: Labels | null;
  gate: Gate | null;
  /** Sorted by name; empty without a `category` column. */
  categories: CategoryResult[];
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
  /** The level of the intervals, after any correction for challengers, looks and tries. */
  alpha: number;
  /** The baseline's value and the challenger's, which differ by `difference`. */
  means: [number | null, number | null];
  /** The chance that the challenger is the better, under the stress that brings it nearest to 0.5. */
  chance: number | null;
  /** The most that a switch to the challenger may lose, including the judge's error. */
  possibleLoss: number | null;
  /** The queries that moved, on the deciding metric and then on the others; empty in a split. */
  changes: Changes[];
  standing: Standing;
  /** Why the standing is open. */
  doubt: Doubt | null;
  /** The stresses that brought `chance` nearer to 0.5. */
  stresses: Stress[];
  /** If only some ids are shared: the test on the unshared (`paired`) or shared (`split`) ones. */
  rest: TestResult | null;
  /** The textbook test: no pad, at the same level. */
  plain: TestResult;
  /** The interval with missing scores at their worst either way; `null` with none to assume. */
  worstCase: Interval | null;
  /** Each side's share of blank scores, when those are left out and there are any. */
  blankRates: { baseline: number; version: number; p: number | null; differ: boolean } | null;
  /** Per answer, on `Verdict.costBasis`. `cheaper` names a version only when significantly so. */
  cost: (TestResult & { ratio: number | null; cheaper: string | null }) | null;
}

/** What a usual recipe concludes by itself, with no checks. */
export interface CrossCheck {
  outcome: VerdictOutcome;
  reason: Reason;
  winner: string | null;
}

export interface ClassicComparison {
  version: string;
  /** Each pair has the value for the baseline's half, then for the challenger's. */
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
  require: NonNullable<TrialOptions["require"]>;
  passed: boolean;
  reason:
    | "passed"
    // Harm was found.
    | "regression" // a loss is shown, and its estimate is past the margin
    | "broken_check"
    // It could not tell.
    | "no_win"
    | "open_check"
    | "too_small"
    | "in_doubt" // see `doubt`
    | "incomplete" // the run ended before its last query
    | "invalid_data";
  /** The challenger that fails the gate, or else the one that may lose the most. */
  version: string;
  /** Why the gate could not tell, when `reason` is `in_doubt`. */
  doubt: Doubt | null;
  /** The most that a challenger may lose, a judge's floor included; `null` when unknown. */
  possibleLoss: number | null;
  /** For a set too small to rule out a regression: the total queries, or the margin, needed. */
  queriesNeeded: number | null;
  marginNeeded: number | null;
}

/** A challenger's place among several. */
export interface Place {
  version: string;
  /** The number of the look at which the challenger was dropped. */
  leftAt: number | null;
  /** Whether the challenger is significantly worse than the first in the ranking. */
  behind: boolean;
}
