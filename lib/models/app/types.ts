/** What the user's functions get and return. Node's types import this file, so it holds no code. */
import type { Query } from "../../records.ts";

/** What the user's own pipeline returns for a query. */
export interface PipelineResult {
  /** Anything but text is taken as its JSON. */
  answer: unknown;
  /** What it retrieved. The answer's faithfulness is judged against this. */
  context?: string | string[];
  /** As OpenAI's, Anthropic's or the `ai` package's reply has it. */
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

/** What a version says of how its app is to answer. */
export interface PipelineSettings {
  /** Absent when none is named. */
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
