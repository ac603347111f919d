/** What a file format implements, and what it is given. */
import type { Batch } from "./batch.ts";
import type { Vocabulary } from "./columns.ts";
import type { Layout, RecordTable } from "./record_table.ts";

export interface ReadOptions {
  /** Its names help to find the separator, the header and the sheet. */
  vocabulary: Vocabulary;
  /** For the formats that stream. The others have limits of their own. */
  maxBytes: number;
  maxRows: number;
  layouts?: Layout[];
}

/** What a format is given. */
export interface Reading extends ReadOptions {
  /** For a format of cells: the keys of the names that a header may hold. */
  knownKeys: Set<string>;
  /** For a format of records. */
  table: RecordTable;
}

export interface Format {
  batches(path: string, reading: Reading): AsyncIterable<Batch>;
}
