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
