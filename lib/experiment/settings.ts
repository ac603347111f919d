/** Every setting, once: a flag, a key of the settings file and an option of the library. */
import { z } from "npm:zod@4.6.7";
import type { Environment } from "../environment.ts";
import type { Pipeline } from "../models/app/function.ts";
import type { ScorerFunction } from "../scorers/mod.ts";

/** The model when there is a key and none is named. */
export const DEFAULT_HOSTED_MODEL = "gpt-6-luna";

const MOST_ROUNDS = 1000;
const MOST_VERSIONS = 50;
const MOST_CONCURRENCY = 4096;
const MOST_TIMEOUT_SEC = 86_400;

/** Flags arrive as text. */
function numeric(schema: z.ZodNumber): z.ZodType<number> {
  return z.preprocess((value) => {
    const number = typeof value === "string" && value.trim() ? Number(value) : NaN;
    return Number.isNaN(number) ? value : number;
  }, schema);
}

/** One value or several: a list, or text with commas. */
function several<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (value) => typeof value === "string" ? value.split(",") : [value].flat(),
    z.array(item).min(1),
  );
}

/** Marks a setting as a flag too. A switch has no `value`. */
function flag<T extends z.ZodType>(schema: T, value: string, help: string): z.ZodOptional<T> {
  return schema.optional().meta({ value, help });
}

function choice<const T extends string>(names: T[], help: string) {
  return flag(z.enum(names), names.join("|"), help);
}

function toggle(help: string): z.ZodOptional<z.ZodBoolean> {
  return flag(z.boolean(), "", help);
}

function code<F>(): z.ZodType<string | F> {
  return z.custom<string | F>(
    (value) => typeof value === "string" || typeof value === "function",
    "expected the path of a file, or a function",
  );
}

const text = z.string().min(1);
const name = z.union([text, z.number().transform(String)], "expected a name");
const template = z.string({
  error: ({ input }) =>
    input && typeof input === "object"
      ? 'expected text. YAML reads a bare {question} as an object: quote it, as "{question}"'
      : undefined,
}).min(1);
const variable = z.string().regex(
  /^[A-Z_][A-Z0-9_]*$/,
  "expected the name of an environment variable, in capitals, and not the key itself",
);
const count = (most = Number.MAX_SAFE_INTEGER) => numeric(z.int().min(1).max(most));
const positive = numeric(z.number().positive());
const notNegative = numeric(z.number().min(0));
const temperature = numeric(z.number().min(0).max(2));
const records = z.custom<object[]>(Array.isArray, "expected a list of records");

const range = z.preprocess(
  (value) => value === "none" ? null : typeof value === "string" ? value.split(":") : value,
  z.custom<[unknown, unknown] | null>((ends) => {
    if (ends === null) return true;
    const [low, high] = Array.isArray(ends) && ends.length === 2 ? ends.map(parseFloat) : [];
    return low < high &&
      Number.isFinite(Number((ends as unknown[])[0]) - Number((ends as unknown[])[1]));
  }, 'expected "low:high", such as "1:5", or "none"'),
).transform((ends) => ends && ends.map(Number) as [number, number]);

/** `90:10`, `90,10`, `v1=90,v2=10`, or the same as a list or a record. */
const weights = z.preprocess((value) => {
  if (typeof value !== "string") return value;
  if (!value.includes("=")) return value.split(/[,:/]/);
  return Object.fromEntries(value.split(",").map((pair) => pair.trim().split("=")));
}, z.union([z.array(positive), z.record(z.string(), positive)], "expected shares, such as 90:10"));

const message = z.looseObject({
  role: text.optional(),
  content: template.optional(),
  history: text.optional(),
}).refine(
  ({ role, content, history }) => history ? !role && !content : role && content,
  "expected { role, content } or { history: COLUMN }",
);

const params = z.record(z.string(), z.unknown()).refine(
  (fields) => !fields.stream && (fields.n ?? 1) === 1 && !fields.model && !fields.messages,
  "stream, n, model and messages cannot be passed through",
);

const version = z.preprocess(
  (value) =>
    typeof value === "string"
      ? { prompt: value }
      : typeof value === "function"
      ? { function: value }
      : value,
  z.strictObject({
    prompt: template,
    messages: z.array(message).min(1),
    function: code<Pipeline>(),
    revision: name,
    maxCost: notNegative,
    model: text,
    baseUrl: text,
    apiKeyEnv: variable,
    temperature,
    maxTokens: count(),
    params,
  }).partial().refine(
    (version) => [version.prompt, version.messages, version.function].filter(Boolean).length === 1,
    "expected exactly one of prompt, messages and function",
  ),
);

const scorer = z.preprocess(
  (value) => typeof value === "function" ? { function: value } : value,
  z.strictObject({
    rubric: text,
    pairwise: text,
    function: code<ScorerFunction>(),
    range,
    lowerIsBetter: z.boolean(),
  }).partial().refine(
    (scorer) => [scorer.rubric, scorer.pairwise, scorer.function].filter(Boolean).length === 1,
    "expected exactly one of rubric, pairwise and function",
  ).refine(
    (scorer) => scorer.function || (scorer.range === undefined && !scorer.lowerIsBetter),
    "only a function takes range and lower-is-better: a judge scores from 0 (worst) to 1 (best)",
  ),
);

