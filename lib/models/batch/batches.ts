/**
 * Carries calls through the Batch API, in waves. Each can take a day, so a wave leaves only when
 * the run has nothing else to do: all the answers go in one, then all the judge's calls.
 */
import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { RunError } from "../../errors.ts";
import { hashOf } from "../../hash.ts";
import { counted } from "../../text/format.ts";
import { backoff, type Batch, BatchApi, CHAT_PATH, MOST_REQUESTS, Refused } from "./api.ts";
import type { BatchLedger, Submission } from "./ledger.ts";
import { BatchWording } from "./wording.ts";
import { type Call, CallFailed, NoReply, type Reply } from "../../calls.ts";
import { describeFault, type Fault, objectsToRequest } from "../http/faults.ts";
import type { Endpoint, Model } from "../model.ts";
import type { RunContext } from "../run_context.ts";
import { MOST_BATCH_BYTES } from "../servers.ts";

/** The calls to one model at one server. */
interface Lane {
  endpoint: Endpoint;
  model: string;
  api: BatchApi;
  wording: BatchWording;
  /** The most calls that one wave may hold. It is lowered when the provider's queue is full. */
  room: number;
}

interface Waiter extends PromiseWithResolvers<Reply> {
  call: Call;
  lane: Lane;
  most: number;
  retries: number;
}

/** A wave leaves once no call has joined it for this long. */
const QUIET_MS = 150;
/** Few retries, because each may take a day. */
const MOST_RETRIES = 3;
const ENDED = new Set(["completed", "expired", "cancelled", "failed"]);
const NO_RESULT: Fault = {
  complaint: "the batch ended with no result for this call",
  meaning: "lost",
};

export class Batches {
  #lanes = new Map<string, Lane>();
  #waiters = new Map<string, Waiter>();
  #waves?: Promise<void>;
  #checked?: Promise<unknown>;

  /** `isBusy` tells whether other work is under way, which will lead to more calls. */
  constructor(
    private readonly run: RunContext,
    private readonly ledger: BatchLedger,
    private readonly isBusy: () => boolean,
  ) {}

