/** The policy of a verdict: what each kind of claim must survive, and every threshold. */
import type { Stress } from "./options.ts";

/** The stresses that put the scores themselves in doubt. */
const DATA_STRESSES: Stress[] = ["missing_scores", "cut_off", "labels_disagree", "overlap"];

export function doubtsTheData(cause: string | null): boolean {
  return DATA_STRESSES.includes(cause as Stress);
}

/** The stresses that each kind of claim must survive. */
export const STRESSES = {
  /** One version is the better. The threshold is 0. */
  better: [...DATA_STRESSES, "non_answers", "judge_floor", "tries"],
  /** The threshold is minus the margin. */
  noWorse: DATA_STRESSES,
  /** The threshold is 0, and the claim counts only when it is proven. */
  cheaper: ["non_answers"],
  /** A check's loss. The threshold is 0, and the observed loss must be over the margin. */
  harm: ["cut_off"],
  /** The same for a check's gain. */
  gain: ["cut_off", "tries"],
} satisfies Record<string, Stress[]>;

export const POLICY = {
  // Claims.
  /** A claim is likely at this probability or more. Claims made together split the other 20%. */
  likely: 0.8,
  /** With fewer pairs, or fewer units in an arm, every claim is open. */
  fewestUnits: 6,
  /** The default margin is at most this share of the metric's range. */
  margin: 0.05,
  /** The margin is at most this share of the way to the nearer end, so 2% against 1% is no tie. */
  marginToEnd: 0.25,
  /** Near the best end the margin stays this share of the range, or nothing could tie with 100%. */
  leastMargin: 0.01,
  /** The error of a difference between two versions, if word overlap scores every answer. */
  wordsFloor: 0.2,
  /** Try k tests a gain at α/k^1.5. At α/k, 20 rewordings of a large set win 8% of the time. */
  triesExponent: 1.5,

  // Ties.
  /** An unproven tie needs this many units. */
  unitsForTie: 20,
  /** An unproven tie's difference must lie within this share of the margin. */
  tieDifference: 0.5,
  /** An unproven tie's unpadded interval must lie within this share of the range. */
  tieInterval: 0.1,
  /** Costs within this factor of each other are the same. */
  sameCost: 1.01,

  // Checks.
  /** A loss of up to this share of the range, such as a few failed calls, counts only if proven. */
  smallLoss: 0.05,
  /** A slice with fewer queries could show nothing, and would weaken the test of the others. */
  smallestSlice: 5,
  /** A slow answer takes this many times the quicker version's 95th percentile. */
  slowFactor: 2,
  /** A slow answer also takes at least this many seconds more, or nobody would notice. */
  noticeableSeconds: 0.25,
  /** A fault that every version has this often is part of the task, as a limit of one token is. */
  byDesign: 0.9,
  /** A check opens when the share of one-word answers grows by more than this. */
  oneWordShare: 0.2,
  /** Once this many of a version's one-word answers have been judged, the rest are trusted. */
  trustedFrom: 10,

  // Labels, and logs.
  /** Labels decide from this many queries on. */
  fewestLabels: 20,
  /** Each look at the labels sees this many times as many as the one before. */
  labelGrowth: 1.5,
  /** Each look at the labels gets this share of alpha, and less past `manyLabels` labels. */
  labelLookShare: 0.2,
  manyLabels: 100,
  /** Labelled answers are not random if their mean score is this many standard errors off. */
  pickedBeyond: 3.5,
  /** A test of the data itself, such as the sample ratio test, fails with a p below this. */
  invalidBelow: 0.001,
  /** A split is taken to be by group while a group lies in at most this many arms on average. */
  armsPerGroup: 1.1,
  /** A paired design needs the versions to share at least this fraction of the ids. */
  leastShared: 0.2,

  // Early stopping.
  /** A look with fewer units is skipped, unless it is the last. */
  unitsForLook: 20,
  /** A run stops for a win only once a loss of this share of each metric's range is ruled out. */
  settledLoss: 0.05,
  /** The same limit for the share answered. Forty replies that all answer are enough to meet it. */
  settledAnswering: 0.1,
  /** A limit on the 95th percentile of latency is settled only after this many units. */
  settledLatencyUnits: 100,
  /** A run gives up when its chance of ending with a winner is below this. */
  futile: 0.1,
  /** The same limit with several challengers. It is lower, as each is tested more strictly. */
  futileInRace: 0.01,
  /** A challenger is also dropped when its chance to win is below this share of the best one's. */
  dropAt: 0.1,
};
