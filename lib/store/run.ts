/** A run, wherever its rows are; and how the journal holds them. */
import type { Reply } from "../calls.ts";
import type { Query, QueryRows, Row } from "../records.ts";
import type { Look } from "../stats/verdict.ts";
import type { Document, Journal } from "./journal.ts";

/** Rows to judge or analyse: a journal's, a file's or an array's. They describe their metrics. */
export interface Run {
  name: string;
  /** The folder for its outputs. */
  out: string;
  /** The run's name in messages. */
  shown: string;
  /** The version names, the baseline first. Absent where only the rows name them. */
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
  /** Whether some answer lacks a score, so that a rerun may ask the judge again. */
  lacksScores?: boolean;
  look: Look | null;
  /** Why the run is incomplete, as a sentence. */
  incomplete: string | null;
  /** The names of the numbers that apps returned. */
  appMetrics?: string[];
  /** When an earlier command began to ask a service that has no revision. ISO 8601. */
  resumedFrom?: string;
  /** The try's `hashOfDesign`. Journals of format 2 have neither this nor `answerTimes`. */
  design?: string;
  /** By version: when its first few answers came. They tell a resumed try from one asked anew. */
  answerTimes?: Record<string, string[]>;
}

/** An experiment's finished rows, and how far they go. */
export interface RowSource {
  progress: Progress | null;
  rowsOf(query: Query): Row[];
}

const QUERIES_A_COMMIT = 200;
/** How many rows are cached in memory, since the exports, verdict and page all read them. */
const MOST_KEPT_ROWS = 20_000;

/** Marks a row with the call that answered. A symbol, so that no scorer takes it for a column. */
export const CALL = Symbol("call");
export type AnsweredRow = Row & { [CALL]?: { id: number; reply: Reply } };

/** `__call` points to the call that holds the answer, steps and context, to store them once. */
type StoredRow = Row & { __call?: [id: number, answerStart: number, answerEnd: number] };

/** A journal's rows. A change to them voids the progress until that is stored anew. */
export class StoredRows implements RowSource {
  #waiting: Document[] = [];
  #kept = new Map<string, Row[]>();

  constructor(private readonly journal: Journal) {}

  get progress(): Progress | null {
    return this.journal.read<Progress | null>("progress") ?? null;
  }

  rowsOf = (query: Query): Row[] => {
    const kept = this.#kept.get(query.id);
    if (kept) return kept;
    const stored = this.journal.read<StoredRow[]>("rows", query.id);
    if (!Array.isArray(stored)) throw this.journal.damaged("rows");
    return this.#keep(query, withQuery(stored.map((row) => this.#withTexts(row)), query));
  };

  /** Many queries share a transaction. */
  add({ query, rows }: QueryRows): void {
    const value = rows.map((row) => withoutTexts(row, query, this.#callOf(row)));
    this.#waiting.push({ kind: "rows", name: query.id, value });
    this.#keep(query, rows);
    if (this.#waiting.length >= QUERIES_A_COMMIT) this.#flush();
  }

  finish(progress: Progress): void {
    this.#flush();
    this.journal.write([{ kind: "progress", value: progress }]);
  }

  #flush(): void {
    this.journal.write(this.#waiting.splice(0), { kind: "progress", value: null });
  }

  #keep({ id }: Query, rows: Row[]): Row[] {
    if (this.#kept.size * rows.length < MOST_KEPT_ROWS) this.#kept.set(id, rows);
    return rows;
  }

  /** A row that is scored again has the call that it was stored with. */
  #callOf(row: AnsweredRow): AnsweredRow[typeof CALL] {
    if (row[CALL] || typeof row.answer !== "string") return row[CALL];
    const [id] = this.journal.read<StoredRow[]>("rows", row.query_id)
      ?.find(({ version, round }) => version === row.version && round === row.round)?.__call ?? [];
    const reply = id === undefined ? undefined : this.journal.acceptedCall(id)?.entry.reply;
    return reply && { id: id!, reply };
  }

  #withTexts({ __call: call, ...row }: StoredRow): Row {
    if (!call) return row;
    const [id, start, end] = call;
    const reply = this.journal.acceptedCall(id)?.entry.reply;
    if (!reply) throw this.journal.damaged("calls");
    row.answer = reply.text.slice(start, end);
    row.context = reply.context;
    if (reply.steps) row.steps = reply.steps;
    return row;
  }
}

/** Leaves out what the query and the call hold, unless a caller has edited it. */
function withoutTexts(row: Row, query: Query, call: AnsweredRow[typeof CALL]): StoredRow {
  const own: StoredRow = withoutQuery(row, query);
  if (!call) return own;
  const { text, context = query.context, steps } = call.reply;
  const start = text.lastIndexOf(row.answer!);
  if (start < 0 || row.context !== context || row.steps !== steps) return own;
  own.__call = [call.id, start, start + row.answer!.length];
  own.answer = own.context = own.steps = undefined;
  return own;
}

/** A copy of a row that lacks the columns which `withQuery` gives back. */
export function withoutQuery(row: Row, query: Query): Row {
  const own = { ...row };
  for (const column of QUERY_COLUMNS) {
    if (own[column] === query[column]) own[column] = undefined;
  }
  return own;
}

/** Gives rows their query's columns, in place. A context that a function retrieved stays. */
export function withQuery(rows: Row[], query: Query): Row[] {
  for (const row of rows) {
    for (const column of QUERY_COLUMNS) row[column] ??= query[column] as string;
    if (query.must_pass) row.must_pass = 1;
  }
  return rows;
}
