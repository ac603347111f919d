import OpenAI from "npm:openai@7.83.0";
import type { Environment } from "../../environment.ts";
import { InputError, type RunError } from "../../errors.ts";
import type { CallFailed } from "../../calls.ts";
import { type Fault, faultOf, finalError } from "./faults.ts";
import { type Endpoint, OPENAI_URL } from "../model.ts";

export const CHAT_COMPLETIONS = "/chat/completions";

type Built = Awaited<ReturnType<OpenAI["buildRequest"]>>;

/** The SDK's client, bound to one endpoint and to no key but that endpoint's. */
export class Client extends OpenAI {
  #endpoint: Endpoint;
  #key: string | undefined;
  #firstChat?: Promise<Built>;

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
    const isOpenAiAccount = keyVariable === "OPENAI_API_KEY";
    super({
      baseURL: url,
      apiKey: key ?? "none",
      adminAPIKey: null,
      ...(isOpenAiAccount ? {} : { organization: null, project: null }),
      timeout: Math.ceil(timeoutSec * 1000),
      // Hidden retries would count as the model's latency.
      maxRetries: 0,
      logLevel: "off",
    });
    if (!isOpenAiAccount || !key) {
      this._options.defaultHeaders = key ? undefined : { Authorization: null };
    }
    this.#endpoint = endpoint;
    this.#key = key;
  }

  get host(): string {
    return new URL(this.#endpoint.url).host;
  }

  /** Building headers is a third of the SDK's time for a call, and every chat call has the same. */
  override async buildRequest(...args: Parameters<OpenAI["buildRequest"]>): Promise<Built> {
    const [{ path, body, signal }] = args;
    if (path !== CHAT_COMPLETIONS) return await super.buildRequest(...args);
    const built =
      await (this.#firstChat ??= super.buildRequest(...args).then(withoutPlatformHeaders));
    return { ...built, req: { ...built.req, body: JSON.stringify(body), signal } };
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

  /** Reads what a request threw, or a body that is no completion. Servers may quote the key. */
  faultIn(problem: unknown): Fault {
    const fault = problem instanceof OpenAI.APIError && problem.status
      ? faultOf(problem.status, problem.error, problem.headers)
      : problem instanceof Error
      ? { complaint: rootCause(problem) }
      : faultOf(undefined, problem ?? "the response was empty");
    if (this.#key) fault.complaint = fault.complaint.replaceAll(this.#key, "[key]");
    return fault;
  }

  /** The error that ends the call or the run, or `undefined` when the fault is worth a retry. */
  finalError(fault: Fault, model: string): RunError | CallFailed | undefined {
    const keyAdvice = this.#key
      ? `check ${this.#endpoint.keyVariable}`
      : "none was given for it, so name its variable in api-key-env (or judge-api-key-env)";
    return finalError(fault, { host: this.host, model, keyAdvice });
  }
}

/** They tell the server the user's system and runtime, which it has no need to know. */
function withoutPlatformHeaders(built: Built): Built {
  const headers = [...built.req.headers].filter(([name]) => !name.startsWith("x-stainless-"));
  return { ...built, req: { ...built.req, headers: new Headers(headers) } };
}

function rootCause({ cause, message }: Error): string {
  return cause instanceof Error ? rootCause(cause) : message;
}

export const { APIConnectionTimeoutError } = OpenAI;
