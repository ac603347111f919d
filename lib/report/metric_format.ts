/** How each metric is named and printed. */
import type { Metric } from "../metrics.ts";
import type { Interval, RoundNoise, Verdict } from "../stats/verdict.ts";
import { rangeWidth } from "../stats/scale.ts";
import {
  formatCount,
  formatInterval,
  formatPercent,
  formatScore,
  formatUsd,
  listed,
  signed,
  truncate,
  UNKNOWN,
} from "../text/format.ts";

type Format = typeof formatScore;

/** The columns that measure what an answer took, and not how good it is. */
const USAGE = new Map<string, { label: string; format: Format }>([
  ["cost", { label: "cost", format: formatUsd }],
  ["uncached_cost", { label: "cost", format: formatUsd }],
  ["latency_sec", { label: "latency", format: formatSeconds }],
  ["prompt_tokens", { label: "input tokens", format: formatAmount }],
  ["completion_tokens", { label: "output tokens", format: formatAmount }],
  ["tokens", { label: "tokens", format: formatAmount }],
  ["output_chars", { label: "output length", format: formatAmount }],
]);

/** A count, or the mean of one. */
function formatAmount(value: Parameters<Format>[0]): string {
  return value && value < 100 ? `${Number(value.toFixed(1))}` : formatCount(value);
}

function formatSeconds(value: Parameters<Format>[0]): string {
  const text = formatScore(value);
  if (text === UNKNOWN) return text;
  return Math.abs(value!) < 0.1 ? `${Number((value! * 1000).toFixed(2))} ms` : `${text} s`;
}

/** Whether the metric chooses between two answers, by a judge or by people. */
export function isPairwise({ name, method }: Metric): boolean {
  return method === "pairwise" || name === "preference";
}

export function isUsage(column: string): boolean {
  return USAGE.has(column);
}

/** "a, b and 3 more". `verdict.json` has them all. */
export function firstOf(names: string[], most: number, count = names.length): string {
  const shown = names.slice(0, most).map((name) => truncate(name, 40));
  return listed(count > shown.length ? [...shown, `${formatCount(count - most)} more`] : shown);
}

export function labelOf(column: string): string {
  // This is the metric of --criterion, whose name is no noun.
  if (column === "better") return "judged preference";
  return USAGE.get(column)?.label ?? column;
}

/** For a column's typical values, where a hundredth of a token says nothing. */
export function summaryFormat(column: string): Format {
  return USAGE.get(column)?.format ?? formatScore;
}

/** For the deciding metric, whose small differences must not be rounded away. */
export function metricFormat({ metric }: Verdict): Format {
  const format = summaryFormat(metric);
  return format === formatAmount ? formatScore : format;
}

/** A difference in the deciding metric, held to what its range allows. A t interval is not. */
export function possible({ range }: Pick<Verdict, "range">, difference: number): number {
  const most = range ? rangeWidth(range) : Infinity;
  return Math.max(-most, Math.min(most, difference));
}

/** "-0.020 to +0.135": an interval of that difference. */
export function differenceInterval(verdict: Verdict, interval: Interval | null): string {
  return formatInterval(interval, (end) => signed(possible(verdict, end!), metricFormat(verdict)));
}

/** A value of the deciding metric, turned so that more is better. */
export function merit({ lowerIsBetter }: Verdict, value: number): number {
  return lowerIsBetter ? -value : value;
}

/** "0.0245 (0.49 points out of 20)": of a score from 0 to 1, also as a round's total. */
export function floorPhrase(
  verdict: Verdict,
  { floor, rounds }: Pick<RoundNoise, "floor" | "rounds">,
): string {
  const [{ scored }] = rounds;
  const hasPoints = verdict.range?.join() === "0,1" && rounds.every((r) => r.scored === scored);
  if (!hasPoints || floor < 1e-12) return metricFormat(verdict)(floor);
  const points = `${(floor * scored).toFixed(2)} points out of ${formatCount(scored)}`;
  return `${floor.toPrecision(3)} (${points})`;
}

/** "95% interval", at the level that is left to the best challenger after any correction. */
export function intervalName({ comparisons, ranking }: Verdict): string {
  const { alpha } = comparisons.find(({ version }) => version === ranking[0].version)!;
  return `${formatPercent(1 - alpha)} interval`;
}
