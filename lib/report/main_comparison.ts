/** Of several challengers, the one that the verdict is about. */
import type { Comparison, Verdict } from "../stats/verdict.ts";
import { merit } from "./metric_format.ts";

/** The comparison that the verdict turns on: that of the version it names, or the most promising. */
export function mainComparison(verdict: Verdict): Comparison {
  const named = verdict.leader ?? verdict.recommended;
  const undecided = verdict.comparisons.filter(({ standing }) => standing === "open");
  const pool = !named && undecided.length > 0 ? undecided : verdict.comparisons;
  const gain = ({ difference }: Comparison) =>
    difference === null ? -Infinity : merit(verdict, difference);
  return verdict.comparisons.find(({ version }) => version === named) ??
    pool.reduce((best, next) => gain(next) > gain(best) ? next : best);
}

/** The comparison in which the leader of a trade-off trips the guard. */
export function tradeoffComparison(verdict: Verdict): Comparison {
  return verdict.comparisons.find(({ guard }) => guard?.tripped.includes(verdict.leader!)) ??
    mainComparison(verdict);
}

/** The two versions of the main comparison, the one that the verdict names first. */
export function contestants(verdict: Verdict): [string, string] {
  const { version, baseline } = mainComparison(verdict);
  const named = verdict.leader ?? verdict.recommended;
  return named === baseline ? [baseline, version] : [version, baseline];
}
