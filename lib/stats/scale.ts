/** What a metric's numbers mean: their range, their direction, and the loss that does not matter. */
import { InputError } from "../errors.ts";
import type { Metric } from "../metrics.ts";
import { POLICY } from "./policy.ts";
import { INAPPLICABLE, type Table } from "./table.ts";
import type { Interval } from "./verdict.ts";

/** Differences this small are rounding. */
export const TOLERANCE = 1e-9;

export function decidingScores(table: Table, { name, range }: Metric): Float64Array {
  const scores = columnOf(table, name) ?? new Float64Array(0);
  if (scores.length < table.size) {
    const known = table.columnNames.filter((each) => table.column(each));
    throw new InputError(
      `no row has a value for the metric "${name}"; name another column with --metric` +
        (known.length > 0 ? `, such as ${known.join(", ")}` : ""),
    );
  }
  checkRange(name, scores, range);
  return scores;
}

export function checkRange(name: string, values: Float64Array, range: Interval | null): void {
  const outside = range ? firstOutside(values, range) : -1;
  if (outside < 0) return;
  throw new InputError(
    `row ${outside + 1}: ${name} is ${values[outside]}, outside its range ` +
      `${range!.join(":")}; give its range, such as --range 1:5, or --range none`,
  );
}

export function rangeWidth(range: Interval | null): number {
  return range ? range[1] - range[0] : 0;
}

/** The first row whose value is out of range, or -1. */
export function firstOutside(values: Float64Array, [low, high]: Interval): number {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value < low - TOLERANCE || (value > high + TOLERANCE && value !== INAPPLICABLE)) return row;
  }
  return -1;
}

export function defaultMargin({ range, better }: Metric, baselineMean: number): number | null {
  if (!range || Number.isNaN(baselineMean)) return null;
  const toEnds = [baselineMean - range[0], range[1] - baselineMean];
  const [toWorst, toBest] = better === "lower" ? toEnds.reverse() : toEnds;
  const width = rangeWidth(range);
  const nearBest = Math.max(POLICY.marginToEnd * toBest, POLICY.leastMargin * width);
  return Math.max(0, Math.min(POLICY.margin * width, POLICY.marginToEnd * toWorst, nearBest));
}

/** Whether a value passes. The exact middle of the range counts as a pass. */
export function isInBetterHalf(metric: Metric, value: number): boolean {
  const [low, high] = metric.range!;
  return directionOf(metric) * (value - (low + high) / 2) >= -TOLERANCE;
}

/** 1 when higher is better, else -1: a difference times this is a gain. */
export function directionOf({ better }: Metric): 1 | -1 {
  return better === "lower" ? -1 : 1;
}

/** A metric's column. Cost ignores cache discounts, which favour the version asked second. */
export function columnOf(table: Table, metric: string): Float64Array | null {
  return (metric === "cost" ? table.column("uncached_cost") : null) ?? table.column(metric);
}
