/** Writing CSV. */

/** A cell that a spreadsheet would run. Leading apostrophes match, so escaping is reversible. */
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^-\d+(?:\.\d+)?$/;
/** Semicolons and tabs are quoted too, because some spreadsheets split on them. */
const NEEDS_QUOTES = /[",;\t\r\n]/;

/** The header and then each row, as lines that end in `\n`. */
export function* csvLines(
  columns: string[],
  rows: Iterable<Record<string, unknown>>,
): Iterable<string> {
  yield columns.map(csvCell).join(",") + "\n";
  for (const row of rows) {
    let line = csvCell(row[columns[0]]);
    for (let i = 1; i < columns.length; i++) line += "," + csvCell(row[columns[i]]);
    yield line + "\n";
  }
}

/** Takes off the apostrophe that kept a spreadsheet from running a cell as a formula. */
export function restoreText(cell: string): string {
  return cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell;
}

function csvCell(value: unknown): string {
  if (typeof value === "number") return Number.isFinite(value) ? String(value) : "";
  if (value === null || value === undefined) return "";
  let text = typeof value === "object" ? JSON.stringify(value) : String(value);
  if (FORMULA.test(text) && !NUMBER.test(text)) text = "'" + text;
  // Most readers, ours included, refuse a file that holds a NUL.
  if (text.includes("\0")) text = text.replaceAll("\0", "\uFFFD");
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
