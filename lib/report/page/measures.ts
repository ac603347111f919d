/** The measures that the page sorts and filters by, read from the same table as the verdict. */
import { canFailQuery, metricNamed } from "../../metrics.ts";
import { tabulate } from "../../stats/descriptive.ts";
import { nonAnswersOf } from "../../stats/non_answers.ts";
import type { Table } from "../../stats/table.ts";
import type { Check, Verdict } from "../../stats/verdict.ts";
import { formatPercent } from "../../text/format.ts";
import { labelOf, metricFormat, summaryFormat } from "../metric_format.ts";

export interface Measure {
  name: string;
  label: string;
  /** 1 if more is better, -1 if less is, and 0 if the direction is unknown. */
  direction: number;
  /** The size of a large change. Dividing by it makes different measures comparable. */
  scale: number;
  /** A loss on a `score` or on `answering` is a regression. A `detail` only counts when chosen. */
  kind: "score" | "answering" | "detail";
  format: typeof formatPercent;
  /** A value for each row of the table. */
  column: Float64Array | null;
}

/** JSON fields are limited, as each one adds data to every answer on the page. */
const MOST_FIELDS = 12;

/** The name of the measure that a check compares. */
export function measureOf(check: Check, { checks, metrics }: Verdict): string {
  const { kind, metric, part, byLabels } = check;
  if (kind === "must_pass") return (metrics.find(canFailQuery) ?? metrics[0]).name;
  if (kind === "metric" && byLabels) return `${metric}_label`;
  if (kind !== "field") return kind === "latency" ? "latency_sec" : metric;
  const fields = checks.filter((check) => check.kind === "field");
  const telling = fields.filter(({ status, gain }) => status !== "held" || gain);
  const offered = [...new Set([...telling, ...fields].map((check) => check.part))];
  return offered.indexOf(part) < MOST_FIELDS ? `field: ${part}` : metric;
}

/** All the page's measures, starting with the deciding metric. */
export function measuresOf(verdict: Verdict, table: Table): Measure[] {
  const { metrics, metric: deciding, versions, baseline, order } = verdict;
  const measure = (name: string, kind: Measure["kind"]): Measure => {
    const { range, better } = metricNamed(name, metrics);
    const hasDirection = better || name === deciding || name.startsWith("field: ");
    const typical = Math.abs(versions[baseline].columns[name]?.mean ?? 0) || 1;
    return {
      name,
      label: labelOf(name),
      direction: better === "lower" ? -1 : hasDirection ? 1 : 0,
      scale: range ? range[1] - range[0] : typical,
      kind,
      format: name === deciding ? metricFormat(verdict) : summaryFormat(name),
      column: table.column(name),
    };
  };
  const scores = metrics.map(({ name }) => measure(name, "score"));
  const labels = scores.flatMap((score, at): Measure | [] => {
    const name = `${score.name}_label`;
    const column = metrics[at].method !== "label" && table.column(name);
    return column ? { ...score, name, label: `${score.label} by a person`, column } : [];
  });
  const missed = nonAnswersOf(table, order, metrics)?.all;
  const answering: Measure = {
    ...measure("answering", "answering"),
    ...{ label: "answered", direction: 1, format: formatPercent },
    column: tabulate(table.size, (row) => 1 - (missed?.[row] ?? 0)),
  };
  const checked = verdict.checks.map((check) => measureOf(check, verdict));
  const details = [...new Set([...checked, "latency_sec", "cost", "output_chars"])]
    .map((name) => measure(name, "detail"))
    .filter(({ name, column }) => column && ![...scores, ...labels].some((s) => s.name === name));
  return [...scores, ...labels, answering, ...details];
}
