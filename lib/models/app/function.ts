/** What the user's function or service gets and returns, and the reply that this makes. */
import { type AppSettings, CallFailed, type Reply, type Usage } from "../../calls.ts";
import type { Query } from "../../records.ts";
import { isRecord } from "../../tables/cells.ts";
import { truncate } from "../../text/format.ts";
import { readUsage } from "../http/completion.ts";

/** What the user's own pipeline returns for a query. */
export interface PipelineResult {
  answer: string;
  /** What it retrieved. The answer's faithfulness is judged against this. */
  context?: string | string[];
  /** As the chat completions API gives it. `input_tokens` and `inputTokens` work as well. */
  usage?: object;
  /** USD, when the pipeline knows better than its tokens tell. */
  cost?: number;
  /** The model that it really used. */
  model?: string;
  /** What an agent did on the way: tools' names, or records such as `{ tool, input, output }`. */
  steps?: unknown[];
  /** Numbers of its own, each of which becomes a metric. */
  metrics?: Record<string, number | boolean | null>;
}

export type Pipeline = (
  query: Query,
  settings: AppSettings & { seed: number },
) => PipelineResult | string | Promise<PipelineResult | string>;

type ScoreValue = number | boolean | null;

/** What the user's own scorer returns. `usage`, `cost` and `model` are as for a pipeline. */
export type ScorerResult =
  | ScoreValue
  | { score: ScoreValue; reason?: string } & Pick<PipelineResult, "usage" | "cost" | "model">;

/** The user's own scorer. It gets the query's columns, the answer, the context and any steps. */
export type ScorerFunction = (
  row: Query & { answer: string; context?: string; steps?: unknown[] },
) => ScorerResult | Promise<ScorerResult>;

/** A scorer's reply is the JSON of its score and its reason. */
export function asAnswer(result: unknown): PipelineResult {
  const { score, reason, usage, cost, model } = isRecord(result)
    ? result
    : { score: result } as never;
  // JSON would turn NaN into null, which means something else.
  const kept = typeof score === "number" && !Number.isFinite(score) ? `${score}` : score;
  return { answer: JSON.stringify({ score: kept, reason }), usage, cost, model } as PipelineResult;
}

/** `mask` hides the keys that the app may quote. */
export function replyOf(
  result: unknown,
  latencySec: number,
  mask: (text: string) => string,
): Reply {
  const { answer, context, usage, cost, model, steps, metrics } =
    (isRecord(result) ? result : { answer: result }) as Partial<PipelineResult>;
  if (answer === undefined || answer === null) {
    const keys = isRecord(result) ? truncate(Object.keys(result).join(", "), 100) : "";
    throw new CallFailed(
      `the function returned no answer${keys && `, only ${keys}`}: return text, or { answer }`,
    );
  }
  const reportedCost = cost ?? Object(usage).cost;
  const asText = (value: unknown): string =>
    mask(typeof value === "string" ? value : JSON.stringify(value));
  return {
    text: asText(answer),
    finishReason: null,
    context: context === undefined || context === null
      ? undefined
      : [context].flat().map(asText).join("\n\n"),
    usage: usageIn({ ...usage }),
    reportedCost: Number.isFinite(reportedCost) ? reportedCost : undefined,
    latencySec,
    appModel: typeof model === "string" && model ? mask(model) : undefined,
    steps: steps ? asText([steps].flat().flatMap(withoutEnvelope)) : undefined,
    metrics: isRecord(metrics) ? numbersIn(metrics) : undefined,
  };
}

/** Reads the counts of OpenAI's two APIs, of Anthropic's and of the `ai` package. */
function usageIn(counts: Record<string, number | undefined>): Usage | null {
  const count = (api: string, plain: string): number | undefined =>
    [api, plain]
      .flatMap((name) => [counts[`${name}_tokens`], counts[`${name}Tokens`], counts[name]])
      .find((value) => value !== undefined);
  const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = counts;
  // Anthropic leaves the cache's share out of its `input_tokens`.
  const leftOut = "prompt_tokens" in counts ? 0 : (read ?? 0) + (written ?? 0);
  const cached = read ?? counts.cachedInputTokens ??
    Object(counts.input_tokens_details).cached_tokens;
  return readUsage({
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
    ...counts,
    prompt_tokens: (count("prompt", "input") ?? NaN) + leftOut,
    completion_tokens: count("completion", "output"),
  });
}

/** A step of the `ai` package also holds the whole request, which would tell a judge the version. */
function withoutEnvelope(step: unknown): unknown[] {
  return isRecord(step) && "finishReason" in step && Array.isArray(step.content)
    ? step.content.map((part) => ({ ...part, providerMetadata: undefined }))
    : [step];
}

function numbersIn(fields: object): Record<string, number> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) =>
      typeof value === "boolean" || Number.isFinite(value)
    )
      .map(([name, value]) => [name, Number(value)]),
  );
}
