import { InputError } from "../errors.ts";

export const MB = 2 ** 20;

/** What the readers accept. The docs state the same figures. */
export const LIMITS = {
  /** A prompt, a settings file or any YAML, whose parser is slow. */
  textBytes: 10 * MB,
  /** A file that is held in memory whole. */
  wholeBytes: 500 * MB,
  /** A results file that is streamed. */
  streamBytes: 20_000 * MB,
  /** An xlsx file, packed or unpacked. */
  workbookBytes: 200 * MB,
  /** Rows times columns of a sheet, empty cells included. */
  sheetCells: 20_000_000,
  /** Values in a row group of Parquet, which is unpacked at once. */
  groupValues: 50_000_000,
  columns: 1_000,
  /** Characters in the cells of one row, and so in one cell. */
  rowChars: 10_000_000,
  /** Characters in a row that is still being parsed, including its quotes and escapes. */
  unfinishedChars: 21_000_000,
  nesting: 64,
};

/** The error for input past a limit, such as `overLimit(path, 1000, "columns")`. */
export function overLimit(where: string, limit: number, unit: string): InputError {
  return new InputError(`${where}: over the limit of ${limit.toLocaleString("en-US")} ${unit}.`);
}

/**
 * Gives a value's size in characters, and refuses one that is too deep or too large. It stops
 * early, so cycles and bombs are safe.
 */
export function checkSize(value: unknown, maxChars: number, where: () => string): number {
  let chars = 0;
  const visit = (item: unknown, depth: number): void => {
    chars += typeof item === "string" ? item.length : depth === 0 ? 0 : 8;
    if (chars > maxChars) throw overLimit(where(), maxChars, "characters");
    if (typeof item !== "object" || item === null) return;
    if (depth >= LIMITS.nesting) throw overLimit(where(), LIMITS.nesting, "levels of nesting");
    if (depth > 0 && !Array.isArray(item)) chars += Object.keys(item).join("").length;
    for (const child of Object.values(item)) visit(child, depth + 1);
  };
  visit(value, 0);
  return chars;
}
