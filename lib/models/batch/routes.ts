/** Puts batches between the routes and the caller: under `--batch`, and after a run that had it. */
import { InputError } from "../../errors.ts";
import type { Batches, BatchOptions } from "./batches.ts";
import { batchesElsewhere, BatchLedger, type Submission } from "./ledger.ts";
import type { Budget } from "../budget.ts";
import type { ChatRequest } from "../../calls.ts";
import type { Route } from "../caller.ts";
import type { Endpoint, Model } from "../model.ts";
import { BATCH_DISCOUNT } from "../prices.ts";

type Options = Omit<BatchOptions, "ledger" | "isBusy"> & {
  batch?: boolean;
  budget?: Budget;
  /** The other folders whose batches may hold calls of this run. */
  holders?: string[];
};

export class BatchRoutes {
  #options: Options;
  #ledger: BatchLedger;
  #batches?: Promise<Batches>;
  #servers: { endpoint: Endpoint; model: string }[] = [];
  #pipelineCalls = 0;
  #elsewhere: Map<string, Submission>;
  #collecting = new Map<Submission, Promise<void>>();

  constructor(options: Options) {
    this.#options = options;
    this.#ledger = new BatchLedger(options.journal, options.budget);
    this.#elsewhere = batchesElsewhere(options.journal, options.holders ?? []);
  }

  async forModel(model: Model, direct: Route<ChatRequest>): Promise<Route<ChatRequest>> {
    const { batch, log } = this.#options;
    const ledger = this.#ledger;
    let route = direct;
    if (batch) route = this.#batched(model, direct);
    else if (ledger.open.length > 0) {
      log(
        "An earlier run left a batch, whose calls would be paid for twice if asked now. " +
          "To go on sooner, cancel it at the provider: what it has finished is kept.",
      );
      await (await this.#start()).collect(ledger.open);
    }
    return {
      ...route,
      mostCost: (request) => ledger.release(request) || route.mostCost(request),
      send: async (call, signal) => {
        const holder = this.#elsewhere.get(call.id);
        if (holder) {
          await this.#collecting.getOrInsertComputed(holder, () => this.#takeOver(holder));
        }
        return ledger.replyTo(call.id) ?? await route.send(call, signal);
      },
    };
  }

  /** Collects another folder's batch, as when a prompt was edited while it held the baseline's calls. */
  async #takeOver(submission: Submission): Promise<void> {
    this.#ledger.save(submission);
    await (await this.#start()).collect([submission]);
  }

  /** The user's function is not batched, but the judge's batch waits for all its answers. */
  forPipeline<Request>(route: Route<Request>): Route<Request> {
    if (!this.#options.batch) return route;
    return {
      ...route,
      send: async (call, signal) => {
        await this.#checked();
        this.#pipelineCalls++;
        return await route.send(call, signal).finally(() => this.#pipelineCalls--);
      },
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#collecting.values());
    await (await this.#batches)?.close();
    this.#ledger.tidy();
  }

  #batched({ name, requestName, endpoint }: Model, direct: Route<ChatRequest>): Route<ChatRequest> {
    if (!endpoint) {
      throw new InputError(
        `--batch needs a server with a Batch API, but ${name} is a local model.`,
      );
    }
    this.#servers.push({ endpoint, model: requestName });
    const mostCost = (request: ChatRequest): number => direct.mostCost(request) * BATCH_DISCOUNT;
    return {
      ...direct,
      mostCost,
      send: async (call) => (await this.#checked()).send(endpoint, call, mostCost(call.request)),
    };
  }

  /** Every route is made before the first call, so the judge's server is checked before any cost. */
  async #checked(): Promise<Batches> {
    const batches = await this.#start();
    await batches.check(this.#servers);
    return batches;
  }

  #start(): Promise<Batches> {
    return this.#batches ??= import("./batches.ts").then(({ Batches }) =>
      new Batches({ ...this.#options, ledger: this.#ledger, isBusy: () => this.#pipelineCalls > 0 })
    );
  }
}
