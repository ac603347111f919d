/** The policy of a verdict: what each kind of claim must survive, and every threshold. */
import type { Stress } from "./options.ts";

const OF_THE_DATA: Stress[] = ["missing_scores", "cut_off", "labels_disagree", "overlap"];

/** The stresses that each kind of claim must survive. */
export const STRESSES = {
  /** One version is the better. The threshold is 0. */
  better: [...OF_THE_DATA, "non_answers", "judge_floor", "tries"],
  /** It scores better, by more than its judge's floor. With a broken check, that is a trade-off. */
  ahead: OF_THE_DATA,
  /** The threshold is minus the margin. */
  noWorse: OF_THE_DATA,
  /** The threshold is 0, and the claim counts only when it is proven. */
  cheaper: ["non_answers"],
  /** A check's loss. The threshold is 0, and the observed loss must be over the margin. */
  harm: ["cut_off"],
  /** The same for a check's gain. */
  gain: ["cut_off", "tries"],
} satisfies Record<string, Stress[]>;

export const POLICY = {
  /** A claim is likely from this chance on. Claims that are made together share the rest. */
  likely: 0.8,
  /** With fewer pairs, or fewer units in an arm, every claim is open. */
  fewestUnits: 6,
  /** An unproven tie needs this many units, */
  unitsForTie: 20,
  /** a difference within this share of the margin, */
  tieDifference: 0.5,
  /** and an unpadded interval within this share of the range. */
  tieInterval: 0.1,
  /** Costs within this factor of each other are the same. */
  sameCost: 1.01,
  /** A loss of up to this share of the range, such as a few failed calls, counts only if proven. */
  strayShare: 0.05,
  /** Answers of one word are a change of kind when their share grows by more than this. */
  oneWordShare: 0.2,
  /** A slow answer takes this many times the quicker version's 95th percentile, */
  slowFactor: 2,
  /** and at least this many seconds more. */
  noticeableSeconds: 0.25,
  /** A slice with fewer queries could show nothing, and would weaken the test of the others. */
  smallestSlice: 5,
  /** A run stops early only once a loss of this share of each metric's range is ruled out, */
  settledLoss: 0.05,
  /** or of this share answered, for which 40 replies that all answer are enough. */
  settledAnswering: 0.1,
  /** It needs this many queries to hold a 95th percentile of latency to a limit. */
  settledLatencyUnits: 100,
  /** It gives up when its chance of ending with a winner is below this. */
  futile: 0.1,
  /** A race has more to lose by giving up, as each challenger is held to a stricter level. */
  futileInRace: 0.01,
  /** A challenger also leaves a race when its chance is below this share of the best one's. */
  outrun: 0.1,
};
