/** What a check reports: a line of the scorecard. */
import type { Interval, Stress } from "./options.ts";

/** One condition for recommending `version`. */
export interface Check {
  /** `answering`, `latency_p95`, `must_pass`, a metric's name, or a slice: `category: billing`. */
  name: string;
  version: string;
  status: "held" | "open" | "broken";
  /** The version that it is compared with. */
  against: string;
  kind: "answering" | "latency" | "must_pass" | "metric" | "category" | "class" | "field";
  /** What is compared: a metric, `answering` (the share answered), `latency_p95` or `must_pass`. */
  metric: string;
  /** The category, expected class or JSON field. Or: `answerable`, `unanswerable`, `answered`. */
  part: string | null;
  /** The values are people's labels or, in a slice, the scores with those labels in place. */
  byLabels: boolean;
  /** The number of pairs, or the size of the smaller arm. */
  n: number;
  /** The value of `version`, the value of `against`, and the first minus the second. */
  value: number | null;
  otherValue: number | null;
  difference: number | null;
  /** The tested difference's interval. Labels may correct it, and a split stratifies it. */
  interval: Interval | null;
  /** `version` is clearly the better here. */
  gain: boolean;
  /** Why the check is open or broken, or why it holds although its value may have fallen. */
  cause: CheckCause | null;
  /** The declared limit or margin that `cause` speaks of. */
  figure: number | null;
  /** For `answering`: how many of the version's replies were not answers, by reason. */
  missed?: Partial<Record<Miss, number>>;
  /**
   * For `must_pass`: the ids that only the challenger fails, that lack a score, that both fail,
   * and that the challenger passes although it alone fails them in some rounds.
   */
  queries?: Record<"broken" | "open" | "bothFail" | "unsteady", string[]>;
  /** For an open check: how many more queries would settle it, if they score like these. */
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
  | "worse" // Harm is proven, or likely.
  | "margin" // A declared margin is passed, or not proven to hold.
  | "at_least"
  | "at_most"
  | "one_word" // Its answers shrank to a word, and nothing says that they still answer.
  | "judge" // The judge found harm, which the labels do not rule out.
  | "unsettled" // An early look has seen too little.
  | Stress // That stress leaves the check unable to look. Under `judge_floor` it holds.
  // With the rest, a check holds although its value may have fallen.
  | "chance"
  | "within_limit"
  | "price" // It is much slower, but it wins.
  | "negligible" // Nobody would notice either latency.
  | "different_times"; // The latencies cannot be compared.
