/** Picks the challenger that the verdict is about, when there are several. */
import type { Comparison, Verdict } from "../stats/verdict.ts";

/** The comparison of the version that the verdict names, or else of the most promising version. */
export function mainComparison({ comparisons, ranking, leader, recommended }: Verdict): Comparison {
  const of = (name: string | null) => comparisons.find(({ version }) => version === name);
  const racing = ranking.filter(({ leftAt }) => !leftAt).map(({ version }) => of(version)!);
  const named = leader ?? recommended;
  return (named ? of(named) : racing.find(({ standing }) => standing === "open")) ?? racing[0];
}
