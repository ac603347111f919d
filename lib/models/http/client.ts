import manifest from "../../../deno.json" with { type: "json" };
import { type Environment, PLAIN_WORD } from "../../environment.ts";
import { InputError, type RunError } from "../../errors.ts";
import type { CallFailed, Reply } from "../../calls.ts";
import { parseJson } from "../../text/json.ts";
import { readCompletion, type WireCompletion } from "./completion.ts";
import { boundedFetch, connectionFault, type Fault, faultOf, finalError } from "./faults.ts";
import { type Endpoint, OPENAI_URL } from "../model.ts";

/** A response whose status is no success. */
export class StatusError extends Error {
  constructor(readonly status: number, readonly body: unknown, readonly headers: Headers) {
    super(`HTTP ${status}`);
  }
}

/**
 * One endpoint, and no key but that endpoint's. A chat call is a plain `fetch`: OpenAI's SDK, which
 * serves the batches, would add a tenth of a second to the start and half to each call's time.
 */
export class Client {
  /** Of every request. */
  readonly headers: Record<string, string>;
  #endpoint: Endpoint;
  #key: string | undefined;
  #chatUrl: string;

  constructor(endpoint: Endpoint, environment: Environment) {
    const { url, keyVariable } = endpoint;
    const key = (keyVariable && environment.get(keyVariable)?.trim()) || undefined;
    if (!key && (url === OPENAI_URL || (keyVariable && keyVariable !== "OPENAI_API_KEY"))) {
      throw new InputError(
        `${new URL(url).host} needs a key: set ${keyVariable ?? "OPENAI_API_KEY"}, ` +
          "in the environment or in .env.",
      );
    }
    // Checked here, because the error of an invalid header would quote the key.
    if (key && /[^\x20-\x7e]/.test(key)) {
      throw new InputError(`${keyVariable} holds a line break or a character that no key has.`);
    }
    // The other OPENAI_* variables belong with OPENAI_API_KEY, and go nowhere else.
    const ofAccount = (name: string): string =>
      (keyVariable === "OPENAI_API_KEY" && environment.get(name)) || "";
    const custom = (key ? ofAccount("OPENAI_CUSTOM_HEADERS") : "").matchAll(/^([^:\n]+):(.*)/gm);
    const headers = new Map([
      ["accept", "application/json"],
      ["user-agent", `promptab/${manifest.version}`],
      ["authorization", key ? `Bearer ${key}` : ""],
      ["openai-organization", ofAccount("OPENAI_ORG_ID")],
      ["openai-project", ofAccount("OPENAI_PROJECT_ID")],
      ...custom.map(([, name, value]) => [name.trim().toLowerCase(), value.trim()] as const),
    ]);
    this.headers = Object.fromEntries(headers.entries().filter(([, value]) => value));
    const chat = new URL(url);
    chat.pathname = chat.pathname.replace(/\/?$/, "/chat/completions");
    this.#chatUrl = chat.href;
    this.#endpoint = endpoint;
    this.#key = key;
  }

  get host(): string {
    return new URL(this.#endpoint.url).host;
  }

  /** One chat request. It gives the response's body, or throws; `read` takes either. */
  async complete(request: object, signal: AbortSignal): Promise<unknown> {
    const headers = { ...this.headers, "content-type": "application/json" };
    const body = JSON.stringify(request);
    const response = await boundedFetch(this.#chatUrl, { method: "POST", headers, body, signal });
    const text = await response.text();
    if (!response.ok) {
      throw new StatusError(response.status, parseJson(text) ?? text, response.headers);
    }
    if (!text) return undefined;
    return response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
  }

  /** The reply or the fault in a response to a chat request, or in what the request threw. */
  read(
    response: unknown,
    { seconds = null, status, tier }: { seconds?: number | null; status?: number; tier?: string },
  ): Reply | Fault {
    const reply = readCompletion(response as WireCompletion, seconds, tier);
    if (!reply) {
      const fault = this.faultIn(response, status);
      if (fault.meaning !== "out of room") return fault;
      return { text: "", finishReason: "length", usage: null, latencySec: null };
    }
    if (PLAIN_WORD.test(this.#key ?? "")) return reply;
    const { text, model } = reply;
    return { ...reply, text: this.#withoutKey(text), model: model && this.#withoutKey(model) };
  }

  /** Reads what a request threw, or a body that is no completion. */
  faultIn(problem: unknown, status?: number): Fault {
    const fault = problem instanceof StatusError
      ? faultOf(problem.status, problem.body, problem.headers)
      : problem instanceof Error
      ? connectionFault(problem)
      : faultOf(status, problem ?? "the response was empty");
    return { ...fault, complaint: this.#withoutKey(fault.complaint) };
  }

  /** The error that ends the call or the run, or `undefined` when the fault is worth a retry. */
  finalError(fault: Fault, model: string): RunError | CallFailed | undefined {
    const keyAdvice = this.#key
      ? `check ${this.#endpoint.keyVariable}`
      : "none was given for it, so name its variable in api-key-env (or judge-api-key-env)";
    return finalError(fault, { host: this.host, model, keyAdvice });
  }

  /** Servers may quote the key, in an error or in an answer. */
  #withoutKey(text: string): string {
    return this.#key ? text.replaceAll(this.#key, "[key]") : text;
  }
}
