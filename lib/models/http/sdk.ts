/** OpenAI's SDK, for the Batch API's uploads and pages. A plain call takes half the time without it. */
import OpenAI from "npm:openai@7.83.0";
import { boundedFetch, StatusError } from "./faults.ts";

/** It takes no key or header from the process, and never retries by itself. */
export class Sdk extends OpenAI {
  constructor(url: string, headers: Record<string, string>, timeoutSec: number) {
    super({
      baseURL: url,
      apiKey: "none",
      adminAPIKey: null,
      organization: null,
      project: null,
      fetch: boundedFetch,
      timeout: Math.ceil(timeoutSec * 1000),
      maxRetries: 0,
      logLevel: "off",
    });
    // Set here, since the SDK adds the process's own custom headers to those that it is given.
    this._options.defaultHeaders = { authorization: null, ...headers };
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
