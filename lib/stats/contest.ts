/** One challenger against the baseline, under the default test. */
import { costBasisOf, costTest } from "./cost.ts";
import { moments, orNull } from "./descriptive.ts";
import {
  blanksOf,
  estimateOf,
  type Evidence,
  sidesOf,
  withoutCutOffs,
  worstCasesOf,
} from "./evidence.ts";
import { type LabelSample, labelShare, withLabelsInPlace } from "./labels.ts";
import { timedApart } from "./latency.ts";
import { INVALID_BELOW, restOf } from "./layout.ts";
import { isHarm } from "./line.ts";
import { lookLevels } from "./looks.ts";
import {
  type Difference,
  estimate,
  FEWEST_UNITS,
  intervalOf,
  type Level,
  paddedTest,
  plainTest,
  significantSign,
  signOf,
} from "./padded_t.ts";
import { TOLERANCE } from "./scale.ts";
import { hasLeft, type Setup } from "./setup.ts";
import { triesShare } from "./tries.ts";
import type { Sides } from "./units.ts";
import type { Comparison, Doubt, Interval } from "./verdict.ts";

export type Standing = Comparison["standing"];

/** What an interval must clear. */
export interface Hurdle {
  /** For a loss or a tie. */
  level: Level;
  /** The share of it that a gain is tested at, after earlier tries. */
  gainShare: number;
  /** A lead of no more than this may be the judge's own error. */
  floor: number;
}

export interface Contest extends Hurdle {
  version: string;
  evidence: Evidence;
  /** From the scored rows. */
  observed: Difference;
  /** With the missing rows at their worst, either way. */
  worstCases: Difference[];
  /** What a conclusion must survive: those, and the cut-off answers counted as no loss. */
  cases: Difference[];
  rest: Difference | null;
  standing: Standing;
  doubt: Doubt | null;
  blankRates: Comparison["blankRates"];
}

export function contestOf(setup: Setup, version: string, labelled: LabelSample | null): Contest {
  const { options: { metrics: [metric], look }, scores, ignoreUnscored } = setup;
  const byLabels = metric.method === "label" || labelled?.used === true;
  const corrects = byLabels && metric.method !== "label";
  const evidence = { metric, column: scores, labelled: corrects ? labelled : null };
  const observed = estimateOf(setup, version, evidence);
  const worstCases = ignoreUnscored ? [] : worstCasesOf(setup, version, evidence);
  const uncut = withoutCutOffs(setup, version, evidence);
  const cases = [observed, ...worstCases, ...uncut ? [estimateOf(setup, version, uncut)] : []];
  const rest = setup.overlaps && !byLabels
    ? restOf(setup, sidesOf(setup, version, scores), setup.range !== null)
    : null;

  const leftAt = hasLeft(setup, version) ? look!.dropped![version] : undefined;
  const share = labelShare(setup, labelled);
  const alpha = leftAt
    ? lookLevels(setup.overallAlpha / setup.challengers.length)[leftAt - 1]
    : setup.level.alpha;
  const hurdle = {
    level: { ...setup.level, alpha: alpha * share },
    gainShare: triesShare(setup),
    floor: byLabels ? 0 : metric.floor ?? 0,
  };
  const found = { version, evidence, observed, worstCases, cases, rest, ...hurdle };
  // What gave up, or stops when it likes, has not seen enough to presume a tie.
  const isPartial = look?.stopped === "futility" || leftAt !== undefined || share < 1;
  const doubt = metric.method === "label" && !labelled?.used
    ? "too_few_labels"
    : labelled && !labelled.used && goesAgainst(labelled, setup, found)
    ? "labels_disagree"
    : doubtOf(setup, found, isPartial);
  const blanks = ignoreUnscored && blanksOf(setup, version, evidence);
  return {
    ...found,
    standing: doubt
      ? "open"
      : savesHarmlessly(setup, found)
      ? "proven_tie"
      : standingOf(cases, setup, hurdle),
    doubt,
    blankRates: blanks ? blankRatesOf(setup, blanks) : null,
  };
}

type Found = Omit<Contest, "standing" | "doubt" | "blankRates">;

/** Labels that are too few, or picked, decide nothing. They can still show that the judge is wrong. */
function goesAgainst(labels: LabelSample, setup: Setup, found: Found): boolean {
  const { version, evidence: { metric, column }, cases, level } = found;
  const byJudge = standingOf(cases, setup, { ...found, floor: 0 });
  if (byJudge === "worse") return false;
  const byLabels = estimateOf(setup, version, {
    metric,
    column: labels.picked ? withLabelsInPlace(column, labels) : labels.column,
  });
  return labels.picked && byJudge === "better"
    ? standingOf([byLabels], setup, { ...found, floor: 0 }) !== "better"
    : isHarm({ metric: { ...metric, floor: 0 } }, byLabels, level, 1, setup.margin ?? 0);
}

