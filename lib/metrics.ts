/** What a column of numbers means. It is resolved once, and travels with the rows. */
import { InputError } from "./errors.ts";
import type { Declaration, Method, Metric, Range, Row } from "./records.ts";

export type { Declaration, Metric, Range };

/** Each way of getting a score, and where that score comes from. */
export const SOURCES = {
  llm: "judge",
  claims: "judge",
  lexical: "judge",
  rubric: "judge",
  pairwise: "judge",
  match: "rule",
  function: "rule",
  label: "person",
  measurement: "measurement",
  /** A column of imported results. */
  column: "unknown",
} as const satisfies Record<Method, string>;

export const UNIT: Range = [0, 1];

/** A metric from 0 to 1, where higher is better. */
export function scoreMetric(name: string, method: Metric["method"]): Metric {
  return { name, range: UNIT, better: "higher", method };
}

/** Whether the metric's scores come from the judge's model. */
export function asksModel({ method }: Metric): boolean {
  return SOURCES[method] === "judge" && method !== "lexical";
}

/** Whether a score in its worse half means that the query failed, as `must_pass` needs. */
export function canFailQuery({ name, method, range, better }: Metric): boolean {
  const isAbsolute = ["match", "rubric", "function"].includes(method) || name === "correctness";
  return isAbsolute && range !== null && better !== null;
}

function expense(name: string): Metric {
  return { name, range: null, better: "lower", method: "measurement" };
}

/** The metrics that every answer has without a scorer. No scorer may take these names. */
export const MEASUREMENTS: Metric[] = [
  ...["cost", "uncached_cost", "judge_cost", "latency_sec"].map(expense),
  ...["prompt_tokens", "completion_tokens", "tokens"].map(expense),
  { ...expense("output_chars"), better: null },
  { ...expense("abstained"), range: UNIT },
];

/** Score columns that imported results need not describe, the likeliest to decide first. */
const USUAL_SCORES: Metric[] = [
  scoreMetric("faithfulness", "column"),
  scoreMetric("correctness", "column"),
  { ...scoreMetric("score", "column"), better: null },
  scoreMetric("pass", "column"),
  scoreMetric("valid_json", "column"),
];

/** What other tools' logs call the measurements. */
const USUAL_EXPENSES: Metric[] = [
  ...["latency", "latency_ms", "total_latency", "total_cost", "cost_usd", "total_cost_usd"],
  ...["total_tokens", "input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens"],
].map(expense);

/** The metric as the user has declared it. */
export function declared(metric: Metric, { range, lowerIsBetter }: Declaration = {}): Metric {
  return {
    ...metric,
    ...range !== undefined && { range: readRange(range) },
    ...lowerIsBetter !== undefined && { better: lowerIsBetter ? "lower" : "higher" },
  };
}

/** Looks a name up in `metrics`, then in the built-in ones. Any other is a plain column. */
export function metricNamed(name: string, metrics: Metric[] = []): Metric {
  return [...metrics, ...MEASUREMENTS, ...USUAL_SCORES, ...USUAL_EXPENSES]
    .find((metric) => metric.name === name) ?? { ...scoreMetric(name, "column"), better: null };
}

/** Reads `"1:5"`, `"none"` and the like; `null` is unbounded. */
function readRange(range: Range | string | null): Range | null {
  if (range === null || range === "none") return null;
  const ends = typeof range === "string"
    ? range.split(":").map((end) => end.trim() === "" ? NaN : Number(end))
    : range;
  if (ends.length !== 2 || !ends.every(Number.isFinite) || ends[0] >= ends[1]) {
    throw new InputError(`the range must be LOW:HIGH, such as 1:5, or none, not "${range}"`);
  }
  return [ends[0], ends[1]];
}

const SCALE = /^(\w+) (\S+) (higher|lower|either)(?: floor ([\d.]+))?$/;

/** The columns `<metric>_scale`, such as `lexical 0:1 higher floor 0.2`, that rows carry. */
export function scaleColumns(metrics: Metric[]): Record<string, string> {
  return Object.fromEntries(metrics.map(({ name, method, range, better, floor }) => [
    `${name}_scale`,
    `${method} ${range?.join(":") ?? "none"} ${better ?? "either"}${
      floor ? ` floor ${floor}` : ""
    }`,
  ]));
}

/** The metrics that a row describes. A log's own column may end in `_scale` too. */
export function describedIn(row: Partial<Row>): Metric[] {
  return Object.keys(row).filter((column) => column.endsWith("_scale")).flatMap((column) => {
    const [, method, range, better, floor] = SCALE.exec(String(row[column])) ?? [];
    if (!Object.hasOwn(SOURCES, method)) return [];
    return {
      name: column.slice(0, -"_scale".length),
      range: readRange(range),
      better: better === "either" ? null : better,
      method,
      ...floor && { floor: Number(floor) },
    } as Metric;
  });
}

/** The names of the score columns that are recognised without a `_scale` column. */
export function usualScores(): string[] {
  return USUAL_SCORES.map(({ name }) => name);
}
