/** Any supported file, or a list of records, as batches of rows under a header. */
import { extname } from "node:path";
import { InputError } from "../errors.ts";
import type { Batch } from "./batch.ts";
import { nameKey } from "./columns.ts";
import type { Format, ReadOptions } from "./format.ts";
import { overLimit } from "./limits.ts";
import { RecordTable } from "./record_table.ts";

/** Each format by its extensions. Only the one in use is loaded. */
const FORMATS: [string[], () => Promise<Format>][] = [
  [[".csv", ".tsv", ".tab", ".txt"], () => import("./delimited.ts")],
  [[".json"], () => import("./json.ts")],
  [[".jsonl", ".ndjson", ".log"], () => import("./json_lines.ts")],
  [[".yaml", ".yml"], () => import("./yaml.ts")],
  [[".xlsx", ".xlsm"], () => import("./xlsx.ts")],
  [[".parquet", ".pq"], () => import("./parquet.ts")],
];

/** The source's name in error messages. */
export function sourceName(source: string | object[]): string {
  return typeof source === "string" ? source : "The list of records";
}

/** Reads a table that has at least one row. The format follows the file's extension. */
export async function* readTable(
  source: string | object[],
  options: ReadOptions,
): AsyncGenerator<Batch> {
  const file = sourceName(source);
  const names = [...options.vocabulary.values()].flat(2);
  const table = new RecordTable(file, names, options.layouts);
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
  if (extension === ".eval") {
    throw new InputError(
      `${path} is Inspect's packed log. Convert it, and name the file that this writes: ` +
        `inspect log convert ${path} --to json --output-dir logs-json`,
    );
  }
  const usual = FORMATS.map(([[first]]) => first);
  throw new InputError(
    `${path}: not a kind of file that can be read. ` +
      `Name a ${usual.slice(0, -1).join(", ")} or ${usual.at(-1)} file.`,
  );
}
