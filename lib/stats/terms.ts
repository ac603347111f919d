/** What a verdict is asked under, and what it is held to. */
import type { Metric } from "../metrics.ts";

export type Design = "paired" | "split";
export type Rule = "default" | "classic" | "floor";
export type Interval = [low: number, high: number];

/** The metrics, and the statistical flags. */
export interface TrialOptions {
  /** The one that decides, then the other scores. */
  metrics: Metric[];
  /** Default: paired when most ids appear under every version. */
  design?: Design;
  rule?: Rule;
  /** Default: the first of `versions`, else `v1`, `control` or `baseline`, else the first sorted. */
  baseline?: string;
  /** The largest loss that does not matter, in the metric's units. */
  margin?: number;
  /** The intended shares of a split: by name, or in the order of `Verdict.order`. */
  weights?: number[] | Record<string, number>;
  /** Leaves blank scores out instead of assuming the worst of them. */
  ignoreUnscored?: boolean;
  /** Keeps the error rate of a log that is analysed again and again. */
  ongoing?: boolean;
  require?: "win" | "no-regression" | "not-worse";
  /** By metric, or `answering`, `latency_p95` or `categories`. It replaces that check's own rule. */
  checks?: Record<string, CheckSetting>;
  /** Labelling may have stopped as soon as it was settled, so the planned looks apply. */
  labelsInLooks?: boolean;
  /** The challengers and further looks already spent on these queries since the last win. */
  earlierTries?: number;
  /** Default: 0.95. */
  confidence?: number;
  /** Salts the hash that picks the classic check's halves. */
  salt?: string;
  /** The versions' order. Default: the baseline, then the others sorted. */
  versions?: string[];
  /** Breaks a tie between equally cheap versions. Default: their mean prompt tokens. */
  promptLengths?: Record<string, number>;
  /** Where an early-stopping run stands. The rows must be those of that look. */
  look?: Look;
}

/** One of the ten looks of an early-stopping run. */
export interface Look {
  /** From 1 to 10; 0 for a run that was stopped before its first look. */
  number: number;
  /** The most queries (or groups) that the run would ask. */
  plannedUnits: number;
  /** Why the run ended here, if before the last look. */
  stopped?: "win" | "tradeoff" | "futility" | "budget" | null;
  /** The challengers that are asked no further, each with the look at which it left. */
  dropped?: Record<string, number>;
}

export interface CheckSetting {
  off?: boolean;
  /** Limits on the version's observed value. */
  atLeast?: number;
  atMost?: number;
  /** The largest loss that does not matter. The interval must rule out a larger one. */
  margin?: number;
}

/** One condition for recommending `version`: a line of the scorecard. */
export interface Check {
  /** `answering`, `latency_p95`, a metric's, or such as `category: billing`. */
  name: string;
  version: string;
  status: "held" | "open" | "broken";
  /** The version that it is compared with. */
  against: string;
  kind: "answering" | "latency" | "metric" | "category" | "class" | "field";
  /** What is compared: a metric, `answering` (the share answered) or `latency_p95`. */
  metric: string;
  /** The category, expected class or JSON field. Or: `answerable`, `unanswerable`, `answered`. */
  part: string | null;
  /** Pairs, or the smaller arm. */
  n: number;
  /** That of `version`, that of `against`, and the first minus the second. */
  value: number | null;
  otherValue: number | null;
  difference: number | null;
  interval: Interval | null;
  /** `version` is clearly the better here. */
  gain: boolean;
  /** Why it does not simply hold. */
  cause: CheckCause | null;
  /** The declared limit or margin that `cause` speaks of; for `lead`, what is left of the lead. */
  figure: number | null;
  /** Of `answering`: how many of the version's replies were no answer, by why. */
  missed?: Partial<Record<Miss, number>>;
  /** Of an open check: further queries that would settle it, if they score like these. */
  moreQueries: number | null;
}

export type Miss =
  | "failed"
  | "cut_by_default"
  | "cut_off"
  | "empty"
  | "declined"
  | "evaded"
  | "copied";

export type CheckCause =
  | "worse" // significantly so when broken, perhaps so when open
  | "margin" // a declared margin is passed, or not shown to hold
  | "at_least"
  | "at_most"
  | "lead" // the lead rests on queries that the version did not answer
  | "saving" // and so does the saving
  | "one_word" // its answers shrank to a word, and nothing says that they still answer
  | "cut_off" // the loss is made of answers cut off at a limit that the user never set
  | "unscored" // too many of its answers have no score
  | "judge" // the judge found harm, which the labels do not rule out
  | "unsettled" // an early look has seen too little
  | "price" // held: it is much slower, but it wins
  | "negligible" // held: nobody would notice either latency, and nobody has asked
  | "different_times"; // held: the latencies cannot be compared

/** People's labels, and what they make of the judge's figure. */
export interface Labels {
  metric: string;
  /** Queries (or groups) labelled under both versions; in a split, in the smaller arm. */
  queries: number;
  /** Whether the verdict rests on them. If not, they are too few, or `picked`. */
  used: boolean;
  /** The labelled answers were plainly chosen by their scores, and not at random. */
  picked: boolean;
  /** More labels are not needed: they decide it, or every query has them. */
  settled: boolean;
  /** The number of labelled queries at which to look next; `null` when all are labelled. */
  nextLook: number | null;
  /** By challenger: the difference by the judge alone (`null` with no judge), and with the labels. */
  differences: Record<string, { judge: number | null; corrected: number | null }>;
}
