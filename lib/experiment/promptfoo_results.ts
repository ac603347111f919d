/** Reads the JSON or JSON Lines that `promptfoo eval --output` writes as rows of results. */
import { InputError } from "../errors.ts";
import { isRecord, textOf } from "../tables/cells.ts";
import type { Layout } from "../tables/record_table.ts";
import { contentId } from "./fields.ts";

/** The fields that we use of promptfoo's `EvaluateResult`. */
interface Result {
  promptIdx?: number;
  testIdx?: number;
  prompt?: { label?: string };
  provider?: { id?: string; label?: string };
  vars?: Record<string, unknown>;
  testCase?: { vars?: Record<string, unknown>; description?: string; assert?: unknown[] };
  response?: {
    output?: unknown;
    error?: string;
    cached?: boolean;
    finishReason?: string;
    tokenUsage?: { prompt?: number; completion?: number };
  };
  error?: string | null;
  failureReason?: number;
  gradingResult?: Grading | null;
  success: boolean;
  score?: number;
  namedScores?: Record<string, number>;
  latencyMs?: number;
  cost?: number;
}

interface Grading {
  reason?: string;
  metadata?: { graderError?: boolean };
  componentResults?: Grading[];
}

/** promptfoo's `ResultFailureReason.ERROR`: the call failed, as opposed to an assertion. */
const CALL_FAILED = 2;
const MAX_NAME_CHARS = 60;

/** `only` names the version of a file that has one prompt and one provider. */
export function promptfooResults(only = "v1"): Layout {
  return { fits: isResult, rows: (records, file) => rowsOf(records, file, only) };
}

function rowsOf(records: unknown[], file: string, only: string): object[] {
  if (!records.every(isResult)) {
    const place = records.findIndex((record) => !isResult(record)) + 1;
    throw new InputError(`${file}: record ${place} is not a result of promptfoo, as the first is.`);
  }
  if (records.every((result) => measurements(result).error)) {
    const cause = textOf(measurements(records[0]).error).replace(/[\s\p{Cc}]+/gu, " ");
    throw new InputError(
      `${file}: every call in it failed, so there is nothing to compare. The first error is ` +
        `"${cause.slice(0, 300)}". Fix that, and run promptfoo again.`,
    );
  }
  // Results are listed as they finished, but the first prompt should be the baseline.
  const results = records.toSorted((a, b) =>
    (a.promptIdx ?? 0) - (b.promptIdx ?? 0) || (a.testIdx ?? 0) - (b.testIdx ?? 0)
  );
  const names = versionNames(results);
  const ids = new Map<number | symbol, string>();
  const rounds = new Map<string, number>();
  return results.map((result) => {
    const { testCase, testIdx = Symbol() } = result;
    // Variables that start with "_" are promptfoo's own, and change from call to call.
    const vars = Object.fromEntries(
      Object.entries(testCase?.vars ?? result.vars ?? {}).filter(([name]) => name[0] !== "_"),
    );
    // `--repeat` gives each repeat its own `testIdx`, so a test is known by its content.
    const query_id = ids.get(testIdx) ?? contentId([vars, testCase?.description, testCase?.assert]);
    ids.set(testIdx, query_id);
    const version = names.size === 1 ? only : names.get(versionKey(result));
    const round = (rounds.get(query_id + version) ?? 0) + 1;
    rounds.set(query_id + version, round);
    const own = { query_id, version, round, ...measurements(result) };
    return { ...own, ...vars, ...(own.score === null ? {} : result.namedScores), ...own };
  });
}

function isResult(value: unknown): value is Result {
  return isRecord(value) && typeof value.success === "boolean" && isRecord(value.provider) &&
    isRecord(value.prompt);
}

/** promptfoo writes 0 for an unknown cost, and for the score when a call or its grader failed. */
function measurements(result: Result) {
  const { response, gradingResult } = result;
  const ungraded = graderFailed(gradingResult);
  const failed = !ungraded &&
    (result.failureReason === CALL_FAILED || (!gradingResult && !!result.error));
  const measured = (value?: number) => failed || response?.cached ? null : value || null;
  const latencyMs = measured(result.latencyMs);
  return {
    answer: failed ? null : textOf(response?.output),
    score: failed || ungraded ? null : result.score,
    pass: failed || ungraded ? null : Number(result.success),
    score_reason: failed ? null : gradingResult?.reason,
    prompt_tokens: measured(response?.tokenUsage?.prompt),
    completion_tokens: measured(response?.tokenUsage?.completion),
    // A reply from promptfoo's cache keeps the cost of the call that made it.
    cost: failed ? null : result.cost || null,
    latency_sec: latencyMs && latencyMs / 1000,
    finish_reason: response?.finishReason,
    error: failed ? result.error ?? response?.error ?? "the call failed" : null,
    model: result.provider?.id,
  };
}

function graderFailed(grading?: Grading | null): boolean {
  return !!(grading?.metadata?.graderError || grading?.componentResults?.some(graderFailed));
}

function versionKey({ promptIdx, prompt, provider }: Result): string {
  return JSON.stringify([promptIdx, prompt?.label, provider?.id, provider?.label]);
}

/** Names each pair of prompt and provider by what differs, or else `v1`, `v2` and so on. */
function versionNames(results: Result[]): Map<string, string> {
  const versions = [...new Map(results.map((result) => [versionKey(result), result]))];
  const prompts = shortened(promptLabels(versions.map(([, { prompt }]) => textOf(prompt?.label))));
  const providers = shortened(
    versions.map(([, { provider }]) => textOf(provider?.label || provider?.id)),
  );
  const differing = [prompts, providers].filter((labels) => new Set(labels).size > 1);
  const names = versions.map((_, i) => differing.map((labels) => labels[i]).join(" @ "));
  const usable = new Set(names).size === names.length && !differing.flat().includes("");
  return new Map(versions.map(([key], i) => [key, usable && names[i] || `v${i + 1}`]));
}

/** Takes the path from a label "path: text". A label that is only a prompt's text becomes "". */
function promptLabels(labels: string[]): string[] {
  const paths = labels.map((label) => label.replace(/^(\S+\.\w+): .*/s, "$1"));
  const areDistinct = new Set(paths).size === new Set(labels).size;
  return (areDistinct ? paths : labels).map((label) => /[\n{]/.test(label) ? "" : label);
}

/** Shortens long labels, keeping the part where each first differs from the most similar one. */
function shortened(labels: string[]): string[] {
  const sorted = [...new Set(labels)].sort();
  const names = new Map(sorted.map((label, index) => {
    const chars = [...label];
    if (chars.length <= MAX_NAME_CHARS) return [label, label];
    const shared = Math.max(...[sorted[index - 1], sorted[index + 1]].map((other = "") => {
      const others = [...other];
      const position = chars.findIndex((char, i) => char !== others[i]);
      return position < 0 ? chars.length : position;
    }));
    const half = MAX_NAME_CHARS / 2;
    const from = Math.max(half, Math.min(shared - half / 2, chars.length - half));
    const name = chars.slice(0, half).join("") + (from > half ? "…" : "") +
      chars.slice(from, from + half).join("") + (from + half < chars.length ? "…" : "");
    return [label, name];
  }));
  // If two shortened labels are the same, keep the full ones.
  const areDistinct = new Set(names.values()).size === names.size;
  return areDistinct ? labels.map((label) => names.get(label)!) : labels;
}
