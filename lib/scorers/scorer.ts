import type { Metric } from "../metrics.ts";
import type { Revision } from "../models/app/revision.ts";
import type { UserCode } from "../models/app/user_code.ts";
import type { Message, Query } from "../records.ts";

/** What a scorer sees. It never learns the version. */
export interface Sample {
  query: Query;
  /** The answer, without any thinking before it. */
  answer: string;
  /** What the answer is judged against: the query's context, or the one a function retrieved. */
  context?: string;
  /** An agent's intermediate steps. */
  steps?: unknown;
  /** For a pairwise scorer: the other version's answer in the same round. */
  rival?: string;
}

/** A score, or the reason there is none. */
export interface Score {
  value: number | null;
  reason?: string;
  /** `false` when the metric has no meaning for this query, so that the score is not missing. */
  applies?: false;
  /** How a model judge classed the answer. `evades` means that it is off the question. */
  stance?: "answers" | "declines" | "evades";
  /** Further columns, each written as `<metric>_<key>`. */
  details?: Record<string, string | number | null>;
}

/** One question for the judge's model. */
export interface JudgeQuestion<T> {
  messages: Message[];
  /** A strict JSON Schema of the reply, enforced where the server can. */
  schema: Record<string, unknown>;
  /** The reply's token limit. A reply that is cut off is asked for again with a higher one. */
  maxTokens: number;
  /** Whether all rounds share one call for this question. Otherwise each makes its own. */
  isSharedByRounds?: boolean;
  /** Reads the reply. Throw to reject it: it is asked for again, and then counts as missing. */
  read(reply: string): T;
}

/**
 * Asks the judge's model. Within a round, identical questions about a query make one call. Do not
 * catch its errors: the judge stage records them as the reason for the missing score.
 */
export type AskJudge = <T>(question: JudgeQuestion<T>) => Promise<T>;

/** Calls the scorer's own function, through the journal, and gives the JSON of its result. */
export type CallFunction = (input: Query) => Promise<string>;

/** Turns one answer into one metric. */
export interface Scorer {
  metric: Metric;
  /** The keys that a score's `details` may have. */
  details?: string[];
  /** The user's own function. */
  own?: Revision & { code: UserCode; maxCost?: number; maxMemory?: number };
  /** Why the metric does not apply to a query, if it does not. Then `score` is not called. */
  whyNot?(query: Query): string | undefined;
  /** The most judge calls for an answer, which may be unknown yet. Default: 1 if `asksModel`. */
  judgeCalls?(query: Query, answer?: string): number;
  score(sample: Sample, ask: AskJudge, call?: CallFunction): Score | Promise<Score>;
}
