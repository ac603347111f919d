import { ascending, present, total, type Values } from "./descriptive.ts";
import { normalCdf } from "./distributions.ts";
import type { Significance } from "./t_tests.ts";

/**
 * The Mann-Whitney U test; the statistic is that of `x`. As in SciPy, p is exact when there are no
 * ties and a sample has at most 8 values, and otherwise normal, corrected for ties and continuity.
 */
export function mannWhitneyU(x: Values, y: Values): Significance {
  const [a, b] = [ascending(present(x)), ascending(present(y))];
  const [m, n] = [a.length, b.length];
  if (m === 0 || n === 0) return { statistic: NaN, p: NaN };

  // Walks both samples, one distinct value at a time.
  let statistic = 0, ties = 0;
  for (let i = 0, j = 0; i < m || j < n;) {
    const value = j === n || (i < m && a[i] < b[j]) ? a[i] : b[j];
    const [firstI, firstJ] = [i, j];
    while (i < m && a[i] === value) i++;
    while (j < n && b[j] === value) j++;
    statistic += (i - firstI) * (firstJ + j) / 2;
    const tied = i - firstI + j - firstJ;
    ties += tied * tied * tied - tied;
  }

  const smaller = Math.min(statistic, m * n - statistic);
  const sd = Math.sqrt(m * n / 12 * Math.max(0, m + n + 1 - ties / ((m + n) * (m + n - 1))));
  const tail = ties === 0 && Math.min(m, n) <= 8
    ? exactTail(smaller, Math.min(m, n), Math.max(m, n))
    : normalCdf((smaller + 0.5 - m * n / 2) / sd);
  return { statistic, p: Math.min(1, 2 * tail) };
}

/** P(U ≤ u). U's generating function is the product of (1 − q^(n+i)) / (1 − q^i), i up to m. */
function exactTail(u: number, m: number, n: number): number {
  const ways = new Float64Array(u + 1);
  ways[0] = 1;
  let arrangements = 1;
  for (let i = 1; i <= m; i++) {
    for (let k = u; k >= n + i; k--) ways[k] -= ways[k - n - i];
    for (let k = i; k <= u; k++) ways[k] += ways[k - i];
    arrangements *= (n + i) / i;
  }
  return total(ways) / arrangements;
}
