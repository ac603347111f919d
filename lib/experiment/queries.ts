/** Reads and validates the query file. */
import { InputError } from "../errors.ts";
import type { Query } from "../records.ts";
import { isBlank, quote, textOf } from "../tables/cells.ts";
import {
  findName,
  nameKey,
  requireColumns,
  resolveColumns,
  vocabularyOf,
} from "../tables/columns.ts";
import { LIMITS } from "../tables/limits.ts";
import { readTable, sourceName } from "../tables/read.ts";
import { CONVERSATION } from "./conversation.ts";
import { CELL_READERS, COMMON_NAMES, contentId } from "./fields.ts";
import { readAssertions, WITH_DEFAULT_TEST } from "./promptfoo_tests.ts";
import {
  ARTICLES,
  type Draft,
  dropWorking,
  findTruth,
  markUnanswerable,
  resolveChoices,
  spreadInputs,
} from "./query_shapes.ts";
import { findConversations } from "./traces.ts";

export interface QueryOptions {
  /** The file's name for a column, such as `{ question: "user_input" }`. */
  columns?: Record<string, string>;
  /** The `--match` setting. Under `json`, a list is one ground truth and not several. */
  match?: string;
}

const NAMES = {
  id: [["query_id", "question_id", "qid"]],
  ...COMMON_NAMES,
  ground_truth: [...COMMON_NAMES.ground_truth, ["answer", "answers"]],
  group: [],
  must_pass: [],
};

const MAX_ROWS = 1_000_000;

/** These steps run after the ids are derived, so that adding a step changes no id. */
const SHAPES = [
  spreadInputs,
  findConversations,
  findTruth,
  dropWorking,
  markUnanswerable,
  resolveChoices,
  readAssertions,
  readMustPass,
];

export interface QuerySet {
  queries: Query[];
  /** The columns that prompts may use. */
  columns: string[];
  /** False when the file has no ids, so that they were derived from each row's content. */
  hasIds: boolean;
}

/** Reads and validates queries from a file or from records. */
export async function readQueries(
  source: string | object[],
  options: QueryOptions = {},
): Promise<QuerySet> {
  const file = sourceName(source);
  const vocabulary = vocabularyOf(NAMES, options.columns);
  const batches = await Array.fromAsync(
    readTable(source, {
      vocabulary,
      maxBytes: LIMITS.wholeBytes,
      maxRows: MAX_ROWS,
      layouts: [ARTICLES, WITH_DEFAULT_TEST],
    }),
  );
  const { header } = batches.at(-1)!;
  const positions = resolveColumns(header, vocabulary, Object.keys(NAMES), file);
  const columns = [...positions.keys()];
  requireColumns([], options.columns, { header, columns, file });
  const readers = [...positions].map(([name, position]) => {
    // `{retrieved_contexts}` must give the same text as `{context}`.
    const role = [name, ...CELL_READERS.keys()]
      .find((role) => CELL_READERS.has(role) && positions.get(role) === position);
    const read = CELL_READERS.get(role ?? "") ?? ((cell) => cell);
    return (cells: unknown[]) => [name, read(cells[position], options.match)];
  });

  const queries: Query[] = [];
  const placeOfId = new Map<string, () => string>();
  const deriveId = idDeriver(positions);
  for (const { rows, place } of batches) {
    rows.forEach((cells, index) => {
      const fault = (cause: string) => new InputError(`${file}, ${place(index)}: ${cause}`);
      const fields = readers.map((read) => read(cells));
      const query: Query = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
      if (!positions.has("id")) query.id = deriveId(query);
      if (query.id === undefined) throw fault("the id is blank.");
      if (positions.has("question") && query.question === undefined) {
        throw fault(`the question (column ${quote(header[positions.get("question")!])}) is blank.`);
      }
      const earlier = placeOfId.get(query.id);
      if (earlier) {
        throw fault(`the id ${quote(query.id)} repeats that of ${earlier()}. Give each its own.`);
      }
      placeOfId.set(query.id, () => place(index));
      queries.push(query);
    });
  }
  const hasIds = positions.has("id");
  if (!hasIds) columns.unshift("id");

  const rows = batches.flatMap((batch) => batch.rows);
  const draft: Draft = {
    queries,
    columns,
    match: options.match,
    cells(column) {
      const position = positions.get(findName(column, columns) ?? "");
      return position === undefined ? [] : rows.map((cells) => cells[position]);
    },
    set(column, values) {
      if (!columns.includes(column)) columns.push(column);
      values.forEach((value, index) => {
        if (value !== undefined) queries[index][column] = value;
      });
    },
    isChosen: (column) => Boolean(findName(column, Object.keys(options.columns ?? {}))),
    fault: (index, cause) =>
      new InputError(`${file}, ${placeOfId.get(queries[index].id)!()}: ${cause}`),
  };
  for (const complete of SHAPES) complete(draft);
  return { queries, columns, hasIds };
}

const MARKED = /^(1(\.0)?|true|yes|y|x|✓|✔)$/i;
const UNMARKED = /^(|0(\.0)?|false|no|n|-)$/i;

function readMustPass(draft: Draft): void {
  if (!draft.columns.includes("must_pass")) return;
  draft.queries.forEach((query, index) => {
    const mark = textOf(query.must_pass).trim();
    if (MARKED.test(mark)) query.must_pass = true;
    else if (UNMARKED.test(mark)) delete query.must_pass;
    else throw draft.fault(index, `must_pass is ${quote(mark)}. Write yes, no or nothing.`);
  });
}

/** Words that are common in the name of a column that holds the right answers. */
const TRUTH_LIKE =
  /answer|label|target|gold|truth|true|expect|correct|solution|result|class|intent|sentiment|summary|translation|highlights|ответ|答案/i;

/**
 * The columns that might hold the ground truth, for a set that has none, by their names.
 * `used` names the columns that the prompts show to the model.
 */
export function truthCandidates(
  { queries, columns }: { queries: Query[]; columns: string[] },
  used: string[] = [],
): string[] {
  const taken = [...Object.keys(NAMES), ...Object.values(NAMES).flat(2), CONVERSATION, ...used];
  return columns.filter((name) => TRUTH_LIKE.test(name) && !findName(name, taken))
    .filter((name) => queries.some((query) => !isBlank(query[name]))).slice(0, 10);
}

/**
 * Derives ids from content, so that adding or moving rows keeps paid answers. The ground truth
 * is left out of the id, so that correcting it keeps them too.
 */
function idDeriver(positions: Map<string, number>): (query: Query) => string {
  const inputs = [...positions.keys()]
    .filter((name) => positions.get(name) !== positions.get("ground_truth"))
    .map((name) => [nameKey(name), name])
    .sort();
  const copies = new Map<string, number>();
  return (query) => {
    const cells = inputs.map(([key, name]) => [key, textOf(query[name])]);
    const id = contentId(cells.filter(([, text]) => text !== ""));
    const copy = (copies.get(id) ?? 0) + 1;
    copies.set(id, copy);
    return copy === 1 ? id : `${id}-${copy}`;
  };
}
