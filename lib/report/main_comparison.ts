/** Of several challengers, the one that the verdict is about. */
import type { Comparison, Verdict } from "../stats/verdict.ts";
import { merit } from "./metric_format.ts";

/** The comparison that the verdict turns on: that of the version it names, or the most promising. */
export function mainComparison(verdict: Verdict): Comparison {
  const named = verdict.leader ?? verdict.recommended;
  const left = verdict.ranking.filter(({ leftAt }) => leftAt).map(({ version }) => version);
  const racing = verdict.comparisons.filter(({ version }) => !left.includes(version));
  const undecided = racing.filter(({ standing }) => standing === "open");
  const pool = !named && undecided.length > 0 ? undecided : racing;
  const gain = ({ difference }: Comparison) =>
    difference === null ? -Infinity : merit(verdict, difference);
  return verdict.comparisons.find(({ version }) => version === named) ??
    pool.reduce((best, next) => gain(next) > gain(best) ? next : best);
}

/** The two versions of the main comparison, the one that the verdict names first. */
export function contestants(verdict: Verdict): [string, string] {
  const { version, baseline } = mainComparison(verdict);
  const named = verdict.leader ?? verdict.recommended;
  return named === baseline ? [baseline, version] : [version, baseline];
}
