/** Reads an Inspect log in JSON as rows of results. */
import { InputError } from "../errors.ts";
import { isRecord } from "../tables/cells.ts";
import type { Layout } from "../tables/record_table.ts";

interface ChatMessage {
  role: string;
  content: string | { type: string; text?: string }[];
}

/** The fields that we use of Inspect's `EvalSample`. */
interface Sample {
  id: string | number;
  epoch?: number;
  input: string | ChatMessage[];
  target?: string | string[];
  messages?: ChatMessage[];
  output?: {
    model?: string;
    choices?: { message: ChatMessage; stop_reason?: string }[];
    usage?: Record<string, number | undefined>;
    time?: number;
  };
  scores?: Record<string, { value: unknown; explanation?: string }> | null;
  metadata?: Record<string, unknown>;
  error?: { message: string };
}

/** Correct, partly correct, incorrect and no answer, as Inspect's own metrics count them. */
const GRADES = new Map<unknown, number>([["C", 1], ["P", 0.5], ["I", 0], ["N", 0]]);

/** A log holds one version, which gets the name `version`. */
export function inspectResults(version = "v1"): Layout {
  return {
    fits: (_, log) => isRecord(log) && isRecord(log.eval) && "status" in log,
    rows(_, file, log) {
      const { samples } = log as { samples?: Sample[] };
      if (!Array.isArray(samples) || !samples.every(isRecord)) {
        throw new InputError(`${file} has no samples. Run Inspect without --no-log-samples.`);
      }
      const [first] = samples.values().flatMap((sample) => Object.keys(scoresOf(sample))).take(1);
      return samples.map((sample: Sample) => {
        const scores = scoresOf(sample);
        // The first scorer decides, unless the user names another.
        return { ...sample.metadata, score: scores[first], ...scores, ...rowOf(sample), version };
      });
    },
  };
}

function rowOf(sample: Sample): object {
  const { id, epoch, input, target, output, error } = sample;
  const choice = output?.choices?.[0];
  const isCutOff = ["max_tokens", "model_length"].includes(choice?.stop_reason!);
  return {
    ...measurementsOf(sample),
    query_id: id,
    round: epoch,
    question: Array.isArray(input)
      ? input.map((turn) => ({ role: turn.role, content: textIn(turn) }))
      : input,
    ground_truth: target,
    answer: choice?.message ? textIn(choice.message) : null,
    finish_reason: isCutOff ? "length" : choice?.stop_reason,
    model: output?.model,
    error: error?.message,
  };
}

/** A column for each scorer, or for each part of its score. */
function scoresOf({ scores }: Sample): Record<string, unknown> {
  const columns = Object.entries(scores ?? {}).flatMap(([scorer, { value, explanation }]) => {
    const parts: [string, unknown][] = isRecord(value)
      ? Object.entries(value).map(([part, score]) => [`${scorer}_${part}`, score])
      : [[scorer, value]];
    return parts.flatMap(([name, score]) => [
      [name, GRADES.get(score) ?? score],
      [`${name}_reason`, explanation],
    ]);
  });
  return Object.fromEntries(columns);
}

/** Usage of single-call samples only: `output` covers one call, and the totals include grading. */
function measurementsOf({ input, messages = [], output }: Sample): object {
  const replies = (turns: string | ChatMessage[]): number =>
    Array.isArray(turns) ? turns.filter(({ role }) => role === "assistant").length : 0;
  if (!output?.usage || replies(messages) - replies(input) > 1) return {};
  const { usage, time } = output;
  const cached = (usage.input_tokens_cache_read ?? 0) + (usage.input_tokens_cache_write ?? 0);
  return {
    prompt_tokens: (usage.input_tokens ?? 0) + cached,
    completion_tokens: usage.output_tokens,
    cost: usage.total_cost,
    latency_sec: time,
  };
}

/** A message's text, without the model's reasoning, which is a part of another type. */
function textIn({ content }: ChatMessage): string {
  if (!Array.isArray(content)) return content;
  return content.filter(({ type }) => type === "text").map(({ text }) => text).join("\n");
}
