/** One challenger against the baseline: the claims about the deciding metric, and about cost. */
import { metricNamed } from "../metrics.ts";
import {
  casesOf,
  type Claim,
  type Estimates,
  type Finding,
  isProven,
  noWorse,
  testClaim,
  unstressed,
} from "./claims.ts";
import { estimatesOf, type Evidence } from "./evidence.ts";
import { labelShare } from "./labels.ts";
import { timedApart } from "./latency.ts";
import { lookLevels } from "./looks.ts";
import { intervalOf, type Level } from "./padded_t.ts";
import { POLICY, STRESSES } from "./policy.ts";
import { TOLERANCE } from "./scale.ts";
import { declaredMargin, leftAt, levelFor, type Setup, triesShare } from "./setup.ts";
import type { Doubt, Standing } from "./verdict.ts";

/** A difference in the deciding metric, and how strictly it is tested. */
export interface Test extends Estimates, Required<Pick<Claim, "judgeFloor" | "triesShare">> {
  level: Level;
}

export interface Contest extends Test {
  version: string;
  /** The observed difference, signed so that more is better. */
  gain: number;
  /** The claim that the version with the better mean is truly the better. */
  lead: Finding;
  /** `null` where no cost is known. */
  cost: Estimates | null;
  cheaper: Finding | null;
  standing: Standing;
  doubt: Doubt | null;
}

export function contestOf(setup: Setup, version: string, evidence: Evidence): Contest {
  const { table, costBasis, overallAlpha, challengers, options: { look } } = setup;
  const left = leftAt(setup, version);
  const alpha = left ? lookLevels(overallAlpha / challengers.length)[left - 1] : setup.level.alpha;
  const share = labelShare(setup, evidence.labels);
  const test: Test = {
    ...estimatesOf(setup, version, evidence, STRESSES.better),
    level: { ...setup.level, alpha: alpha * share },
    judgeFloor: evidence.metric.floor ?? 0,
    triesShare: triesShare(setup),
  };
  const spending = costBasis &&
    { metric: metricNamed(costBasis), column: table.column(costBasis)! };
  const cost = spending && estimatesOf(setup, version, spending, STRESSES.cheaper);
  const cheaper = cost &&
    testClaim(cost, { kind: "cheaper", sign: -1, level: levelFor(setup, spending.metric) });

  const obstacle = obstacleOf(setup, version, evidence, test);
  let standing = obstacle ? "open" : standingOf(setup, test);
  // A run that stopped early, or may stop when it likes, cannot show an unproven tie.
  const isPartial = look?.stopped === "futility" || left !== null || share < 1;
  if (standing === "unproven_tie" && isPartial) standing = "open";
  // A significant loss is still a tie if it is within the user's margin and the version is cheaper.
  const margin = declaredMargin(setup, setup.metric);
  if (standing === "worse" && cheaper?.grade === "proven" && margin !== undefined) {
    const harmless = noWorse(setup.direction, test.level, margin - test.judgeFloor);
    if (isProven(test, harmless)) standing = "proven_tie";
  }
  const lead = testClaim(test, leadClaim(setup, test));
  return {
    ...test,
    version,
    // The gain is rounded, so that the order of the rows cannot rank equal challengers.
    gain: Number((test.observed.difference * setup.direction).toFixed(12)),
    lead,
    cost,
    cheaper,
    standing,
    doubt: standing === "open" ? obstacle ?? lead.loweredBy ?? whyOpen(setup, test) : null,
  };
}

/** Why no claim can be tested at all. */
function obstacleOf(setup: Setup, version: string, { metric, labels }: Evidence, test: Test) {
  if (metric.method === "label" && !labels?.used) return "too_few_labels";
  if (test.observed.n < POLICY.fewestUnits) return "too_few";
  return metric.name === "latency_sec" && timedApart(setup, version) ? "different_times" : null;
}

/** Whether the metric cannot be tested on these rows, however many there are. */
export function isUntestable({ doubt }: Contest): boolean {
  return doubt === "different_times" || doubt === "too_few_labels";
}

/** Earlier tries make it harder for a challenger to win, but no harder to lose. */
function leadClaim({ direction, challengers }: Setup, test: Test): Claim {
  const { observed, level, judgeFloor, triesShare } = test;
  const sign = observed.difference < 0 ? -1 : 1;
  const claim: Claim = { kind: "better", sign, level, judgeFloor, among: challengers.length };
  return sign === direction ? { ...claim, triesShare } : claim;
}

export function standingOf(setup: Setup, test: Test): Standing {
  const claim = leadClaim(setup, test);
  if (isProven(test, claim)) return claim.sign === setup.direction ? "better" : "worse";
  return tieOf(setup, test) ?? "open";
}

function tieOf({ margin, range }: Setup, test: Test): Standing | null {
  const { observed, level, judgeFloor } = test;
  if (margin === null) return null;
  if ([1, -1].every((sign) => isProven(test, noWorse(sign, level, margin)))) {
    // A judge with an error of its own proves no tie, unless it saw no difference anywhere.
    return judgeFloor > 0 && observed.variance > 0 ? "unproven_tie" : "proven_tie";
  }
  const cases = casesOf(test, "noWorse");
  const within = (limit: number, values: number[]) =>
    values.every((value) => Math.abs(value) <= limit + TOLERANCE);
  const isProbable = range !== null && observed.n >= POLICY.fewestUnits &&
    observed.units >= POLICY.unitsForTie &&
    within(POLICY.tieDifference * margin, cases.map(({ difference }) => difference)) &&
    within(POLICY.tieInterval * level.width, intervalOf(cases, { ...level, padFactor: 0 }));
  return isProbable ? "unproven_tie" : null;
}

/** Why a contest is open: a stress that could make either version win or undoes a tie, or noise. */
function whyOpen(setup: Setup, test: Test): Doubt {
  const couldWin = (sign: number) =>
    test.stressed.some(([stress, estimate]) =>
      stress === "missing_scores" &&
      isProven(unstressed(estimate), { kind: "better", sign, level: test.level })
    );
  if (couldWin(1) && couldWin(-1)) return "missing_scores";
  if (!tieOf(setup, { ...test, ...unstressed(test.observed) })) return "too_noisy";
  const undoing = test.stressed.find((each) => !tieOf(setup, { ...test, stressed: [each] }));
  return undoing?.[0] ?? "too_noisy";
}

/** The most that choosing the challenger (`sign` 1) or the baseline may lose. */
export function possibleLoss({ direction }: Setup, test: Test, sign: number): number {
  const { observed: { n, variance, difference }, level, judgeFloor } = test;
  if (n < POLICY.fewestUnits) return Infinity;
  const ends = intervalOf(casesOf(test, "noWorse"), level).map((end) => -sign * direction * end);
  // The judge's error is not added if the versions scored the same on every query.
  return Math.max(0, Math.max(...ends) + (variance > 0 || difference !== 0 ? judgeFloor : 0));
}

/** The challenger's cost divided by the baseline's, or 1 if that is unknown. */
export function costRatio({ cost }: Contest): number {
  const ratio = cost ? cost.observed.means[1] / cost.observed.means[0] : NaN;
  return Number.isNaN(ratio) ? 1 : ratio;
}
