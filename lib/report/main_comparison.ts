/** Of several challengers, the one that the verdict is about. */
import type { Comparison, Verdict } from "../stats/verdict.ts";

/** The comparison that the verdict turns on: that of the version it names, or the most promising. */
export function mainComparison({ comparisons, ranking, leader, recommended }: Verdict): Comparison {
  const of = (name: string | null) => comparisons.find(({ version }) => version === name);
  const racing = ranking.filter(({ leftAt }) => !leftAt).map(({ version }) => of(version)!);
  const named = leader ?? recommended;
  return (named ? of(named) : racing.find(({ standing }) => standing === "open")) ?? racing[0];
}
