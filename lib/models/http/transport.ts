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
import { habitsAt } from "../servers.ts";
import { type HttpOptions, Retrier } from "./retries.ts";

/** A 403 for this many prompts, with none answered, is about the key. */
const FORBIDDEN_PROMPTS = 8;
const SMALLEST_CONTEXT = 2048;

/** Calls one OpenAI-compatible server. */
export class HttpTransport implements Transport {
  #url: string;
  #client: Client;
  #retrier: Retrier;
  #dialect: Dialect;
  #forbidden = new Set<string>();

  constructor(endpoint: Endpoint, options: HttpOptions, log: (line: string) => void) {
    this.#url = endpoint.url;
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
      adapts: (fault) =>
        objectsToRequest(fault) && this.#dialect.adapt(request, sent, fault.complaint),
      finalError: (fault, isLast) => this.#finalError(call, fault, isLast),
    }, signal);
  }

  close(): Promise<void> {
    return this.#retrier.close();
  }

  #finalError({ id, request }: Call, fault: Fault, isLast: boolean): Error | undefined {
    // A rerun asks only for what has failed before, which says nothing about the key.
    if (fault.status === 403 && !this.#retrier.hasAnswered && partsOfCallId(id).attempt === 1) {
      this.#forbidden.add(JSON.stringify(request.messages));
      if (this.#forbidden.size >= FORBIDDEN_PROMPTS) fault = { ...fault, meaning: "bad key" };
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
    const response = await this.#client.sdk.complete(sent, signal).catch((error) => error);
    const seconds = (performance.now() - sentAt) / 1000;
    const reply = this.#client.read(response, { seconds, tier: tierOf(request) });
    if ("complaint" in reply) return reply;
    const { system_fingerprint: fingerprint } = response as WireCompletion;
    const habits = habitsAt(this.#url, request.model, fingerprint);
    // The only sign of the cut is a prompt that fills a context of one of the usual sizes.
    const input = reply.usage?.input ?? 0;
    if (habits.contextSetting && input >= SMALLEST_CONTEXT && Number.isInteger(Math.log2(input))) {
      throw new CallFailed(
        `the server cut the prompt to ${input} tokens; raise ${habits.contextSetting}`,
      );
    }
    const isIgnored = reply.reasoned && habits.ignoresTemperatureWhileThinking;
    if (isIgnored || !("temperature" in sent)) reply.temperatureRefused = true;
    // Not every server says so when the thinking has used up the limit.
    if (!reply.text.trim() && reply.usage && reply.usage.output >= request.maxTokens) {
      reply.finishReason = "length";
    }
    return reply;
  }
}
