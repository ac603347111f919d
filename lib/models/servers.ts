/** The quirks of particular servers. To handle a new quirk, add it to its server's row. */

/** What an error can mean. If the patterns of several meanings match, the first here wins. */
const MEANINGS = [
  /** The token limit was spent: the same as a reply that was cut off. */
  "out of room",
  /** The model may have worked, and been paid, but no reply came of it. */
  "lost",
  /** The model, or one of its params, is served only by the Responses API. */
  "needs responses",
  /** The server objects to this one request. */
  "rejected",
  "batch queue full",
  "no credit",
  "no such model",
  "bad key",
  "wrong address",
  "unreachable",
  /** A transient fault: nothing was billed, and a retry may succeed. */
  "transient",
] as const;

export type Meaning = (typeof MEANINGS)[number];

interface Quirks {
  /** Matches the host, including the port if the URL has one. */
  host?: RegExp;
  /** Names that only this server gives its models, and that reveal it behind a proxy. */
  models?: RegExp;
  /** The `system_fingerprint` of all its replies. */
  fingerprint?: string;

  // The next fields apply only when the host, model or fingerprint identifies this server.
  /** The field to try first for the token limit, if not `max_tokens`. */
  limitField?: "max_completion_tokens";
  /** The request fields that the server accepts and silently ignores. */
  ignores?(model: string, isThinking: boolean): string[];
  /** The server silently lowers a higher temperature to this one. */
  highestTemperature?: number;
  /** The server drops fields that a provider lacks, unless `provider.require_parameters` is set. */
  dropsParams?: true;
  takesNoBatchFiles?: true;
  /** The server silently truncates long prompts. This names its setting for the limit. */
  contextSetting?: string;

  // The remaining fields apply at any address, since proxies and routers pass them on.
  /** Patterns for each meaning, matched against an error's status, a space, and its message. */
  errors?: Partial<Record<Meaning, RegExp>>;
  /** Finish reasons of its own, and the standard ones that they stand for. */
  finishReasons?: Record<string, "length" | "error">;
  /** Fields that set the token limit. */
  limitNames?: string[];
  /** What a `service_tier` multiplies the price by, unless the price list knows better. */
  tiers?: Record<string, number>;
  /** Models that were shut down, and their successors. */
  retired?: Record<string, string>;
  /** The size limit of a batch file. */
  batchBytes?: number;
}

const SAMPLING = ["temperature", "top_p"];

