/** Finds failed and unscored answers, for the progress line and for notes under tables. */
import type { Row } from "../records.ts";
import { counted, formatCount, oneLine, truncate } from "../text/format.ts";
import { type Block, headline, table } from "./blocks.ts";

const MOST_REASONS = 3;
const REASON_LENGTH = 200;

interface Failure {
  kind: "failed" | "unscored";
  reason: string;
}

/** A score that does not apply to the query is no failure. */
export function failureOf(row: Row): Failure | undefined {
  if (row.error) return { kind: "failed", reason: String(row.error) };
  for (const column in row) {
    if (!column.endsWith("_reason") || column === "finish_reason" || !row[column]) continue;
    const metric = column.slice(0, -"_reason".length);
    if (row[metric] === null && row[`${metric}_applies`] !== 0) {
      return { kind: "unscored", reason: `no ${metric}: ${row[column]}` };
    }
  }
}

/** A summary of the failures. It is empty if nothing failed, or the records are not answers. */
export function failureBlocks(records: readonly object[]): Block[] {
  const rows = records as readonly Row[] & { incomplete?: string | null };
  const failures = rows.flatMap((row) => row.query_id ? failureOf(row) ?? [] : []);
  const blocks = rows.incomplete ? [headline(rows.incomplete, "warning")] : [];
  if (failures.length === 0) return blocks;
  const reasons = [...Map.groupBy(failures, ({ reason }) => reason)]
    .sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_REASONS)
    .map(([reason, { length }]) => [oneLine(truncate(reason, REASON_LENGTH)), formatCount(length)]);
  const summary = `${formatCount(failures.length)} of ${counted(rows.length, "answer")} failed ` +
    "or lack a score. They are blank, not 0, and running again asks only for what is missing.";
  return [...blocks, headline(summary, "warning"), table(["Commonest cause", "Answers"], reasons)];
}
