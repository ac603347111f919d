/** The query file. */
import { InputError } from "../errors.ts";
import type { Query } from "../records.ts";
import { contentId, contextOf, groundTruthOf, isBlank, quote, textOf } from "../tables/cells.ts";
import {
  COMMON_NAMES,
  nameKey,
  requireColumns,
  resolveColumns,
  vocabularyOf,
} from "../tables/columns.ts";
import { LIMITS } from "../tables/limits.ts";
import { readTable, sourceName } from "../tables/read.ts";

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
};

export interface QuerySet {
  queries: Query[];
  /** What prompts may use. */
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
    readTable(source, { vocabulary, maxBytes: LIMITS.wholeBytes, maxRows: LIMITS.queries }),
  );
  const { header } = batches.at(-1)!;
  const positions = resolveColumns(header, vocabulary, Object.keys(NAMES), file);
  const columns = [...positions.keys()];
  requireColumns([], options.columns, { header, columns, file });
  const readers = cellReaders(positions, options.match);

  const queries: Query[] = [];
  const placeOfId = new Map<string, () => string>();
  const deriveId = idDeriver(positions);
  for (const { rows, place } of batches) {
    rows.forEach((cells, index) => {
      const fault = (cause: string) => new InputError(`${file}, ${place(index)}: ${cause}`);
      const fields = readers.map(({ name, position, read }) => [name, read(cells[position])]);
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
  return { queries, columns: hasIds ? columns : ["id", ...columns], hasIds };
}

/** How each column's cells are read. `undefined` leaves the field out. */
function cellReaders(positions: Map<string, number>, match?: string) {
  type Read = (cell: unknown) => unknown;
  const label: Read = (cell) => textOf(cell).trim() || undefined;
  const standard = new Map<string, Read>([
    ["question", (cell) => isBlank(cell) ? undefined : textOf(cell)],
    ["context", contextOf],
    ["ground_truth", (cell) => groundTruthOf(cell, match)],
    ["id", label],
    ["group", label],
    ["category", label],
  ]);
  return [...positions].map(([name, position]) => {
    // `{retrieved_contexts}` must give the same text as `{context}`.
    const role = standard.has(name)
      ? name
      : [...standard.keys()].find((role) => positions.get(role) === position);
    return { name, position, read: role ? standard.get(role)! : (cell: unknown) => cell };
  });
}

/**
 * Ids from content, so that adding or moving rows keeps the others' paid answers. The ground truth
 * is left out, so that correcting it does too.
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
