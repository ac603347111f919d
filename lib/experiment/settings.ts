/** Defines each setting once, as a flag, a key of the settings file and a library option. */
import { z } from "npm:zod@4.6.7";
import type { Environment } from "../environment.ts";
import {
  api,
  check,
  columns,
  count,
  name,
  notNegative,
  numeric,
  params,
  positive,
  price,
  range,
  records,
  several,
  temperature,
  text,
  variable,
  weights,
} from "./setting_values.ts";
import { scorer, version, type VersionSettings } from "./version_settings.ts";

/** The model when there is a key and none is named. */
export const DEFAULT_HOSTED_MODEL = "gpt-6-luna";

export const DEFAULT_MAX_TOKENS = 1024;

const MOST_ROUNDS = 1000;
const MOST_VERSIONS = 50;
const MOST_CONCURRENCY = 4096;
const MOST_TIMEOUT_SEC = 86_400;

/**
 * What a setting is about, where that is not the experiment itself.
 * - `command`: one command, and so it is not stored.
 * - `pace`: how fast a run goes, and not what it finds.
 * - `metric`: the deciding metric, and so it lapses when another one decides.
 */
export type Scope = "command" | "pace" | "metric";

/** Marks a setting as a flag too. `value` is what `--help` shows after it, and a switch has none. */
function flag<T extends z.ZodType>(
  schema: T,
  value: string,
  help: string,
  scope?: Scope,
): z.ZodOptional<T> {
  return schema.optional().meta({ value, help, scope, isPath: /^(FILE|FOLDER|PATH)$/.test(value) });
}

function choice<const T extends string>(names: T[], help: string, scope?: Scope) {
  return flag(z.enum(names), names.join("|"), help, scope);
}

function toggle(help: string, scope?: Scope): z.ZodOptional<z.ZodBoolean> {
  return flag(z.boolean(), "", help, scope);
}

/** The settings, under the headings of `--help`. */
export const SETTING_GROUPS = {
  Experiment: {
    name: flag(name, "NAME", "the experiment's name"),
    queriesFile: flag(text, "FILE", "CSV, TSV, JSON, JSON Lines, YAML, xlsx or Parquet"),
    queries: records.optional().meta({ scope: "command" }),
    columns: flag(columns, "OURS=YOURS,…", "which of the file's columns is which"),
    promptV1: flag(text, "PROMPT", "the baseline: a file, or text with {column} placeholders"),
    promptV2: flag(text, "PROMPT", "the challenger"),
    systemV1: flag(text, "PROMPT", "the baseline's system prompt: a file, or the text"),
    systemV2: flag(text, "PROMPT", "the challenger's"),
    attach: flag(several(text), "COLUMN,…", "the columns that hold paths of pictures or PDFs"),
    versions: z.record(text, version).refine(
      (versions) => Object.keys(versions).length <= MOST_VERSIONS,
      `expected at most ${MOST_VERSIONS} versions`,
    ).optional(),
    design: choice(["paired", "split"], "every version answers every query (default), or one does"),
    salt: flag(name, "TEXT", "reshuffles the hash split"),
    rounds: flag(count(MOST_ROUNDS), "N", "3; 1 with --early-stop or a greedy local model"),
    seed: flag(numeric(z.int()), "N", "orders the calls, and seeds the model"),
  },
  Model: {
    model: flag(
      text,
      "NAME",
      `${DEFAULT_HOSTED_MODEL} with a key, else a small local one; or local:OWNER/NAME`,
    ),
    baseUrl: flag(text, "URL", "any OpenAI-compatible server (OPENAI_BASE_URL)"),
    apiKeyEnv: flag(variable, "VARIABLE", "the variable that holds its key (OPENAI_API_KEY)"),
    api: flag(api, "chat|responses", "OpenAI's Chat Completions, or its Responses API"),
    temperature: flag(temperature, "T", "0"),
    maxTokens: flag(count(), "N", `the longest answer, thinking included: ${DEFAULT_MAX_TOKENS}`),
    params: params.optional(),
    prices: z.record(z.string(), price).optional(),
    referencePrice: flag(text, "MODEL", "price a local model's tokens as this model's"),
  },
  Scoring: {
    criterion: flag(text, "TEXT", "the task, and what makes one answer better than another"),
    judge: choice(["llm", "claims", "lexical", "reference"], "how faithfulness is scored"),
    judgeModel: flag(text, "NAME", "the same model unless told"),
    judgeBaseUrl: flag(text, "URL", "the judge's server"),
    judgeApiKeyEnv: flag(variable, "VARIABLE", "the variable that holds its key"),
    judgeApi: flag(api, "chat|responses", "the judge's API"),
    judgeParams: params.optional(),
    match: choice(
      ["auto", "offline", "keywords", "exact", "rouge", "json"],
      "correctness: auto is code where it is sure, else the judge; offline makes no call",
    ),
    scorers: z.record(text, scorer).optional(),
    abstentions: z.array(text).optional(),
  },
  Verdict: {
    metric: flag(text, "NAME", "what decides: better, else faithfulness, correctness or a scorer"),
    rule: choice(["default", "classic", "floor"], "the test that decides"),
    baseline: flag(name, "VERSION", "the version that the others meet"),
    confidence: flag(numeric(z.number().min(0.5).max(0.999999)), "LEVEL", "0.95"),
    margin: flag(notNegative, "M", "the largest loss that does not matter", "metric"),
    range: flag(range, "LOW:HIGH|none", "the metric's range", "metric"),
    lowerIsBetter: toggle("the metric is better when lower", "metric"),
    weights: flag(weights, "A:B", "the split's intended shares"),
    ignoreUnscored: toggle("leave blank scores out: for a log that is scored on a sample"),
    ongoing: toggle("for a log that is analysed again as it grows"),
    checks: z.record(text, check).optional(),
    require: choice(
      ["win", "no-regression", "not-worse"],
      "exit with status 3 unless this holds",
      "command",
    ),
  },
  "Spending and scale": {
    earlyStop: toggle("stop as soon as the verdict is known"),
    budget: flag(notNegative, "USD", "the most that this experiment may cost, judge included"),
    concurrency: flag(count(MOST_CONCURRENCY), "N", "calls in flight to each server: 8", "pace"),
    requestsPerMinute: flag(positive, "N", "to each server", "pace"),
    tokensPerMinute: flag(positive, "N", "to each server", "pace"),
    timeout: flag(
      numeric(z.number().positive().max(MOST_TIMEOUT_SEC)),
      "SECONDS",
      "for one call: 120",
      "pace",
    ),
    retries: flag(numeric(z.int().min(0)), "N", "after a transient fault: 9", "pace"),
    batch: toggle("use OpenAI's Batch API: half the price, within 24 hours"),
    queue: flag(text, "URL", "hand the calls to workers, through redis://…", "command"),
  },
  Output: {
    out: flag(text, "FOLDER", "outputs/NAME-HASH", "command"),
    fresh: toggle("ask again although the journal has answers", "command"),
    verbose: toggle("a log line a call", "command"),
    quiet: toggle("no plan and no progress", "command"),
    json: toggle("print JSON alone on standard output", "command"),
  },
  "One command only": {
    results: flag(
      z.union([text, z.array(text).min(1), records]),
      "FILE",
      "analyze, judge, label, calibrate: results made elsewhere; repeat it for several files",
      "command",
    ),
    export: flag(text, "FILE", "label: write the sample as .xlsx or .csv", "command"),
    import: flag(
      text,
      "FILE",
      "label: read that sheet back, or another's labels.jsonl",
      "command",
    ),
    compare: flag(several(name), "A,B", "history: a verdict between two tries", "command"),
    gain: flag(positive, "G", "plan: the gain that is worth finding", "command"),
    pilot: flag(text, "PATH", "plan: an earlier run's folder, or its results", "command"),
    temperatures: flag(several(temperature), "T,…", "noise: temperatures to compare", "command"),
    sizes: flag(several(count()), "N,…", "noise: set sizes to compare", "command"),
  },
};

