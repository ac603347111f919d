/** What the cells of a row mean to the statistics. */
import type { Row } from "../records.ts";

export function isBlank(cell: unknown): cell is null | undefined | "" {
  return cell === undefined || cell === null || cell === "" ||
    (Array.isArray(cell) && cell.length === 0);
}

/** `applies` is the row's cell `<metric>_applies`. */
export function doesNotApply(row: Row, metric: string, applies: unknown): boolean {
  if (!isBlank(applies)) return !Number(applies);
  return metric === "correctness" && row.ground_truth !== undefined && isBlank(row.ground_truth);
}

const WORDS = new Map([["true", 1], ["false", 0], ["", NaN], ["nan", NaN], ["null", NaN]]);

/** `null` for what is neither a number, a boolean nor a blank. */
export function readNumber(cell: unknown): number | null {
  if (typeof cell === "boolean") return Number(cell);
  if (typeof cell !== "string") return null;
  const text = cell.trim();
  const value = text === "" ? NaN : Number(text);
  return Number.isNaN(value) ? WORDS.get(text.toLowerCase()) ?? null : value;
}
