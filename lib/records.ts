/**
 * The records that flow between the stages. Their field names are the files' column names. This
 * module imports nothing, because the Node library's types depend on it.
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
  /** A challenger may not fail this query if the baseline passes it. */
  must_pass?: true;
  /** Assertions from promptfoo's tests. All must hold, and they replace `--match`. */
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
  /** The hash of the file's content. */
  hash: string;
}

export interface Attachment extends FileReference {
  /** The path to read the file from. */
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
  /** USD as billed, without the judge's cost. */
  cost?: number | null;
  latency_sec?: number | null;
  round?: number;
  /** USD without cache discounts. Versions are compared on it: a cache favours the later call. */
  uncached_cost?: number | null;
  output_chars?: number | null;
  /** `length` marks an answer that was cut off. */
  finish_reason?: string | null;
  /** 1 when the answer was cut off at the default token limit, which the user never chose. */
  cut_by_default?: number | null;
  error?: string | null;
  model?: string | null;
  /** ISO 8601, UTC. */
  answered_at?: string | null;
  group?: string | null;
  /** The id of the first earlier query with identical inputs, if there is one. */
  same_as?: string | null;
  category?: string | null;
  /** 1 on a query that a challenger may not fail where the baseline passes. */
  must_pass?: number | null;
  question?: string | null;
  ground_truth?: string | string[] | null;
  /** The context that a function retrieved, or else the query's. */
  context?: string | null;
  /** An agent's intermediate steps, as a JSON list. */
  steps?: string | null;
  /** 1 when the answer is a refusal, such as "I don't know". */
  abstained?: number | null;
  /** 1 when a model judge found that the answer does not address the question. */
  evaded?: number | null;
  /** 1 when the answer only copies a long context. */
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

/** A metric's range and direction, as the user declares them. */
export interface Declaration {
  /** `[1, 5]` or `"1:5"`; `"none"` or `null` for an unbounded metric. */
  range?: Range | string | null;
  lowerIsBetter?: boolean;
}
