import { sharesOf, weightsInOrder } from "../split.ts";
import { total } from "./descriptive.ts";
import { chiSquareP } from "./distributions.ts";
import { POLICY } from "./policy.ts";
import type { Setup } from "./setup.ts";
import type { Tally } from "./table.ts";
import type { Verdict } from "./verdict.ts";

/** A split that misses its intended shares has lost or misrouted traffic, seldom at random. */
export function sampleRatioOf(setup: Setup): Verdict["sampleRatio"] {
  const { table, units, order, design } = setup;
  if (design === "paired") return null;
  const shares = sharesOf(weightsInOrder(setup.options.weights, order), order);
  const queries: number[] = [], groups: number[] = [];
  for (const version of order) {
    const tally = table.tally(version, null);
    queries.push(countWithRows(tally));
    groups.push(countWithRows(units.ofQueries(tally)));
  }
  // If many groups appear in several arms, the split was by query and not by group.
  const byGroup = table.queries.hasGroups && total(groups) <= POLICY.armsPerGroup * units.count;
  const counts = byGroup ? groups : queries;
  const expected = shares.map((share) => share * total(counts));
  const p = chiSquareP(counts, expected, order.length - 1);
  const byVersion = (values: number[]) =>
    Object.fromEntries(order.map((version, index) => [version, values[index]]));
  return {
    observed: byVersion(counts),
    expected: byVersion(expected),
    p,
    mismatch: p < POLICY.invalidBelow,
  };
}

/** How many queries or units have a row. */
export function countWithRows({ rows }: Tally): number {
  return rows.reduce((count, each) => count + Math.sign(each), 0);
}
