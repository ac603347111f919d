/** What a server's error means for the run. */
import { RunError } from "../../errors.ts";
import { oneLine } from "../../text/format.ts";
import { knownMeaning, type Meaning } from "../servers.ts";

/** A server's error, from a status line or from inside a 200. */
export interface Fault {
  /** Absent when the connection failed, or the body was no completion. */
  status?: number;
  /** The error's message, cause, code, type and parameter, as the server worded them. */
  complaint: string;
  meaning: Meaning;
  headers?: Headers;
}

/** The server is there, but not with this model. */
export class UnknownModel extends RunError {}

const MOST_COMPLAINT_CHARS = 400;
/** Many times the longest reply that a model can write. */
const MOST_BODY_BYTES = 32e6;

/** A status's meaning when the message is unknown. A 403 may be a firewall blocking one prompt. */
const BY_STATUS: Record<number, Meaning> = {
  401: "bad key",
  402: "no credit",
  404: "no such model",
  405: "no such model",
  408: "transient",
  409: "transient",
  429: "transient",
  // A gateway gave up waiting, and the model behind it went on.
  504: "lost",
  524: "lost",
};

/** Reads an error's body. Gemini wraps it in a list, and older vLLM does not wrap it at all. */
export function faultOf(statusLine: number | undefined, body: unknown, headers?: Headers): Fault {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = outer?.error ?? outer ?? "";
  const { code, type, param, message, detail, details, metadata, failed_generation: generated } =
    typeof error === "object" ? error : { message: error };
  const quotas = [details].flat().flatMap((part) => part?.violations).map((one) => one?.quotaId);
  const labels = [...new Set([type, code, param, ...quotas])]
    .filter((label) => typeof label === "string");
  const words = [message ?? detail ?? error, metadata?.raw, generated].filter(Boolean)
    .map((part) => typeof part === "string" ? part : JSON.stringify(part)).join(": ");
  const complaint = oneLine(`${words}${labels.length > 0 ? ` (${labels.join(", ")})` : ""}`).trim();
  // Inside a 200, OpenRouter gives the real status as the code.
  const status = statusLine ?? (typeof code === "number" ? code : undefined);

  function meaningOf(): Meaning {
    // OpenRouter holds credit for the calls in flight, and releases it when they end.
    if (status === 402 && headers?.has("retry-after")) return "transient";
    const known = knownMeaning(status, complaint);
    if (known) return known;
    if (!statusLine && !(status! < 500)) return "lost";
    const usual = BY_STATUS[status!] ?? (status! >= 500 ? "transient" : "rejected");
    const shouldRetry = headers?.get("x-should-retry");
    if (!shouldRetry || (usual !== "transient" && usual !== "rejected")) return usual;
    return shouldRetry === "true" ? "transient" : "rejected";
  }
  return { status, complaint, meaning: meaningOf(), headers };
}

/** Fails a body that grows too long. Only a batch's results may be of any size. */
export async function boundedFetch(url: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  const { body, headers, ok } = response;
  const isSmall = !headers.has("content-encoding") &&
    Number(headers.get("content-length") ?? Infinity) <= MOST_BODY_BYTES;
  if (!body || isSmall || (ok && String(url).includes("/files/"))) return response;
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream): void {
      if ((bytes += chunk.length) <= MOST_BODY_BYTES) return stream.enqueue(chunk);
      throw new Error(`the response is over ${MOST_BODY_BYTES / 1e6} MB`);
    },
  });
  return new Response(body.pipeThrough(counter), response);
}

/** A failure after connecting counts as `lost`, since the server may have received the request. */
export function connectionFault(error: Error): Fault {
  if (error.cause instanceof Error) return connectionFault(error.cause);
  // The parser's message quotes the body, cut where a key in it could not be masked.
  const complaint = error instanceof SyntaxError ? "the response is broken JSON" : error.message;
  return {
    complaint,
    meaning: complaint.includes("client error (Connect)") ? "unreachable" : "lost",
  };
}

export function describeFault({ status, complaint }: Fault): string {
  return `${status ? `HTTP ${status}: ` : ""}${complaint.slice(0, MOST_COMPLAINT_CHARS)}`;
}

/** Whether the server objects to the request itself, which another wording may mend. */
export function objectsToRequest({ status, meaning }: Fault): boolean {
  return meaning === "rejected" && [400, 404, 422].includes(status!);
}

/** The wait that the server asked for, in milliseconds. */
export function requestedWaitMs({ headers, complaint }: Fault): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const exhaustedResets = ["requests", "tokens"]
    .filter((limit) => headers?.get(`x-ratelimit-remaining-${limit}`) === "0")
    .map((limit) => durationMs(headers?.get(`x-ratelimit-reset-${limit}`) ?? ""));
  return [
    parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Math.max(0, Date.parse(after) - Date.now()),
    durationMs(/(?:try again|retry) in ([\d.hms]+s)\b/i.exec(complaint)?.[1] ?? ""),
    Math.max(...exhaustedResets),
  ].find((wait) => wait >= 0);
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, "": 1000 };

/** Reads OpenAI's `6m0s` and Azure's bare seconds. NaN for anything else. */
function durationMs(text: string): number {
  if (!/^\d/.test(text)) return NaN;
  return [...text.matchAll(/([\d.]+)(ms|s|m|h|)/g)]
    .reduce((total, [, amount, unit]) => total + Number(amount) * UNIT_MS[unit], 0);
}
