/** The library's types on Node. The reference explains each option, as the setting of its name. */
import type { Pipeline, ScorerFunction } from "../models/app/types.ts";
import type { Query, Range, Row } from "../records.ts";
import type { Verdict } from "../stats/verdict.ts";

export type { Pipeline, PipelineResult, ScorerFunction } from "../models/app/types.ts";
export type { Query, Row, Verdict };

type Optional<Keys extends string, Value> = { [Key in Keys]?: Value | undefined };
type Fields = Record<string, unknown>;

type ModelOptions =
  & Optional<"model" | "baseUrl" | "apiKeyEnv", string>
  & Optional<"temperature" | "maxTokens", number>
  & { api?: "chat" | "responses"; params?: Fields };

type AppOptions = Optional<"revision", string | number> & Optional<"maxCost" | "maxMemory", number>;

export type VersionOptions<Q = Query> =
  & ModelOptions
  & AppOptions
  & Optional<"prompt" | "system" | "url" | "answerPath" | "contextPath" | "stepsPath", string>
  & { messages?: object[]; body?: object; headers?: Record<string, string> }
  & { function?: string | Pipeline<Q> };

export type ScorerOptions<Q = Query> =
  & AppOptions
  & Optional<"rubric" | "pairwise", string>
  & Optional<"steps" | "lowerIsBetter", boolean>
  & { function?: string | ScorerFunction<Q>; range?: Range | string | null };

/** The options that bear on a verdict. */
export type DecideOptions<Q = Query> =
  & Optional<"metric" | "baseline" | "salt", string>
  & Optional<"confidence" | "margin", number>
  & Optional<"lowerIsBetter" | "ignoreUnscored" | "ongoing", boolean>
  & {
    require?: "win" | "no-regression" | "not-worse";
    rule?: "default" | "classic" | "floor";
    design?: "paired" | "split";
    range?: Range | string | null;
    weights?: number[] | Record<string, number>;
    checks?: Record<string, "off" | Optional<"atLeast" | "atMost" | "margin", number>>;
    scorers?: Record<string, ScorerFunction<Q> | ScorerOptions<Q>>;
    abstentions?: string[];
  };

/** `Q` is a query as your functions get it. */
export type Options<Q = Query> =
  & DecideOptions<Q>
  & ModelOptions
  & Optional<"settingsFile" | "name" | "queriesFile" | "out" | "queue" | "referencePrice", string>
  & Optional<"promptV1" | "promptV2" | "systemV1" | "systemV2" | "criterion", string>
  & Optional<"judgeModel" | "judgeBaseUrl" | "judgeApiKeyEnv", string>
  & Optional<"rounds" | "seed" | "budget" | "concurrency" | "timeout" | "retries", number>
  & Optional<"requestsPerMinute" | "tokensPerMinute", number>
  & Optional<"earlyStop" | "batch" | "fresh" | "verbose" | "quiet", boolean>
  & {
    queries?: readonly Q[];
    versions?: Record<string, string | Pipeline<Q> | VersionOptions<Q>>;
    results?: string | string[] | readonly object[];
    columns?: Record<string, string>;
    attach?: string | string[];
    judge?: "llm" | "claims" | "lexical" | "reference";
    judgeApi?: "chat" | "responses";
    judgeParams?: Fields;
    match?: "auto" | "offline" | "keywords" | "exact" | "rouge" | "json";
    prices?: Record<string, Optional<"input" | "output" | "cached" | "cacheWrite", number>>;
    /** Ends the run at once, as a test's own signal does when it times out. */
    signal?: AbortSignal;
  };

export interface Result {
  verdict: Verdict;
  /** The folder with the reports. */
  out: string;
  /** Why the run is not whole, as a sentence; `null` when it is. */
  incomplete: string | null;
  /** The verdict as the command prints it. */
  summary: string;
  /** What `assertGate` throws; `null` when the gate is passed. */
  gateFailure: string | null;
}

/** Asks, scores and decides. `input` is a settings file's path, or options. */
export function runAbTest<Q = Query>(
  input: string | Options<Q>,
  changes?: Options<Q>,
): Promise<Result>;

/** Decides again on a stored run, or on `results` that were made elsewhere. */
export function analyze(input: string | Options, changes?: Options): Promise<Result>;

/** The verdict on scored rows. It reads and writes no file. */
export function decide(rows: Iterable<Row>, options?: DecideOptions): Verdict;

/** Throws the verdict, with the queries that broke, unless a whole run passed its `require`. */
export function assertGate(result: Result): void;

/** The version that an id belongs to, always the same. It starts no process. */
export function assignVersion(
  id: string | number,
  options?: { salt?: string; weights?: number[]; versions?: string[] },
): string;

/** The input is wrong. The message names the file, the row and the cause. */
export class InputError extends Error {}

/** The run cannot go on, such as with a bad key. What was paid for is kept. */
export class RunError extends Error {}
