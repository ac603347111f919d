/** What a metric's numbers mean: their range, their direction, and the loss that does not matter. */
import { InputError } from "../errors.ts";
import type { Metric } from "../metrics.ts";
import { INAPPLICABLE, type Table } from "./table.ts";
import type { Interval } from "./verdict.ts";

/** Differences this small are rounding. */
export const TOLERANCE = 1e-9;

export interface Scale {
  metric: string;
  /** The metric's value in each row. */
  scores: Float64Array;
  range: Interval | null;
  /** 1 when higher is better, else -1: a difference times this is a gain. */
  direction: 1 | -1;
  /** A lead of no more than this may be the judge's own error. */
  floor: number;
}

export function scaleOf(table: Table, { name: metric, range, better, floor = 0 }: Metric): Scale {
  // A provider's cache favours whichever version is asked second.
  const scores = (metric === "cost" ? table.column("uncached_cost") : null) ?? table.column(metric);
  if (!scores && table.size > 0) {
    const known = table.columnNames.filter((name) => table.column(name));
    throw new InputError(
      `no row has a value for the metric "${metric}"; name another column with --metric` +
        (known.length > 0 ? `, such as ${known.join(", ")}` : ""),
    );
  }
  const outside = range && scores ? firstOutside(scores, range) : -1;
  if (outside >= 0) {
    throw new InputError(
      `row ${outside + 1}: ${metric} is ${scores![outside]}, outside its range ` +
        `${range!.join(":")}; give its range, such as --range 1:5, or --range none`,
    );
  }
  const direction = better === "lower" ? -1 : 1;
  return { metric, scores: scores ?? new Float64Array(0), range, direction, floor };
}

export function widthOf(range: Interval | null): number {
  return range ? range[1] - range[0] : 0;
}

/** The first row whose value is out of range, or -1. */
export function firstOutside(values: Float64Array, [low, high]: Interval): number {
  return values.findIndex((value) =>
    value < low - TOLERANCE || (value > high + TOLERANCE && value !== INAPPLICABLE)
  );
}

/** It shrinks near an end of the range, so that 2% against 1% is no tie. */
export function defaultMargin(range: Interval | null, baselineMean: number): number | null {
  if (!range || Number.isNaN(baselineMean)) return null;
  const toNearerEnd = Math.min(baselineMean - range[0], range[1] - baselineMean);
  return Math.max(0, Math.min(0.05 * widthOf(range), toNearerEnd / 4));
}
