import type { Message, Query } from "./records.ts";

/** A provider-neutral request. A transport converts it to its server's format. */
export interface ChatRequest {
  model: string;
  messages: Message[];
  temperature: number;
  maxTokens: number;
  seed: number;
  /** A JSON Schema of the reply, enforced where the server can. */
  schema?: Record<string, unknown>;
  /** The user's own fields, passed through. */
  params?: Record<string, unknown>;
}

/** The settings that a version passes to the user's app, and the round. */
export interface AppSettings {
  /** Absent when the version names no model. */
  model?: string;
  params: Record<string, unknown>;
  temperature: number;
  round: number;
}

/** A request to the user's own function. */
export interface FunctionRequest {
  /** A hash of the function's code, so that an edit invalidates its stored replies. */
  revision: string;
  query: Query;
  /** Whether the function is a scorer, and `query` holds an answer too. */
  scores?: true;
  /** Both are absent unless the function takes them. */
  settings?: AppSettings;
  seed?: number;
}

/** A request to the user's own service. */
export interface ServiceRequest {
  /** The user's name for the deployment, or else an id that is unique to this try. */
  revision: string;
  body: unknown;
}

/** Token counts. `input` includes the cached tokens, and `output` the reasoning ones. */
export interface Usage {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  reasoning?: number;
  /** The service tier, where it is not the standard one. */
  tier?: string;
}

/** What came back from a model. It is stored in the journal as JSON. */
export interface Reply {
  /** The raw text, with any thinking that the server left in it. */
  text: string;
  /** `length` when the reply was cut off. */
  finishReason: string | null;
  /** The model's name, as the server gives it. */
  model?: string;
  usage: Usage | null;
  /** USD, where the provider reports it. */
  reportedCost?: number;
  /** The model's own time: no queueing, loading or retries. `null` where it cannot be known. */
  latencySec: number | null;
  /** Whether the server sent reasoning beside the text. */
  reasoned?: boolean;
  /** Whether the model refused or ignored the temperature, and so ran at its own. */
  temperatureRefused?: boolean;
  /** Whether it is billed at the Batch API's half price. */
  batched?: boolean;
  /** What the user's function retrieved. */
  context?: string;
  /** The model that an app says it used. */
  appModel?: string;
  /** An agent's intermediate steps, as a JSON list. */
  steps?: string;
  /** The metrics that an app reports itself. */
  metrics?: Record<string, number>;
}

/** One call that got no answer. It is counted, and the run goes on. */
export class CallFailed extends Error {
  override name = "CallFailed";
}

/** A call that went out and was never answered. It may be billed, so each retry is budgeted. */
export class NoReply extends CallFailed {}

/** One call on its way to a transport. */
export interface Call<Request = ChatRequest> {
  /** The same on every rerun, and different for each further attempt at a rejected reply. */
  id: string;
  request: Request;
}

type CallIdParts = { key: string; generation: number; attempt: number };

export function callId({ key, generation, attempt }: CallIdParts): string {
  return `${key}-${generation}-${attempt}`;
}

/** Parses from the end, because a queue adds its own prefix to an id. */
export function partsOfCallId(id: string): CallIdParts {
  const [key, generation, attempt] = id.split("-").slice(-3);
  return { key, generation: Number(generation), attempt: Number(attempt) };
}

/**
 * Carries calls to a model. Many may be in flight at once, and replies come back in any order.
 * `send` retries transient faults itself, then throws `CallFailed`, or `RunError` to stop the run.
 */
export interface Transport<Request = ChatRequest> {
  send(call: Call<Request>, signal: AbortSignal): Promise<Reply>;
  close(): Promise<void>;
}
