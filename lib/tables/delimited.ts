/** CSV and TSV, streamed. Rows are numbered as a spreadsheet shows them. */
import Papa from "npm:papaparse@5.7.2";
import { InputError } from "../errors.ts";
import type { Batch } from "./batch.ts";
import type { Reading } from "./format.ts";
import { filledLength, findHeader, gridBatch, headerOf, TOP_ROWS } from "./grid.ts";
import { checkSize, LIMITS, overLimit } from "./limits.ts";
import { textChunks } from "./text.ts";

/** The text holds no NUL, so this splits nothing: a file of one column may have bare commas. */
const NO_SEPARATOR = "\0";
const SEPARATORS = [NO_SEPARATOR, ",", ";", "\t", "|"];
/** Excel's way to name the separator. */
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*\n/i;
const QUOTE_ADVICE = `Put the whole cell in double quotes, and double each quote inside it.`;

interface Dialect {
  separator: string;
  /** Whether each separator is followed by a space, as in a file typed by hand. */
  spaced?: boolean;
}

interface Parsed {
  data: string[][];
  errors: { code: string; row: number }[];
  meta: { cursor: number };
}

export async function* batches(
  path: string,
  { knownKeys, maxBytes }: Reading,
): AsyncGenerator<Batch> {
  let text = "";
  let dialect: Dialect | undefined;
  let header: string[] | undefined;
  let nextRow = 1;

  /** Parses the finished rows of `text`, and leaves the rest in it. */
  function take(atEnd: boolean): Batch {
    if (!dialect) {
      const named = SEPARATOR_LINE.exec(text);
      text = text.slice(named?.[0].length);
      dialect = named ? { separator: named[1] } : guessDialect(text, knownKeys);
    }
    const { separator, spaced } = dialect;
    if (spaced) text = closeUpQuotes(text, separator);
    const { data: cells, errors, meta } = parse(text, separator, { atEnd });
    const data = spaced ? cells.map((row) => row.map((cell) => cell.trimStart())) : cells;
    if (meta.cursor > LIMITS.rowChars) {
      data.forEach((row, i) =>
        checkSize(row, LIMITS.rowChars, () => `${path}, row ${nextRow + i}`)
      );
    }
    text = text.slice(meta.cursor);
    let firstRow = nextRow;
    nextRow += data.length;
    // An error in the unfinished row may be gone once the rest of it has arrived.
    const error = errors.find(({ row }) => row < data.length);
    if (error) throw quoteError(`${path}, row ${firstRow + error.row}`, error.code);

    if (!header) {
      const found = findHeader(data, knownKeys);
      if (!found) return gridBatch([], [], firstRow);
      header = headerOf(data[found.index], `${path}, row ${firstRow + found.index}`);
      firstRow += data.splice(0, found.index + 1).length;
    }
    const batch = { ...gridBatch(header, data, firstRow), delimited: true };
    checkWidths(batch, path);
    return batch;
  }

  // Waiting for the text to double keeps a very long row from being parsed over and over.
  let enough = 32 * 1024;
  for await (const chunk of textChunks(path, maxBytes)) {
    text += chunk;
    if (text.length < enough) continue;
    yield take(false);
    if (text.length > LIMITS.unfinishedChars) {
      const where = `${path}, row ${nextRow} (is a quote left open?)`;
      throw overLimit(where, LIMITS.rowChars, "characters");
    }
    enough = Math.min(2 * text.length, LIMITS.unfinishedChars);
  }
  if (!text.endsWith("\n")) text += "\n";
  yield take(true);
}

/** Papa's core parser, which its own streamers drive in the same way. */
function parse(text: string, delimiter: string, { atEnd = false, preview = 0 }): Parsed {
  return new Papa.Parser({ delimiter, newline: "\n", preview }).parse(text, 0, !atEnd);
}

/** The separator that gives the most known names, then the most rows as long as the header. */
function guessDialect(text: string, knownKeys: Set<string>): Dialect {
  const guesses = SEPARATORS.map((separator) => {
    const { data } = parse(text, separator, { atEnd: true, preview: TOP_ROWS });
    const { index, known } = findHeader(data, knownKeys) ?? { index: 0, known: 0 };
    const width = data[index].length;
    const fitting = width > 1 ? data.slice(index).filter((row) => row.length === width).length : 0;
    const spaced = width > 1 && data[index].slice(1).every((name) => /^ \S/.test(name));
    return { separator, spaced, known, fitting, width };
  });
  guesses.sort((a, b) => b.known - a.known || b.fitting - a.fitting || b.width - a.width);
  return guesses[0];
}

/** Removes the spaces before an opening quote. Quotes inside a cell are doubled, so never match. */
function closeUpQuotes(text: string, separator: string): string {
  return text.replace(new RegExp(`([${separator}]) +"(?=[^"${separator}\n])`, "g"), '$1"');
}

/** A row of another length than the header may have its cells under the wrong columns. */
function checkWidths({ header, rows, place }: Batch, path: string): void {
  const index = rows.findIndex((row) =>
    row.length !== header.length &&
    (row.length < header.length || filledLength(row) > header.length)
  );
  if (index < 0) return;
  const cells = rows[index].length;
  throw new InputError(
    `${path}, ${place(index)}: ${cells} ${cells === 1 ? "cell" : "cells"}, but the header has ` +
      `${header.length}. Give every row a cell for each column, even an empty one, and put ` +
      `double quotes around a cell that holds the separator or a line break.`,
  );
}

function quoteError(where: string, code: string): InputError {
  const cause = code === "MissingQuotes"
    ? "a quote is never closed"
    : "text follows a cell's closing quote";
  return new InputError(`${where}: ${cause}. ${QUOTE_ADVICE}`);
}
