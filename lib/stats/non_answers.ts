/** Which replies answer nothing. They are faithful and cheap, and must earn nothing by it. */
import { type Metric, metricNamed } from "../metrics.ts";
import { tabulate } from "./descriptive.ts";
import { rangeWidth } from "./scale.ts";
import type { Setup } from "./setup.ts";
import { INAPPLICABLE, type Table } from "./table.ts";
import type { Miss } from "./verdict.ts";

/** What every version does this often belongs to the task or the log, such as a limit of one token. */
const BY_DESIGN = 0.9;

/** So many judged answers of one word speak for the rest of their version's. */
const VOUCHED_FROM = 10;

/** Each column is 1 or 0 for a row, and NaN on a query that is known to be unanswerable. */
export interface NonAnswers {
  all: Float64Array;
  /** Without the refusals that correctness has counted as wrong already. */
  unchecked: Float64Array;
  /** The answers of one word that nothing vouches for, and the non-answers. */
  doubtful: Float64Array;
  causeOf(row: number): Miss | undefined;
}

/** `null` where the rows say nothing of their answers. */
export function nonAnswersOf(
  { table, order, options: { metrics } }: Pick<Setup, "table" | "order"> & {
    options: { metrics: Metric[] };
  },
): NonAnswers | null {
  const unlessByDesign = (name: string) =>
    order.every((version) => table.values(version, name).length >= BY_DESIGN * table.count(version))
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

  const named = (name: string) => metricNamed(name, metrics);
  const [correct, pass, preferred] = ["correctness", "pass", "preference"]
    .map((name) => passesOf(table, named(name)));
  const own = isUsersOwn(metrics[0]) ? passesOf(table, metrics[0]) : () => undefined;
  const [answerable, evaded, oneWord] = ["answerable", "evaded", "is one_word"]
    .map((name) => table.column(name));
  const byRow = (isMarked: (row: number) => boolean) =>
    tabulate(table.size, (row) => answerable?.[row] === 0 ? NaN : Number(isMarked(row)));
  const judges = [correct, pass, preferred, own];

  const all = byRow((row) =>
    causeOf(row) !== undefined && !(declines(row) && judges.some((passes) => passes(row)))
  );
  const isTerse = (row: number) => oneWord?.[row] === 1;
  const isJudged = (row: number) =>
    evaded?.[row] === 0 || judges.some((passes) => passes(row) !== undefined);
  const { versionOfRow } = table;
  const judged = table.versions.list.map(() => 0);
  oneWord?.forEach((_, row) => isTerse(row) && isJudged(row) && judged[versionOfRow[row]]++);
  const isUnvouched = (row: number) => judged[versionOfRow[row]] < VOUCHED_FROM && !isJudged(row);
  return {
    all,
    causeOf,
    unchecked: byRow((row) => all[row] > 0 && !(declines(row) && correct(row) !== undefined)),
    doubtful: byRow((row) => all[row] > 0 || (isTerse(row) && isUnvouched(row))),
  };
}

/** Whether the user has said, with this metric, what a good answer is. Our own metrics say less. */
function isUsersOwn({ name, method, better }: Metric): boolean {
  if (name === "abstained") return better === "higher";
  return ["rubric", "pairwise", "function", "label"].includes(method) &&
    !["faithfulness", "tool_use"].includes(name);
}

/** Whether a row lies in the better half of the range, by its label or else its score, if it has one. */
function passesOf(table: Table, { name, range, better }: Metric) {
  const [labels, scores] = [table.column(`${name}_label`), table.column(name)];
  const middle = range ? range[0] + rangeWidth(range) / 2 : NaN;
  return (row: number): boolean | undefined => {
    const value = labels && labels[row] < INAPPLICABLE ? labels[row] : scores?.[row] ?? NaN;
    if (!range || !(value < INAPPLICABLE)) return;
    return better === "lower" ? value <= middle : value >= middle;
  };
}
