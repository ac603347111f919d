/** The one rule that turns a guardrail into a check that is held, open or broken. */
import type { Metric } from "../metrics.ts";
import {
  blindSpot,
  type Claim,
  enlarged,
  type Estimates,
  isProven,
  noWorse,
  testClaim,
  unstressed,
} from "./claims.ts";
import { orNull } from "./descriptive.ts";
import { bar, type Level, paddedTest, POWER_Z } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import { defaultMargin, directionOf, TOLERANCE } from "./scale.ts";
import { smallestCount } from "./search.ts";
import { isDropped, isInterim, levelFor, type Setup, triesShare } from "./setup.ts";
import type { Check, CheckSetting } from "./verdict.ts";

/** A metric that a challenger must not harm, on all the rows or on a slice of them. */
export interface Guardrail extends Estimates, Pick<Check, "name" | "kind"> {
  metric: Metric;
  part?: string;
  byLabels?: boolean;
  /** The baseline's value, then the challenger's. Default: the means that were compared. */
  values?: number[];
  /** The user's setting under `checks:`. It replaces the default rule. */
  setting?: CheckSetting;
  /** The loss that does not matter. Default: the metric's margin. */
  margin?: number;
  /** For a category, class or field: the number of such slices, which share the level. */
  slices?: number;
}

type Result = Pick<Check, "status" | "cause"> & { figure?: number };

export function checkOf(setup: Setup, version: string, guardrail: Guardrail): Check {
  const { name, kind, part = null, metric, observed, setting = {}, slices = 1 } = guardrail;
  const [before, after] = guardrail.values ?? observed.means;
  const level = levelFor(setup, metric, slices);
  let result = limitResult(setting, after) ?? resultOf(guardrail, level);
  // A limit applies to the final value, so at an early look even a broken limit may yet hold.
  const mayTurn = result.status === "held" || result.cause!.startsWith("at_");
  if (mayTurn && isInterim(setup) && !isDropped(setup, version) && !isSettled(setup, guardrail)) {
    result = { status: "open", cause: "unsettled" };
  }
  const gain: Claim = {
    ...harmClaim(guardrail, level),
    kind: "gain",
    sign: directionOf(metric),
    triesShare: triesShare(setup),
  };
  const fixesLimit = limitResult(setting, before)?.status === "broken";
  const needsMore = result.status === "open" && ["worse", "margin"].includes(result.cause!);
  return {
    name,
    version,
    status: result.status,
    against: setup.baseline,
    kind,
    metric: metric.name,
    part,
    byLabels: guardrail.byLabels ?? false,
    n: observed.n,
    value: orNull(after),
    otherValue: orNull(before),
    difference: orNull(after - before),
    interval: paddedTest(observed, level).interval,
    gain: result.status === "held" && (fixesLimit || isProven(guardrail, gain)),
    cause: result.cause,
    figure: result.figure ?? null,
    moreQueries: needsMore ? queriesToSettle(setup, guardrail, level) : null,
  };
}

export function marginOf({ setting, margin, metric, observed }: Guardrail): number {
  return setting?.margin ?? margin ?? defaultMargin(metric, observed.means[0]) ?? 0;
}

function harmClaim(guardrail: Guardrail, level: Level): Claim {
  const { metric, slices: among } = guardrail;
  const matters = Math.max(marginOf(guardrail), metric.floor ?? 0);
  return { kind: "harm", sign: -directionOf(metric), level, matters, among };
}

export function hasLimit(setting?: CheckSetting): boolean {
  return setting?.atLeast !== undefined || setting?.atMost !== undefined;
}

/** Tests a value against the user's limits. Returns `null` if there are none, or it meets them. */
function limitResult(setting: CheckSetting, value: number): Result | null {
  const { atLeast = -Infinity, atMost = Infinity } = setting;
  if (hasLimit(setting) && Number.isNaN(value)) return { status: "open", cause: "missing_scores" };
  if (value < atLeast - TOLERANCE) return { status: "broken", cause: "at_least", figure: atLeast };
  if (value > atMost + TOLERANCE) return { status: "broken", cause: "at_most", figure: atMost };
  return null;
}

function resultOf(guardrail: Guardrail, level: Level): Result {
  const { metric, observed, setting } = guardrail;
  const figure = setting?.margin;
  const harm = harmClaim(guardrail, level);
  const loss = harm.sign * observed.difference - TOLERANCE;
  const held = (cause: Check["cause"]): Result => (
    { status: "held", cause: loss > marginOf(guardrail) ? cause : null }
  );
  if (hasLimit(setting) && figure === undefined) return held("within_limit");

  const { grade } = testClaim(guardrail, harm);
  const cause = figure === undefined ? "worse" : "margin";
  if (grade === "proven") return { status: "broken", cause, figure };
  const stress = blindSpot(guardrail, harm);
  if (stress) return { status: "open", cause: stress };
  const isOpen = figure === undefined
    ? grade === "likely" && loss > POLICY.smallLoss * level.width
    : !isProven(unstressed(observed), noWorse(-harm.sign, level, figure));
  if (isOpen) return { status: "open", cause, figure };
  return held(loss < (metric.floor ?? 0) ? "judge_floor" : "chance");
}

/** Whether the rest of an early-stopping run is unlikely to change the check's status. */
function isSettled(setup: Setup, guardrail: Guardrail): boolean {
  const { kind, metric, observed, setting = {}, slices } = guardrail;
  if (kind === "latency") return !hasLimit(setting) || observed.n >= POLICY.settledLatencyUnits;
  const level = { ...levelFor(setup, metric), alpha: setup.overallAlpha };
  if (hasLimit(setting)) {
    const [value, reach] = [(guardrail.values ?? observed.means)[1], bar(observed, level)];
    const [low, high] = [value - reach, value + reach].map((end) => limitResult(setting, end));
    return low?.cause === high?.cause && low?.status !== "open";
  }
  const share = kind === "answering" ? POLICY.settledAnswering : POLICY.settledLoss;
  const matters = Math.max(marginOf(guardrail), share * level.width, metric.floor ?? 0);
  const [seen, sign] = [unstressed(observed), directionOf(metric)];
  if (metric.range && !slices) return isProven(seen, noWorse(sign, level, matters));
  // A slice has no tight interval even at the end. It need only be seen, and not look worse.
  if (observed.n < POLICY.fewestUnits) return observed.n / setup.shareSeen < POLICY.fewestUnits;
  const unpadded = { ...level, padFactor: 0 };
  return testClaim(seen, { kind: "harm", sign: -sign, level: unpadded, matters }).grade === "open";
}

function queriesToSettle({ table }: Setup, guardrail: Guardrail, level: Level): number | null {
  const queries = table.queryIds.length;
  const needed = smallestCount(queries, (count) => {
    const larger = enlarged(guardrail, count / queries);
    return resultOf(larger, { ...level, slack: POWER_Z }).status !== "open";
  });
  return needed && needed - queries;
}
