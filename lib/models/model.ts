import { Buffer } from "node:buffer";
import process from "node:process";
import type { ChatRequest, Usage } from "../calls.ts";
import { LIMIT_NAMES, TIERS } from "./servers.ts";

/** An OpenAI-compatible server. It holds the name of the key's variable, and never the key. */
export interface Endpoint {
  url: string;
  /** The environment variable with the key that was given for this server, if any. */
  keyVariable?: string;
}

/** A model, and where it answers. */
export interface Model {
  /** The name to display, and to look its price up by. */
  name: string;
  /** The name in a request. For a `local:` model, it has the whole path. */
  requestName: string;
  /** Identifies the model in a call's cache key. It holds no path and no secret. */
  identity: string;
  /** Absent for a local model. */
  endpoint?: Endpoint;
  /**
   * Default request fields, which the user's override. `api: "responses"` is one of them, so
   * that the choice reaches a call's key and a queue's job as any other field does.
   */
  params?: Record<string, unknown>;
}

export const OPENAI_URL = "https://api.openai.com/v1";

/** Tokens that a chat template and a server's own preamble may add to a request. */
const FRAMING_TOKENS = 128;
const TOOL_FRAMING_TOKENS = 1024;
const BYTES_PER_TOKEN = 4;
/** The output tokens to budget for when the limit is turned off, as with -1. */
const UNLIMITED_TOKENS = 1_000_000;

/** Tokens for a picture or a page of a PDF, whose size in bytes says nothing about them. */
const LIKELY_PICTURE_TOKENS = 1500;
const MOST_PICTURE_TOKENS = 12_000;
const LIKELY_PAGE_BYTES = 20_000;
/** gpt-4o-mini counts up to 48,169 tokens for a picture, so that it costs as much as on gpt-4o. */
const MOST_PICTURE_TOKENS_OF_4O_MINI = 50_000;

/** The size of a value's text in bytes, and the number of pictures and PDF pages in it. */
function sizeOf(value: unknown): { bytes: number; pictures: number } {
  let pictures = 0;
  const text = JSON.stringify(value, (name, part) => {
    if (name === "image_url") pictures++;
    else if (name === "file_data") pictures += pdfPages(String(part));
    else return part;
  });
  return { bytes: Buffer.byteLength(text), pictures };
}

function inputOf({ messages, schema, params }: ChatRequest): unknown {
  return [messages, schema, params];
}

/** A rough token count, for plans and rate limiting. */
export function likelyTokensOf(value: unknown): number {
  const { bytes, pictures } = sizeOf(value);
  return Math.ceil(bytes / BYTES_PER_TOKEN) + pictures * LIKELY_PICTURE_TOKENS;
}

export function likelyInputTokens(request: ChatRequest): number {
  return likelyTokensOf(inputOf(request));
}

/** A bound on what a request uses, for the budget. No token of text is shorter than a byte. */
export function mostUsageOf(request: ChatRequest): Usage {
  const { model, maxTokens, params } = request;
  const { bytes, pictures } = sizeOf(inputOf(request));
  const perPicture = model.includes("gpt-4o-mini")
    ? MOST_PICTURE_TOKENS_OF_4O_MINI
    : MOST_PICTURE_TOKENS;
  const limits = [maxTokens, ...valuesNamed(LIMIT_NAMES, params)].map(Number);
  return {
    input: bytes + pictures * perPicture + (params?.tools ? TOOL_FRAMING_TOKENS : FRAMING_TOKENS),
    output: Math.max(...limits.map((limit) => limit >= 0 ? limit : UNLIMITED_TOKENS)),
    tier: tierOf(request),
  };
}

/** Counts the page objects of a PDF in a data URL. Newer files pack them in compressed streams. */
function pdfPages(dataUrl: string): number {
  const file = Buffer.from(dataUrl.slice(dataUrl.indexOf(",") + 1), "base64");
  const text = file.toString("latin1");
  const pagesIn = (objects: string): number => objects.match(/\/Type\s*\/Page\b/g)?.length ?? 0;
  // Loaded here, since it would slow every start.
  const { inflateSync } = process.getBuiltinModule("node:zlib");
  let pages = pagesIn(text);
  for (const { index, 0: head } of text.matchAll(/\/ObjStm\b[^]{0,500}?stream\r?\n/g)) {
    try {
      const packed = file.subarray(index + head.length);
      pages += pagesIn(inflateSync(packed, { maxOutputLength: 10e6 }).toString("latin1"));
    } catch {
      // The stream is encrypted or damaged, so the file's size has to stand in.
    }
  }
  return pages || Math.ceil(file.length / LIKELY_PAGE_BYTES);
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
