import {
  type Call,
  CallFailed,
  type ChatRequest,
  partsOfCallId,
  type Reply,
  type Transport,
} from "../../calls.ts";
import { Client } from "./client.ts";
import type { WireCompletion } from "./completion.ts";
import { Dialect } from "./dialect.ts";
import { type Fault, objectsToRequest } from "./faults.ts";
import { type Endpoint, likelyInputTokens, tierOf } from "../model.ts";
import { quirksAt } from "../servers.ts";
import { asCompletion, asResponsesRequest } from "./responses.ts";
import { type HttpOptions, Retrier } from "./retries.ts";

/** If this many prompts get a 403 and none is answered, the key is taken to be bad. */
const FORBIDDEN_PROMPTS = 8;

/** Calls one OpenAI-compatible server, through Chat Completions or the Responses API. */
export class HttpTransport implements Transport {
  #url: string;
  #log: (line: string) => void;
  #client: Client;
  #retrier: Retrier;
  #dialect: Dialect;
  #forbiddenPrompts = new Set<string>();

  constructor(endpoint: Endpoint, options: HttpOptions, log: (line: string) => void) {
    this.#url = endpoint.url;
    this.#log = log;
    this.#client = new Client(endpoint, options.timeout, options.environment);
    this.#retrier = new Retrier({ host: this.#client.host, setting: "--base-url" }, options, log);
    this.#dialect = new Dialect(endpoint.url);
  }

  send(call: Call, signal: AbortSignal): Promise<Reply> {
    const { request } = call;
    let sent: Record<string, unknown>;
    return this.#retrier.send({
      post: (ended) => this.#post(request, sent = this.#dialect.body(request), ended),
      tokens: () => likelyInputTokens(request) + request.maxTokens,
      adapts: (fault) => this.#adapts(request, sent, fault),
      finalError: (fault, isLast) => this.#finalError(call, fault, isLast),
    }, signal);
  }

  close(): Promise<void> {
    return this.#retrier.close();
  }

  #adapts(request: ChatRequest, sent: Record<string, unknown>, fault: Fault): boolean {
    if (objectsToRequest(fault)) return this.#dialect.adapt(request, sent, fault.complaint);
    if (fault.meaning !== "needs responses" || sent.api === "responses") return false;
    if (this.#dialect.switchToResponses(request)) {
      this.#log(`Using the Responses API for ${request.model}, as ${this.#client.host} asks.`);
    }
    return true;
  }

  #finalError({ id, request }: Call, fault: Fault, isLast: boolean): Error | undefined {
    // Only first attempts count, since a rerun asks just the prompts that were refused before.
    if (fault.status === 403 && !this.#retrier.hasAnswered && partsOfCallId(id).attempt === 1) {
      this.#forbiddenPrompts.add(JSON.stringify(request.messages));
      if (this.#forbiddenPrompts.size >= FORBIDDEN_PROMPTS) {
        fault = { ...fault, meaning: "bad key" };
      }
    }
    if (fault.status === 402 && isLast) fault = { ...fault, meaning: "no credit" };
    return this.#client.finalError(fault, request.model);
  }

  async #post(
    request: ChatRequest,
    sent: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<Reply | Fault> {
    const sentAt = performance.now();
    const { sdk } = this.#client;
    const asking = sent.api === "responses"
      ? sdk.complete("/responses", asResponsesRequest(sent), signal).then(asCompletion)
      : sdk.complete("/chat/completions", sent, signal);
    const response = await asking.catch((error) => error);
    const seconds = (performance.now() - sentAt) / 1000;
    const reply = this.#client.read(response, { seconds, tier: tierOf(request) });
    if ("complaint" in reply) return reply;
    const { system_fingerprint: fingerprint } = response as WireCompletion;
    const quirks = quirksAt(this.#url, request.model, fingerprint);
    const input = reply.usage?.input ?? 0;
    if (quirks.contextSetting && looksCut(input)) {
      throw new CallFailed(
        `the server cut the prompt to ${input} tokens; raise ${quirks.contextSetting}`,
      );
    }
    const ignored = quirks.ignores?.(request.model, Boolean(reply.reasoned));
    if (reply.usage && ignored?.includes("service_tier")) reply.usage.tier = undefined;
    if (ignored?.includes("temperature") || !("temperature" in sent)) {
      reply.temperatureRefused = true;
    }
    // Not every server says so when the thinking has used up the limit.
    if (!reply.text.trim() && reply.usage && reply.usage.output >= request.maxTokens) {
      reply.finishReason = "length";
    }
    return reply;
  }
}

/**
 * The only sign of a cut is the prompt's size. Ollama's usual contexts are powers of two, and it
 * cuts a prompt to the whole context or, in newer releases, to half of it and 2 or 3 tokens more.
 */
function looksCut(inputTokens: number): boolean {
  const powerOfTwo = 2 ** Math.floor(Math.log2(inputTokens));
  const rest = inputTokens - powerOfTwo;
  return rest === 0 ? powerOfTwo >= 2048 : powerOfTwo >= 1024 && (rest === 2 || rest === 3);
}
