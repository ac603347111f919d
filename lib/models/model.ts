import { Buffer } from "node:buffer";
import type { ChatRequest, Usage } from "../calls.ts";
import { LIMIT_NAMES, TIERS } from "./servers.ts";

/** An OpenAI-compatible server. It names its key, and never holds it. */
export interface Endpoint {
  url: string;
  /** The environment variable with the key that was given for this server, if any. */
  keyVariable?: string;
}

/** A model, and where it answers. */
export interface Model {
  /** For people, and for finding its price. */
  name: string;
  /** What a request calls it: its name, or a `local:` model with its whole path. */
  requestName: string;
  /** What a call's key knows of it. It holds no path and no secret. */
  identity: string;
  /** Absent for a local model. */
  endpoint?: Endpoint;
  /** Fields for its requests, under those that the user gives. */
  params?: Record<string, unknown>;
}

export const OPENAI_URL = "https://api.openai.com/v1";

/** Tokens that a chat template and a server's own preamble may add to a request. */
const FRAMING_TOKENS = 128;
const TOOL_FRAMING_TOKENS = 1024;
const BYTES_A_TOKEN = 4;
/** What a model may write when its limit is lifted, as with -1. */
const UNLIMITED_TOKENS = 1_000_000;

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function inputOf({ messages, schema, params }: ChatRequest): unknown {
  return [messages, schema, params];
}

/** A guess, for plans and pacing. */
export function likelyTokensOf(value: unknown): number {
  return Math.ceil(bytesOf(value) / BYTES_A_TOKEN);
}

export function likelyInputTokens(request: ChatRequest): number {
  return likelyTokensOf(inputOf(request));
}

/** A bound on what a request uses, for the budget. No token is shorter than a byte. */
export function mostUsageOf(request: ChatRequest): Usage {
  const { maxTokens, params } = request;
  const limits = [maxTokens, ...valuesNamed(LIMIT_NAMES, params)].map(Number);
  return {
    input: bytesOf(inputOf(request)) + (params?.tools ? TOOL_FRAMING_TOKENS : FRAMING_TOKENS),
    output: Math.max(...limits.map((limit) => limit >= 0 ? limit : UNLIMITED_TOKENS)),
    tier: tierOf(request),
  };
}

/** The service tier that the params ask for, if it has a price of its own. */
export function tierOf({ params }: Pick<ChatRequest, "params">): string | undefined {
  return valuesNamed(["service_tier"], params).map((tier) => String(tier).toLowerCase())
    .find((tier) => TIERS.has(tier));
}

/** The numbers and texts under these names, however they are spelt and however deep they lie. */
function valuesNamed(names: string[], fields: unknown): unknown[] {
  const bare = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  return Object.entries(fields ?? {}).flatMap(([name, value]) => {
    if (typeof value === "object") return valuesNamed(names, value);
    return value !== undefined && names.map(bare).includes(bare(name)) ? [value] : [];
  });
}
