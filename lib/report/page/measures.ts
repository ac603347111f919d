/** What the page sorts and filters by, read from the very numbers that the verdict rests on. */
import { metricNamed } from "../../metrics.ts";
import type { QueryRows, Row } from "../../records.ts";
import { readNumber } from "../../stats/cells.ts";
import { INAPPLICABLE, type Table } from "../../stats/table.ts";
import type { Verdict } from "../../stats/verdict.ts";
import { formatPercent } from "../../text/format.ts";
import { labelOf, metricFormat, summaryFormat } from "../metric_format.ts";

/** A row with its numbers. NaN is a missing one; `INAPPLICABLE`, one that does not apply. */
export interface Numbered {
  row: Row;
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
      cell: (name) => columns.getOrInsertComputed(name, columnOf)?.[own[at]] ?? numberIn(row[name]),
    }));
  };
}

function numberIn(cell: unknown): number {
  return typeof cell === "number" ? cell : readNumber(cell) ?? NaN;
}

/** Each way of not answering, by the column that marks it. */
export const NON_ANSWERS = {
  failed: "failed",
  abstained: "declined",
  cut_off: "cut off",
  evaded: "evaded",
  copied: "copied the context",
};

function answering({ cell }: Numbered): number {
  if (cell("answerable") === 0) return INAPPLICABLE;
  if (cell("correctness") === 1 || cell("pass") === 1) return 1;
  return +!(cell("output_chars") === 0 ||
    Object.keys(NON_ANSWERS).some((mark) => cell(mark) === 1));
}

/** The deciding metric first. */
export function measuresOf(verdict: Verdict, table: Table, examples: QueryRows[]): Measure[] {
  const { metrics, metric: deciding, versions, baseline } = verdict;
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
  const labels = scores.flatMap((score): Measure | [] => {
    const name = `${score.name}_label`;
    const given = table.column(name) ||
      examples.some(({ rows }) => rows.some((row) => Number.isFinite(numberIn(row[name]))));
    const of = ({ cell }: Numbered) => cell(name);
    return given ? { ...score, name, label: `${score.label} by a person`, of } : [];
  });
  const usage = ["latency_sec", "cost", "output_chars"]
    .filter((name) => table.column(name) && !scores.some((score) => score.name === name));
  return [
    ...scores,
    ...labels,
    { ...measure("answering", "answering"), direction: 1, format: formatPercent, of: answering },
    ...usage.map((name) => measure(name, "detail")),
  ];
}