/** A loss that the user has called harmless stays so when a large set makes it significant. */
function savesHarmlessly(setup: Setup, found: Found): boolean {
  const { options: { margin, checks }, metric } = setup;
  const { version, cases, level, floor } = found;
  const allowed = margin ?? checks?.[metric]?.margin;
  if (allowed === undefined || floor > 0 || standingOf(cases, setup, found) !== "worse") {
    return false;
  }
  const basis = costBasisOf(setup);
  return within(allowed, intervalOf(cases, level)) && basis !== null &&
    costTest(setup, basis, version)!.cheaper === version;
}

/** Raises the demands one by one, and names the first that leaves the contest open. */
function doubtOf(setup: Setup, found: Found, isPartial: boolean): Doubt | null {
  const { version, observed, worstCases, cases, rest, level, floor } = found;
  if (observed.n < FEWEST_UNITS) return "too_few";
  if (setup.metric === "latency_sec" && timedApart(setup, version)) return "different_times";
  const standing = standingOf(cases, setup, found);
  if (standing !== "open") {
    if (isPartial && standing === "unproven_tie") return "too_noisy";
    const otherSign = rest ? significantSign(paddedTest(rest, level)) : 0;
    const agrees = standing.endsWith("tie")
      ? Math.abs(rest?.difference ?? 0) <= (setup.margin ?? 0)
      : otherSign === Math.sign(observed.difference);
    return otherSign === 0 || agrees ? null : "overlap";
  }
  const lenient = { level, gainShare: 1, floor: 0 };
  const isOpen = (some: Difference[], hurdle = lenient) =>
    standingOf(some, setup, hurdle) === "open";
  if (isOpen([observed])) return "too_noisy";
  if (isOpen([observed, ...worstCases])) return "missing_scores";
  if (isOpen(cases)) return "cut_off";
  return isOpen(cases, { ...lenient, floor }) ? "judge_floor" : "tries";
}

const FEWEST_UNITS_FOR_A_TIE = 20;

export function standingOf(cases: Difference[], setup: Setup, hurdle: Hurdle): Standing {
  const [{ level, floor }, { n, units, difference, variance }] = [hurdle, cases[0]];
  if (n < FEWEST_UNITS) return "open";
  const interval = intervalOf(cases, level);
  const gain = signOf(interval) * setup.direction;
  if (gain !== 0 && Math.abs(difference) <= floor) return "open";
  if (gain < 0) return "worse";
  if (gain > 0) return signOf(intervalOf(cases, gainLevelOf(hurdle))) === 0 ? "open" : "better";
  const { margin, range } = setup;
  if (margin === null) return "open";
  // A judge with an error of its own proves no tie, unless it saw no difference anywhere.
  if (within(margin, interval)) return floor > 0 && variance > 0 ? "unproven_tie" : "proven_tie";
  const probable = range !== null && units >= FEWEST_UNITS_FOR_A_TIE &&
    within(margin / 2, cases.map(({ difference }) => difference)) &&
    within(0.1 * level.width, intervalOf(cases, { ...level, padFactor: 0 }));
  return probable ? "unproven_tie" : "open";
}

function gainLevelOf({ level, gainShare }: Hurdle): Level {
  return { ...level, alpha: level.alpha * gainShare };
}

/** The least and the most that the challenger may gain, whichever way the metric points. */
export function gainsOf(cases: Difference[], setup: Setup, level: Level): Interval {
  const [low, high] = intervalOf(cases, level);
  return setup.direction > 0 ? [low, high] : [-high, -low];
}

/** What the judge's own error may add to a loss. Equal scores throughout leave it no room. */
export function unseenLoss({ floor, observed: { variance, difference } }: Contest): number {
  return variance > 0 || difference !== 0 ? floor : 0;
}

export function comparisonOf(contest: Contest, setup: Setup): Omit<Comparison, "cost"> {
  const { version, observed, worstCases, rest, standing, doubt, blankRates } = contest;
  const { baseline, metric } = setup;
  const isGain = observed.difference * setup.direction > 0 && !standing.endsWith("tie");
  const level = isGain ? gainLevelOf(contest) : contest.level;
  const result = paddedTest(observed, level);
  return {
    ...{ version, baseline, metric, ...result, alpha: level.alpha, standing, doubt },
    rest: rest && paddedTest(rest, contest.level),
    plain: plainTest(observed, level.alpha),
    worstCase: worstCases.length > 0 && result.interval
      ? intervalOf([observed, ...worstCases], level)
      : null,
    blankRates,
  };
}

function within(limit: number, values: number[]): boolean {
  return values.every((value) => Math.abs(value) <= limit + TOLERANCE);
}

function blankRatesOf({ design }: Setup, [a, b]: Sides): Comparison["blankRates"] {
  const level = { alpha: INVALID_BELOW, padFactor: 0, width: 0, ongoing: false };
  const { p } = paddedTest(estimate(design, a, b, false), level);
  return {
    baseline: orNull(moments(a).mean) ?? 0,
    version: orNull(moments(b).mean) ?? 0,
    p,
    differ: p !== null && p < INVALID_BELOW,
  };
}
