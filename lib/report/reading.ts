/** Small questions that the wording, the charts and the page all ask of a verdict. */
import type { Comparison, RoundNoise, Verdict } from "../stats/verdict.ts";
import { formatCount, formatPercent, formatScore, formatUsd, UNKNOWN } from "../text/format.ts";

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
  return text === UNKNOWN ? text : `${text} s`;
}

export function isUsage(column: string): boolean {
  return USAGE.has(column);
}

export function labelOf(column: string): string {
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

const BOOKKEEPING = /^(?:judge_cost|abstained|answerable|.*_disagreed)$/;

/** The columns that score answers, the deciding one first. */
export function scoreColumns({ metric, versions }: Verdict): string[] {
  const columns = Object.values(versions).flatMap((version) => Object.keys(version.columns));
  return [...new Set([metric, ...columns.filter((c) => !isUsage(c) && !BOOKKEEPING.test(c))])];
}

/** A value of the deciding metric, turned so that more is better. */
export function merit({ lowerIsBetter }: Verdict, value: number): number {
  return lowerIsBetter ? -value : value;
}

/** The comparison that the verdict turns on: that of the version it names, or the most promising. */
export function mainComparison(verdict: Verdict): Comparison {
  const named = verdict.leader ?? verdict.recommended;
  const undecided = verdict.comparisons.filter(({ standing }) => standing === "open");
  const pool = !named && undecided.length > 0 ? undecided : verdict.comparisons;
  const gain = ({ difference }: Comparison) =>
    difference === null ? -Infinity : merit(verdict, difference);
  return verdict.comparisons.find(({ version }) => version === named) ??
    pool.reduce((best, next) => gain(next) > gain(best) ? next : best);
}

/** The comparison in which the leader of a trade-off trips the guard. */
export function tradeoffComparison(verdict: Verdict): Comparison {
  return verdict.comparisons.find(({ guard }) => guard?.tripped.includes(verdict.leader!)) ??
    mainComparison(verdict);
}

/** The two versions of the main comparison, the one that the verdict names first. */
export function contestants(verdict: Verdict): [string, string] {
  const { version, baseline } = mainComparison(verdict);
  const named = verdict.leader ?? verdict.recommended;
  return named === baseline ? [baseline, version] : [version, baseline];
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

/** "95% interval", at the level that is left after any correction. */
export function intervalName({ comparisons }: Verdict): string {
  return `${formatPercent(1 - comparisons[0].alpha)} interval`;
}
