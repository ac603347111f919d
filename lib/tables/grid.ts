/** What CSV files and sheets share: a header somewhere near the top, and rows under it. */
import { InputError } from "../errors.ts";
import type { Batch } from "./batch.ts";
import { isBlank, quote, textOf } from "./cells.ts";
import { nameKey } from "./columns.ts";
import { LIMITS, overLimit } from "./limits.ts";

/** How many rows are searched for the header. */
export const TOP_ROWS = 50;

/** The header's index among the rows, and how many of its names the reader knows. */
export interface HeaderGuess {
  index: number;
  known: number;
}

/** The number of cells up to the last one that is filled. */
export function filledLength(row: unknown[]): number {
  return row.findLastIndex((cell) => !isBlank(cell)) + 1;
}

/**
 * Finds the header under any titles. Only rows narrower than it may precede it, so a row of data
 * that happens to hold a column's name is not taken for it.
 */
export function findHeader(rows: unknown[][], knownKeys: Set<string>): HeaderGuess | undefined {
  const widths = rows.slice(0, TOP_ROWS).map(filledLength);
  const candidates: HeaderGuess[] = [];
  let widest = 0;
  widths.forEach((width, index) => {
    if (width <= widest) return;
    widest = width;
    const known = rows[index].filter((cell) => knownKeys.has(nameKey(textOf(cell)))).length;
    candidates.push({ index, known });
  });
  const most = Math.max(...candidates.map(({ known }) => known));
  if (most > 0) return candidates.find(({ known }) => known === most);
  // With no name to go by, a lone cell is a title only above rows that are all wider.
  const [first, second] = candidates;
  const isTitle = second && widths[first.index] === 1 && !widths.includes(1, second.index);
  return isTitle ? second : first;
}

/** The column names in a header row. */
export function headerOf(row: unknown[], where: string): string[] {
  const header = row.slice(0, filledLength(row)).map((cell) => textOf(cell).trim());
  if (header.length > LIMITS.columns) throw overLimit(where, LIMITS.columns, "columns");
  const repeated = header.find((name, index) => name !== "" && header.indexOf(name) < index);
  if (repeated === undefined) return header;
  throw new InputError(`${where}: two columns are named ${quote(repeated)}. Rename one.`);
}

/** Leaves out empty rows, and the header where joined files repeat it. */
export function gridBatch(header: string[], grid: unknown[][], firstRow: number): Batch {
  const last = header.length - 1;
  const isData = (row: unknown[]) =>
    !row.every(isBlank) &&
    !(last > 0 && row[last] === header[last] &&
      header.every((name, i) => name === textOf(row[i]).trim()));
  const rows = grid.filter(isData);
  return { header, rows, place: (index) => `row ${firstRow + grid.indexOf(rows[index])}` };
}
