/** Turns what the user's function or service returns into a reply. */
import { CallFailed, type Reply } from "../../calls.ts";
import { isRecord } from "../../tables/cells.ts";
import { truncate } from "../../text/format.ts";
import { readUsage } from "../usage.ts";
import type { Masks } from "./masks.ts";
import type { PipelineResult } from "./types.ts";

/** A scorer's reply is the JSON of its score and its reason. */
export function asAnswer(result: unknown, masks: Masks): PipelineResult {
  const { score, reason, usage, cost, model } = isRecord(result)
    ? result
    : { score: result } as never;
  // JSON would turn NaN into null, which means something else.
  const kept = typeof score === "number" && !Number.isFinite(score) ? `${score}` : score;
  const answer = maskedJson({ score: kept, reason }, masks);
  return { answer, usage, cost, model } as PipelineResult;
}

export function replyOf(result: unknown, latencySec: number, masks: Masks): Reply {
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
    masks.maskAnswer(typeof value === "string" ? value : JSON.stringify(value));
  return {
    text: asText(answer),
    finishReason: null,
    context: context === undefined || context === null
      ? undefined
      : [context].flat().map(asText).join("\n\n"),
    usage: readUsage(usage),
    reportedCost: Number.isFinite(reportedCost) ? reportedCost : undefined,
    latencySec,
    appModel: typeof model === "string" && model ? asText(model) : undefined,
    steps: steps ? maskedJson([steps].flat().flatMap(withoutEnvelope), masks) : undefined,
    metrics: isRecord(metrics) ? numbersIn(metrics) : undefined,
  };
}

/** A value as JSON. Secrets are masked only inside its strings, so that it stays valid. */
function maskedJson(value: unknown, masks: Masks): string {
  return JSON.stringify(value).replace(/"[^"\\]*(\\.[^"\\]*)*"/g, (text) => masks.mask(text));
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
