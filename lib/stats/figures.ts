/** The types of a verdict's descriptive statistics. */
import type { Interval } from "./options.ts";

/** A summary of one column's values under one version, with blanks left out. */
export interface Summary {
  n: number;
  mean: number;
  median: number;
  /** The sample standard deviation; `null` for one value. */
  sd: number | null;
}

export interface VersionSummary {
  /** The number of rows, including failed calls. */
  answers: number;
  /** Rows whose deciding score is missing, and rows that the metric does not apply to. */
  unscored: number;
  notApplicable: number;
  /** Queries of a paired design that have no row under this version. */
  absent: number;
  failed: number;
  cutOff: number;
  rounds: number;
  /** The mean of the deciding metric. Each unit's rows are averaged first. */
  mean: number | null;
  /** USD for all the version's answers, without the judge's cost. */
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
  /** A classifier's results for each class, sorted by name. */
  classes: ClassResult[];
  /** For JSON answers: the share that have each field right, by the field's path. */
  fields: Record<string, number | null>;
}

export interface ClassResult {
  name: string;
  /** The answers to queries of this class. */
  answers: number;
  precision: number | null;
  recall: number | null;
  f1: number | null;
  /** How many of those answers gave each class: a row of the confusion matrix. */
  given: Record<string, number>;
}

export interface RoundNoise {
  rounds: { round: number; mean: number; scored: number }[];
  /** The mean, the extremes and the population standard deviation of the rounds' means. */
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

/** People's labels, and how they correct the judge's difference. */
export interface Labels {
  metric: string;
  /** Queries (or groups) labelled under both versions; in a split, in the smaller arm. */
  queries: number;
  /** More labelled queries, which count once those before them in the random order are labelled. */
  waiting: number;
  /** Whether the verdict rests on the labels. If not, they are too few, or `picked`. */
  used: boolean;
  /** The labelled answers were plainly chosen by their scores, and not at random. */
  picked: boolean;
  /** More labels are not needed: they decide the verdict, or every query has them. */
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
