import type { Metric } from "../metrics.ts";
import type { Revision } from "../models/app/revision.ts";
import type { UserCode } from "../models/app/user_code.ts";
import type { Message, Query } from "../records.ts";

/** What a scorer sees. It never learns the version. */
export interface Sample {
  query: Query;
  /** What follows any thinking. */
  answer: string;
  /** What the answer is judged against: the query's context, or the one a function retrieved. */
  context?: string;
  /** What an agent did on the way. */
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
  /** What a model judge saw the answer do with the question. One that evades talks of something else. */
  stance?: "answers" | "declines" | "evades";
  /** Further columns, each written as `<metric>_<key>`. */
  details?: Record<string, string | number | null>;
}

/** One question for the judge's model. */
export interface JudgeQuestion<T> {
  messages: Message[];
  /** A strict JSON Schema of the reply, enforced where the server can. */
  schema: Record<string, unknown>;
  /** Room for the reply, in tokens. A reply that is cut off is asked for again with more. */
  maxTokens: number;
  /** Whether the rounds that ask it share one call. Otherwise each round makes its own. */
  isSharedByRounds?: boolean;
  /** Reads the reply. Throw to reject it: it is asked for again, and then counts as missing. */
  read(reply: string): T;
}

/**
 * Asks the judge's model. Within a round, identical questions about a query make one call.
 * Let its rejection pass: the judge stage records it as the reason for the missing score.
 */
export type AskJudge = <T>(question: JudgeQuestion<T>) => Promise<T>;

/** Calls the scorer's own function, through the journal, and gives the JSON of its result. */
export type CallFunction = (input: Query) => Promise<string>;

/** Turns one answer into one metric. */
export interface Scorer {
  metric: Metric;
  /** The keys that its scores' `details` may have. */
  details?: string[];
  /** The user's own function. */
  own?: Revision & { code: UserCode; maxCost?: number; maxMemory?: number };
  /** The reason, where the metric has no meaning for a query. Then `score` is not asked. */
  whyNot?(query: Query): string | undefined;
  /** The most calls to the judge for an answer, which may not be known yet. One for a judge's metric. */
  judgeCalls?(query: Query, answer?: string): number;
  score(sample: Sample, ask: AskJudge, call?: CallFunction): Score | Promise<Score>;
}
