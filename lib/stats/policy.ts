/** The policy of a verdict: what each kind of claim must survive, and every threshold. */
import type { Stress } from "./options.ts";

/** These put the scores themselves in doubt. */
const OF_THE_DATA: Stress[] = ["missing_scores", "cut_off", "labels_disagree", "overlap"];

export function doubtsTheData(cause: string | null): boolean {
  return OF_THE_DATA.includes(cause as Stress);
}

/** The stresses that each kind of claim must survive. */
export const STRESSES = {
  /** One version is the better. The threshold is 0. */
  better: [...OF_THE_DATA, "non_answers", "judge_floor", "tries"],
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
  // Claims.
  /** A claim is likely from this chance on. Claims that are made together share the rest. */
  likely: 0.8,
  /** With fewer pairs, or fewer units in an arm, every claim is open. */
  fewestUnits: 6,
  /** The default margin is at most this share of the metric's range. */
  margin: 0.05,
  /** It is also at most this share of the way to the nearer end, so that 2% against 1% is no tie. */
  marginToEnd: 0.25,
  /** Near the best end it stays at this share of the range, or nothing could tie with perfection. */
  leastMargin: 0.01,
  /** Word overlap's own error between two versions, where it scores every answer. */
  wordsFloor: 0.2,
  /** Try k tests a gain at α/k^1.5. At α/k, 20 rewordings of a large set win 8% of the time. */
  triesExponent: 1.5,

  // Ties.
  /** An unproven tie needs this many units. */
  unitsForTie: 20,
  /** Its difference must lie within this share of the margin. */
  tieDifference: 0.5,
  /** Its unpadded interval must lie within this share of the range. */
  tieInterval: 0.1,
  /** Costs within this factor of each other are the same. */
  sameCost: 1.01,

  // Checks.
  /** A loss of up to this share of the range, such as a few failed calls, counts only if proven. */
  strayShare: 0.05,
  /** A slice with fewer queries could show nothing, and would weaken the test of the others. */
  smallestSlice: 5,
  /** A slow answer takes this many times the quicker version's 95th percentile. */
  slowFactor: 2,
  /** It also takes at least this many seconds more, or nobody would notice. */
  noticeableSeconds: 0.25,
  /** A fault that every version has this often is part of the task, as a limit of one token is. */
  byDesign: 0.9,
  /** Answers of one word are a change of kind when their share grows by more than this. */
  oneWordShare: 0.2,
  /** Once this many of a version's one-word answers have been judged, the rest are trusted. */
  vouchedFrom: 10,

  // Labels, and logs.
  /** Labels decide from this many queries on. */
  fewestLabels: 20,
  /** Each look at the labels sees this many times as many as the one before. */
  labelGrowth: 1.5,
  /** Each such look has this share of the level, and less once there are over `manyLabels`. */
  labelLookShare: 0.2,
  manyLabels: 100,
  /** A random sample's mean score seldom lies more standard errors than this from that of all. */
  pickedBeyond: 3.5,
  /** A test of the data itself, such as of the split, finds a fault with a p below this. */
  invalidBelow: 0.001,
  /** A split is taken to be by group while a group lies in at most this many arms on average. */
  armsPerGroup: 1.1,
  /** Where the versions share less of the ids than this, their pairs are too little of the data. */
  leastShared: 0.2,

  // Early stopping.
  /** A look with fewer units is skipped, unless it is the last. */
  unitsForLook: 20,
  /** A run stops for a win only once a loss of this share of each metric's range is ruled out. */
  settledLoss: 0.05,
  /** For the share answered it is this much, for which 40 replies that all answer are enough. */
  settledAnswering: 0.1,
  /** It takes this many units to hold a 95th percentile of latency to a limit. */
  settledLatencyUnits: 100,
  /** A run gives up when its chance of ending with a winner is below this. */
  futile: 0.1,
  /** A race has more to lose by giving up, as each challenger is held to a stricter level. */
  futileInRace: 0.01,
  /** A challenger also leaves a race when its chance is below this share of the best one's. */
  outrun: 0.1,
};
