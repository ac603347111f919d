/**
 * The records that flow between the stages. Their field names are the files' column names. It imports
 * nothing, as the Node library's types reach it.
 */

/** One row of a query file. A blank cell of a named column is absent. */
export interface Query {
  id: string;
  question?: string;
  /** Passages given as a list are joined by blank lines. */
  context?: string;
  /** A list holds several acceptable answers. */
  ground_truth?: string | string[];
  /** Queries of one group count as one unit in the statistics. */
  group?: string;
  category?: string;
  /** A challenger may not fail it where the baseline passes. */
  must_pass?: true;
  /** From promptfoo's tests. They all must hold, and take the place of `--match`. */
  __assertions?: Assertion[];
  /** The files that the columns of `attach:` name. */
  __attachments?: FileReference[];
  /** A question that was given as a list of messages. */
  __conversation?: Message[];
  /** Any other column is a template variable. */
  [column: string]: unknown;
}

export const ASSERTION_TYPES = [
  "equals",
  "contains",
  "icontains",
  "contains-any",
  "contains-all",
  "starts-with",
  "regex",
  "is-json",
  "llm-rubric",
] as const;

export interface Assertion {
  type: typeof ASSERTION_TYPES[number];
  /** A list for `contains-any` and `contains-all`. For `is-json`, a schema's JSON or nothing. */
  value: string | string[];
  not?: true;
  /** The least score that passes an `llm-rubric`. */
  threshold?: number;
}

/** A picture or a PDF, as a query names it. */
export interface FileReference {
  column: string;
  /** Its path from the query file's folder. */
  name: string;
  mediaType: string;
  /** Of its content. */
  hash: string;
}

export interface Attachment extends FileReference {
  /** Where it can be read. */
  file: string;
}

/** What the versions were asked, without the prompts' own text. */
export interface Input {
  chat: Message[];
  columns: Record<string, string>;
  attachments: Attachment[];
}

/** A query's acceptable answers. None means that it is unlabelled. */
export function truthsOf(query: Query): string[] {
  return [query.ground_truth ?? []].flat().filter((truth) => truth.trim());
}

/**
 * One answer: a row of `results_with_metrics.csv`. What is unknown is `null`, never 0.
 *
 * Each metric `m` adds the columns `m`; `m_reason`, which explains the score or its absence;
 * `m_applies`, 0 where the metric has no meaning for the query; and `m_scale`, which describes it.
 */
export interface Row {
  query_id: string;
  version: string;
  /** `null` when the call failed; `error` then says why. */
  answer?: string | null;
  prompt_tokens?: number | null;
  /** Includes reasoning tokens. */
  completion_tokens?: number | null;
  /** USD as billed, judge apart. */
  cost?: number | null;
  latency_sec?: number | null;
  round?: number;
  /** USD without cache discounts. Versions are compared on it: a cache favours the later call. */
  uncached_cost?: number | null;
  output_chars?: number | null;
  /** `length` marks an answer that was cut off. */
  finish_reason?: string | null;
  /** 1 when it was cut off at the default token limit, which the user never chose. */
  cut_by_default?: number | null;
  error?: string | null;
  model?: string | null;
  /** ISO 8601, UTC. */
  answered_at?: string | null;
  group?: string | null;
  /** The id of the first query with the very same inputs, if that is another. */
  same_as?: string | null;
  category?: string | null;
  /** 1 on a query that a challenger may not fail where the baseline passes. */
  must_pass?: number | null;
  question?: string | null;
  ground_truth?: string | string[] | null;
  /** The one that a function retrieved, or else the query's. */
  context?: string | null;
  /** What an agent did on the way, as the JSON of a list. */
  steps?: string | null;
  /** 1 when the answer is a refusal, such as "I don't know". */
  abstained?: number | null;
  /** 1 when a model judge saw it talk of something else than the question. */
  evaded?: number | null;
  /** 1 when it is a bare copy of a long context. */
  copied?: number | null;
  /** 0 when the ground truth is itself a refusal; `null` with no ground truth. */
  answerable?: number | null;
  judge_cost?: number | null;
  [column: string]: unknown;
}

/** A query with its rows, of every version and round. */
export interface QueryRows {
  query: Query;
  rows: Row[];
}

/** A chat message, as the chat completions API takes it. */
export interface Message {
  role: string;
  content: unknown;
  [field: string]: unknown;
}

export type Range = [low: number, high: number];

/** A way of getting a score. */
export type Method =
  | "llm"
  | "claims"
  | "lexical"
  | "rubric"
  | "pairwise"
  | "match"
  | "function"
  | "label"
  | "measurement"
  | "column";

export interface Metric {
  name: string;
  /** `null` for an unbounded metric. */
  range: Range | null;
  /** `null` when nobody has said. Such a metric is not checked; if it decides, higher is better. */
  better: "higher" | "lower" | null;
  method: Method;
  /** The judge's own error between two versions: a smaller lead decides nothing. */
  floor?: number;
}

/** What the user says of a metric. */
export interface Declaration {
  /** `[1, 5]` or `"1:5"`; `"none"` or `null` for an unbounded metric. */
  range?: Range | string | null;
  lowerIsBetter?: boolean;
}
