/** Excel workbooks. */
import { strFromU8, unzipSync } from "npm:fflate@0.8.4";
import readSheets from "npm:read-excel-file@9.3.20/universal";
import { InputError, messageOf } from "../errors.ts";
import type { Batch } from "./batch.ts";
import { isBlank, quote, textOf } from "./cells.ts";
import type { Reading } from "./format.ts";
import { findHeader, gridBatch, headerOf } from "./grid.ts";
import { checkSize, LIMITS, MB, overLimit } from "./limits.ts";
import { openFile } from "./text.ts";

/** Reads the one sheet that holds the table. Others may hold notes or summaries. */
export async function* batches(path: string, { knownKeys }: Reading): AsyncGenerator<Batch> {
  const tables = (await sheetsOf(path)).flatMap(({ sheet, data }) => {
    const found = findHeader(data, knownKeys);
    return found ? [{ sheet, data, ...found }] : [];
  });
  const most = Math.max(...tables.map(({ known }) => known));
  const likely = tables.filter(({ known }) => known === most || known > 1);
  if (likely.length === 0) return;
  if (likely.length > 1) {
    throw new InputError(
      `${path}: the sheets ${likely.map(({ sheet }) => quote(sheet)).join(" and ")} could each ` +
        `be the table. Save the one to read as a file of its own.`,
    );
  }
  const [{ data, index }] = likely;
  data.forEach((row, i) => checkSize(row, LIMITS.rowChars, () => `${path}, row ${i + 1}`));
  const header = headerOf(data[index], `${path}, row ${index + 1}`);
  const grid = data.slice(index + 1).map((row) => row.slice(0, header.length).map(asShown));
  yield gridBatch(header, grid, index + 2);
}

/** Excel shows 15 digits of a fraction, so 0.1 + 0.2 is 0.3. */
function asShown(cell: unknown): unknown {
  if (typeof cell === "number" && !Number.isInteger(cell)) return Number(cell.toPrecision(15));
  return cell instanceof Date ? textOf(cell) : cell;
}

async function sheetsOf(path: string): Promise<{ sheet: string; data: unknown[][] }[]> {
  const file = await openFile(path, LIMITS.workbookBytes);
  const bytes = await new Response(file.readable).arrayBuffer();
  try {
    const parts = unpack(new Uint8Array(bytes), path);
    const sheets = await readSheets(bytes, { trim: false });
    const xml = sheetsXml(parts);
    // A sheet that is only a chart has no data, whatever the library's types say.
    return sheets.map(({ sheet, data = [] }, index) => {
      fillMergedRows(data, xml[index] ?? "", path);
      return { sheet, data };
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${path} is not an xlsx workbook, or is damaged or protected by a password ` +
        `(${messageOf(error)}). Save it again as .xlsx or as "CSV UTF-8".`,
    );
  }
}

/** A small file can unpack to gigabytes, or span billions of empty cells that the reader fills. */
function unpack(zip: Uint8Array, path: string): Map<string, string> {
  let bytes = 0;
  const files = unzipSync(zip, {
    filter({ name, originalSize }) {
      if ((bytes += originalSize) <= LIMITS.workbookBytes) return /\.(xml|rels)$/.test(name);
      throw overLimit(path, LIMITS.workbookBytes / MB, "MB unpacked");
    },
  });
  const parts = new Map(Object.entries(files).map(([name, data]) => [name, strFromU8(data)]));
  const cells = parts.values().reduce((sum, xml) => sum + cellsSpanned(xml), 0);
  if (cells > LIMITS.sheetCells) throw overLimit(path, LIMITS.sheetCells, "cells");
  return parts;
}

function cellsSpanned(xml: string): number {
  let lastRow = 0;
  let rows = 0;
  let columns = 0;
  for (const [, letters, row, rest] of xml.matchAll(/\sr=["']([A-Z]*)(\d+)["']([^>]{0,100})/g)) {
    lastRow = Math.max(lastRow, Number(row));
    // Rows and cells that only carry formatting cost a slot for the row and no more.
    if (letters === "" || rest.endsWith("/")) continue;
    rows = Math.max(rows, Number(row));
    columns = Math.max(columns, columnNumber(letters));
  }
  return Math.max(lastRow, rows * columns);
}

/** Each sheet's XML, in the workbook's order. */
function sheetsXml(parts: Map<string, string>): string[] {
  const links = parts.get("xl/_rels/workbook.xml.rels")?.match(/<Relationship [^<>]*/g) ?? [];
  const sheets = parts.get("xl/workbook.xml")?.match(/<sheet [^<>]*/g) ?? [];
  return sheets.map((sheet) => {
    const link = links.find((tag) => tag.includes(`Id=${/:id=("[^"]*")/.exec(sheet)?.[1]}`));
    const target = link?.match(/Target="(?:\/xl\/)?([^"]*)"/)?.[1];
    return parts.get(`xl/${target}`) ?? "";
  });
}

/** A context merged down over several questions belongs to each, but only the first holds it. */
function fillMergedRows(data: unknown[][], xml: string, path: string): void {
  let filled = 0;
  for (
    const [, letters, top, bottom] of xml.matchAll(/<mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)/g)
  ) {
    const column = columnNumber(letters) - 1;
    const [first, ...below] = data.slice(Number(top) - 1, Number(bottom));
    if ((filled += below.length) > LIMITS.sheetCells) {
      throw overLimit(path, LIMITS.sheetCells, "cells");
    }
    // A title or a header that is two rows tall has nothing beside its lower half.
    for (const row of below) if (!row.every(isBlank)) row[column] = first[column];
  }
}

function columnNumber(letters: string): number {
  return [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
}
