/** Parquet, a group of rows at a time. */
import {
  asyncBufferFromFile,
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
} from "npm:hyparquet@1.35.0";
import { compressors as codecs } from "npm:hyparquet-compressors@1.1.2";
import { InputError, messageOf } from "../errors.ts";
import type { Batch } from "./batch.ts";
import { isRecord, textOf } from "./cells.ts";
import type { Reading } from "./format.ts";
import { checkSize, LIMITS, MB, overLimit } from "./limits.ts";
import { openFile } from "./text.ts";

const BATCH_ROWS = 2_000;
/** What pandas calls an index that has no name. */
const UNNAMED_INDEX = /^__index_level_\d+__$/;

/** The library's LZ4 fails on an empty page, which is what a column of blanks has. */
const compressors: typeof codecs = {
  ...codecs,
  LZ4_RAW: (bytes, length) => length === 0 ? new Uint8Array() : codecs.LZ4_RAW!(bytes, length),
};

export async function* batches(path: string, reading: Reading): AsyncGenerator<Batch> {
  const { table, maxBytes, maxRows } = reading;
  (await openFile(path, maxBytes)).close();
  const damaged = (error: unknown): never => {
    throw new InputError(
      `${path} is not a Parquet file, or is damaged (${messageOf(error)}). ` +
        `Download or save it again.`,
    );
  };
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch(damaged);
  if (metadata.num_rows > maxRows) throw overLimit(path, maxRows, "rows");
  // A small file can unpack to gigabytes, so the sizes in its metadata are checked first.
  for (const { columns } of metadata.row_groups) {
    const sum = (field: "total_uncompressed_size" | "num_values") =>
      columns.reduce((total, column) => total + Number(column.meta_data?.[field]), 0);
    if (sum("total_uncompressed_size") > LIMITS.wholeBytes) {
      throw overLimit(path, LIMITS.wholeBytes / MB, "MB unpacked in one row group");
    }
    if (sum("num_values") > LIMITS.groupValues) {
      throw overLimit(path, LIMITS.groupValues, "values in one row group");
    }
  }

  const singles = new Set(metadata.schema.filter((c) => c.type === "FLOAT").map((c) => c.name));
  const scan = await parquetScan({ file, metadata, compressors }).catch(damaged);
  const names = parquetSchema(metadata).children.map(({ element }) => element.name)
    .filter((name) => !UNNAMED_INDEX.test(name));
  if (names.length > LIMITS.columns) throw overLimit(path, LIMITS.columns, "columns");
  let chars = 0;
  for (const { rowStart, rowEnd } of scan.ranges) {
    const columns: ArrayLike<unknown>[] = [];
    for (const column of names) {
      columns.push(await scan.readColumn({ column, rowStart, rowEnd }).catch(damaged));
    }
    for (let start = rowStart; start < rowEnd; start += BATCH_ROWS) {
      const place = (index: number) => `row ${start + index + 1}`;
      const records = Array.from({ length: Math.min(BATCH_ROWS, rowEnd - start) }, (_, index) => {
        const cells = columns.map((column) => column[start - rowStart + index]);
        // A text that many rows repeat is stored once.
        chars += checkSize(cells, LIMITS.rowChars, () => `${path}, ${place(index)}`);
        return Object.fromEntries(names.map((name, i) => [name, plain(cells[i], name, singles)]));
      });
      if (chars > maxBytes) throw overLimit(path, maxBytes / MB, "MB unpacked");
      yield table.batch(records, place);
    }
  }
}

/** A value as JSON would have given it. `singles` names the fields of 32-bit floats. */
function plain(value: unknown, name: string, singles: Set<string>): unknown {
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (typeof value === "number") {
    if (Number.isNaN(value)) return null;
    // Such a float holds 7 digits, and 0.1 would otherwise read as 0.10000000149.
    return singles.has(name) && !Number.isInteger(value) ? Number(value.toPrecision(7)) : value;
  }
  if (value instanceof Date) return textOf(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return Array.from(value as unknown[], (item) => plain(item, "element", singles));
  }
  if (!isRecord(value)) return value ?? null;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, plain(field, key, singles)]),
  );
}
