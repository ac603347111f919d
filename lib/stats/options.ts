/** The options of a verdict. */
import type { Metric } from "../records.ts";

export type Design = "paired" | "split";
export type Rule = "default" | "classic" | "floor";
export type Interval = [low: number, high: number];

/** A sensitivity analysis: a pessimistic reading of the data. A claim must survive each stress. */
export type Stress =
  | "missing_scores" // They are taken at their worst.
  | "cut_off" // Answers that were cut off at the default token limit count as no loss.
  | "labels_disagree" // Labels that cannot decide yet are heard in place of the judge.
  | "overlap" // The queries that the design leaves aside are heard, if they disagree.
  | "non_answers" // Replies that answer nothing count as no gain.
  | "judge_floor" // The lead is shortened by the judge's own error.
  | "tries"; // The level is shared with the earlier tries on these queries.

/** The metrics, and the statistical flags. */
export interface TrialOptions {
  /** The deciding metric, then the other scores. */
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
  /** Why the run did not reach all its queries, if it did not. It then passes no gate. */
  incomplete?: string | null;
}

/** One of the ten looks of an early-stopping run. */
export interface Look {
  /** From 1 to 10; 0 for a run that was stopped before its first look. */
  number: number;
  /** The most queries (or groups) that the run would ask. */
  plannedUnits: number;
  /** Why the run ended here, if before the last look. */
  stopped?: "win" | "tradeoff" | "futility" | "budget" | null;
  /** The challengers that were dropped, each with the number of the look that dropped it. */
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
