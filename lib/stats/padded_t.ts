/**
 * The default test: a t test whose variance is padded for rare failures that a small sample missed.
 * The pad is this project's own construction; `docs/measured.md` shows what it buys and costs.
 */
import { moments, orNull, tabulate } from "./descriptive.ts";
import { normalBound, studentBound, studentP } from "./distributions.ts";
import { POLICY } from "./policy.ts";
import { TOLERANCE } from "./scale.ts";
import { pooled, type Uncertainty, welch } from "./t_tests.ts";
import type { Design, Interval, TestResult } from "./verdict.ts";

/** The normal quantile of 80%: a gain this many standard errors past the bar wins 4 times in 5. */
export const POWER_Z = 0.8416;

/** How strictly to test. */
export interface Level {
  alpha: number;
  /** The k of the pad kW²/n². */
  padFactor: number;
  /** The W of the pad: the width of the metric's range, or 0 when it is unbounded. */
  width: number;
  ongoing: boolean;
  /** Widens the interval by this many standard errors, to plan for power. */
  slack?: number;
}

/** A difference between means, and all that is needed to test it. What is unknown is NaN. */
export interface Difference {
  design: Design;
  difference: number;
  /** The baseline's plain mean and the challenger's, on the units that were compared. */
  means: number[];
  /** The number of pairs, or the size of the smaller arm. */
  n: number;
  /** The number of pairs, or the size of both arms together. */
  units: number;
  /** The variance of the difference, before the pad is added. */
  variance: number;
  /** The variance and the degrees of freedom of the textbook test: the paired t, or Welch's. */
  plain: Uncertainty;
  /** Set where people's labels have corrected a judge, whose weight takes a degree of freedom. */
  corrected?: boolean;
}

/** The k of the pad kW²/n², which is 3 at α = 0.05. */
export function padFactor(alpha: number): number {
  return Math.max(0, normalBound(alpha) ** 2 - 0.84);
}

/** Challenger minus baseline, from each one's mean in every unit. */
export function estimate(
  design: Design,
  baseline: Float64Array,
  challenger: Float64Array,
  bounded: boolean,
): Difference {
  if (design === "paired") {
    const pairs = moments(tabulate(baseline.length, (unit) => challenger[unit] - baseline[unit]));
    const { n, mean: difference } = pairs;
    const variance = pairs.variance / n;
    const means = pairedMeans(baseline, challenger);
    return { design, difference, means, n, units: n, variance, plain: { variance, df: n - 1 } };
  }
  const [a, b] = [moments(baseline), moments(challenger)];
  const plain = welch(a, b);
  return {
    design,
    difference: b.mean - a.mean,
    means: [a.mean, b.mean],
    n: Math.min(a.n, b.n),
    units: a.n + b.n,
    // With no pad, a small arm that missed the rare large values would look far too certain.
    variance: bounded ? plain.variance : Math.max(plain.variance, pooled(a, b).variance),
    plain,
  };
}

/** Each side's mean over the units in which both have a value. */
export function pairedMeans(a: Float64Array, b: Float64Array): number[] {
  let [sumA, sumB, n] = [0, 0, 0];
  for (let unit = 0; unit < a.length; unit++) {
    if (Number.isNaN(a[unit] + b[unit])) continue;
    sumA += a[unit];
    sumB += b[unit];
    n++;
  }
  return [sumA / n, sumB / n];
}

type Spread = Pick<Difference, "n" | "variance" | "corrected">;

function degreesOf({ n, corrected }: Spread): number {
  return n - (corrected ? 2 : 1);
}

function standardError({ n, variance }: Spread, level: Level): number {
  return Math.sqrt(variance + level.padFactor * (level.width / n) ** 2);
}

/** The chance that the true amount is above 0, where `amount` was observed with this spread. */
export function chanceAbove(amount: number, spread: Spread, level: Level): number {
  const t = ratio(amount, standardError(spread, level));
  const tail = studentP(t, degreesOf(spread)) / 2;
  return t > 0 ? 1 - tail : tail;
}

/** The size at which the confidence sequence of `--ongoing` is tightest. */
const MIXTURE = 100;

/** Half the interval's length: the smallest difference that is significant. */
export function bar(spread: Spread, level: Level): number {
  const { n } = spread;
  const bound = level.ongoing
    ? Math.sqrt((1 + MIXTURE / n) * Math.log((1 + n / MIXTURE) / level.alpha ** 2))
    : studentBound(level.alpha, degreesOf(spread));
  return (bound + (level.slack ?? 0)) * standardError(spread, level);
}

/** The narrowest interval that contains every estimate's interval. */
export function intervalOf(estimates: Difference[], level: Level): Interval {
  const ends = estimates.flatMap((each) => {
    const reach = bar(each, level);
    return [each.difference - reach, each.difference + reach];
  });
  return [Math.min(...ends), Math.max(...ends)];
}

export function paddedTest(from: Difference, level: Level): TestResult {
  const { n, difference, design } = from;
  const t = ratio(difference, standardError(from, level));
  const p = level.ongoing
    ? Math.min(1, Math.sqrt((1 + n / MIXTURE) * Math.exp(-t * t / (1 + MIXTURE / n))))
    : studentP(t, degreesOf(from));
  const name = `${level.width > 0 ? "padded " : ""}${
    from.corrected ? "prediction-powered" : design === "paired" ? design : "two-sample"
  } t`;
  const test = level.ongoing ? `${name}, as a confidence sequence` : name;
  return resultOf(test, from, bar(from, level), p);
}

export function plainTest(from: Difference, alpha: number): TestResult {
  const { variance, df } = from.plain;
  const error = Math.sqrt(variance);
  const p = studentP(ratio(from.difference, error), df);
  const test = from.design === "paired" ? "paired t" : "Welch's t";
  return resultOf(test, from, studentBound(alpha, df) * error, p);
}

/** The t statistic. With no difference and no variance it is 0, not NaN. */
function ratio(difference: number, error: number): number {
  return Math.abs(difference) <= TOLERANCE && error <= TOLERANCE ? 0 : difference / error;
}

function resultOf(
  test: string,
  { n, difference }: Difference,
  reach: number,
  p: number,
): TestResult {
  const interval: Interval | null = Number.isFinite(reach)
    ? [difference - reach, difference + reach]
    : null;
  return { test, n, difference: orNull(difference), interval, p: orNull(p) };
}

/** 1 or -1 when the challenger's values are significantly higher or lower; else 0. */
export function significantSign({ n, interval }: TestResult): number {
  if (!interval || n < POLICY.fewestUnits) return 0;
  return interval[0] > TOLERANCE ? 1 : interval[1] < -TOLERANCE ? -1 : 0;
}
