/** What the cells of a row mean to the statistics. */
import type { Row } from "../records.ts";

export function isEmptyCell(cell: unknown): cell is null | undefined | "" {
  return cell === undefined || cell === null || cell === "" ||
    (Array.isArray(cell) && cell.length === 0);
}

/** `applies` is the row's cell `<metric>_applies`. */
export function doesNotApply(row: Row, metric: string, applies: unknown): boolean {
  if (!isEmptyCell(applies)) return !Number(applies);
  return metric === "correctness" && row.ground_truth !== undefined &&
    isEmptyCell(row.ground_truth);
}

const WORDS = new Map(
  Object.entries({ true: 1, false: 0, yes: 1, no: 0, "": NaN, nan: NaN, null: NaN }),
);

/** Reads a cell as a number. A blank is NaN, and what is no number or boolean is `null`. */
export function readNumber(cell: unknown): number | null {
  if (typeof cell === "boolean") return Number(cell);
  if (typeof cell !== "string") return null;
  const text = cell.trim();
  const value = text === "" ? NaN : Number(text);
  return Number.isNaN(value) ? WORDS.get(text.toLowerCase()) ?? null : value;
}

/** The ways in which a reply can fail to be an answer, apart from the flags that scorers set. */
type Shortfall = "failed" | "empty" | "cut_off" | "cut_by_default" | "one_word";

/** A word has at most 24 characters, or 4 in a script without spaces, such as Chinese or Thai. */
const ONE_WORD = /^\s*(?:[^\s\u0e00-\u0eff\u2e80-\ud7ff]{1,24}|\S{1,4})\s*$/;

export function shortfallOf(row: Row): Shortfall | undefined {
  const { answer } = row;
  if (!isEmptyCell(row.error)) return "failed";
  if (row.finish_reason === "length") {
    return Number(row.cut_by_default) === 1 ? "cut_by_default" : "cut_off";
  }
  // A log may keep an answer's length, and not its text.
  if (answer === null) return row.output_chars ? undefined : "empty";
  if (typeof answer !== "string") return;
  return !/\S/.test(answer) ? "empty" : ONE_WORD.test(answer) ? "one_word" : undefined;
}

/** The cell `correctness_fields`: whether each field of a JSON answer is right, by its path. */
export function fieldsIn(cell: unknown): [path: string, right: unknown][] {
  try {
    return Object.entries(typeof cell === "string" ? JSON.parse(cell) : cell)
      .filter(([, right]) => right === 0 || right === 1);
  } catch {
    // An imported log may use this column's name for something else.
    return [];
  }
}
