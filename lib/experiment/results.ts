/** Results made elsewhere: a service's log, another tool's output, or our own CSV. */
import { InputError } from "../errors.ts";
import { describedIn } from "../metrics.ts";
import type { Row } from "../records.ts";
import type { Batch } from "../tables/batch.ts";
import { isBlank, isRecord, quote, textOf } from "../tables/cells.ts";
import { requireColumns, resolveColumns, vocabularyOf } from "../tables/columns.ts";
import { restoreText } from "../tables/csv.ts";
import { LIMITS } from "../tables/limits.ts";
import { NumberError, type NumberKind, NumberReader } from "../tables/numbers.ts";
import { readTable, sourceName } from "../tables/read.ts";
import { COMMON_NAMES, contextOf, groundTruthOf, withoutWorking } from "./fields.ts";
import { inspectResults } from "./inspect_results.ts";
import { promptfooResults } from "./promptfoo_results.ts";
import type { QueryOptions } from "./queries.ts";
import { BARE_COMPLETIONS, completionIn, pathOfLongestText } from "./results_completions.ts";

export interface ResultOptions extends QueryOptions {
  /** The names of score columns to read, besides the standard ones and those the rows describe. */
  numeric?: string[];
  /** Columns that must exist. Otherwise `query_id` is the row's number. */
  require?: string[];
  /** The version of every row, if the file has no such column. By default `v1`. */
  version?: string;
  /** Reads only the rows of these query ids. */
  only?: Set<string>;
}

const MAX_ROWS = 50_000_000;

const NUMBERS = new Map<string, NumberKind>([
  ["prompt_tokens", "count"],
  ["completion_tokens", "count"],
  ["output_chars", "count"],
  ["round", "count"],
  ["cost", "dollars"],
  ["uncached_cost", "dollars"],
  ["judge_cost", "dollars"],
  ["latency_sec", "any"],
  ["faithfulness", "any"],
  ["correctness", "any"],
  ["abstained", "any"],
  ["answerable", "any"],
  ["evaded", "any"],
  ["copied", "any"],
  ["must_pass", "any"],
  ["valid_json", "any"],
]);

/** Numbers that describe the query or the call, and so hold whether or not it was answered. */
const NOT_MEASURED = /^(round|answerable|must_pass)$|_applies$/;

const NAMES: Record<string, string[][]> = {
  // In a batch's output, `id` is the provider's and `custom_id` the user's.
  query_id: [["custom_id"], ["id"], ["question_id", "qid", "request_id"], ["user_id"]],
  version: [["variant", "prompt_version", "arm"]],
  answer: [["response", "actual_output"], ["output", "completion"]],
  ...COMMON_NAMES,
  // One user's requests are related, and counting them as independent makes false winners.
  group: [["user_id"]],
  error: [],
  finish_reason: [],
  model: [],
  ...Object.fromEntries([...NUMBERS.keys()].map((name) => [name, []])),
  prompt_tokens: [["input_tokens"]],
  completion_tokens: [["output_tokens"]],
  cost: [["cost_usd"]],
};

/** Calls `onRow` for each row. CSV, JSON Lines and Parquet are streamed. A blank is `null`. */
export async function readResults(
  source: string | object[],
  options: ResultOptions,
  onRow: (row: Row) => void,
): Promise<{ columns: string[] }> {
  const { require: required = [] } = options;
  const numeric = numericColumnsOf(options.numeric ?? []);
  const file = sourceName(source);
  const names = { ...Object.fromEntries(numeric.map((name) => [name, []])), ...NAMES };
  const vocabulary = vocabularyOf(names, options.columns);
  const layouts = [
    promptfooResults(options.version),
    inspectResults(options.version),
    BARE_COMPLETIONS,
  ];
  const reading = { maxBytes: LIMITS.streamBytes, maxRows: MAX_ROWS, layouts };

  let header: string[] = [];
  let positions = new Map<string, number>();
  let toRow!: RowReader;
  let count = 0;
  /** Columns that come from inside a completion, and so are not in the header. */
  const found = new Set<string>();
  const check = (needed: string[], mapping?: Record<string, string>) =>
    requireColumns(needed, mapping, { header, columns: [...positions.keys()], file });

  for await (const batch of readTable(source, { vocabulary, ...reading })) {
    if (batch.header !== header) {
      header = batch.header;
      const resolved = resolveColumns(header, vocabulary, required, file);
      checkSameMeaning(positions, resolved, header, file);
      positions = resolved;
      // A log scored on a sample may show its metric only on a later line.
      if (batch.delimited) check(required, options.columns);
      else check(required.filter((name) => name === "query_id" || name === "version"));
      toRow = rowReader(positions, batch, options, file, found);
    }
    for (let index = 0; index < batch.rows.length; index++) {
      const row = toRow(batch, index, ++count);
      if (row) onRow(row);
    }
  }
  check(required, options.columns);
  return { columns: [...new Set([...columnsOf(positions), ...found])] };
}

function numericColumnsOf(metrics: string[]): string[] {
  return metrics.flatMap((metric) => [metric, `${metric}_applies`, `${metric}_label`]);
}

function columnsOf(positions: Map<string, number>): string[] {
  const derived = positions.has("answer") ? ["output_chars"] : [];
  return [...new Set(["query_id", "version", ...positions.keys(), ...derived])];
}

