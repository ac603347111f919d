/** What the page sorts and filters by, read from the very numbers that the verdict rests on. */
import { canFailQuery, metricNamed } from "../../metrics.ts";
import type { QueryRows, Row } from "../../records.ts";
import { nonAnswersOf } from "../../stats/non_answers.ts";
import type { Table } from "../../stats/table.ts";
import type { Check, Verdict } from "../../stats/verdict.ts";
import { formatPercent } from "../../text/format.ts";
import { labelOf, metricFormat, summaryFormat } from "../metric_format.ts";

/** A row with its numbers. NaN is a missing one; `INAPPLICABLE`, one that does not apply. */
export interface Numbered {
  row: Row;
  /** Its index in the table. */
  place: number;
  cell(column: string): number;
}

export interface Measure {
  name: string;
  label: string;
  /** 1 where more is better, -1 where less is, and 0 where nobody has said. */
  direction: number;
  /** A large change, which makes those of different measures comparable. */
  scale: number;
  /** A loss on a `score` or on `answering` is a regression. A `detail` only counts when chosen. */
  kind: "score" | "answering" | "detail";
  format: typeof formatPercent;
  of(answer: Numbered): number;
}

/** Imported rows lack the marks that the table has worked out, and hold some numbers as text. */
export function numbering(table: Table, examples: QueryRows[]): (rows: Row[]) => Numbered[] {
  const places = new Map(examples.map(({ query }) => [`${query.id}`, [] as number[]]));
  const placesOfQuery = table.queryIds.map((id) => places.get(id));
  table.queryOfRow.forEach((query, at) => placesOfQuery[query]?.push(at));
  const { versionOfRow, versions } = table;
  const columns = new Map<string, Float64Array | null>();
  const columnOf = (name: string) => table.column(name);
  // The rows of one query under one version, which are in the table in the same order.
  return (rows) => {
    const [{ query_id: id, version }] = rows;
    const own = places.get(`${id}`)!.filter((at) =>
      versions.list[versionOfRow[at]] === `${version}`
    );
    return rows.map((row, at) => ({
      row,
      place: own[at],
      cell: (name) => columns.getOrInsertComputed(name, columnOf)?.[own[at]] ?? NaN,
    }));
  };
}

/** Each offered field makes every answer's share of the page larger. */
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

/** The deciding metric first. */
export function measuresOf(verdict: Verdict, table: Table): Measure[] {
  const { metrics, metric: deciding, versions, baseline, order } = verdict;
  const measure = (name: string, kind: Measure["kind"]): Measure => {
    const { range, better } = metricNamed(name, metrics);
    const typical = Math.abs(versions[baseline].columns[name]?.mean ?? 0) || 1;
    return {
      name,
      label: labelOf(name),
      direction: better === "lower" ? -1 : better || name === deciding ? 1 : 0,
      scale: range ? range[1] - range[0] : typical,
      kind,
      format: name === deciding ? metricFormat(verdict) : summaryFormat(name),
      of: ({ cell }) => cell(name),
    };
  };
  const scores = metrics.map(({ name }) => measure(name, "score"));
  const labels = scores.flatMap((score, at): Measure | [] => {
    const name = `${score.name}_label`;
    if (!table.column(name) || metrics[at].method === "label") return [];
    return { ...score, name, label: `${score.label} by a person`, of: ({ cell }) => cell(name) };
  });
  const missed = nonAnswersOf(table, order, metrics)?.all;
  const answering: Measure = {
    ...measure("answering", "answering"),
    ...{ label: "answered", direction: 1, format: formatPercent },
    of: ({ place }) => 1 - (missed?.[place] ?? 0),
  };
  const checked = verdict.checks.map((check) => measureOf(check, verdict));
  const details = [...new Set([...checked, "latency_sec", "cost", "output_chars"])]
    .filter((name) =>
      table.column(name) && ![...scores, ...labels].some((score) => score.name === name)
    )
    .map((name) => ({
      ...measure(name, "detail"),
      ...name.startsWith("field: ") && { direction: 1 },
    }));
  return [...scores, ...labels, answering, ...details];
}
