/** Reads token counts, as any server or an app's library names them. */
import type { Usage } from "../calls.ts";

/** Reads the counts of OpenAI's two APIs, Anthropic, `ai` and LangChain, or gives `null`. */
export function readUsage(reported: unknown): Usage | null {
  const counts = countsIn(reported);
  const { cachereadinput = 0, cachecreationinput = 0, reasoning = 0, total = 0 } = counts;
  // Anthropic leaves the cache's share out of its input.
  const input = counts.prompt ?? counts.input + cachereadinput + cachecreationinput;
  const completion = counts.completion ?? counts.output;
  // Some proxies fill in zeros for what they do not count.
  if (!(input + completion > 0)) return null;

  // Thinking is billed as output, but some servers leave it out of `completion_tokens`.
  const output = Math.max(completion + (reasoning > completion ? reasoning : 0), total - input);
  const cacheRead = counts.cached ?? counts.cacheread ?? counts.cachedinput ??
    counts.promptcachehit ?? cachereadinput;
  const cacheWrite = counts.cachewrite ?? counts.cachecreation ?? cachecreationinput;
  return {
    input,
    output,
    cacheRead: Math.min(cacheRead, input) || undefined,
    cacheWrite: Math.max(0, Math.min(cacheWrite, input - cacheRead)) || undefined,
    reasoning: (reasoning || output - completion) || undefined,
  };
}

/** The counts, those under `details` too. `cache_read` and `cacheReadTokens` are both `cacheread`. */
function countsIn(reported: unknown): Record<string, number> {
  const fields = Object.entries(Object(reported));
  const details = fields.filter(([name]) => /details$/i.test(name))
    .flatMap(([, inner]) => Object.entries(Object(inner)));
  const counts: Record<string, number> = {};
  for (const [name, value] of [...details, ...fields]) {
    if (typeof value !== "number" || !(value >= 0)) continue;
    counts[name.replace(/_|tokens$/gi, "").toLowerCase()] = value;
  }
  return counts;
}
