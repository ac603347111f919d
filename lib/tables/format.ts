/** What a file format implements, and what it is given. */
import type { Batch } from "./batch.ts";
import type { Vocabulary } from "./columns.ts";
import type { Layout, RecordTable } from "./record_table.ts";

export interface ReadOptions {
  /** The known column names, which help to find the separator, the header and the sheet. */
  vocabulary: Vocabulary;
  /** The size limit for streamed formats. The others have limits of their own. */
  maxBytes: number;
  maxRows: number;
  layouts?: Layout[];
}

/** What a format is given. */
export interface Reading extends ReadOptions {
  /** For CSV and xlsx: the `nameKey` of each column name that a header may hold. */
  knownKeys: Set<string>;
  /** For JSON, YAML and Parquet: turns their records into rows. */
  table: RecordTable;
}

export interface Format {
  batches(path: string, reading: Reading): AsyncIterable<Batch>;
}
