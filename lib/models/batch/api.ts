/** One server's Batch API. It waits out a lost network, and never repeats what could cost money. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Batch } from "npm:openai@7.83.0/resources/batches";
import { InputError, RunError } from "../../errors.ts";
import type { Reply } from "../../calls.ts";
import { Client } from "../http/client.ts";
import type { WireCompletion } from "../http/completion.ts";
import { describeFault, type Fault } from "../http/faults.ts";
import type { Endpoint } from "../model.ts";
import type { RunContext } from "../run_context.ts";
import { quirksAt } from "../servers.ts";

export type { Batch };

export const CHAT_PATH = "/v1/chat/completions";
export const MOST_REQUESTS = 50_000;

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 60_000;
/** The timeout of a request: long enough for the largest file on a slow connection. */
const TRANSFER_MS = 1_800_000;
/** How long after a failed request to create a batch that batch may still appear. */
const LATE_ARRIVAL_MS = 5000;
const TRIES_TO_FIRST_CONTACT = 3;

/** A line of the output file or the error file. */
interface ResultLine {
  custom_id: string;
  response?: { status_code: number; body?: WireCompletion } | null;
  error?: object | null;
}

/** The server said no, and would say so again. */
export class Refused extends RunError {
  constructor(message: string, readonly fault: Fault) {
    super(message);
  }
}

/** Returns a function that sleeps, with exponential backoff. */
export function backoff(signal: AbortSignal): () => Promise<void> {
  let count = 0;
  return () =>
    sleep(Math.min(FIRST_PAUSE_MS * 1.5 ** count++, LONGEST_PAUSE_MS), undefined, { signal });
}

export class BatchApi {
  readonly client: Client;

  constructor(endpoint: Endpoint, private readonly run: RunContext) {
    this.client = new Client(endpoint, run.settings.timeout, run.settings.environment);
  }

  /** Throws unless the server has a Batch API and takes our key. It costs nothing. */
  async check(tries = TRIES_TO_FIRST_CONTACT): Promise<void> {
    if (quirksAt(this.client.sdk.baseURL).takesNoBatchFiles) throw this.#noBatchApi();
    const listing = await this.#withRetries(
      (signal) =>
        this.client.sdk.get<{ data?: unknown }>("/batches", { query: { limit: 1 }, signal }),
      tries,
    ).catch((error) => {
      if (!isAbsence(error) && error.fault?.status !== 400) throw error;
    });
    if (!Array.isArray(listing?.data)) throw this.#noBatchApi();
  }

  /** Resolves once the file can be used: Azure checks it first. */
  async upload(lines: string[]): Promise<string> {
    const { files } = this.client.sdk;
    const body = { file: new File(lines, "promptab.jsonl"), purpose: "batch" } as const;
    let stored = await this.#withRetries((signal) =>
      files.create(body, { signal, timeout: TRANSFER_MS })
    )
      .catch((error) => Promise.reject(isAbsence(error) ? this.#noBatchApi() : error));
    for (const pause = backoff(this.run.signal); ["pending", "running"].includes(stored.status);) {
      await pause();
      stored = await this.#withRetries((signal) => files.retrieve(stored.id, { signal }));
    }
    if (stored.status !== "error") return stored.id;
    const said = describeFault(this.client.faultIn(stored.status_details ?? "no reason given"));
    throw new RunError(`${this.client.host} refused a batch's file, at no cost (${said}).`);
  }

  /** After a fault that leaves the outcome unknown, it looks for the batch before it tries again. */
  create(fileId: string, tag: string): Promise<Batch> {
    let triedAt: number | undefined;
    return this.#withRetries(async (signal) => {
      const found = triedAt && await this.find(tag, triedAt);
      return found || await this.client.sdk.batches.create({
        input_file_id: fileId,
        endpoint: CHAT_PATH,
        completion_window: "24h",
        metadata: { promptab: tag },
      }, { signal }).finally(() => triedAt = Date.now());
    });
  }

  /** The batch with this tag, if the request that was sent at `triedAt` created one. */
  async find(tag: string, triedAt: number): Promise<Batch | undefined> {
    const look = (): Promise<Batch | undefined> =>
      this.#withRetries(async (signal) => {
        for await (const batch of this.client.sdk.batches.list({ limit: 100 }, { signal })) {
          if (batch.metadata?.promptab === tag) return batch;
        }
      }).catch((error) => {
        // A refusal to list the batches does not show that ours was never created.
        throw error instanceof Refused ? new RunError(error.message) : error;
      });
    const rest = Math.min(LATE_ARRIVAL_MS, triedAt + LATE_ARRIVAL_MS - Date.now());
    const found = await look();
    if (found || rest <= 0) return found;
    await sleep(rest, undefined, { signal: this.run.signal });
    return await look();
  }

  retrieve(id: string): Promise<Batch> {
    return this.#withRetries((signal) => this.client.sdk.batches.retrieve(id, { signal }));
  }

  /** A file's results by call id, or `undefined` when the provider has deleted the file. */
  download(fileId: string): Promise<Map<string, Reply | Fault> | undefined> {
    return this.#withRetries(async (signal) => {
      const { body } = await this.client.sdk.files.content(fileId, { signal });
      const results = new Map<string, Reply | Fault>();
      for await (const text of linesOf(body!)) {
        if (!text.trim()) continue;
        const { custom_id: id, response, error }: ResultLine = JSON.parse(text);
        const status = response?.status_code === 200 ? undefined : response?.status_code;
        const result = this.client.read(response?.body ?? error, { status });
        results.set(id, "text" in result ? { ...result, latencySec: null, batched: true } : result);
      }
      return results;
    }).catch((error) => {
      if (error instanceof Refused && error.fault.status === 404) return undefined;
      throw error;
    });
  }

  #noBatchApi(): InputError {
    return new InputError(
      `${this.client.host} has no Batch API: leave out --batch, or check --base-url.`,
    );
  }

  async #withRetries<T>(
    request: (signal: AbortSignal) => Promise<T>,
    tries = Infinity,
  ): Promise<T> {
    const { host } = this.client;
    const pause = backoff(this.run.signal);
    for (let attempt = 1;; attempt++) {
      try {
        return await request(AbortSignal.any([this.run.signal, AbortSignal.timeout(TRANSFER_MS)]));
      } catch (error) {
        this.run.signal.throwIfAborted();
        if (error instanceof RunError) throw error;
        const fault = this.client.faultIn(error);
        const said = describeFault(fault);
        const final = this.client.finalError(fault, "");
        const isAboutAccount = final instanceof RunError && ![404, 405].includes(fault.status!);
        if (isAboutAccount) throw new Refused(final.message, fault);
        if (final || fault.status === 501) {
          throw new Refused(`The Batch API of ${host} refused a request (${said}).`, fault);
        }
        if (attempt === tries) throw new RunError(`Cannot use the Batch API of ${host} (${said}).`);
        if (attempt === TRIES_TO_FIRST_CONTACT) {
          this.run.display.log(`Still trying ${host} (${said}).`);
        }
        await pause();
      }
    }
  }
}

function isAbsence(error: unknown): boolean {
  return error instanceof Refused && [404, 405, 501].includes(error.fault.status!);
}

/** Not `readline`, which also splits at U+2028, a character that JSON leaves as it is. */
async function* linesOf(body: ReadableStream<BufferSource>): AsyncGenerator<string> {
  let begun = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop()!;
    yield* lines;
  }
  yield begun;
}
