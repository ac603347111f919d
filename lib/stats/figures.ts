/** The parts of a verdict that only describe. */
import type { Interval } from "./options.ts";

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
  /** By metric: the answers that a judge, or word overlap, scored because code could not. */
  scoredBy: Record<string, { judge: number; words: number }>;
  /** Whether refusals were found by their wording alone, with no judge to read the answers. */
  refusalsByWording: boolean;
  /** In seconds. The median is among the `columns`. */
  latencyP95: number | null;
  /** By column, for those with values: the metrics, `cost`, `latency_sec`, `tokens` and so on. */
  columns: Record<string, Summary>;
  /** The deciding metric round by round; `null` with under two rounds. */
  noise: RoundNoise | null;
  /** Of a classifier, sorted by name. */
  classes: ClassResult[];
  /** Of JSON answers: the share that have each field right, by its path. */
  fields: Record<string, number | null>;
}

export interface ClassResult {
  name: string;
  /** The answers to queries of this class. */
  answers: number;
  precision: number | null;
  recall: number | null;
  f1: number | null;
  /** How many of them gave each class: a row of the confusion matrix. */
  given: Record<string, number>;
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

export interface CategoryResult {
  category: string;
  queries: number;
  /** The deciding metric's mean over each version's scored answers. */
  means: Record<string, number | null>;
}

/** People's labels, and what they make of the judge's figure. */
export interface Labels {
  metric: string;
  /** Queries (or groups) labelled under both versions; in a split, in the smaller arm. */
  queries: number;
  /** Further ones, which count once the gap before them in the random order is labelled. */
  waiting: number;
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

/** How the queries moved on one metric, each by its mean over the rounds, or by its labels. */
export interface Changes {
  metric: string;
  /** A gain that comes of not answering counts as the same. */
  better: number;
  worse: number;
  same: number;
  /** Up to three, the largest loss first. */
  worst: { id: string; before: number; after: number }[];
}
