/** Files for the readers' tests. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { strToU8, zipSync } from "npm:fflate@0.8.4";
import { InputError } from "../errors.ts";

const folder = Deno.makeTempDirSync();
addEventListener("unload", () => Deno.removeSync(folder, { recursive: true }));

/** Writes a temporary file, and gives its path. */
export function saved(name: string, content: string | Uint8Array): string {
  const path = join(folder, name);
  Deno.writeFileSync(path, typeof content === "string" ? strToU8(content) : content);
  return path;
}

/** Asserts that reading fails as bad input, with this message. */
export function refused(reading: Promise<unknown>, message: RegExp): Promise<void> {
  return assert.rejects(reading, (error) => {
    assert.ok(error instanceof InputError, String(error));
    assert.match(error.message, message);
    return true;
  });
}

/** A minimal xlsx file. A sheet is rows of cells, or the XML of its rows. `merged` is a range. */
export function workbook(
  sheets: Record<string, unknown[][] | string>,
  merged?: string,
): Uint8Array {
  const names = Object.keys(sheets);
  const types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const each = (xml: (name: string, id: number) => string) => names.map(xml).join("");
  const parts: Record<string, string> = {
    "xl/workbook.xml": `<workbook xmlns:r="${types}"><sheets>${
      each((name, id) => `<sheet name="${name}" r:id="s${id}"/>`)
    }</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${
      each((_, id) => `<Relationship Id="s${id}" Type="${types}/worksheet" Target="s${id}.xml"/>`)
    }<Relationship Id="t" Type="${types}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml":
      `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
  };
  Object.values(sheets).forEach((rows, id) => {
    const xml = typeof rows === "string" ? rows : rows.map(rowXml).join("");
    const merges = merged ? `<mergeCells><mergeCell ref="${merged}"/></mergeCells>` : "";
    parts[`xl/s${id}.xml`] = `<worksheet><sheetData>${xml}</sheetData>${merges}</worksheet>`;
  });
  return zipSync(Object.fromEntries(Object.entries(parts).map(([n, xml]) => [n, strToU8(xml)])));
}

function rowXml(row: unknown[], index: number): string {
  const cells = row.map((cell, column) => {
    const open = `<c r="${String.fromCharCode(65 + column)}${index + 1}"`;
    if (cell instanceof Date) return `${open} s="1"><v>${+cell / 86_400_000 + 25_569}</v></c>`;
    if (typeof cell === "number") return `${open}><v>${cell}</v></c>`;
    return `${open} t="inlineStr"><is><t>${cell}</t></is></c>`;
  });
  return `<row r="${index + 1}">${cells.join("")}</row>`;
}
