/** Reads a chat completion. Servers differ, so no field can be relied on. */
import type { Reply, Usage } from "../../calls.ts";
import { ENDINGS, TIERS } from "../servers.ts";

export interface WireUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  completion_tokens_details?: { reasoning_tokens?: number };
  /** The Responses API has other names for the same counts. */
  input_tokens?: number;
  output_tokens?: number;
  input_tokens_details?: WireUsage["prompt_tokens_details"];
  output_tokens_details?: WireUsage["completion_tokens_details"];
  /** DeepSeek. */
  prompt_cache_hit_tokens?: number;
  /** OpenRouter, whose credits are dollars. */
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number };
}

interface WireMessage {
  content?: string | { type: string; text?: string }[] | null;
  refusal?: string | null;
  reasoning?: string | boolean;
  reasoning_content?: string;
  tool_calls?: { function?: { name: string; arguments: unknown } }[];
}

export interface WireCompletion {
  model?: string;
  choices?: { message?: WireMessage; text?: string; finish_reason?: string | null }[];
  usage?: WireUsage;
  service_tier?: string;
  system_fingerprint?: string;
  /** llama.cpp, which times its own work, without the wait for a free slot. */
  timings?: { prompt_ms: number; predicted_ms: number };
  error?: unknown;
}

/** The reply in a response's body, or `undefined` when the body is no completion. */
export function readCompletion(
  body: WireCompletion | undefined,
  elapsedSec: number | null,
  tierAsked?: string,
): Reply | undefined {
  const choice = body?.choices?.[0];
  if (!body || !(choice?.message || choice?.finish_reason)) return undefined;
  const { message } = choice;
  // Gemini adds the cause, as in "content_filter: RECITATION".
  const ending = /^\w+/.exec(choice.finish_reason ?? "")?.[0].toLowerCase();
  const usage = readUsage(body.usage);
  const tier = body.service_tier ?? tierAsked;
  if (usage && TIERS.has(tier!)) usage.tier = tier;
  const ownSec = body.timings ? (body.timings.prompt_ms + body.timings.predicted_ms) / 1000 : NaN;
  return {
    text: textOf(message ?? { content: choice.text }),
    finishReason: ending ? ENDINGS.get(ending) ?? ending : null,
    model: typeof body.model === "string" ? body.model : undefined,
    usage,
    reportedCost: reportedCostOf(body),
    latencySec: countOf(ownSec) ?? elapsedSec,
    reasoned: Boolean(message?.reasoning || message?.reasoning_content || usage?.reasoning) ||
      undefined,
  };
}

/** With the user's own provider key, a router's `cost` is only its fee, and often 0. */
function reportedCostOf({ usage, model }: WireCompletion): number | undefined {
  const cost = countOf(usage?.cost);
  if (cost === undefined || (cost > 0 && !usage?.is_byok) || /:free$/.test(model!)) return cost;
  const upstream = countOf(usage?.cost_details?.upstream_inference_cost);
  return upstream ? cost + upstream : undefined;
}

/** Tool calls are the answer, as JSON, so that `--match json` or a function can score them. */
function textOf({ content, refusal, tool_calls: toolCalls }: WireMessage): string {
  const calls = (toolCalls ?? []).flatMap(({ function: called }) =>
    called ? [{ name: called.name, arguments: parseArguments(called.arguments) }] : []
  );
  if (calls.length > 0) return JSON.stringify(calls.length === 1 ? calls[0] : calls);
  const text = Array.isArray(content)
    ? content.map((part) => part.type === "text" ? part.text : "").join("")
    : content;
  return String(text || refusal || "");
}

function parseArguments(text: unknown): unknown {
  try {
    return JSON.parse(text as string);
  } catch {
    return text; // Broken arguments are a wrong answer, and are kept as they came.
  }
}

function countOf(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? value : undefined;
}

/** Token counts in either API's form, or `null` when there are none. */
export function readUsage(usage: WireUsage | undefined): Usage | null {
  const input = countOf(usage?.prompt_tokens ?? usage?.input_tokens);
  const completion = countOf(usage?.completion_tokens ?? usage?.output_tokens);
  if (!usage || input === undefined || completion === undefined) return null;
  // Some proxies fill in zeros for what they do not count.
  if (input + completion === 0) return null;

  const ofInput = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const ofOutput = usage.completion_tokens_details ?? usage.output_tokens_details;
  // Thinking is billed as output, but some servers leave it out of `completion_tokens`.
  const reasoning = countOf(ofOutput?.reasoning_tokens) ?? 0;
  const output = Math.max(
    reasoning > completion ? completion + reasoning : completion,
    (countOf(usage.total_tokens) ?? 0) - input,
  );
  const cacheRead = countOf(ofInput?.cached_tokens) ??
    countOf(usage.prompt_cache_hit_tokens) ?? 0;
  const cacheWrite = countOf(ofInput?.cache_write_tokens) ?? 0;
  return {
    input,
    output,
    cacheRead: Math.min(cacheRead, input) || undefined,
    cacheWrite: Math.max(0, Math.min(cacheWrite, input - cacheRead)) || undefined,
    reasoning: (reasoning || output - completion) || undefined,
  };
}
