/** Any supported file, or a list of records, as batches of rows under a header. */
import { extname } from "node:path";
import { InputError } from "../errors.ts";
import { nameKey, type Vocabulary } from "./columns.ts";
import { overLimit } from "./limits.ts";
import { type Layout, RecordTable } from "./record_table.ts";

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
  layout?: Layout;
}

/** What a format is given. */
export interface Reading extends TableOptions {
  /** For a format of cells: the keys of the names that a header may hold. */
  knownKeys: Set<string>;
  /** For a format of records. */
  table: RecordTable;
}

interface Format {
  batches(path: string, reading: Reading): AsyncIterable<Batch>;
}

/** Each format by its extensions. Only the one in use is loaded. */
const FORMATS: [string[], () => Promise<Format>][] = [
  [[".csv", ".tsv", ".tab", ".txt"], () => import("./delimited.ts")],
  [[".json"], () => import("./json.ts")],
  [[".jsonl", ".ndjson", ".log"], () => import("./json_lines.ts")],
  [[".yaml", ".yml"], () => import("./yaml.ts")],
  [[".xlsx", ".xlsm"], () => import("./xlsx.ts")],
  [[".parquet", ".pq"], () => import("./parquet.ts")],
];

/** What messages call the source. */
export function sourceName(source: string | object[]): string {
  return typeof source === "string" ? source : "The list of records";
}

/** Reads a table that has at least one row. The format follows the file's extension. */
export async function* readTable(
  source: string | object[],
  options: TableOptions,
): AsyncGenerator<Batch> {
  const file = sourceName(source);
  const names = [...options.vocabulary.values()].flat(2);
  const table = new RecordTable(file, names, options.layout);
  const reading = { ...options, table, knownKeys: new Set(names.map(nameKey)) };
  const batches = typeof source === "string"
    ? (await formatOf(source)).batches(source, reading)
    : [table.whole(source)];
  let count = 0;
  for await (const batch of batches) {
    count += batch.rows.length;
    if (count > options.maxRows) throw overLimit(file, options.maxRows, "rows");
    if (batch.rows.length > 0) yield batch;
  }
  if (count === 0) throw new InputError(`${file} has no rows of data.`);
}

function formatOf(path: string): Promise<Format> {
  const extension = extname(path).toLowerCase();
  const load = FORMATS.find(([extensions]) => extensions.includes(extension))?.[1];
  if (load) return load();
  const usual = FORMATS.map(([[first]]) => first);
  throw new InputError(
    `${path}: not a kind of file that can be read. ` +
      `Name a ${usual.slice(0, -1).join(", ")} or ${usual.at(-1)} file.`,
  );
}
