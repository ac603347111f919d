/** Turns records, whose fields may differ from one to the next, into rows under one header. */
import { InputError } from "../errors.ts";
import type { Batch } from "./batch.ts";
import { fieldOf, isBlank, isRecord, quote } from "./cells.ts";
import { checkSize, LIMITS, overLimit } from "./limits.ts";

/** A file layout whose records must be converted to rows, such as one record for many rows. */
export interface Layout {
  /** Tests a file's first record. `whole` is the file's whole content, if it is one document. */
  fits(record: unknown, whole?: unknown): boolean;
  rows(records: unknown[], file: string, whole?: unknown): object[];
}

export class RecordTable {
  #file: string;
  #nestedNames: string[];
  #layouts: Layout[];
  #header: string[] = [];
  #positions = new Map<string, number>();

  /** `names` are the columns to look for. One like `choices[0].text` is a path into a record. */
  constructor(file: string, names: string[], layouts: Layout[] = []) {
    this.#layouts = layouts;
    this.#file = file;
    this.#nestedNames = names.filter((name) => /[.[]/.test(name));
  }

  /** The rows of a whole parsed file. */
  whole(value: unknown): Batch {
    const records = recordsIn(value, this.#file);
    const layout = this.#layouts.find(({ fits }) => fits(records.find(isRecord), value));
    if (!layout) return this.batch(records);
    checkSize(records, LIMITS.wholeBytes, () => this.#file);
    return this.batch(layout.rows(records.filter((item) => !isBlank(item)), this.#file, value));
  }

  batch(records: unknown[], placeOf = (index: number) => `record ${index + 1}`): Batch {
    const rows: unknown[][] = [];
    const indexes: number[] = [];
    records.forEach((record, index) => {
      const where = () => `${this.#file}, ${placeOf(index)}`;
      if (isBlank(record)) return;
      checkSize(record, LIMITS.rowChars, where);
      if (!isRecord(record)) {
        throw new InputError(
          `${where()}: expected an object with named fields, but found ${quote(record)}.`,
        );
      }
      const cells: unknown[] = [];
      for (const name of Object.keys(record)) cells[this.#position(name)] = record[name];
      for (const name of this.#nestedNames) {
        const value = name.split(/[.[\]]+/).filter(Boolean).reduce(fieldOf, record);
        if (value !== undefined) cells[this.#position(name)] = value;
      }
      if (cells.every(isBlank)) return;
      rows.push(cells);
      indexes.push(index);
    });
    return { header: this.#header, rows, place: (index) => placeOf(indexes[index]) };
  }

  #position(name: string): number {
    let position = this.#positions.get(name);
    if (position === undefined) {
      position = this.#header.length;
      if (position >= LIMITS.columns) throw overLimit(this.#file, LIMITS.columns, "columns");
      this.#positions.set(name, position);
      this.#header = [...this.#header, name];
    }
    return position;
  }
}

/** The usual keys of the list of rows, in an object that also holds other lists. */
const WRAPPER = /^(queries|questions|results|rows|records|data|items|examples|samples|tests)$/i;

/** The records of a parsed file: a list, an object that wraps one, or an object of columns. */
function recordsIn(value: unknown, file: string): unknown[] {
  if (isBlank(value)) return [];
  if (Array.isArray(value)) return value;
  const fields = isRecord(value) ? Object.entries(value) : [];
  // A list may be wrapped twice, as in `{ results: { results: […] } }`.
  const inner = fields.map(([name, field]) => WRAPPER.test(name) && fieldOf(field, name));
  if (inner.some(Array.isArray)) return inner.find(Array.isArray)!;

  const lists = fields.filter((field): field is [string, unknown[]] => Array.isArray(field[1]));
  const tables = lists.filter(([, list]) => list.some(isRecord));
  const wrapped = tables.length > 1 ? tables.filter(([name]) => WRAPPER.test(name)) : tables;
  if (wrapped.length === 1) return wrapped[0][1];
  if (tables.length > 1) {
    const names = tables.map(([name]) => quote(name)).join(", ");
    throw new InputError(`${file} holds several lists of rows: ${names}. Keep one.`);
  }

  const lengths = new Set(lists.map(([, list]) => list.length));
  if (lists.length === fields.length && lengths.size === 1) {
    return lists[0][1].map((_, row) =>
      Object.fromEntries(lists.map(([name, list]) => [name, list[row]]))
    );
  }
  throw new InputError(
    `${file} holds no list of rows. Write it as [{"id": "1", …}, {"id": "2", …}] ` +
      `(from pandas: orient="records").`,
  );
}
