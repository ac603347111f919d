/** How the queries were assigned to the versions, which decides how two versions are compared. */
import { moments, tabulate, total } from "./descriptive.ts";
import { chiSquareP } from "./distributions.ts";
import { type Difference, estimate } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import type { Table } from "./table.ts";
import type { Sides, Units } from "./units.ts";
import type { Design, Verdict } from "./verdict.ts";

export interface QueryLayout {
  design: Design;
  /** The versions share only some ids. An id that one of them lacks then is not a missing score. */
  overlaps: boolean;
  /** The units of each category of a split. */
  strata: number[][] | null;
  mix: Verdict["mix"];
}

/** `versions` begin with the baseline. */
export function layoutOf(
  table: Table,
  units: Units,
  versions: string[],
  given?: Design,
): QueryLayout {
  const { design, overlaps } = given ? { design: given, overlaps: false } : detect(table, versions);
  const stratified = design === "split" && table.categories.names.list.length > 1;
  return {
    design,
    overlaps,
    ...stratified ? strataOf(table, units, versions) : { strata: null, mix: null },
  };
}

function detect(table: Table, versions: string[]): Pick<QueryLayout, "design" | "overlaps"> {
  const [baseline, ...others] = versions.map((version) => table.tally(version, null).rows);
  const counts = others.map((challenger) => {
    let shared = 0, onlyBaseline = 0, onlyChallenger = 0;
    for (let query = 0; query < baseline.length; query++) {
      if (baseline[query] && challenger[query]) shared++;
      else if (baseline[query]) onlyBaseline++;
      else if (challenger[query]) onlyChallenger++;
    }
    return { shared, own: Math.min(onlyBaseline, onlyChallenger) };
  });
  // One paired challenger is enough, as the others may have been dropped early.
  if (counts.some(({ shared }) => shared > baseline.length / 2)) {
    return { design: "paired", overlaps: false };
  }
  const overlaps = counts.every(({ shared }) => shared >= POLICY.fewestUnits);
  const paired = overlaps &&
    counts.every(({ shared, own }) => shared >= POLICY.leastShared * baseline.length && own > 0);
  return { design: paired ? "paired" : "split", overlaps };
}

function strataOf(
  table: Table,
  units: Units,
  versions: string[],
): Pick<QueryLayout, "strata" | "mix"> {
  // Stratum 0 is for a unit with no category, or with several.
  const ofUnit = new Int32Array(units.count).fill(-1);
  units.ofRow.forEach((unit, row) => {
    const stratum = table.categories.at(row) + 1;
    ofUnit[unit] = ofUnit[unit] < 0 || ofUnit[unit] === stratum ? stratum : 0;
  });
  const byStratum: number[][] = [];
  ofUnit.forEach((stratum, unit) => (byStratum[stratum] ??= []).push(unit));
  const strata = Object.values(byStratum);
  const arms = versions.map((version) => units.ofQueries(table.tally(version, null)).rows);
  const sizesOf = (stratum: number[]) =>
    arms.map((rows) => stratum.reduce((size, unit) => size + Math.sign(rows[unit]), 0));
  const pooledIf = (isSmall: (sizes: number[]) => boolean) => {
    const { small = [], large = [] } = Object.groupBy(
      strata,
      (stratum) => isSmall(sizesOf(stratum)) ? "small" : "large",
    );
    return small.length > 0 ? [...large, small.flat()] : large;
  };

  const testable = pooledIf((sizes) => total(sizes) < POLICY.smallestSlice * sizes.length);
  const cells = testable.map(sizesOf);
  const inArm = arms.map((_, arm) => total(cells.map((sizes) => sizes[arm])));
  const expected = cells.flatMap((sizes) =>
    inArm.map((size) => size * total(sizes) / total(inArm))
  );
  const df = (cells.length - 1) * (arms.length - 1);
  // If the versions got different mixes, pooling more categories would compare unlike queries.
  if (df > 0 && chiSquareP(cells.flat(), expected, df) < POLICY.invalidBelow) {
    return { strata: testable, mix: "uneven" };
  }
  return { strata: pooledIf((sizes) => Math.min(...sizes) < POLICY.smallestSlice), mix: "even" };
}

/** Challenger minus baseline. In a split, each category counts by its share of all the units. */
export function compare(
  { design, strata }: QueryLayout,
  [a, b]: Sides,
  bounded: boolean,
): Difference {
  if (!strata) return estimate(design, a, b, bounded);
  const parts = strata.map((units) => {
    const [inA, inB] = [a, b].map((means) => tabulate(units.length, (at) => means[units[at]]));
    return { ...estimate(design, inA, inB, bounded), ofBaseline: moments(inA).n };
  }).filter(({ n }) => n > 1);
  const sum = (term: (part: typeof parts[0]) => number) => total(parts.map(term));
  const [units, ofBaseline] = [sum((part) => part.units), sum((part) => part.ofBaseline)];
  const n = Math.min(ofBaseline, units - ofBaseline);
  return {
    design,
    means: [moments(a).mean, moments(b).mean],
    n,
    units,
    difference: sum((part) => part.difference * part.units) / units,
    variance: sum((part) => part.variance * part.units ** 2) / units ** 2,
    plain: {
      variance: sum((part) => part.plain.variance * part.units ** 2) / units ** 2,
      df: n - 1,
    },
  };
}

/** The difference on the data that the design ignores: the unshared units, or a split's pairs. */
export function restOf({ design }: QueryLayout, [a, b]: Sides, bounded: boolean): Difference {
  if (design === "split") return estimate("paired", a, b, bounded);
  const alone = (own: Float64Array, other: Float64Array) =>
    tabulate(own.length, (unit) => Number.isNaN(other[unit]) ? own[unit] : NaN);
  return estimate("split", alone(a, b), alone(b, a), bounded);
}
