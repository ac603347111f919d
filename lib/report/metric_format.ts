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

/** The columns that measure an answer's cost, time and length, and not its quality. */
const USAGE = new Map<string, { label: string; format: Format }>([
  ["cost", { label: "cost", format: formatUsd }],
  ["uncached_cost", { label: "cost", format: formatUsd }],
  ["latency_sec", { label: "latency", format: formatSeconds }],
  ["prompt_tokens", { label: "input tokens", format: formatAmount }],
  ["completion_tokens", { label: "output tokens", format: formatAmount }],
  ["tokens", { label: "tokens", format: formatAmount }],
  ["output_chars", { label: "output length", format: formatAmount }],
]);

/** Formats a count, or a mean of counts. */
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

/** Lists at most `most` names, as in "a, b and 3 more". `verdict.json` has them all. */
export function listFirst(names: string[], most: number, count = names.length): string {
  const shown = names.slice(0, most).map((name) => truncate(name, 40));
  return listed(count > shown.length ? [...shown, `${formatCount(count - most)} more`] : shown);
}

export function labelOf(column: string): string {
  // This is the metric of --criterion, whose name is no noun.
  if (column === "better") return "judged preference";
  return USAGE.get(column)?.label ?? column;
}

/** The format of a column's mean or median, where a hundredth of a token does not matter. */
export function summaryFormat(column: string): Format {
  return USAGE.get(column)?.format ?? formatScore;
}

/** The format of the deciding metric, whose small differences must not be rounded away. */
export function metricFormat({ metric }: Verdict): Format {
  const format = summaryFormat(metric);
  return format === formatAmount ? formatScore : format;
}

/** Clamps a difference to what the metric's range allows, which a t interval may exceed. */
export function clamped({ range }: Pick<Verdict, "range">, difference: number): number {
  const most = range ? rangeWidth(range) : Infinity;
  return Math.max(-most, Math.min(most, difference));
}

/** Formats the interval of a difference in the deciding metric: "-0.020 to +0.135". */
export function differenceInterval(verdict: Verdict, interval: Interval | null): string {
  return formatInterval(interval, (end) => signed(clamped(verdict, end!), metricFormat(verdict)));
}

/** A value of the deciding metric, negated if lower is better. */
export function merit({ lowerIsBetter }: Verdict, value: number): number {
  return lowerIsBetter ? -value : value;
}

/** The noise floor. A 0 to 1 score also gets a round's total: "0.0245 (0.49 points out of 20)". */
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

/** Such as "95% interval", at the best challenger's level after corrections for multiple tests. */
export function intervalName({ comparisons, ranking }: Verdict): string {
  const { alpha } = comparisons.find(({ version }) => version === ranking[0].version)!;
  return `${formatPercent(1 - alpha)} interval`;
}

/** Whether labels correct a judge's scores of the deciding metric, and are not its only scores. */
export function isJudgeCorrected({ labels, metrics }: Verdict): boolean {
  return labels?.used === true && metrics[0].method !== "label";
}