type Intersection<U> = (U extends unknown ? (u: U) => void : never) extends (i: infer I) => void ? I
  : never;
type Shape = Intersection<typeof SETTING_GROUPS[keyof typeof SETTING_GROUPS]>;

export const SETTINGS: z.ZodObject<Shape> = z.strictObject(
  Object.assign({}, ...Object.values(SETTING_GROUPS)) as Shape,
);

/** Settings as the user gave them, checked. */
export type GivenSettings = z.output<typeof SETTINGS>;

/** These are not settings, but they are stored with them. */
interface Provenance extends Record<`${"prompt" | "system"}V${1 | 2}File`, string> {
  environment: Environment;
  /** The default model depends on whether there was a key, and on the release. */
  hadOpenAiKey: boolean;
  hostedModel: string;
  /** Where the inputs came from, and what they held, so that an edit is noticed. */
  settingsFile: string;
  settingsHash: string;
  notebookHash: string;
  queriesHash: string;
  versions: Record<string, VersionSettings>;
}

export type Settings = Omit<GivenSettings, "versions"> & Partial<Provenance>;

/** A setting's scope and whether it holds a path, or `undefined` for an unknown key. */
export function aboutSetting(key: string): { scope?: Scope; isPath?: boolean } | undefined {
  return Object.hasOwn(SETTINGS.shape, key)
    ? { ...SETTINGS.shape[key as keyof Shape].meta() as object }
    : undefined;
}

/** The settings that are not of this scope. */
export function withoutScope(settings: Settings, scope: Scope): Settings {
  return Object.fromEntries(
    Object.entries(settings).filter(([key]) => aboutSetting(key)?.scope !== scope),
  );
}

export const DEFAULTS = {
  design: "paired",
  seed: 42,
  temperature: 0,
  match: "auto",
  concurrency: 8,
  timeout: 120,
  retries: 9,
} satisfies Settings;

/** Settings with the defaults filled in. */
export type FullSettings =
  & Settings
  & Required<Pick<Settings, keyof typeof DEFAULTS | "environment">>;

/** `maxTokens` as a flag and a settings file spell it: `max-tokens`. */
export function dashed(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}
