/** Any supported file, or a list of records, as batches of rows under a header. */
import { extname } from "node:path";
import { InputError } from "../errors.ts";
import { nameKey, type Vocabulary } from "./columns.ts";
import { jsonLineBatches, readJson } from "./json.ts";
import { LIMITS, overLimit } from "./limits.ts";
import { recordsIn, RecordTable } from "./record_table.ts";
import { readText } from "./text.ts";

/** Consecutive rows of a table, none of them empty. */
export interface Batch {
  /** Unnamed columns are `""`. Later batches of JSON Lines may add names, in a new array. */
  header: string[];
  rows: unknown[][];
  /** Where `rows[index]` is in the file, such as `row 12`. */
  place(index: number): string;
  /** Whether the cells come from CSV, which has only text. */
  delimited?: boolean;
}

export interface TableOptions {
  /** Its names help to find the separator, the header and the sheet. */
  vocabulary: Vocabulary;
  /** For the formats that stream. The others have limits of their own. */
  maxBytes: number;
  maxRows: number;
}

/** What messages call the source. */
export function sourceName(source: string | object[]): string {
  return typeof source === "string" ? source : "The list of records";
}

/** Reads a table that has at least one row. The format follows the file's extension. */
export async function* readTable(
  source: string | object[],
  { vocabulary, maxBytes, maxRows }: TableOptions,
): AsyncGenerator<Batch> {
  const file = sourceName(source);
  let count = 0;
  for await (const batch of batchesOf(source, [...vocabulary.values()].flat(2), maxBytes)) {
    if ((count += batch.rows.length) > maxRows) throw overLimit(file, maxRows, "rows");
    if (batch.rows.length > 0) yield batch;
  }
  if (count === 0) throw new InputError(`${file} has no rows of data.`);
}

async function* batchesOf(
  source: string | object[],
  names: string[],
  maxBytes: number,
): AsyncGenerator<Batch> {
  const table = new RecordTable(sourceName(source), names);
  if (typeof source !== "string") return yield table.batch(recordsIn(source, sourceName(source)));
  const knownKeys = new Set(names.map(nameKey));
  switch (extname(source).toLowerCase()) {
    case ".csv":
    case ".tsv":
    case ".tab":
    case ".txt": {
      const { delimitedBatches } = await import("./delimited.ts");
      return yield* delimitedBatches(source, knownKeys, maxBytes);
    }
    case ".jsonl":
    case ".ndjson":
    case ".log":
      return yield* jsonLineBatches(source, table, maxBytes);
    case ".json":
      return yield* readJson(source, table, Math.min(maxBytes, LIMITS.wholeBytes));
    case ".yaml":
    case ".yml": {
      const { parseYamlRows } = await import("./yaml.ts");
      return yield table.batch(recordsIn(parseYamlRows(await readText(source), source), source));
    }
    case ".xlsx":
    case ".xlsm": {
      const { readWorkbook } = await import("./xlsx.ts");
      return yield await readWorkbook(source, knownKeys);
    }
    default:
      throw new InputError(
        `${source}: not a kind of file that can be read. ` +
          `Name a .csv, .tsv, .json, .jsonl, .yaml or .xlsx file.`,
      );
  }
}
