import OpenAI from "npm:openai@7.83.0";
import { parseJson } from "../../text/json.ts";
import { boundedFetch } from "./faults.ts";

type Built = Awaited<ReturnType<OpenAI["buildRequest"]>>;

/** A call's signal goes straight to `fetch`: the SDK would compose it with its own, at a cost. */
type CallInit = RequestInit & { ended?: AbortSignal };

/** A response whose status is no success. */
export class StatusError extends Error {
  constructor(readonly status: number, readonly body: unknown, readonly headers: Headers) {
    super(`HTTP ${status}`);
  }
}

/** OpenAI's SDK. It takes no key or header from the process, and never retries by itself. */
export class Sdk extends OpenAI {
  #firstCalls = new Map<string, Promise<Built>>();

  constructor(url: string, headers: Record<string, string>, timeoutSec: number) {
    super({
      baseURL: url,
      apiKey: "none",
      adminAPIKey: null,
      organization: null,
      project: null,
      fetch: (input, init?: CallInit) =>
        boundedFetch(input, { ...init, signal: init?.ended ?? init?.signal }),
      timeout: Math.ceil(timeoutSec * 1000),
      // Hidden retries would count as the model's latency.
      maxRetries: 0,
      logLevel: "off",
    });
    // Set here, since the SDK adds the process's own custom headers to those that it is given.
    this._options.defaultHeaders = { authorization: null, ...headers };
  }

  /** One call to a model. It gives the response's body, as text if that is no JSON, or throws. */
  async complete(path: string, body: object, ended: AbortSignal): Promise<unknown> {
    const response = await this.post(path, { body, __metadata: { ended } }).asResponse();
    const text = await response.text();
    return parseJson(text) ?? (text || undefined);
  }

  /** Building headers is a third of the SDK's time for a call, and every call has the same. */
  override async buildRequest(...args: Parameters<OpenAI["buildRequest"]>): Promise<Built> {
    const [{ path, body, __metadata: own }] = args;
    if (!own?.ended) return await super.buildRequest(...args);
    const built = await this.#firstCalls
      .getOrInsertComputed(path, () => super.buildRequest(...args).then(withoutPlatformHeaders));
    return { ...built, req: { ...built.req, body: JSON.stringify(body), ...own } };
  }

  /** The SDK keeps only the `error` field of a body, which not every server uses. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): never {
    return new StatusError(status, body ?? text ?? "", headers) as never;
  }
}

/** The SDK's `x-stainless-` headers reveal the user's system and runtime, so they are removed. */
function withoutPlatformHeaders(built: Built): Built {
  const headers = [...built.req.headers].filter(([name]) => !name.startsWith("x-stainless-"));
  return { ...built, req: { ...built.req, headers: new Headers(headers) } };
}
