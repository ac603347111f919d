/** Writes a request in the form that a server takes, and learns that form from its refusals. */
import type { ChatRequest } from "../../calls.ts";
import { quirksAt } from "../servers.ts";

type Body = Record<string, unknown>;

export class Dialect {
  /** The token-limit fields, in the order to try. Ollama silently ignores the newer one. */
  #limitFields = ["max_tokens", "max_completion_tokens"];
  #refusals = new Map<string, Set<string>>();
  #dropsParams: boolean;

  constructor(url: string) {
    const { limitField, dropsParams = false } = quirksAt(url);
    if (limitField) this.#limitFields.reverse();
    this.#dropsParams = dropsParams;
  }

  body(request: ChatRequest): Body {
    const { model, messages, temperature, maxTokens, seed, schema, params } = request;
    const refused = this.#refusedOf(request);
    const [first, second] = this.#limitFields;
    const body: Body = { model, messages, [refused.has(first) ? second : first]: maxTokens };
    if (!refused.has("temperature")) body.temperature = temperature;
    if (!refused.has("seed")) body.seed = seed;
    if (schema && !refused.has("json_object")) {
      body.response_format = refused.has("json_schema")
        ? { type: "json_object" }
        : { type: "json_schema", json_schema: { name: "reply", strict: true, schema } };
    }
    Object.assign(body, params, refused.has("chat") && { api: "responses" });
    // A judge's reply is checked when it is read, so its schema may be dropped.
    if (this.#dropsParams && !schema) {
      body.provider = { require_parameters: true, ...body.provider as Body };
    }
    return body;
  }

  /** Learns from a refusal of `sent`, and says whether the request is now written differently. */
  adapt(request: ChatRequest, sent: Body, complaint: string): boolean {
    const refused = this.#refusedOf(request);
    const refusesForm =
      /unsupported|not support|unknown|unrecognized|deprecated|not (permitted|allowed)|only|instead/i
        .test(complaint);
    for (const field of [this.#limitFields[0], "temperature", "seed"]) {
      const isNamed = field in sent && new RegExp(`\\b${field}\\b`).test(complaint);
      if (refusesForm && isNamed) refused.add(field);
    }
    // OpenRouter does not say which field no provider takes, so ours are left out one by one.
    if (/can handle the requested parameters/.test(complaint)) {
      refused.add("seed" in sent ? "seed" : "temperature");
    }
    const format = sent.response_format as { type: string } | undefined;
    if (request.schema && format && /response_format|schema|json_object|grammar/i.test(complaint)) {
      refused.add(format.type);
    }
    return JSON.stringify(this.body(request)) !== JSON.stringify(sent);
  }

  /** Notes that only the Responses API serves this request. Returns false if that was known. */
  switchToResponses(request: ChatRequest): boolean {
    const refused = this.#refusedOf(request);
    return refused.size < refused.add("chat").size;
  }

  /** Refused fields, per mix of settings: a model may take a temperature only with thinking off. */
  #refusedOf({ model, params, temperature }: ChatRequest): Set<string> {
    const kind = JSON.stringify([model, params, temperature]);
    return this.#refusals.getOrInsertComputed(kind, () => new Set());
  }
}
