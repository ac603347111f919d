/** One comparison of a challenger with the baseline, and the rule that makes a check of it. */
import type { Metric } from "../metrics.ts";
import { orNull } from "./descriptive.ts";
import { bar, type Difference, enlarged, FEWEST_UNITS, type Level, POWER_Z } from "./padded_t.ts";
import { defaultMargin, directionOf, rangeWidth, TOLERANCE } from "./scale.ts";
import { smallestCount } from "./search.ts";
import { isInterim, type Setup } from "./setup.ts";
import { triesShare } from "./tries.ts";
import type { Check, CheckSetting, Interval } from "./verdict.ts";

/** A run stops early only once a loss of this much of the range is ruled out. */
const SETTLED_LOSS = 0.05;

/** Of the share answered, this much: 40 replies that all answer are enough. */
const SETTLED_SILENCE = 0.1;

/** A part that loses this much of the range is too suspect to wait for the correction. */
const GROSS_LOSS = 0.5;

/** The correction is then eased by at most this factor: of a thousand parts, some always look bad. */
const MOST_EASED = 20;

/** Whose check it is: 0 for the baseline's, 1 for the challenger's. */
export type Side = 0 | 1;

export interface CheckLine extends Pick<Check, "name" | "kind" | "part"> {
  metric: Metric;
  /** The baseline's, then the challenger's. */
  means: number[];
  estimate: Difference;
  /** The same, had no answer lost by the default token limit. */
  uncut?: Difference | null;
  setting?: CheckSetting;
  /** A likely loss of more than this is open. Most lines have none, and wait until they break. */
  suspectBeyond?: number;
  /** A significant loss of no more than this holds. Default: the metric's margin. */
  margin?: number;
  /** How many lines share the level. */
  among: number;
}

export type Finding = Pick<Check, "status" | "cause"> & { figure?: number };

export const HELD: Finding = { status: "held", cause: null };
export const UNSETTLED: Finding = { status: "open", cause: "unsettled" };

export function checkOf(setup: Setup, version: string, line: CheckLine, side: Side): Check {
  const { name, kind, part, metric, means, estimate, uncut, setting = {} } = line;
  const level = levelOf(setup, line);
  let finding = limitFinding(setting, means[side]) ?? findingOf(line, estimate, level, side);
  if (finding.status !== "held" && uncut && !finding.cause!.startsWith("at_")) {
    const otherwise = findingOf(line, uncut, level, side).status;
    if (otherwise !== finding.status) finding = { status: "open", cause: "cut_off" };
  }
  // A limit is held to the final value, which may yet move either way.
  const mayTurn = finding.status === "held" || finding.cause!.startsWith("at_");
  if (mayTurn && isInterim(setup) && !isSettled(setup, line, level, side)) finding = UNSETTLED;

  const forGain = { ...level, alpha: level.alpha * triesShare(setup) };
  const isGain = (each: Difference) => isHarm(line, each, forGain, side ? 0 : 1, marginOf(line));
  const mends = limitFinding(setting, means[1 - side])?.status === "broken";
  const difference = (side ? 1 : -1) * estimate.difference + 0;
  const reach = bar(estimate, level);
  const names = [setup.baseline, version];
  return {
    ...{ name, version: names[side], status: finding.status, against: names[1 - side] },
    ...{ kind, metric: metric.name, part, n: estimate.n },
    value: orNull(means[side]),
    otherValue: orNull(means[1 - side]),
    difference: orNull(difference),
    interval: Number.isFinite(reach) ? [difference - reach, difference + reach] as Interval : null,
    gain: finding.status === "held" && (mends || (isGain(estimate) && isGain(uncut ?? estimate))),
    cause: finding.cause,
    figure: finding.figure ?? null,
    moreQueries: finding.status === "open" && ["worse", "margin"].includes(finding.cause!)
      ? queriesToSettle(setup, line, level, side)
      : null,
  };
}

export function levelOf(
  { level }: Setup,
  { metric, among }: Pick<CheckLine, "metric" | "among">,
): Level {
  return { ...level, alpha: level.alpha / among, width: rangeWidth(metric.range) };
}

/** How much worse than the other a side is. */
export function lossOf(metric: Metric, { difference }: Difference, side: Side): number {
  return (side ? -1 : 1) * directionOf(metric) * difference;
}

