/** Presents results made elsewhere, in files or in an array, as a `Run`. */
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import type { Query, QueryRows, Row } from "../records.ts";
import { ANSWER_COLUMNS, QUERY_COLUMNS, type Run } from "../store/run.ts";
import { textOf } from "../tables/cells.ts";
import { sourceName } from "../tables/read.ts";
import { listed } from "../text/format.ts";
import { stemOf } from "./experiment.ts";
import { shownPath } from "./folders.ts";
import { likelyInputColumns, withInputScope } from "./input.ts";
import { readResults, type ResultOptions } from "./results.ts";
import { defaultOut } from "./series.ts";
import type { Settings } from "./settings.ts";

/** How release 0.1.0 wrote, in its CSV, that a score does not apply. */
const OLD_NOT_APPLICABLE = "not applicable: no context";

/** `numeric` names the scores to read, beside those that the rows describe. */
export function importedRun(
  { results, name, out, columns, match }: Settings,
  { numeric = [], require = [] }: Pick<ResultOptions, "numeric" | "require">,
): Run {
  if (!results) throw new InputError("--results is needed: the file with the answers.");
  const paths = [results].flat().filter((path) => typeof path === "string");
  const sources = paths.length > 0 ? paths.map((path) => shownPath(path)) : [results as object[]];
  const versions = paths.length > 1 ? versionsOfFiles(sources as string[]) : undefined;
  if (versions) require = require.filter((column) => column !== "version");
  const options = { columns, match, numeric, require };

  async function eachRow(visit: (row: Row) => void, only?: Set<string>): Promise<string[]> {
    const all: string[] = [];
    const checkRowOrder = versions && !only ? rowOrderChecker() : undefined;
    for (const [index, source] of sources.entries()) {
      const version = versions?.[index];
      const named = new Set<string>();
      let place = 0;
      const read = await readResults(source, { ...options, version, only }, (row) => {
        if (row.faithfulness_reason === OLD_NOT_APPLICABLE) row.faithfulness_applies = 0;
        checkRowOrder?.(row, ++place, sourceName(source));
        if (version && index === 0) named.add(row.version);
        visit(row);
      });
      all.push(...read.columns);
      // The first file is the baseline, whatever it calls its version.
      if (named.size === 1) run.versions = [...named];
    }
    return [...new Set(all)];
  }

  name ??= paths.length > 0 ? paths.map(stemOf).join("-vs-") : "results";
  const run: Run = {
    name,
    out: out ?? defaultOut(name, paths.join("\n") || name),
    shown: listed(sources.map(sourceName)),
    eachRow,
    async queries(ids) {
      const rows: Row[] = [];
      // Clone the row: its strings are views of a chunk of the file, and would keep it in memory.
      await eachRow((row) => rows.push(paths.length > 0 ? structuredClone(row) : row), ids);
      return byQuery(rows);
    },
  };
  return run;
}

/** Rows without ids are paired by position, so the files must agree on each row's question. */
function rowOrderChecker(): (row: Row, place: number, file: string) => void {
  const firsts = new Map<number, { file: string; question: string }>();
  return (row, place, file) => {
    if (!row.question || row.query_id !== `${place}`) return;
    const question = hashOf(row.question.trim());
    const first = firsts.getOrInsert(place, { file, question });
    if (first.question === question) return;
    throw new InputError(
      `${first.file} and ${file} have different questions as query ${place}, so their rows cannot ` +
        "be paired. Give each query one id in every file, or put the rows in the same order.",
    );
  };
}

/** Names each file's version after the file or, if two files have one name, after its path. */
function versionsOfFiles(paths: string[]): string[] {
  const twice = paths.find((path, index) => paths.indexOf(path) < index);
  if (twice) throw new InputError(`--results names ${twice} twice.`);
  const stems = paths.map(stemOf);
  return new Set(stems).size === stems.length ? stems : paths;
}

/** Groups rows by query. A query's fields are those its rows share, except answers and scores. */
export function byQuery(rows: Row[]): QueryRows[] {
  const groups = [...Map.groupBy(rows, (row) => row.query_id)];
  const agree = (rows: Row[], column: string) =>
    rows.every((row) => textOf(row[column]) === textOf(rows[0][column]));
  // A column read under an alias, as `output` is for `answer`, appears under both names.
  const repeats = (column: string, other: string) =>
    rows.every((row) => !(column in row) || textOf(row[column]) === textOf(row[other]));
  // A column that differs between the rows of any one query describes the answer, in every query.
  const isInput = (column: string) =>
    QUERY_COLUMNS.includes(column as never) ||
    groups.every(([, rows]) => agree(rows, column)) &&
      !ANSWER_OR_SCORE_COLUMNS.values().some((other) => repeats(column, other));
  // A column with one value for each version, such as the prompt, would unblind the judge.
  const byVersion = [...Map.groupBy(rows, (row) => row.version).values()];
  const tellsVersion = (column: string) =>
    !agree(rows, column) && byVersion.every((own) => own.length > 1 && agree(own, column));
  const [inputs, blind] = [new Map<string, boolean>(), new Map<string, boolean>()];
  return groups.map(([id, rows]) => {
    const shared = Object.entries(inputsIn(rows[0]))
      .filter(([column]) => inputs.getOrInsertComputed(column, isInput) && agree(rows, column));
    const query = { ...Object.fromEntries(shared), id };
    const columns = likelyInputColumns(query).filter((column) =>
      blind.getOrInsertComputed(column, (column) => column === "context" || !tellsVersion(column))
    );
    return { query: withInputScope(query, { columns }), rows };
  });
}

const ANSWER_OR_SCORE_COLUMNS = new Set([
  ...ANSWER_COLUMNS.filter((column) => !QUERY_COLUMNS.includes(column as never)),
  ...["faithfulness", "correctness", "score", "pass", "abstained", "evaded", "copied"],
  ...["answerable", "judge_cost", "valid_json", "steps"],
]);
const METRIC_SUFFIX =
  /_(reason|applies|scale|label|skipped|claims|disagreed|expected|given|fields|by)$/;

/** The query as one of its rows has it: in a log, the rows of one id may differ in their inputs. */
export function queryOfRow(row: Row, query: Query): Query {
  const addsNothing = Object.keys(row)
    .every((column) => ANSWER_OR_SCORE_COLUMNS.has(column) || row[column] === query[column]);
  return addsNothing ? query : { ...query, ...inputsIn(row), context: query.context };
}

/** The fields of a row that describe its query, without scores or clues to the version. */
export function inputsIn(row: Row): Partial<Query> {
  const isMetric = (column: string) =>
    ANSWER_OR_SCORE_COLUMNS.has(column) || `${column}_scale` in row;
  const inputs = Object.keys(row).filter((column) =>
    row[column] !== null && row[column] !== undefined && !isMetric(column) &&
    !isMetric(column.replace(METRIC_SUFFIX, ""))
  );
  return Object.fromEntries(inputs.map((column) => [column, row[column]]));
}
