/** Sends calls through batches under `--batch`, and collects batches that an earlier run left. */
import type { ChatRequest, Reply } from "../../calls.ts";
import { InputError } from "../../errors.ts";
import type { Route } from "../caller.ts";
import type { Model } from "../model.ts";
import { BATCH_DISCOUNT } from "../prices.ts";
import type { RunContext } from "../run_context.ts";
import type { Batches } from "./batches.ts";
import { BatchLedger, type Submission } from "./ledger.ts";

export class BatchRoutes {
  #ledger: BatchLedger;
  #batches?: Promise<Batches>;
  #models: Model[] = [];
  #appCalls = 0;
  #collecting = new Map<Submission, Promise<void>>();

  constructor(private readonly run: RunContext) {
    this.#ledger = new BatchLedger(run);
  }

  forModel(model: Model, direct: Route<ChatRequest>): Route<ChatRequest> {
    const { batch } = this.run.settings;
    const ledger = this.#ledger;
    if (!batch && ledger.isEmpty) return direct;
    if (batch) checkBatchable(model);
    this.#models.push(model);
    const mostCost = (request: ChatRequest): number =>
      direct.mostCost(request) * (batch ? BATCH_DISCOUNT : 1);
    return {
      ...direct,
      mostCost: (request) => ledger.release(request) || mostCost(request),
      send: async (call, signal): Promise<Reply> => {
        const holder = ledger.claim(call.id);
        if (holder && !batch) await this.#collecting.getOrInsertComputed(holder, this.#collect);
        return ledger.replyTo(call.id) ??
          await (batch
            ? (await this.#checked()).send(model, call, mostCost(call.request))
            : direct.send(call, signal));
      },
    };
  }

  /** The user's app is not batched, but the judge's batch waits for all its answers. */
  forApp<Request>(route: Route<Request>): Route<Request> {
    if (!this.run.settings.batch) return route;
    return {
      ...route,
      send: async (call, signal) => {
        await this.#checked();
        this.#appCalls++;
        return await route.send(call, signal).finally(() => this.#appCalls--);
      },
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#collecting.values());
    await (await this.#batches)?.close();
    this.#ledger.tidy();
  }

  #collect = async (submission: Submission): Promise<void> => {
    this.run.display.log(
      "An earlier run left a batch, whose calls would be paid for twice if asked now. " +
        "To go on sooner, cancel it at the provider: what it has finished is kept.",
    );
    await (await this.#start()).collect([submission]);
  };

  /** Every route is made before the first call, so the judge's server is checked before any cost. */
  async #checked(): Promise<Batches> {
    const batches = await this.#start();
    await batches.check(this.#models);
    return batches;
  }

  #start(): Promise<Batches> {
    return this.#batches ??= import("./batches.ts")
      .then(({ Batches }) => new Batches(this.run, this.#ledger, () => this.#appCalls > 0));
  }
}

function checkBatchable({ name, endpoint, params }: Model): void {
  if (endpoint && !params?.api) return;
  throw new InputError(
    endpoint
      ? `--batch carries only Chat Completions, but ${name} has api: responses.`
      : `--batch needs a server with a Batch API, but ${name} is a local model.`,
  );
}
