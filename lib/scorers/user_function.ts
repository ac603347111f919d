import type { Range } from "../metrics.ts";
import type { CallFunction, Sample, Score } from "./scorer.ts";

/** Asks a user's scorer. Whatever is not a number within `range` is a missing score. */
export async function functionScore(
  range: Range | null,
  { query, answer, context, steps }: Sample,
  call: CallFunction,
): Promise<Score> {
  const row = { ...query, answer, context, ...steps !== undefined && { steps } };
  const { score, reason: given } = JSON.parse(await call(row));
  const reason = typeof given === "string" ? given : undefined;
  if (score === null) return { value: null, reason: reason ?? "the function gave no score" };

  const value = typeof score === "boolean" ? Number(score) : score;
  if (!Number.isFinite(value)) {
    return { value: null, reason: `the function gave ${Deno.inspect(value)}, not a number` };
  }
  if (range && (value < range[0] || value > range[1])) {
    return { value: null, reason: `the function gave ${value}, outside ${range.join(" to ")}` };
  }
  return reason ? { value, reason } : { value };
}