const SERVERS: Record<string, Quirks> = {
  "OpenAI and Azure": {
    host: /(^|\.)(openai|azure)\.com$/,
    limitField: "max_completion_tokens",
    errors: {
      "out of room": /max_tokens or model output limit was reached|because max_tokens was reached/i,
      "needs responses":
        /^40[04] .*((use|only supported in) \/?v1\/responses|not a chat model|chatCompletion operation does not work)/,
      "rejected": /^429 Request too large|\bcontent_filter\b/i,
      "batch queue full": /token_limit_exceeded|enqueued token limit/i,
      "no credit": /insufficient_quota|credit_balance|(spend|usage|billing_hard)_limit_/i,
      "no such model": /model_not_found/,
      "bad key": /invalid_api_key|unsupported_country/,
    },
    limitNames: ["max_tokens", "max_completion_tokens", "max_output_tokens"],
    tiers: { priority: 2, fast: 2, ultrafast: 6, flex: 1 },
    finishReasons: { max_output_tokens: "length" },
    retired: { "gpt-4o-mini": "gpt-6-luna" },
    batchBytes: 200e6,
  },
  Anthropic: {
    host: /^api\.anthropic\.com$/,
    ignores: () => [
      "reasoning_effort",
      "response_format",
      "seed",
      "service_tier",
      "presence_penalty",
      "frequency_penalty",
      "logit_bias",
    ],
    highestTemperature: 1,
    errors: {
      "no credit": /credit balance is too low|reached your specified .{0,20}usage limits/i,
    },
    finishReasons: { max_tokens: "length", model_context_window_exceeded: "length" },
  },
  Gemini: {
    host: /^generativelanguage\.googleapis\.com$/,
    takesNoBatchFiles: true,
    ignores: (model) => /gemini-(3\.6-flash|3\.5-flash-lite)/.test(model) ? SAMPLING : [],
    errors: {
      // The daily quota is spent, although the error asks for only a short wait.
      "no credit": /^429 .*PerDay/,
      "bad key": /API key (not valid|expired|was reported as leaked)|pass a valid API key/i,
    },
  },
  DeepSeek: {
    host: /^api\.deepseek\.com$/,
    models: /^deepseek-(flash|reasoner|v\d[\w.-]*)$/,
    ignores: (_model, isThinking) => isThinking ? SAMPLING : [],
    errors: { "no such model": /model not exist|supported API model names/i },
    finishReasons: { insufficient_system_resource: "error", aborted: "error" },
    retired: { "deepseek-chat": "deepseek-flash" },
  },
  Groq: {
    errors: {
      "out of room": /max completion tokens reached/,
      "lost": /json_validate_failed/,
      "no credit": /^429 .*(tokens|requests) per day/,
      "no such model": /model_decommissioned/,
    },
    batchBytes: 100e6,
  },
  Mistral: { finishReasons: { model_length: "length" } },
  OpenRouter: {
    host: /(^|\.)openrouter\.ai$/,
    dropsParams: true,
    errors: {
      "rejected": /^403 .*(flagged|moderation)|^404 No endpoints found that/i,
      "no credit": /^403 Key limit exceeded|^429 .*models-per-day/i,
      "no such model": /not a valid model/i,
    },
  },
  LiteLLM: {
    errors: {
      "no credit": /budget_exceeded/,
      "no such model": /Invalid model name passed in|model_access_denied/,
      // With no database, it can look up no key but its master key.
      "bad key": /no_db_connection/,
    },
  },
  "LM Studio": { errors: { "wrong address": /Unexpected endpoint or method/ } },
  "llama.cpp": { errors: { "wrong address": /^404 File Not Found/ }, limitNames: ["n_predict"] },
  Ollama: {
    // Its Responses API gives no fingerprint.
    host: /:11434$/,
    fingerprint: "fp_ollama",
    contextSetting: "OLLAMA_CONTEXT_LENGTH",
    errors: { "wrong address": /^404 404 page not found/ },
    limitNames: ["num_predict"],
  },
  "Hugging Face": { limitNames: ["max_new_tokens"] },
};

const ALL = Object.values(SERVERS);

function merged<T>(part: (quirks: Quirks) => Record<string, T> | undefined): Map<string, T> {
  return new Map(ALL.flatMap((quirks) => Object.entries(part(quirks) ?? {})));
}

export const FINISH_REASONS: Map<string, string> = merged(({ finishReasons }) => finishReasons);
export const TIERS: Map<string, number> = merged(({ tiers }) => tiers);
export const SUCCESSORS: Map<string, string> = merged(({ retired }) => retired);
export const LIMIT_NAMES: string[] = ALL.flatMap(({ limitNames = [] }) => limitNames);
/** The largest batch file that every server takes. Splitting into more files costs nothing. */
export const MOST_BATCH_BYTES: number = Math.min(...ALL.map((row) => row.batchBytes ?? Infinity));

export function quirksAt(url: string, model = "", fingerprint = ""): Quirks {
  const { host } = new URL(url);
  return ALL.find((row) =>
    row.host?.test(host) || row.models?.test(model) || row.fingerprint === fingerprint
  ) ?? {};
}

/** The meaning of an error, if it matches a pattern of any known server. */
export function knownMeaning(status: number | undefined, words: string): Meaning | undefined {
  const error = `${status} ${words}`;
  return MEANINGS.find((meaning) => ALL.some(({ errors }) => errors?.[meaning]?.test(error)));
}
