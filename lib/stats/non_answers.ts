/** Finds replies that answer nothing. They look faithful and cheap, which must not be rewarded. */
import { type Metric, metricNamed } from "../metrics.ts";
import { countsOf, indexesWhere, tabulate } from "./descriptive.ts";
import { POLICY } from "./policy.ts";
import { isInBetterHalf } from "./scale.ts";
import { INAPPLICABLE, type Table } from "./table.ts";
import type { Check, Miss } from "./verdict.ts";

/** Each column is 1 or 0 for a row, and NaN on a query that is known to be unanswerable. */
export interface NonAnswers {
  all: Float64Array;
  /** Marks the one-word replies that no scorer has confirmed to be answers. */
  oneWord: Float64Array;
  missesOf(version: string): Check["missed"];
}

/** Marks the non-answers. Returns `null` if no column could reveal any. */
export function nonAnswersOf(table: Table, order: string[], metrics: Metric[]): NonAnswers | null {
  const unlessByDesign = (name: string) =>
    order.every((version) =>
        table.values(version, name).length >= POLICY.byDesign * table.count(version)
      )
      ? null
      : table.column(name);
  const causes = Object.entries({
    failed: table.column("is failed"),
    cut_by_default: table.column("is cut_by_default"),
    cut_off: unlessByDesign("is cut_off"),
    empty: unlessByDesign("is empty"),
    copied: table.column("copied"),
    declined: table.column("abstained"),
    evaded: table.column("evaded"),
  }).filter(([, column]) => column !== null) as [Miss, Float64Array][];
  if (causes.length === 0) return null;
  const causeOf = (row: number) => causes.find(([, column]) => column[row] > 0)?.[0];
  const declines = (row: number) => ["declined", "evaded"].includes(causeOf(row)!);

  // A refusal is no fault if one of these metrics passes it.
  const judges = ["correctness", "pass", "preference"].map((name) => metricNamed(name, metrics))
    .concat(metrics.slice(0, 1).filter(isUsersOwn))
    .map((metric) => passesOf(table, metric));
  const [answerable, evaded, oneWord] = ["answerable", "evaded", "is one_word"]
    .map((name) => table.column(name));
  const byRow = (isMarked: (row: number) => boolean) =>
    tabulate(table.size, (row) => answerable?.[row] === 0 ? NaN : Number(isMarked(row)));

  const all = byRow((row) =>
    causeOf(row) !== undefined && !(declines(row) && judges.some((passes) => passes(row)))
  );
  const isTerse = (row: number) => oneWord?.[row] === 1;
  const isJudged = (row: number) =>
    evaded?.[row] === 0 || judges.some((passes) => passes(row) !== undefined);
  const { versionOfRow } = table;
  const judged = table.versions.list.map(() => 0);
  oneWord?.forEach((_, row) => isTerse(row) && isJudged(row) && judged[versionOfRow[row]]++);
  const isUntrusted = (row: number) =>
    judged[versionOfRow[row]] < POLICY.trustedFrom && !isJudged(row);
  const missed = indexesWhere(all, (mark) => mark > 0);
  const missesOf = (version: string) =>
    Object.fromEntries(countsOf(table.rowsOf(version, missed).map((row) => causeOf(row)!)));
  return { all, missesOf, oneWord: byRow((row) => !all[row] && isTerse(row) && isUntrusted(row)) };
}

/** Whether this metric is the user's own definition of a good answer, unlike a built-in one. */
function isUsersOwn({ name, method, better }: Metric): boolean {
  if (name === "abstained") return better === "higher";
  return ["rubric", "pairwise", "function", "label"].includes(method) &&
    !["faithfulness", "tool_use"].includes(name);
}

/** Tests whether a row's label, or else its score, is in the better half of the metric's range. */
function passesOf(table: Table, metric: Metric) {
  const [labels, scores] = [table.column(`${metric.name}_label`), table.column(metric.name)];
  return (row: number): boolean | undefined => {
    const value = labels && labels[row] < INAPPLICABLE ? labels[row] : scores?.[row] ?? NaN;
    return metric.range && value < INAPPLICABLE ? isInBetterHalf(metric, value) : undefined;
  };
}
