import OpenAI from "npm:openai@7.83.0";
import { boundedFetch } from "./faults.ts";

const CHAT_COMPLETIONS = "/chat/completions";

type Built = Awaited<ReturnType<OpenAI["buildRequest"]>>;

/** A chat's signal goes straight to `fetch`: the SDK would compose it with its own, at a cost. */
type ChatInit = RequestInit & { ended?: AbortSignal };

/** A response whose status is no success. */
export class StatusError extends Error {
  constructor(readonly status: number, readonly body: unknown, readonly headers: Headers) {
    super(`HTTP ${status}`);
  }
}

/** OpenAI's SDK. It takes no key or header from the process, and never retries by itself. */
export class Sdk extends OpenAI {
  #firstChat?: Promise<Built>;

  constructor(url: string, headers: Record<string, string>, timeoutSec: number) {
    super({
      ...{ baseURL: url, apiKey: "none", adminAPIKey: null, organization: null, project: null },
      fetch: (input, init?: ChatInit) =>
        boundedFetch(input, { ...init, signal: init?.ended ?? init?.signal }),
      timeout: Math.ceil(timeoutSec * 1000),
      // Hidden retries would count as the model's latency.
      maxRetries: 0,
      logLevel: "off",
    });
    // Set here, since the SDK adds the process's own custom headers to those that it is given.
    this._options.defaultHeaders = { authorization: null, ...headers };
  }

  /** One chat request. It gives the response's body, or throws. */
  complete(body: object, ended: AbortSignal): Promise<unknown> {
    return this.post(CHAT_COMPLETIONS, { body, __metadata: { ended } });
  }

  /** Building headers is a third of the SDK's time for a call, and every chat call has the same. */
  override async buildRequest(...args: Parameters<OpenAI["buildRequest"]>): Promise<Built> {
    const [{ path, body, __metadata: own }] = args;
    if (path !== CHAT_COMPLETIONS) return await super.buildRequest(...args);
    const built =
      await (this.#firstChat ??= super.buildRequest(...args).then(withoutPlatformHeaders));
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

/** They tell the server the user's system and runtime, which it has no need to know. */
function withoutPlatformHeaders(built: Built): Built {
  const headers = [...built.req.headers].filter(([name]) => !name.startsWith("x-stainless-"));
  return { ...built, req: { ...built.req, headers: new Headers(headers) } };
}
