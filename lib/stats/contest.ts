/** One challenger against the baseline, under the default test. */
import { moments, orNull, tabulate, total } from "./descriptive.ts";
import { guardOf } from "./guard.ts";
import {
  type Estimate,
  estimate,
  FEWEST_UNITS,
  intervalOf,
  type Level,
  paddedTest,
  plainTest,
  signOf,
} from "./padded_t.ts";
import { TOLERANCE } from "./scale.ts";
import type { Setup } from "./setup.ts";
import type { Tally } from "./table.ts";
import { meansOf } from "./units.ts";
import { INVALID_BELOW } from "./sample_ratio.ts";
import type { Comparison, Guard, Interval } from "./verdict.ts";

export type Standing = Comparison["standing"];

export interface Contest {
  version: string;
  /** From the scored rows. */
  observed: Estimate;
  /** What a conclusion must survive: `observed`, and missing rows at their worst either way. */
  cases: Estimate[];
  standing: Standing;
  guard: Guard | null;
  blankRates: Comparison["blankRates"];
}

export function contestOf(setup: Setup, version: string, refusers: string[]): Contest {
  const { design, range, ignoreUnscored } = setup;
  const [a, b] = setup.units.sides(version, setup.scores);
  const assuming = (ofBaseline?: number, ofChallenger?: number) =>
    estimate(design, meansOf(a, ofBaseline), meansOf(b, ofChallenger), range !== null);
  const observed = assuming();
  const blanks = total(a.missing) + total(b.missing) > 0;
  const cases = blanks && range && !ignoreUnscored
    ? [observed, assuming(range[1], range[0]), assuming(range[0], range[1])]
    : [observed];
  const standing = standingOf(cases, setup, setup.level);
  // A run that gave up has not seen enough to presume a tie.
  const gaveUp = setup.options.look?.stopped === "futility";
  return {
    version,
    observed,
    cases,
    standing: gaveUp && standing === "unproven_tie" ? "open" : standing,
    guard: guardOf(setup, version, refusers),
    blankRates: blanks && ignoreUnscored ? blankRatesOf(setup, a, b) : null,
  };
}

const FEWEST_UNITS_FOR_A_TIE = 20;

export function standingOf(cases: Estimate[], setup: Setup, level: Level): Standing {
  if (cases[0].n < FEWEST_UNITS) return "open";
  const interval = intervalOf(cases, level);
  const gain = signOf(interval) * setup.direction;
  if (gain !== 0 && Math.abs(cases[0].difference) <= setup.floor) return "open";
  if (gain !== 0) return gain > 0 ? "better" : "worse";
  const { margin, range } = setup;
  if (margin === null) return "open";
  if (within(margin, interval)) return "proven_tie";
  const probable = range !== null && cases[0].units >= FEWEST_UNITS_FOR_A_TIE &&
    within(margin / 2, cases.map(({ difference }) => difference)) &&
    within(0.1 * level.width, intervalOf(cases, { ...level, padFactor: 0 }));
  return probable ? "unproven_tie" : "open";
}

/** The least and the most that the challenger may gain, whichever way the metric points. */
export function gainsOf(cases: Estimate[], setup: Setup, level: Level): Interval {
  const [low, high] = intervalOf(cases, level);
  return setup.direction > 0 ? [low, high] : [-high, -low];
}

export function comparisonOf(contest: Contest, setup: Setup): Omit<Comparison, "cost"> {
  const { version, observed, cases, standing, guard, blankRates } = contest;
  const { baseline, metric, level } = setup;
  const result = paddedTest(observed, level);
  return {
    version,
    baseline,
    metric,
    ...result,
    alpha: level.alpha,
    standing,
    plain: plainTest(observed, level.alpha),
    worstCase: cases.length > 1 && result.interval ? intervalOf(cases, level) : null,
    blankRates,
    guard,
  };
}

function within(limit: number, values: number[]): boolean {
  return values.every((value) => Math.abs(value) <= limit + TOLERANCE);
}

/** Compares units, not rows: one user's rows tend to be blank together. */
function blankRatesOf({ design }: Setup, ...sides: [Tally, Tally]): Comparison["blankRates"] {
  const [a, b] = sides.map(({ scored, missing }) =>
    tabulate(scored.length, (unit) => missing[unit] / (scored[unit] + missing[unit]))
  );
  const shares = estimate(design, a, b, false);
  const { p } = paddedTest(shares, {
    alpha: INVALID_BELOW,
    padFactor: 0,
    width: 0,
    ongoing: false,
  });
  const differ = p !== null && p < INVALID_BELOW;
  return {
    baseline: orNull(moments(a).mean) ?? 0,
    version: orNull(moments(b).mean) ?? 0,
    p,
    differ,
  };
}
