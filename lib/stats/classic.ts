/** The textbook recipe: split by hash, test each half for normality, then Student's t or U. */
import { splitter } from "../split.ts";
import { moments, orNull, present } from "./descriptive.ts";
import { mannWhitneyU } from "./mann_whitney.ts";
import { TOLERANCE } from "./scale.ts";
import type { Setup } from "./setup.ts";
import { shapiroWilk } from "./shapiro_wilk.ts";
import { studentT } from "./t_tests.ts";
import type { ClassicComparison, Ruling } from "./verdict.ts";

const NORMAL_ABOVE = 0.05;

export function classicCheck(setup: Setup): { ruling: Ruling; comparisons: ClassicComparison[] } {
  const { table, units, scores, baseline, challengers, direction, overallAlpha, costBasis } = setup;
  const chosen = chosenByHash(setup);
  const halfOf = (version: string) => {
    const keep = chosen?.get(version);
    // Sorted here, so that the tests' own sorts have nothing left to do.
    const values = present(units.means(version, scores, keep)).sort();
    const costs = costBasis ? units.means(version, table.column(costBasis), keep) : [];
    return { values, costs, ...moments(values), normalP: shapiroWilk(values).p };
  };

  const a = halfOf(baseline);
  const comparisons = challengers.map((version): ClassicComparison => {
    const b = halfOf(version);
    const normal = a.normalP > NORMAL_ABOVE && b.normalP > NORMAL_ABOVE;
    const { statistic, p } = (normal ? studentT : mannWhitneyU)(a.values, b.values);
    return {
      version,
      sizes: [a.n, b.n],
      means: [orNull(a.mean), orNull(b.mean)],
      shapiroP: [orNull(a.normalP), orNull(b.normalP)],
      test: normal ? "Student's t" : "Mann-Whitney U",
      statistic: orNull(statistic),
      p: orNull(p),
      costP: orNull(mannWhitneyU(a.costs, b.costs).p),
    };
  });

  const gains = comparisons.map(({ means }) => ((means[1] ?? NaN) - a.mean) * direction);
  const standings = comparisons.map(({ p }, index) => {
    const gain = gains[index];
    if (Number.isNaN(gain)) return "open";
    if (p === null || p >= overallAlpha || Math.abs(gain) <= TOLERANCE) return "unproven_tie";
    return gain > 0 ? "better" : "worse";
  });
  const reasons = { win: "significant", tie: "not_significant", inconclusive: "too_few" } as const;
  return { ruling: { standings, gains, reasons }, comparisons };
}

/** Marks the queries that a split would send to each version; `null` if the data is a split. */
function chosenByHash({ table, design, order, options }: Setup): Map<string, Uint8Array> | null {
  if (design === "split") return null;
  // Sorted, so that the halves do not change with the choice of baseline.
  const versions = options.versions ? order : order.toSorted();
  const assign = splitter({ salt: options.salt, versions });
  const chosen = new Map(order.map((name) => [name, new Uint8Array(table.queryIds.length)]));
  table.queryIds.forEach((id, query) => chosen.get(assign(id))![query] = 1);
  return chosen;
}