/** Whether a side is significantly worse, and by more than `margin` and its judge's floor. */
export function isHarm(
  { metric }: Pick<CheckLine, "metric">,
  estimate: Difference,
  level: Level,
  side: Side,
  margin = 0,
): boolean {
  const loss = lossOf(metric, estimate, side) - TOLERANCE;
  return estimate.n >= FEWEST_UNITS && loss > Math.max(margin, metric.floor ?? 0) &&
    loss > bar(estimate, level);
}

function marginOf({ setting, margin, metric, means }: CheckLine): number {
  return setting?.margin ?? margin ?? defaultMargin(metric, means[0]) ?? 0;
}

/** What a declared limit finds wrong with the observed value, if anything. */
export function limitFinding({ atLeast, atMost }: CheckSetting, value: number): Finding | null {
  if (atLeast === undefined && atMost === undefined) return null;
  if (Number.isNaN(value)) return { status: "open", cause: "unscored" };
  if (value < atLeast! - TOLERANCE) return { status: "broken", cause: "at_least", figure: atLeast };
  if (value > atMost! + TOLERANCE) return { status: "broken", cause: "at_most", figure: atMost };
  return null;
}

export function hasLimit(setting?: CheckSetting): boolean {
  return setting?.atLeast !== undefined || setting?.atMost !== undefined;
}

function findingOf(line: CheckLine, estimate: Difference, level: Level, side: Side): Finding {
  const { metric, setting, suspectBeyond, among } = line;
  const loss = lossOf(metric, estimate, side);
  const harmed = isHarm(line, estimate, level, side, marginOf(line));
  if (setting?.margin !== undefined) {
    const { margin: figure } = setting;
    const holds = estimate.n >= FEWEST_UNITS && loss + bar(estimate, level) <= figure + TOLERANCE;
    return holds ? HELD : { status: harmed ? "broken" : "open", cause: "margin", figure };
  }
  if (hasLimit(setting)) return HELD;
  if (harmed) return { status: "broken", cause: "worse" };
  const gross = isSmallPart(line) && loss > GROSS_LOSS * level.width &&
    loss > bar(estimate, { ...level, alpha: level.alpha * Math.min(among, MOST_EASED) });
  const suspect = suspectBeyond !== undefined && isLikely(loss, estimate, suspectBeyond);
  return gross || suspect ? { status: "open", cause: "worse" } : HELD;
}

function isSmallPart({ kind, part }: CheckLine): boolean {
  return part !== null && (kind !== "metric" || part === "unanswerable");
}

/** More than `margin`, and more than one plain standard error. */
export function isLikely(amount: number, { plain }: Difference, margin = 0): boolean {
  return amount - TOLERANCE > Math.max(margin, Math.sqrt(plain.variance));
}

/** Whether the rest of an early-stopping run is unlikely to turn the check. */
function isSettled(setup: Setup, line: CheckLine, level: Level, side: Side): boolean {
  const { metric, estimate, setting = {}, means } = line;
  const loss = lossOf(metric, estimate, side);
  const share = line.kind === "answering" ? SETTLED_SILENCE : SETTLED_LOSS;
  const harmless = Math.max(marginOf(line), share * level.width, metric.floor ?? 0);
  const reach = bar(estimate, { ...level, alpha: setup.overallAlpha });
  if (hasLimit(setting)) {
    const [low, high] = [-reach, reach].map((by) => limitFinding(setting, means[side] + by)?.cause);
    return low === high && low !== "unscored";
  }
  if (metric.range && !isSmallPart(line)) return loss + reach < harmless;
  // A small part has no tight interval even at the end: it need only be seen, and not look bad.
  const atTheEnd = estimate.n * setup.options.look!.plannedUnits / setup.units.count;
  return estimate.n < FEWEST_UNITS ? atTheEnd < FEWEST_UNITS : !isLikely(loss, estimate, harmless);
}

function queriesToSettle(
  { table }: Setup,
  line: CheckLine,
  level: Level,
  side: Side,
): number | null {
  const queries = table.queryIds.length;
  const needed = smallestCount(queries, (count) => {
    const larger = enlarged(line.estimate, count / queries);
    return findingOf(line, larger, { ...level, slack: POWER_Z }, side).status !== "open";
  });
  return needed && needed - queries;
}
