import OpenAI from "npm:openai@7.83.0";
import { type Environment, PLAIN_WORD } from "../../environment.ts";
import { InputError, type RunError } from "../../errors.ts";
import type { CallFailed, Reply } from "../../calls.ts";
import { parseJson } from "../../text/json.ts";
import { readCompletion, type WireCompletion } from "./completion.ts";
import { boundedFetch, connectionFault, type Fault, faultOf, finalError } from "./faults.ts";
import { type Endpoint, OPENAI_URL } from "../model.ts";

const CHAT_COMPLETIONS = "/chat/completions";

type ChatTarget = { url: string; headers: [string, string][] };

/** The SDK's client, bound to one endpoint and to no key but that endpoint's. */
export class Client extends OpenAI {
  #endpoint: Endpoint;
  #key: string | undefined;
  #chat?: Promise<ChatTarget>;

  constructor(endpoint: Endpoint, timeoutSec: number, environment: Environment) {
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
    // The SDK's other OPENAI_* variables belong with OPENAI_API_KEY, and go nowhere else.
    const ofAccount = (name: string): string | null =>
      (keyVariable === "OPENAI_API_KEY" && environment.get(name)) || null;
    super({
      baseURL: url,
      apiKey: key ?? "none",
      adminAPIKey: null,
      organization: ofAccount("OPENAI_ORG_ID"),
      project: ofAccount("OPENAI_PROJECT_ID"),
      fetch: boundedFetch,
      timeout: Math.ceil(timeoutSec * 1000),
      // Hidden retries would count as the model's latency.
      maxRetries: 0,
      logLevel: "off",
    });
    // Set here, since the SDK adds the process's own custom headers to those that it is given.
    const custom = (ofAccount("OPENAI_CUSTOM_HEADERS") ?? "").matchAll(/^([^:\n]+):(.*)/gm);
    this._options.defaultHeaders = key
      ? Object.fromEntries(custom.map(([, name, value]) => [name.trim(), value.trim()]))
      : { Authorization: null };
    this.#endpoint = endpoint;
    this.#key = key;
  }

  get host(): string {
    return new URL(this.#endpoint.url).host;
  }

  /**
   * The body of the response; what `read` takes. The SDK gives the address and the headers, but
   * sending through it would take longer than the `fetch` itself.
   */
  async complete(request: object, signal: AbortSignal): Promise<unknown> {
    const { url, headers } = await (this.#chat ??= this.#chatTarget());
    const body = JSON.stringify(request);
    const response = await boundedFetch(url, { method: "POST", headers, body, signal });
    const text = await response.text();
    if (!response.ok) {
      throw this.makeStatusError(response.status, parseJson(text)!, text, response.headers);
    }
    if (!text) return undefined;
    return response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
  }

  async #chatTarget(): Promise<ChatTarget> {
    const { url, req } = await this.buildRequest({
      method: "post",
      path: CHAT_COMPLETIONS,
      body: {},
    });
    // These tell the server the user's system and runtime, which it has no need to know.
    return { url, headers: [...req.headers].filter(([name]) => !name.startsWith("x-stainless-")) };
  }

  /** The SDK keeps only the `error` field of a body, which not every server uses. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): InstanceType<typeof OpenAI.APIError> {
    return new OpenAI.APIError(status, body ?? { message: text ?? "" }, undefined, headers);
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
    const fault = problem instanceof OpenAI.APIError && problem.status
      ? faultOf(problem.status, problem.error, problem.headers)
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
