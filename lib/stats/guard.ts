/** Refusing is faithful, and cheap. The guard keeps a prompt from being recommended for it. */
import { UNIT } from "../metrics.ts";
import { moments, orNull, tabulate } from "./descriptive.ts";
import { estimate, paddedTest, significantSign } from "./padded_t.ts";
import { firstOutside, TOLERANCE, widthOf } from "./scale.ts";
import type { Setup } from "./setup.ts";
import type { Table } from "./table.ts";
import type { Guard } from "./verdict.ts";

/** A version this much worse trips the guard, significantly or not. */
const GROSS_LOSS = 0.2;

/** A run stops early for a winner only once it is shown to lose less than this. */
const SETTLED_LOSS = 0.05;

export function alwaysRefuses(table: Table, version: string): boolean {
  const abstained = table.values(version, "abstained");
  return abstained.length > 0 && abstained.every((value) => value === 1);
}

/** `refusers` are the versions that always refuse: they trip it whatever the other one does. */
export function guardOf(setup: Setup, version: string, refusers: string[]): Guard | null {
  const { units, baseline, design, level } = setup;
  for (const measure of ["correctness", "answered"] as const) {
    const column = helpfulness(setup, measure);
    if (!column) continue;
    const [a, b] = [units.means(baseline, column), units.means(version, column)];
    const result = paddedTest(estimate(design, a, b, true), { ...level, width: 1 });
    if (result.difference === null) continue;
    const gross = Math.abs(result.difference) > GROSS_LOSS + TOLERANCE;
    const sign = gross ? Math.sign(result.difference) : significantSign(result);
    const worse = sign > 0 ? baseline : sign < 0 ? version : null;
    return {
      ...result,
      measure,
      baselineMean: orNull(moments(a).mean),
      versionMean: orNull(moments(b).mean),
      tripped: [baseline, version].filter((name) => name === worse || refusers.includes(name)),
    };
  }
  return null;
}

/** Whether more queries could no longer show the challenger, or else the baseline, to trip it. */
export function guardCleared(guard: Guard | null, challengerLeads: boolean): boolean {
  if (!guard) return true;
  if (!guard.interval) return false;
  return (challengerLeads ? guard.interval[0] : -guard.interval[1]) > -SETTLED_LOSS;
}

/** From 0 to 1 for each row; NaN on a query that is right to refuse. */
function helpfulness({ table, metric, range }: Setup, measure: Guard["measure"]) {
  const column = table.column(measure === "correctness" ? measure : "abstained");
  const scale = (metric === measure ? range : null) ?? UNIT;
  if (!column || firstOutside(column, scale) >= 0) return null;
  const answerable = table.column("answerable");
  return tabulate(table.size, (row) => {
    if (answerable?.[row] === 0) return NaN;
    return measure === "answered" ? 1 - column[row] : (column[row] - scale[0]) / widthOf(scale);
  });
}