  /** Checks, once, that every server which the run will need has a Batch API. */
  check(models: Model[]): Promise<unknown> {
    return this.#checked ??= Promise.all(
      Map.groupBy(models, ({ endpoint }) => endpoint!.url).entries().map(async ([url, [model]]) => {
        // A server that holds a batch of ours is known to exist, so a lost network is waited out.
        const isKnown = this.ledger.open.some(({ endpoint }) => endpoint.url === url);
        await this.#lane(model.endpoint!, model.requestName).api.check(
          isKnown ? Infinity : undefined,
        );
      }),
    );
  }

  /** `most` bounds the call's cost in USD, for the budget of a later run. */
  send({ endpoint }: Model, call: Call, most: number): Promise<Reply> {
    const lane = this.#lane(endpoint!, call.request.model);
    const waiter = { ...Promise.withResolvers<Reply>(), call, lane, most, retries: 0 };
    this.#waiters.set(call.id, waiter);
    this.#waves ??= this.#runWaves();
    return waiter.promise;
  }

  /** Waits for batches, and stores their replies. */
  async collect(submissions: Submission[]): Promise<void> {
    // One failure must not keep the other batches' paid results from being stored.
    const ends = await Promise.allSettled(submissions.map((each) => this.#follow(each)));
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }

  /** Resolves once the signal has ended the waiting. */
  async close(): Promise<void> {
    await this.#waves;
  }

  async #runWaves(): Promise<void> {
    const { ledger, isBusy, run: { signal } } = this;
    try {
      do {
        for (let size = -1; size !== this.#waiters.size || isBusy();) {
          size = this.#waiters.size;
          await sleep(QUIET_MS, undefined, { signal });
        }
        const unsent = [...this.#waiters.values()].filter((w) => !ledger.claim(w.call.id));
        for (const [lane, waiters] of Map.groupBy(unsent, ({ lane }) => lane)) {
          await this.#submitAll(lane, waiters.slice(0, lane.room));
        }
        await this.collect(
          ledger.open.filter(({ calls }) => Object.keys(calls).some((id) => this.#waiters.has(id))),
        );
      } while (this.#waiters.size > 0);
    } catch (error) {
      for (const id of this.#waiters.keys()) this.#end(id, signal.reason ?? error);
    }
    this.#waves = undefined;
  }

  /** Submits one file at a time, so that only one is in memory. */
  async #submitAll(lane: Lane, waiters: Waiter[]): Promise<void> {
    let file = new Map<Waiter, string>();
    let bytes = 0;
    for (const waiter of waiters) {
      const { id, request } = waiter.call;
      const body = lane.wording.body(request);
      const line = JSON.stringify({ custom_id: id, method: "POST", url: CHAT_PATH, body }) + "\n";
      const size = Buffer.byteLength(line);
      if (file.size === MOST_REQUESTS || (file.size > 0 && bytes + size > MOST_BATCH_BYTES)) {
        await this.#submit(lane, file);
        [file, bytes] = [new Map(), 0];
      }
      file.set(waiter, line);
      bytes += size;
    }
    await this.#submit(lane, file);
  }

  async #submit(lane: Lane, file: Map<Waiter, string>): Promise<void> {
    const { ledger, run: { journal } } = this;
    const fileId = await lane.api.upload([...file.values()]);
    const submission: Submission = {
      tag: crypto.randomUUID(),
      endpoint: lane.endpoint,
      model: lane.model,
      at: Date.now(),
      wording: lane.wording.latest,
      generations: journal.generations,
      try: journal.tryKey,
      calls: {},
    };
    for (const { call: { id, request }, most } of file.keys()) {
      submission.calls[id] = [
        hashOf(request),
        most,
        !("temperature" in lane.wording.body(request)),
      ];
    }
    ledger.save(submission);
    try {
      submission.id = (await lane.api.create(fileId, submission.tag)).id;
      ledger.save(submission);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      ledger.collect(submission, new Map());
      this.#refused(lane, file.size, error.fault);
    }
  }

  /** A refused batch is free. A full queue halves the waves; any other refusal ends the run. */
  #refused(lane: Lane, calls: number, fault: Fault): void {
    const said = `${lane.api.client.host} refused a batch of ${counted(calls, "call")} to ` +
      `${lane.model}, at no cost (${describeFault(fault)}).`;
    if (fault.meaning !== "batch queue full") throw new RunError(said);
    if (calls === 1) throw new RunError(`${said} Run again once other batches have ended.`);
    lane.room = Math.ceil(calls / 2);
    this.run.display.log(`${said} Going on with ${counted(lane.room, "call")} at a time.`);
  }

  async #follow(submission: Submission): Promise<void> {
    const { ledger } = this;
    const lane = this.#lane(submission.endpoint, submission.model);
    const callIds = Object.keys(submission.calls);
    submission.id ??= (await lane.api.find(submission.tag, submission.at))?.id;
    // The run that recorded this submission stopped before the provider received it.
    if (!submission.id) return ledger.collect(submission, new Map());

    const batch = await this.#ended(lane, submission.id, callIds.length);
    const [output, errors] = await Promise.all(
      [batch.output_file_id, batch.error_file_id].map((id) => id ? lane.api.download(id) : []),
    );
    const results = new Map([...errors ?? [], ...output ?? []]);
    const replies = new Map<string, Reply>();
    for (const id of callIds) {
      const result = results.get(id);
      const temperatureRefused = submission.calls[id][2] || undefined;
      if (result && "text" in result) replies.set(id, { ...result, temperatureRefused });
    }
    ledger.collect(submission, replies);

    let fatal: Error | undefined;
    for (const id of callIds) {
      const waiter = this.#waiters.get(id);
      if (!waiter) continue;
      const result = results.get(id);
      if (replies.has(id)) this.#end(id, replies.get(id)!);
      else if (!result && !output) this.#end(id, new NoReply("the batch's output was deleted"));
      else if (batch.status === "cancelled") {
        fatal = new RunError(`Batch ${batch.id} was cancelled. Run again to ask for the rest.`);
      } else if (batch.status !== "failed") {
        const error = this.#failed(waiter, submission, result as Fault ?? NO_RESULT);
        if (error instanceof CallFailed) this.#end(id, error);
        else fatal ??= error;
      }
    }
    if (fatal) throw fatal;
    if (batch.status !== "failed") lane.room *= 2;
    else this.#refused(lane, callIds.length, lane.api.client.faultIn(batch.errors?.data?.[0]));
  }

  async #ended({ api, model }: Lane, id: string, calls: number): Promise<Batch> {
    const { signal, display: { log } } = this.run;
    log(
      `Waiting for batch ${id}: ${counted(calls, "call")} to ${model}, within 24 hours. ` +
        "It is safe to stop: run again, without --fresh, to collect it.",
    );
    const pause = backoff(signal);
    for (let shown = 0;; await pause()) {
      const batch = await api.retrieve(id).catch((error) => {
        if (!(error instanceof Refused && error.fault.status === 404)) throw error;
        throw new RunError(
          `${api.client.host} does not know batch ${id}. Use a key of the project that ` +
            "submitted it, or choose another --out.",
        );
      });
      const done = batch.request_counts?.completed ?? 0;
      const hasEnded = ENDED.has(batch.status);
      if (hasEnded || done > shown) log(`Batch ${id}: ${batch.status}, ${done} of ${calls} done.`);
      if (hasEnded) return batch;
      shown = done;
    }
  }

  /** The error that ends the call or the run, or `undefined` when it joins the next wave. */
  #failed(waiter: Waiter, { wording }: Submission, fault: Fault): Error | undefined {
    const { lane, call: { request } } = waiter;
    if (objectsToRequest(fault) && lane.wording.adapt(request, wording, fault.complaint)) return;
    const isSpent = waiter.retries++ >= Math.min(this.run.settings.retries, MOST_RETRIES);
    return lane.api.client.finalError(fault, lane.model) ??
      (isSpent ? new CallFailed(describeFault(fault)) : undefined);
  }

  #end(callId: string, outcome: Reply | Error): void {
    const { resolve, reject } = this.#waiters.get(callId)!;
    this.#waiters.delete(callId);
    if (outcome instanceof Error) reject(outcome);
    else resolve(outcome);
  }

  #lane(endpoint: Endpoint, model: string): Lane {
    return this.#lanes.getOrInsertComputed(JSON.stringify([endpoint, model]), () => ({
      endpoint,
      model,
      api: new BatchApi(endpoint, this.run),
      wording: new BatchWording(this.run.journal, endpoint.url, model),
      room: Infinity,
    }));
  }
}
