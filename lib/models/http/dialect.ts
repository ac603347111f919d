/** Words a request in the form that one model's server takes, and learns that from its refusals. */
import type { ChatRequest } from "../../calls.ts";

type Body = Record<string, unknown>;

export class Dialect {
  #limitField: "max_tokens" | "max_completion_tokens";
  #limitSwitched = false;
  #refused = new Set<string>();

  constructor(url: string) {
    // Ollama silently ignores the newer field, so the older one is the safe first try elsewhere.
    const isOpenAi = /(^|\.)(openai\.com|azure\.com)$/.test(new URL(url).hostname);
    this.#limitField = isOpenAi ? "max_completion_tokens" : "max_tokens";
  }

  body(request: ChatRequest): Body {
    const { model, messages, temperature, maxTokens, seed, schema, params } = request;
    const body: Body = { model, messages, [this.#limitField]: maxTokens };
    if (!this.#refused.has("temperature")) body.temperature = temperature;
    if (!this.#refused.has("seed")) body.seed = seed;
    if (schema && !this.#refused.has("json_object")) {
      body.response_format = this.#refused.has("json_schema")
        ? { type: "json_object" }
        : { type: "json_schema", json_schema: { name: "reply", strict: true, schema } };
    }
    return Object.assign(body, params);
  }

  /** Learns from a refusal of `sent`, and says whether the request is now worded differently. */
  adapt(request: ChatRequest, sent: Body, complaint: string): boolean {
    const refusesForm =
      /unsupported|not support|unknown|unrecognized|deprecated|not (permitted|allowed)|only|instead/i
        .test(complaint);
    const names = (field: string): boolean =>
      field in sent && new RegExp(`\\b${field}\\b`).test(complaint);

    if (refusesForm && names(this.#limitField) && !this.#limitSwitched) {
      this.#limitField = this.#limitField === "max_tokens" ? "max_completion_tokens" : "max_tokens";
      this.#limitSwitched = true;
    }
    for (const field of ["temperature", "seed"]) {
      if (refusesForm && names(field)) this.#refused.add(field);
    }
    const format = sent.response_format as { type: string } | undefined;
    if (request.schema && format && /response_format|schema|json_object|grammar/i.test(complaint)) {
      this.#refused.add(format.type);
    }
    return JSON.stringify(this.body(request)) !== JSON.stringify(sent);
  }
}
