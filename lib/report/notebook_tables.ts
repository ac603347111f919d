/** Ways to look at records and verdicts. Each shows as a table at a cell's end, or when logged. */
import { join } from "node:path";
import type { Experiment } from "../experiment/experiment.ts";
import { shownPath } from "../experiment/folders.ts";
import { inputsIn } from "../experiment/imported_run.ts";
import { inputOf, inputParts, textOfTurn } from "../experiment/input.ts";
import { messagesFor } from "../experiment/messages.ts";
import type { Query, Row } from "../records.ts";
import { type Block, code, heading, paragraph, table } from "./blocks.ts";
import { formatCount, formatP, signed } from "../text/format.ts";
import { recordsTable, type TableOptions, withDisplay } from "./notebook.ts";
import { mainComparison } from "./main_comparison.ts";
import { differenceInterval, metricFormat } from "./metric_format.ts";
import { type ReportInput, reportSections, type Sections } from "./report.ts";
import { summaryBlocks } from "./summary.ts";
import { outcomePhrase } from "./wording/outcome.ts";
import { moments, orNull } from "../stats/descriptive.ts";
import type { Verdict } from "../stats/verdict.ts";

function shown(blocks: Block[]): Block[] {
  return withDisplay([...blocks], () => blocks);
}

/** The same records, which show as a table. */
export function asTable<T extends object>(records: readonly T[], options?: TableOptions): T[] {
  return withDisplay([...records], () => recordsTable(records, options));
}

/** The mean of `columns` for each value of `by`. Blanks are left out, not counted as 0. */
export function averages(
  rows: readonly Row[],
  columns: string[],
  by: string[] = ["version"],
): Record<string, unknown>[] {
  const groups = Map.groupBy(rows, (row) => JSON.stringify(by.map((column) => row[column])));
  const records = [...groups.values()].map((group) => {
    const meanOf = (column: string) =>
      orNull(moments(group.map((row) => row[column]).filter((v) => typeof v === "number")).mean);
    return Object.fromEntries([
      ...by.map((column) => [column, group[0][column] ?? null]),
      ["answers", group.length],
      ...columns.map((column) => [column, meanOf(column)]),
    ]);
  });
  return withDisplay(records, () => recordsTable(records, { limit: 40 }, rows));
}

/** One row per query, with its input and a column for each version's first answer. */
export function sideBySide(
  rows: readonly Row[],
  options?: TableOptions,
): Record<string, unknown>[] {
  const records = [...Map.groupBy(rows, (row) => row.query_id).values()].map((group) => {
    const { query_id, ground_truth } = group[0];
    const input = inputParts(inputOf({ ...inputsIn(group[0]), id: query_id }))
      .map(({ name, text }) => [name, text]);
    const answers = [...Map.groupBy(group, (row) => row.version)]
      .map(([version, [first]]) => [version, first.error ? "(failed)" : first.answer]);
    return { query_id, ...Object.fromEntries(input), ground_truth, ...Object.fromEntries(answers) };
  });
  return withDisplay(records, () => recordsTable(records, options, rows));
}

/** What each version sends to its model for one query. */
export function filledPrompts({ versions }: Experiment, query: Query): Block[] {
  return shown(versions.flatMap((version) => {
    const { name } = version;
    if (version.kind === "function") {
      return [paragraph(name, " is an app: it gets the whole query.")];
    }
    return messagesFor(version)(query).flatMap((turn) => [
      heading(`${name}: ${turn.role} message`, 3),
      code(textOfTurn(turn)),
    ]);
  }));
}

/** Several verdicts, a line each, under the labels given. */
export function compareVerdicts(verdicts: Record<string, Verdict>): Block[] {
  const rows = Object.entries(verdicts).map(([label, verdict]) => {
    const { difference, interval, p } = mainComparison(verdict);
    const change = (value: number | null | undefined) => signed(value, metricFormat(verdict));
    const answers = verdict.order.reduce((sum, name) => sum + verdict.versions[name].answers, 0);
    return [
      label,
      formatCount(answers),
      change(difference),
      differenceInterval(verdict, interval),
      formatP(p),
      outcomePhrase(verdict),
    ];
  });
  return shown([table(["", "Answers", "Difference", "Interval", "p", "Outcome"], rows)]);
}

/** Gives an analysis and its verdict a display, titled in a notebook as it may hold several. */
export function withSummary<T extends ReportInput & { out: string }>(analysis: T): T {
  const { verdict, facts, out } = analysis;
  const blocks = (): Block[] => summaryBlocks(analysis);
  const named = (): Block[] => [
    heading(`Verdict: ${facts.name}`),
    ...blocks(),
    paragraph("Report: ", { code: shownPath(join(out, "report.html")) }),
  ];
  withDisplay(verdict, blocks, named);
  return withDisplay(analysis, blocks, named);
}

/** One section of the whole report, with its charts. */
export async function reportSection(analysis: ReportInput, name: keyof Sections): Promise<Block[]> {
  return shown((await reportSections(analysis))[name]);
}
