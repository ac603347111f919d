/** The columns that queries and results share: their names, and what their cells mean. */
import { createHash } from "node:crypto";
import { isBlank, isRecord, textOf } from "../tables/cells.ts";
import { structureOf } from "../tables/literals.ts";

/** Each column's aliases, in tiers: a later tier counts only if no earlier one matches. */
export const COMMON_NAMES = {
  question: [["user_input", "query", "user_query", "questions"], ["input"]],
  context: [["contexts", "retrieved_contexts", "retrieval_context"], ["reference_contexts"]],
  ground_truth: [[
    "ground_truths",
    "reference",
    "references",
    "reference_answer",
    "expected",
    "expected_answer",
    "expected_output",
    "correct_answer",
    "gold_answer",
    "ideal",
  ]],
  category: [],
} satisfies Record<string, string[][]>;

/** Langfuse, LangSmith and promptfoo keep a query's fields in one object, under one of these. */
export const INPUT_OBJECTS = ["input", "inputs", "vars"];

/** The ground truth of a query that has no answer. */
export const UNANSWERABLE = "I don't know";

/** GSM8K and its descendants give the working, and then the number. */
const AFTER_WORKING = /\s#### ?(-?\$?[\d.][\d,./]{0,40})\s*$/;

/** An id for a row that has none. */
export function contentId(content: unknown): string {
  return createHash("sha256").update(JSON.stringify(content)).digest("hex").slice(0, 12);
}

export const labelOf = (cell: unknown): string | undefined => textOf(cell).trim() || undefined;

/** How the cells of a query's standard columns are read. `undefined` leaves the field out. */
export const CELL_READERS = new Map<string, (cell: unknown, match?: string) => unknown>([
  ["question", (cell) => isBlank(cell) ? undefined : textOf(cell)],
  ["context", contextOf],
  ["ground_truth", groundTruthOf],
  ["id", labelOf],
  ["group", labelOf],
  ["category", labelOf],
]);

/** A context, with the passages of a list joined by blank lines. */
export function contextOf(cell: unknown): string | undefined {
  const passages = [withTextList(cell)].flat();
  return passages.filter((passage) => !isBlank(passage)).map(textOf).join("\n\n") || undefined;
}

/**
 * A ground truth, or several acceptable ones. Under `--match json` a list is the expected answer
 * itself, unless each of its items is the text of a JSON object.
 */
export function groundTruthOf(cell: unknown, match?: string): string | string[] | undefined {
  // An empty list is the right answer of an extractor that should find nothing.
  if (cell === "[]") return cell;
  if (match !== "json" || isRecord(cell)) cell = answersIn(structureOf(cell)) ?? cell;
  const list = withTextList(cell);
  const areSeveral = Array.isArray(list) &&
    (match === "json"
      ? list.length > 0 && list.every((item) => typeof item === "string" && item[0] === "{")
      : list.every((item) => item === null || typeof item !== "object"));
  const truths = (areSeveral ? list : [cell]).map((truth) => textOf(truth).trim()).filter(Boolean);
  return truths.length > 1 ? truths : truths[0];
}

/** A ground truth without the working that leads to it. */
export function withoutWorking<T>(truth: T): T | string {
  return (typeof truth === "string" ? AFTER_WORKING.exec(truth)?.[1] : undefined) ?? truth;
}

/** Whether a value is SQuAD's: an answer, or a list of them, beside its position in the context. */
export function isSpan(value: unknown): value is { text: unknown } {
  return isRecord(value) && "answer_start" in value;
}

/** Extracts the answers from the records that public data sets such as SQuAD wrap them in. */
function answersIn(value: unknown): unknown {
  if (isSpan(value)) return textOf(value.text) === "[]" ? UNANSWERABLE : value.text;
  if (Array.isArray(value) && value.length > 0 && value.every(isSpan)) {
    return value.map(({ text }) => text);
  }
  // TriviaQA.
  if (isRecord(value) && Array.isArray(value.aliases) && "normalized_aliases" in value) {
    return [...new Set([value.value, ...value.aliases])];
  }
}

/** A text such as `[1, 2]` may be a citation or an interval, so only a list of texts counts. */
function withTextList(cell: unknown): unknown {
  const list = structureOf(cell);
  return Array.isArray(list) && list.every((item) => typeof item === "string") ? list : cell;
}
