/** Reads a chat completion. Servers differ, so no field can be relied on. */
import type { Reply } from "../../calls.ts";
import { parseJson } from "../../text/json.ts";
import { FINISH_REASONS, TIERS } from "../servers.ts";
import { readUsage } from "../usage.ts";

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
  /** Beside the counts, OpenRouter gives the bill, in credits that are dollars. */
  usage?: { cost?: number; is_byok?: boolean; cost_details?: { upstream_inference_cost?: number } };
  service_tier?: string;
  system_fingerprint?: string;
  /** llama.cpp's own timing, which leaves out the wait for a free slot. */
  timings?: { prompt_ms: number; predicted_ms: number };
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
    finishReason: ending ? FINISH_REASONS.get(ending) ?? ending : null,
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
  // Broken arguments are a wrong answer, and are kept as they came.
  const parsed = (given: unknown): unknown => parseJson(given as string) ?? given;
  const calls = (toolCalls ?? []).flatMap(({ function: called }) =>
    called ? [{ name: called.name, arguments: parsed(called.arguments) }] : []
  );
  if (calls.length > 0) return JSON.stringify(calls.length === 1 ? calls[0] : calls);
  const text = Array.isArray(content)
    ? content.map((part) => part.type === "text" ? part.text : "").join("")
    : content;
  return String(text || refusal || "");
}

function countOf(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? value : undefined;
}
