import { ascending, moments, present, tabulate, type Values } from "./descriptive.ts";
import { normalCdf, normalQuantile } from "./distributions.ts";
import type { Significance } from "./t_tests.ts";

/**
 * The Shapiro-Wilk test of normality, by Royston's approximation (AS R94), as in SciPy.
 * It needs 3 values, and its p is only roughly right past 5,000.
 */
export function shapiroWilk(x: Values): Significance {
  const sorted = ascending(present(x));
  const { n, variance } = moments(sorted);
  if (n < 3) return { statistic: NaN, p: NaN };
  if (variance === 0) return { statistic: 1, p: 1 };
  const weights = weightsFor(n);
  let slope = 0;
  for (let rank = 0; rank < weights.length; rank++) {
    slope += weights[rank] * (sorted[n - 1 - rank] - sorted[rank]);
  }
  const statistic = Math.min(1, slope ** 2 / (variance * (n - 1)));
  return { statistic, p: pOf(statistic, n) };
}

/** Royston's corrections to the outermost two weights, as polynomials in 1/√n. */
const CORRECTIONS = [
  [0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
  [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
];

/** The weights of the upper half of the ranks, outermost first. All n have squares adding to 1. */
function weightsFor(n: number): Values {
  if (n === 3) return [Math.SQRT1_2];
  const scores = tabulate(n >> 1, (rank) => -normalQuantile((rank + 0.625) / (n + 0.25)));
  const outer = CORRECTIONS.slice(0, n > 5 ? 2 : 1).map((correction, rank) =>
    scores[rank] / Math.sqrt(squares(scores)) + polynomial(correction, 1 / Math.sqrt(n))
  );
  const scale = Math.sqrt((1 - squares(outer)) / squares(scores.subarray(outer.length)));
  return tabulate(
    scores.length,
    (rank) => rank < outer.length ? outer[rank] : scores[rank] * scale,
  );
}

/** The sum of squares over both halves. */
function squares(half: Values): number {
  let sum = 0;
  for (let rank = 0; rank < half.length; rank++) sum += 2 * half[rank] ** 2;
  return sum;
}

function pOf(w: number, n: number): number {
  if (n === 3) return Math.max(0, 1 - 6 / Math.PI * Math.acos(Math.sqrt(w)));
  const gap = Math.log(1 - w);
  if (n > 11) {
    const mean = polynomial([-1.5861, -0.31082, -0.083751, 0.0038915], Math.log(n));
    const sd = Math.exp(polynomial([-0.4803, -0.082676, 0.0030302], Math.log(n)));
    return normalCdf((mean - gap) / sd);
  }
  const limit = -2.273 + 0.459 * n;
  if (gap >= limit) return 0;
  const mean = polynomial([0.544, -0.39978, 0.025054, -0.0006714], n);
  const sd = Math.exp(polynomial([1.3822, -0.77857, 0.062767, -0.0020322], n));
  return normalCdf((mean + Math.log(limit - gap)) / sd);
}

function polynomial(coefficients: number[], x: number): number {
  return coefficients.reduceRight((sum, coefficient) => sum * x + coefficient, 0);
}
