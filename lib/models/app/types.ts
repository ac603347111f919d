/** What the user's functions get and return. Node's types import this file, so it holds no code. */
import type { Query } from "../../records.ts";

/** What the user's own pipeline returns for a query. */
export interface PipelineResult {
  /** Anything but text is taken as its JSON. */
  answer: unknown;
  /** What it retrieved. The answer's faithfulness is judged against this. */
  context?: string | string[];
  /** Token counts, in the form of OpenAI, Anthropic or the `ai` package. */
  usage?: object;
  /** The cost in USD. It overrides the cost that is computed from `usage`. */
  cost?: number;
  /** The model that it really used. */
  model?: string;
  /** What an agent did on the way: tools' names, or records such as `{ tool, input, output }`. */
  steps?: unknown[];
  /** Custom numbers, each of which becomes a metric. */
  metrics?: Record<string, number | boolean | null>;
}

/** The settings that a version passes to its app. */
export interface PipelineSettings {
  /** Absent when the settings name no model. */
  model?: string;
  params: Record<string, unknown>;
  temperature: number;
  round: number;
  seed: number;
}

export type Pipeline<Q = Query> = (
  query: Q,
  settings: PipelineSettings,
) => PipelineResult | string | Promise<PipelineResult | string>;

type ScoreValue = number | boolean | null;

/** What the user's own scorer returns. `usage`, `cost` and `model` are as for a pipeline. */
export type ScorerResult =
  | ScoreValue
  | { score: ScoreValue; reason?: string } & Pick<PipelineResult, "usage" | "cost" | "model">;

/** The user's own scorer. It gets the query's columns, the answer, the context and any steps. */
export type ScorerFunction<Q = Query> = (
  row: Q & { answer: string; context?: string; steps?: unknown[] },
) => ScorerResult | Promise<ScorerResult>;
