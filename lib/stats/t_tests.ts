import { InputError } from "../errors.ts";
import { type Moments, moments, tabulate, type Values } from "./descriptive.ts";
import { studentP } from "./distributions.ts";

/** As SciPy's default two-sided call gives it: NaN where the test is undefined. */
export interface Significance {
  statistic: number;
  p: number;
}

/** The variance of a difference between means, and its degrees of freedom. */
export interface Uncertainty {
  variance: number;
  df: number;
}

/** Student's t test of two independent samples that vary alike. */
export function studentT(x: Values, y: Values): Significance {
  const [a, b] = [moments(x), moments(y)];
  return tTest(a.mean - b.mean, pooled(a, b));
}

/** Welch's t test of two independent samples. */
export function welchT(x: Values, y: Values): Significance {
  const [a, b] = [moments(x), moments(y)];
  return tTest(a.mean - b.mean, welch(a, b));
}

/** The t test of `x[i] - y[i]`. */
export function pairedT(x: Values, y: Values): Significance {
  if (x.length !== y.length) {
    throw new InputError(`paired samples must be equally long, not ${x.length} and ${y.length}`);
  }
  const { n, mean, variance } = moments(tabulate(x.length, (index) => x[index] - y[index]));
  return tTest(mean, { variance: variance / n, df: n - 1 });
}

export function pooled(a: Moments, b: Moments): Uncertainty {
  const df = a.n + b.n - 2;
  const squares = ({ n, variance }: Moments) => n > 1 ? (n - 1) * variance : 0;
  return { variance: (squares(a) + squares(b)) / df * (1 / a.n + 1 / b.n), df };
}

export function welch(a: Moments, b: Moments): Uncertainty {
  const [first, second] = [a.variance / a.n, b.variance / b.n];
  const variance = first + second;
  // With no variance at all the formula is 0/0, and any df gives the same p.
  const df = variance ** 2 / (first ** 2 / (a.n - 1) + second ** 2 / (b.n - 1)) || 1;
  return { variance, df };
}

function tTest(difference: number, { variance, df }: Uncertainty): Significance {
  const statistic = difference / Math.sqrt(variance);
  return { statistic, p: studentP(statistic, df) };
}
