/** Calls the user's own service, with the retries and limits of a model. */
import { type Call, CallFailed, type Reply, type ServiceRequest } from "../../calls.ts";
import type { Environment } from "../../environment.ts";
import { InputError, RunError } from "../../errors.ts";
import { fieldOf, isRecord } from "../../tables/cells.ts";
import { truncate } from "../../text/format.ts";
import { parseJson } from "../../text/json.ts";
import {
  boundedFetch,
  connectionFault,
  describeFault,
  type Fault,
  faultOf,
} from "../http/faults.ts";
import type { Exchange, HttpOptions, Retrier } from "../http/retries.ts";
import { likelyTokensOf } from "../model.ts";
import { replyOf } from "./function.ts";

/** A user's HTTP service. It is stored on disk, so it holds variables' names and no secret. */
export interface Service {
  url: string;
  /** `${NAME}` in a value stands for an environment variable. */
  headers: Record<string, string>;
  /** The path, as keys and indices, of each field that is not at the top level of the reply. */
  paths: Record<string, string[]>;
}

export const VARIABLE = /\$\{(\w+)\}|\$([A-Z_][A-Z\d_]*)/g;
/** The name of a header, or of a parameter of an address, that holds a secret. */
export const SECRET_NAME = /auth(?!or$)|key$|token$|secret|passw|cookie|signature|credential/i;
const MOST_REDIRECTS = 3;
/** Statuses of a crash. The app may already have paid for a model, so each retry is budgeted. */
const CRASHED = [500, 502];

/** A missing secret stops the run here, before any call. */
export function serviceSender(
  name: string,
  service: Service,
  retrier: Retrier,
  { environment }: HttpOptions,
): (call: Call<ServiceRequest>, signal: AbortSignal) => Promise<Reply> {
  const headers = headersOf(name, service, environment);
  const masked = (fault: Fault): Fault => ({
    ...fault,
    complaint: environment.mask(fault.complaint),
  });
  const { host } = new URL(service.url);

  async function post(body: string, signal: AbortSignal): Promise<Reply | Fault> {
    const start = performance.now();
    const received = await fetchFrom(service.url, { method: "POST", headers, body, signal })
      .then(async (response) => ({ response, text: await response.text() }))
      .catch(connectionFault);
    const seconds = (performance.now() - start) / 1000;
    if ("complaint" in received) return masked(received);
    const { response, text } = received;
    const content = contentOf(response, text);
    if (response.ok) return replyOf(resultIn(content, service), seconds, environment);
    const fault = faultOf(response.status, content ?? text, response.headers);
    if (CRASHED.includes(response.status)) fault.meaning = "lost";
    return masked({ ...fault, complaint: response.headers.get("location") ?? fault.complaint });
  }

  const finalError: Exchange["finalError"] = (fault) => {
    const { status = 0, meaning } = fault;
    const said = describeFault(fault);
    if (status >= 300 && status < 400) {
      return new RunError(
        `${host} redirects ${name}, and its headers are not sent elsewhere (${said}).`,
      );
    }
    if (status === 401) return new RunError(`${host} refused the headers of ${name} (${said}).`);
    if (status === 405) return new RunError(`The url of ${name} takes no POST (${said}).`);
    if (status === 404 && !retrier.hasAnswered) return new CallFailed(`${said}; check its url`);
    return meaning === "transient" || meaning === "unreachable" ? undefined : new CallFailed(said);
  };

  return ({ request }, signal) => {
    const body = JSON.stringify(request.body);
    const tokens = (): number => likelyTokensOf(request.body);
    return retrier.send({ post: (ended) => post(body, ended), tokens, finalError }, signal);
  };
}

function headersOf(name: string, service: Service, environment: Environment): Headers {
  const headers = new Headers({ "content-type": "application/json" });
  for (const [header, template] of Object.entries(service.headers)) {
    const value = template.replace(VARIABLE, (_, braced, bare) => {
      const variable = braced ?? bare;
      const secret = environment.get(variable)?.trim();
      // Checked here, because the error of an invalid header would quote it.
      if (secret && /^[\x20-\x7e]+$/.test(secret)) {
        // A short value of a plain header, such as a tenant's name, may well be part of an answer.
        const isSecret = SECRET_NAME.test(header) || /^\S{16,}$/.test(secret);
        return isSecret ? environment.secret(variable)! : secret;
      }
      throw new InputError(
        `The header ${header} of ${name} needs ${variable}, which ` +
          (secret ? "holds a character that no header has." : "is not in the environment or .env."),
      );
    });
    headers.set(header, value);
  }
  return headers;
}

/** Follows a redirect only within the origin, as from `/ask` to `/ask/`. */
async function fetchFrom(url: string, init: RequestInit, left = MOST_REDIRECTS): Promise<Response> {
  const response = await boundedFetch(url, { ...init, redirect: "manual" });
  const next = [307, 308].includes(response.status) &&
    URL.parse(response.headers.get("location") ?? "", url);
  if (!next || left === 0 || next.origin !== new URL(url).origin) return response;
  await response.body?.cancel();
  return await fetchFrom(next.href, init, left - 1);
}

/** The body as JSON or plain text. HTML, such as a sign-in form, gives `undefined`. */
function contentOf({ headers }: Response, text: string): unknown {
  const type = headers.get("content-type") ?? "text/plain";
  const parsed = parseJson(text);
  if (parsed !== undefined && (type.includes("json") || isRecord(parsed))) return parsed;
  const isPage = /^\s*<(!doctype|html)/i.test(text);
  return /^text\/(?!event-stream)/.test(type) && !isPage ? text : undefined;
}

function resultIn(content: unknown, { paths }: Service): Record<string, unknown> {
  if (content === undefined) throw new CallFailed("the reply is neither JSON nor plain text");
  const result: Record<string, unknown> = isRecord(content) ? { ...content } : { answer: content };
  // Ollama's `context` is a list of tokens.
  if (typeof [result.context].flat()[0] === "number") delete result.context;
  for (const [field, path] of Object.entries(paths)) result[field] = path.reduce(fieldOf, content);
  if (result.answer !== undefined && result.answer !== null) return result;
  const keys = isRecord(content) ? `, only ${truncate(Object.keys(content).join(", "), 100)}` : "";
  throw new CallFailed(
    `the reply has no ${paths.answer?.join(".") ?? "answer"}${keys}; answer-path says where it is`,
  );
}
