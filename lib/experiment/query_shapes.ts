/** Steps that normalise query sets from the forms that other tools and public benchmarks use. */
import type { Query } from "../records.ts";
import { isBlank, isRecord, quote, textOf } from "../tables/cells.ts";
import { findName, nameKey } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";
import type { Layout } from "../tables/record_table.ts";
import {
  CELL_READERS,
  COMMON_NAMES,
  groundTruthOf,
  INPUT_OBJECTS,
  isSpan,
  labelOf,
  UNANSWERABLE,
  withoutWorking,
} from "./fields.ts";

/** A query set that has been read by its columns' names alone. */
export interface Draft {
  queries: Query[];
  columns: string[];
  match?: string;
  /** A column's raw cells, one for each query, or an empty list if there is no such column. */
  cells(column: string): unknown[];
  /** Adds or replaces a column. `undefined` leaves a query as it is. */
  set(column: string, values: unknown[]): void;
  /** Whether the user's `columns` setting chose this column. */
  isChosen(column: string): boolean;
  fault(index: number, cause: string): Error;
}

/** SQuAD's own files: articles, their paragraphs, and the questions on each. */
export const ARTICLES: Layout = {
  fits: (record) => partsOf(partsOf(record, "paragraphs")[0], "qas").length > 0,
  rows: (articles) =>
    articles.flatMap((article) =>
      partsOf(article, "paragraphs").flatMap((paragraph) =>
        partsOf(paragraph, "qas").map((question) => ({
          ...article as Part,
          ...paragraph,
          ...question,
        }))
      )
    ).map(({ paragraphs: _, qas: __, ...row }) => row),
};

type Part = Record<string, unknown>;

function partsOf(record: unknown, field: string): Part[] {
  return isRecord(record) && Array.isArray(record[field]) ? record[field].filter(isRecord) : [];
}

/** Where a query's fields are nested in one object, turns each of them into a column. */
export function spreadInputs(draft: Draft): void {
  const column = INPUT_OBJECTS.find((name) => findName(name, draft.columns));
  const inputs = draft.cells(column ?? "").map(structureOf);
  if (!inputs.every((input) => isRecord(input) || isBlank(input))) return;
  const fields = [...new Set(inputs.flatMap((input) => Object.keys(input ?? {})))];
  if (fields.length > 1000) throw draft.fault(0, `${column} has over 1,000 different fields.`);
  const valuesOf = (field: string) => inputs.map((input) => (input as Part)?.[field]);
  const isQuestion = draft.cells("question")[0] === draft.cells(column ?? "")[0];

  for (const role of ["question", "context", "ground_truth"] as const) {
    const field = [role, ...COMMON_NAMES[role].flat()].map((name) => findName(name, fields))
      .find(Boolean);
    const isOpen = !draft.columns.includes(role) || (role === "question" && isQuestion);
    if (!field || !isOpen || draft.isChosen(role)) continue;
    // Among inputs, `reference` is more often something to read than the answer.
    if (role === "ground_truth" && (column !== "vars" || /^ref/i.test(field))) continue;
    draft.set(role, valuesOf(field).map((cell) => CELL_READERS.get(role)!(cell, draft.match)));
  }
  for (const field of fields) {
    const key = nameKey(field);
    if (key === "groundtruth" || key === "proto" || findName(field, draft.columns)) continue;
    const isLabel = key === "group" || key === "category";
    draft.set(field, isLabel ? valuesOf(field).map(labelOf) : valuesOf(field));
  }
}

/** Columns that the exports of production runs have, and data sets do not. */
const TRACE_COLUMNS = ["run_type", "trace_id", "dotted_order"];

/** The first of a pair is the ground truth only beside the second: `target` may be a language. */
const TRUTH_BESIDE = [
  ["target", "input"],
  ["targets", "inputs"],
  ["outputs", "inputs"],
  ["target", "choices"],
  ["answerKey", "choices"],
  ["label", "choices"],
  ["label", "endings"],
];

export function findTruth(draft: Draft): void {
  if (draft.columns.includes("ground_truth")) return;
  // A trace's outputs are what production answered, and are not a ground truth.
  if (TRACE_COLUMNS.some((name) => findName(name, draft.columns))) return;
  const [column] =
    TRUTH_BESIDE.find((names) => names.every((name) => findName(name, draft.columns))) ?? [];
  if (!column) return;
  const cells = draft.cells(column).map((cell) => column === "outputs" ? structureOf(cell) : cell);
  draft.set("ground_truth", cells.map((cell) => groundTruthOf(cell, draft.match)));
}