const price = z.strictObject({
  input: notNegative,
  output: notNegative,
  cached: notNegative.optional(),
  cacheWrite: notNegative.optional(),
});

/** `question=user_input,id=key`, or the same as a record. */
const columns = z.preprocess(
  (value) =>
    typeof value === "string"
      ? Object.fromEntries(value.split(",").map((pair) => pair.split("=").map((s) => s.trim())))
      : value,
  z.record(z.string(), text),
);

/** The settings, under the headings of `--help`. */
export const SETTING_GROUPS = {
  Experiment: {
    name: flag(name, "NAME", "the experiment's name"),
    queriesFile: flag(text, "FILE", "JSON, JSON Lines, CSV, TSV, YAML or xlsx"),
    queries: records.optional(),
    columns: flag(columns, "OURS=YOURS,…", "which of the file's columns is which"),
    promptV1: flag(template, "PROMPT", "the baseline: a file, or text with {column} placeholders"),
    promptV2: flag(template, "PROMPT", "the challenger"),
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
    temperature: flag(temperature, "T", "0"),
    maxTokens: flag(count(), "N", "the longest answer, thinking included: 1024"),
    params: params.optional(),
    prices: z.record(z.string(), price).optional(),
    referencePrice: flag(text, "MODEL", "price a local model's tokens as this model's"),
  },
  Scoring: {
    judge: choice(["llm", "claims", "lexical", "reference"], "how faithfulness is scored"),
    judgeModel: flag(text, "NAME", "the same model unless told"),
    judgeBaseUrl: flag(text, "URL", "the judge's server"),
    judgeApiKeyEnv: flag(variable, "VARIABLE", "the variable that holds its key"),
    judgeParams: params.optional(),
    match: choice(
      ["auto", "keywords", "exact", "rouge", "json"],
      "how correctness is scored: auto",
    ),
    scorers: z.record(text, scorer).optional(),
    abstentions: z.array(text).optional(),
  },
  Verdict: {
    metric: flag(text, "NAME", "what decides: faithfulness, else correctness, else a scorer"),
    rule: choice(["default", "classic", "floor"], "the test that decides"),
    baseline: flag(name, "VERSION", "the version that the others meet"),
    confidence: flag(numeric(z.number().min(0.5).max(0.999999)), "LEVEL", "0.95"),
    margin: flag(notNegative, "M", "the largest loss that does not matter"),
    range: flag(range, "LOW:HIGH|none", "the metric's range"),
    lowerIsBetter: toggle("the metric is better when lower"),
    weights: flag(weights, "A:B", "the split's intended shares"),
    ignoreUnscored: toggle("leave blank scores out: for a log that is scored on a sample"),
    ongoing: toggle("for a log that is analysed again as it grows"),
    require: choice(["win", "no-regression"], "exit with status 3 unless this is shown"),
  },
  "Spending and scale": {
    earlyStop: toggle("stop as soon as the verdict is known"),
    budget: flag(notNegative, "USD", "the most that this experiment may cost, judge included"),
    concurrency: flag(count(MOST_CONCURRENCY), "N", "calls in flight to each server: 8"),
    requestsPerMinute: flag(positive, "N", "to each server"),
    tokensPerMinute: flag(positive, "N", "to each server"),
    timeout: flag(
      numeric(z.number().positive().max(MOST_TIMEOUT_SEC)),
      "SECONDS",
      "for one call: 120",
    ),
    retries: flag(numeric(z.int().min(0)), "N", "after a transient fault: 9"),
    batch: toggle("use OpenAI's Batch API: half the price, within 24 hours"),
    queue: flag(text, "URL", "hand the calls to workers, through redis://…"),
  },
  Output: {
    out: flag(text, "FOLDER", "outputs/NAME-HASH"),
    fresh: toggle("ask again although the journal has answers"),
    verbose: toggle("a log line a call"),
    quiet: toggle("no plan and no progress"),
    json: toggle("print JSON alone on standard output"),
  },
  "One command only": {
    results: flag(
      z.union([text, records]),
      "FILE",
      "analyze, judge, calibrate: results made elsewhere",
    ),
    gain: flag(positive, "G", "plan: the gain that is worth finding"),
    pilot: flag(text, "PATH", "plan: an earlier run's folder, or its results"),
    temperatures: flag(several(temperature), "T,…", "noise: temperatures to compare"),
    sizes: flag(several(count()), "N,…", "noise: set sizes to compare"),
  },
};

type Intersection<U> = (U extends unknown ? (u: U) => void : never) extends (i: infer I) => void ? I
  : never;
type Shape = Intersection<typeof SETTING_GROUPS[keyof typeof SETTING_GROUPS]>;

export const SETTINGS: z.ZodObject<Shape> = z.strictObject(
  Object.assign({}, ...Object.values(SETTING_GROUPS)) as Shape,
);

/** Settings as the user gave them, checked. */
export type Settings = z.output<typeof SETTINGS> & {
  /** No setting, but kept with them: the default model depends on whether there was a key. */
  hadOpenAiKey?: boolean;
  /** Likewise: the default hosted model when the experiment began. */
  hostedModel?: string;
  environment?: Environment;
};
export type VersionSettings = z.output<typeof version>;

export const DEFAULTS = {
  design: "paired",
  seed: 42,
  temperature: 0,
  maxTokens: 1024,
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
