import PQueue from "npm:p-queue@10.0.0";
import type { Query } from "../../records.ts";
import {
  type Call,
  CallFailed,
  type FunctionRequest,
  type Reply,
  type Transport,
} from "../../calls.ts";
import { isRecord } from "../../tables/cells.ts";
import { readUsage } from "../http/completion.ts";
import type { UserFunction } from "./user_code.ts";

/** What the user's own pipeline returns for a query. */
export interface PipelineResult {
  answer: string;
  /** What it retrieved. The answer's faithfulness is judged against this. */
  context?: string | string[];
  /** As the chat completions API gives it. `input_tokens` and `inputTokens` work as well. */
  usage?: object;
  /** USD, when the pipeline knows better than its tokens tell. */
  cost?: number;
}

export type Pipeline = (query: Query) => PipelineResult | string | Promise<PipelineResult | string>;

type ScoreValue = number | boolean | null;

/** What the user's own scorer returns. `usage` and `cost` are as for a pipeline. */
export type ScorerResult =
  | ScoreValue
  | { score: ScoreValue; reason?: string } & Pick<PipelineResult, "usage" | "cost">;

/** The user's own scorer. It gets the query's columns, the answer and the context. */
export type ScorerFunction = (
  row: Query & { answer: string; context?: string },
) => ScorerResult | Promise<ScorerResult>;

/** Carries calls to the user's own pipeline or scorer. */
export class FunctionTransport implements Transport<FunctionRequest> {
  #pipeline: UserFunction;
  #queue: PQueue;

  constructor(pipeline: UserFunction, concurrency: number) {
    this.#pipeline = pipeline;
    this.#queue = new PQueue({ concurrency });
  }

  send({ request }: Call<FunctionRequest>, signal: AbortSignal): Promise<Reply> {
    return this.#queue.add(async () => {
      signal.throwIfAborted();
      const { value, seconds } = await this.#pipeline.call(request.query);
      if (request.scores) return replyOf(asAnswer(value), seconds);
      return replyOf(typeof value === "string" ? { answer: value } : Object(value), seconds);
    });
  }

  close(): Promise<void> {
    return this.#pipeline.close();
  }
}

/** A scorer's reply is the JSON of its score and its reason. */
function asAnswer(result: unknown): PipelineResult {
  const { score, reason, usage, cost } = isRecord(result) ? result : { score: result } as never;
  // JSON would turn NaN into null, which means something else.
  const kept = typeof score === "number" && !Number.isFinite(score) ? `${score}` : score;
  return { answer: JSON.stringify({ score: kept, reason }), usage, cost } as PipelineResult;
}

function replyOf({ answer, context, usage, cost }: PipelineResult, latencySec: number): Reply {
  if (answer === undefined || answer === null) {
    throw new CallFailed("the function returned no answer: return text, or { answer }");
  }
  const counts: Record<string, number | undefined> = { ...usage };
  const count = (api: string, plain: string): number | undefined =>
    [api, plain].flatMap((
      name,
    ) => [counts[`${name}_tokens`], counts[`${name}Tokens`], counts[name]])
      .find((value) => value !== undefined);
  const reportedCost = cost ?? counts.cost;
  return {
    text: asText(answer),
    finishReason: null,
    context: context === undefined || context === null
      ? undefined
      : [context].flat().map(asText).join("\n\n"),
    usage: readUsage({
      ...counts,
      prompt_tokens: count("prompt", "input"),
      completion_tokens: count("completion", "output"),
    }),
    reportedCost: Number.isFinite(reportedCost) ? reportedCost : undefined,
    latencySec,
  };
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
