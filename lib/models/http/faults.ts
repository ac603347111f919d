/** What a server's error means for the run. */
import { RunError } from "../../errors.ts";
import { CallFailed } from "../../calls.ts";

/** A server's error, from a status line or from inside a 200. */
export interface Fault {
  /** Absent when the connection failed, or the body was no completion. */
  status?: number;
  /** The error's code, type, parameter and message, as the server worded them. */
  complaint: string;
  headers?: Headers;
}

/** The server is there, but not with this model. */
export class UnknownModel extends RunError {}

const MOST_COMPLAINT_CHARS = 400;

/** Reads an error's body. Gemini wraps it in a list, and older vLLM does not wrap it at all. */
export function faultOf(status: number | undefined, body: unknown, headers?: Headers): Fault {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = outer?.error ?? outer ?? "";
  const { code, type, param, message, detail } = typeof error === "object"
    ? error
    : { message: error };
  const labels = [...new Set([type, code, param])].filter((label) => typeof label === "string");
  const text = typeof message === "string" ? message : JSON.stringify(detail ?? error);
  const complaint = `${text}${labels.length > 0 ? ` (${labels.join(", ")})` : ""}`;
  return {
    // Inside a 200, OpenRouter gives the real status as the code.
    status: status ?? (typeof code === "number" ? code : undefined),
    complaint: complaint.replace(/\s+/g, " ").trim(),
    headers,
  };
}

export function describeFault({ status, complaint }: Fault): string {
  return `${status ? `HTTP ${status}: ` : ""}${complaint.slice(0, MOST_COMPLAINT_CHARS)}`;
}

/** Whether the server objects to the request itself, which another wording may mend. */
export function objectsToRequest({ status }: Fault): boolean {
  return status === 400 || status === 422;
}

/** The error that ends the call or the run, or `undefined` when the fault is worth a retry. */
export function finalError(
  fault: Fault,
  { host, model, keyAdvice }: { host: string; model: string; keyAdvice: string },
): RunError | CallFailed | undefined {
  const { status, complaint, headers } = fault;
  const said = describeFault(fault);
  if (status === 402 || /insufficient_quota|credit.balance|(spend|usage)_limit_/i.test(complaint)) {
    return new RunError(`The account at ${host} is out of credit or quota (${said}).`);
  }
  // OpenRouter's moderation answers 403 about one input, and Gemini 400 about a key.
  const isBadKey = status === 401 || (status === 403 && !/flagged|moderation/i.test(complaint)) ||
    /invalid_api_key|API key not valid|pass a valid API key/i.test(complaint);
  if (isBadKey) return new RunError(`${host} refused the key: ${keyAdvice} (${said}).`);
  if (
    status === 404 || status === 405 ||
    /model_not_found|model not exist|not a valid model/i.test(complaint)
  ) {
    return new UnknownModel(
      `${host} does not serve the model "${model}": check --model and --base-url (${said}).`,
    );
  }
  const isTransient = status === undefined || status >= 500 || [408, 409, 429].includes(status);
  const shouldRetry = headers?.get("x-should-retry");
  return (shouldRetry ? shouldRetry === "true" : isTransient) ? undefined : new CallFailed(said);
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
