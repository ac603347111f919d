import { Buffer } from "node:buffer";
import type { ChatRequest } from "../calls.ts";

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

/** A bound, for the budget: no token is shorter than a byte. */
export function mostInputTokens(request: ChatRequest): number {
  return bytesOf(inputOf(request)) + (request.params?.tools ? TOOL_FRAMING_TOKENS : FRAMING_TOKENS);
}
