/** A run, wherever its rows are; and how the journal holds them. */
import type { Query, QueryRows, Row } from "../records.ts";
import type { Look } from "../stats/verdict.ts";
import type { Document, Journal } from "./journal.ts";

/** Rows to judge or analyse: a journal's, a file's or an array's. They describe their metrics. */
export interface Run {
  name: string;
  /** The folder for what is made of it. */
  out: string;
  /** What messages call it. */
  shown: string;
  /** The baseline first. Absent where only the rows name them. */
  versions?: string[];
  /** Streams the rows, and gives their columns. */
  eachRow(visit: (row: Row) => void): Promise<string[]>;
  /** The queries with these ids. */
  queries(ids: Set<string>): Promise<QueryRows[]>;
}

export const RAW_CSV = "raw_results.csv";
export const SCORED_CSV = "results_with_metrics.csv";

/** The columns that a row takes from its query. */
export const QUERY_COLUMNS = ["group", "category", "question", "ground_truth", "context"] as const;

/** The columns of `raw_results.csv`, in order. */
export const ANSWER_COLUMNS: string[] = [
  ...["query_id", "version", "answer", "prompt_tokens", "completion_tokens", "cost", "latency_sec"],
  ...["round", "finish_reason", "error", "output_chars", "cached_tokens", "reasoning_tokens"],
  ...["uncached_cost", "model", "temperature", "answered_at", ...QUERY_COLUMNS],
  ...["same_as", "cut_by_default", "steps", "must_pass"],
];

/** How far the stored rows go. The counts are of queries, in the seeded order. */
export interface Progress {
  /** A hash of all that decided the answers. */
  answersOf: string;
  answered: number;
  /** A hash of all that decided the scores; `null` before judging. */
  scoresOf: string | null;
  scored: number;
  look: Look | null;
  /** Why the run is not whole, as a sentence. */
  incomplete: string | null;
  /** The names of the numbers that apps returned. */
  appMetrics?: string[];
  /** When an earlier command began to ask a service that has no revision. ISO 8601. */
  resumedFrom?: string;
}

/** An experiment's finished rows, and how far they go. */
export interface RowSource {
  progress: Progress | null;
  rowsOf(query: Query): Row[];
}

const QUERIES_A_COMMIT = 200;
const MOST_KEPT_CHARS = 16e6;

/** Stores rows, many queries to a transaction. A change voids the progress until it is stored anew. */
export class RowWriter {
  #waiting: Document[] = [];

  constructor(private readonly journal: Journal) {}

  /** The query's own columns are stored only with the query. */
  add({ query, rows }: QueryRows): void {
    const value = rows.map((row) => {
      const own = { ...row };
      for (const column of QUERY_COLUMNS) {
        if (own[column] === query[column]) own[column] = undefined;
      }
      return own;
    });
    this.#waiting.push({ kind: "rows", name: query.id, value });
    if (this.#waiting.length >= QUERIES_A_COMMIT) this.#flush();
  }

  finish(progress: Progress): void {
    this.#flush();
    this.journal.write([{ kind: "progress", value: progress }]);
  }

  #flush(): void {
    this.journal.write(this.#waiting.splice(0), { kind: "progress", value: null });
  }
}

/** The first rows are read only once, since the CSV files, the verdict and the page all want them. */
export function storedRows(journal: Journal): RowSource {
  const kept = new Map<string, Row[]>();
  let keptChars = 0;
  return {
    get progress() {
      return journal.read<Progress | null>("progress") ?? null;
    },
    rowsOf(query) {
      if (kept.has(query.id)) return kept.get(query.id)!;
      const rows = journal.read<Row[]>("rows", query.id, (chars) => keptChars += chars);
      if (!Array.isArray(rows)) throw journal.damaged("rows");
      if (keptChars < MOST_KEPT_CHARS) kept.set(query.id, rows);
      return withQuery(rows, query);
    },
  };
}

/** Gives rows their query's columns, in place. A context that a function retrieved stays. */
export function withQuery(rows: Row[], query: Query): Row[] {
  for (const row of rows) {
    for (const column of QUERY_COLUMNS) row[column] ??= query[column] as string;
    if (query.must_pass) row.must_pass = 1;
  }
  return rows;
}