/** Strips the worked solution from the ground truth. The original column keeps it, for prompts. */
export function dropWorking({ queries }: Draft): void {
  for (const query of queries) query.ground_truth &&= withoutWorking(query.ground_truth);
}

/** An empty list of answers means unanswerable in SQuAD 2, and unlabelled in other sets. */
export function markUnanswerable(draft: Draft): void {
  const answers = draft.cells("ground_truth").map(structureOf);
  const isSquad = draft.columns.includes("is_impossible") ||
    answers.some((list) => Array.isArray(list) && isSpan(list[0]));
  const areListed = ["answers", "references", "ground_truths"].some((name) =>
    findName(name, draft.columns)
  );
  if (!isSquad && !areListed) return;
  answers.forEach((list, index) => {
    if (!Array.isArray(list) || list.length > 0) return;
    if (isSquad) draft.queries[index].ground_truth = UNANSWERABLE;
    else delete draft.queries[index].ground_truth;
  });
}

/** If the ground truth is a choice's index or letter, accepts that choice's text and letter. */
export function resolveChoices(draft: Draft): void {
  const column = ["choices", "options", "endings"].map((name) => findName(name, draft.columns))
    .find(Boolean);
  if (!column || draft.match === "json") return;
  const rows = draft.queries.flatMap((query, index) => {
    const cell = structureOf(query[column]);
    // ARC keeps the texts beside their labels.
    const { text: list, label } = isRecord(cell) ? cell : { text: cell, label: undefined };
    const truth = query.ground_truth;
    if (!Array.isArray(list) || list.some(isRecord) || typeof truth !== "string") return [];
    const texts = list.map((choice) => textOf(choice).trim());
    const labels = Array.isArray(label) ? label.map(textOf) : texts.map((_, i) => letterOf(i));
    return { query, index, cell, truth, texts, labels };
  });
  // The number 1 beside the choices "1" and "2" is an index, and the text "1" is a choice.
  const cells = draft.cells("ground_truth");
  const areSpeltOut = rows.every(({ index, cell, truth, texts }) =>
    Array.isArray(cell) && typeof cells[index] === "number"
      ? cell.includes(cells[index])
      : texts.includes(truth)
  );
  if (areSpeltOut) return;

  // pandas writes 1.0 in a column with gaps, and Hugging Face -1 for a label that is withheld.
  const numbered = rows.filter(({ truth, labels }) =>
    /^(-1|\d+)(\.0)?$/.test(truth) && !labels.includes(truth)
  );
  const inRange = numbered.filter(({ truth, texts }) => Number(truth) <= texts.length);
  const areIndexes = inRange.length > rows.length / 2;
  const first = areIndexes ? firstIndex(numbered, column, draft) : NaN;
  for (const { query, index, cell, truth, texts, labels } of rows) {
    const position = areIndexes && !labels.includes(truth)
      ? Number(truth) - first
      : labels.indexOf(truth);
    if (areIndexes && Array.isArray(cell)) query[column] = cell;
    if (areIndexes && Number(truth) === -1) delete query.ground_truth;
    else if (position in texts) {
      query.ground_truth = [texts[position], labels[position]].filter(Boolean);
    } else if (areIndexes && !(Number.isNaN(position) && texts.includes(truth))) {
      throw draft.fault(
        index,
        `the answer ${quote(truth)} is none of the ${texts.length} ${column}, which other rows ` +
          `count from ${first}.`,
      );
    }
  }
}

function letterOf(position: number): string {
  return position < 26 ? String.fromCharCode(65 + position) : "";
}

/** Whether indexes count from 0 or from 1. A wrong guess would corrupt every score. */
function firstIndex(
  rows: { index: number; truth: string; texts: string[] }[],
  column: string,
  draft: Draft,
): number {
  const labelled = rows.filter(({ truth }) => Number(truth) >= 0);
  if (labelled.length === 0 || labelled.some(({ truth }) => Number(truth) === 0)) return 0;
  if (labelled.some(({ truth, texts }) => Number(truth) === texts.length)) return 1;
  const [{ index, truth, texts }] = labelled;
  const [fromZero, fromOne] = [0, 1].map((first) => quote(texts[Number(truth) - first]));
  throw draft.fault(
    index,
    `the answer ${truth} is ${fromZero} if the ${column} count from 0, and ${fromOne} if from 1, ` +
      `and no row shows which. Write the answers as letters (A, B, …), or as the choice's text.`,
  );
}