/** Throws if a field that appears later would replace one that earlier rows were read from. */
function checkSameMeaning(
  before: Map<string, number>,
  after: Map<string, number>,
  header: string[],
  file: string,
): void {
  for (const [name, position] of before) {
    if (after.get(name) === position) continue;
    throw new InputError(
      `${file}: ${quote(header[position])} was read as "${name}", but later lines have another ` +
        `field that could be. Choose in the settings: columns: { ${name}: NAME }`,
    );
  }
}

type RowReader = (batch: Batch, index: number, ordinal: number) => Row | undefined;

/** Settles once how each column is read, since a log may have millions of rows. */
function rowReader(
  positions: Map<string, number>,
  sample: Batch,
  options: ResultOptions,
  file: string,
  found: Set<string>,
): RowReader {
  const { numeric = [], only, version = "v1" } = options;
  const first = Object.fromEntries(sample.header.map((name, at) => [name, sample.rows[0][at]]));
  const named = numericColumnsOf([...numeric, ...describedIn(first).map(({ name }) => name)]);
  const kindOf = (name: string) => NUMBERS.get(name) ?? (named.includes(name) ? "any" : undefined);
  const cellsOf = (name: string) =>
    sample.rows.slice(0, 500).map((row) => row[positions.get(name)!]);
  const allNumbers = [...positions.keys()].filter(kindOf).flatMap(cellsOf);
  const fields = [...positions].map(([name, position]) => {
    const kind = kindOf(name);
    const numbers = kind && new NumberReader(kind, cellsOf(name), allNumbers);
    return { name, position, numbers, read: textReader(name, sample.delimited, options.match) };
  });
  const blank: Record<string, unknown> = Object.fromEntries(
    columnsOf(positions).map((name) => [name, name === "version" ? version : null]),
  );
  const ids = fields.find(({ name }) => name === "query_id");

  const measured = fields.filter(({ name, numbers }) => numbers && !NOT_MEASURED.test(name));
  const answerAt = positions.get("answer");
  const scoresText = options.require?.includes("answer") && options.match !== "json";

  /** Takes the answer out of an API response, so that the wrapper is never scored as the answer. */
  function unwrapAnswer(row: Row, cell: unknown, fault: (cause: string) => Error): void {
    const completion = completionIn(cell);
    if (completion) {
      // The response's original column would otherwise count as an input, and reach the judge.
      for (const { name, position } of fields) {
        if (position === answerAt) row[name] = completion.answer;
      }
      for (const [name, value] of Object.entries(completion)) {
        row[name] ??= value;
        found.add(name);
      }
    } else if (scoresText && typeof cell === "object" && [cell].flat().some(isRecord)) {
      const { path } = pathOfLongestText(cell, sample.header[answerAt!]);
      throw fault(
        `the answer is a record, and no chat completion: ${quote(cell)}. Name its ` +
          `text, as in --columns answer=${path}. If the record is the answer, give --match json.`,
      );
    }
  }

  return (batch, index, ordinal) => {
    const cells = batch.rows[index];
    if (only && ids && !only.has(ids.read(cells[ids.position]) as string)) return;
    const row = { ...blank } as Row;
    const fault = (cause: string) => new InputError(`${file}, ${batch.place(index)}: ${cause}`);
    for (const { name, position, numbers, read } of fields) {
      try {
        row[name] = numbers ? numbers.read(cells[position]) : read(cells[position]);
      } catch (error) {
        if (!(error instanceof NumberError)) throw error;
        const hint = name.endsWith("_label") ? " If that is no person's score, rename it." : "";
        throw fault(`${name} ${quote(cells[position])} ${error.message}.${hint}`);
      }
    }
    if (!ids) row.query_id = String(ordinal);
    if (row.query_id === null) throw fault("the query_id is blank.");
    if (row.version === null) throw fault("the version is blank.");
    if (answerAt !== undefined) unwrapAnswer(row, cells[answerAt], fault);
    if (typeof row.error === "string" && isBlank(row.answer)) {
      // Logs give a failed call the score 0 and the cost 0, but it has neither.
      for (const { name } of measured) row[name] = null;
      if (answerAt !== undefined) row.answer = null;
    }
    // CSV writes an empty answer and a missing one alike, but only the first has a length.
    if (row.answer === null && row.output_chars === 0) row.answer = "";
    if (typeof row.answer === "string") row.output_chars ??= row.answer.length;
    return row;
  };
}

/** How logs say that nothing went wrong. */
const NO_ERROR = /^(|false|0|null|none|nan)$/i;

function textReader(name: string, delimited = false, match?: string): (cell: unknown) => unknown {
  const kept = delimited
    ? (cell: unknown) => restoreText(cell as string) || null
    : (cell: unknown) => cell ?? null;
  switch (name) {
    case "query_id":
    case "version":
    case "group":
    case "category":
      return (cell) => detached(textOf(kept(cell)).trim()) || null;
    case "context":
      return (cell) => contextOf(kept(cell)) ?? null;
    case "ground_truth":
      return (cell) => withoutWorking(groundTruthOf(kept(cell), match)) ?? null;
    case "error":
      return (cell) => NO_ERROR.test(textOf(cell)) ? null : textOf(kept(cell));
    case "answer":
    case "question":
    case "finish_reason":
    case "model":
      return delimited ? kept : (cell) => kept(cell) === null ? null : textOf(cell);
    default:
      return kept;
  }
}

/**
 * V8 keeps a substring of 13 characters or more as a view of its parent. The statistics hold on to
 * every id, and without this copy they would hold the whole file.
 */
function detached(text: string): string {
  return text.length < 13 ? text : (" " + text).slice(1);
}
