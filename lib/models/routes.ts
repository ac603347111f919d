/** Gives each model its transport and its price. A transport starts only when a call needs it. */
import { InputError } from "../errors.ts";
import type { Server } from "../runtimes/queue/protocol.ts";
import { BatchRoutes } from "./batch/routes.ts";
import type { Budget } from "./budget.ts";
import type { ChatRequest, FunctionRequest, Transport } from "../calls.ts";
import type { Route } from "./caller.ts";
import { FunctionTransport } from "./app/function.ts";
import type { HttpOptions } from "./http/transport.ts";
import type { Journal } from "../store/journal.ts";
import { type LocalListeners, localTransport } from "./local/transport.ts";
import { type Model, mostUsageOf } from "./model.ts";
import { mostCostOf, type Price, tariffOf, UNKNOWN_TARIFF } from "./prices.ts";
import { abandonedQueue, Coordinator } from "./queue/coordinator.ts";
import { queueServer } from "./queue/link.ts";
import { type UserCode, UserFunction } from "./app/user_code.ts";

export interface RouteSettings extends HttpOptions {
  prices?: Record<string, Price>;
  referencePrice?: string;
  budget?: number;
  batch?: boolean;
  queue?: string;
}

/** The run that the routes serve. Batches and queues keep their state in its journal. */
export interface Run {
  journal: Journal;
  budget?: Budget;
  signal: AbortSignal;
}

/** Calls the model from this process. */
export async function directTransport(
  { endpoint }: Model,
  options: HttpOptions,
  listener: LocalListeners,
): Promise<Transport> {
  if (!endpoint) return localTransport(listener, options.environment);
  const { HttpTransport } = await import("./http/transport.ts");
  return new HttpTransport(endpoint, options, listener.log);
}

export class Routes {
  #settings: RouteSettings;
  #listener: LocalListeners;
  /** By endpoint, so that versions and the judge share one server's limits. */
  #transports = new Map<string, Promise<Transport>>();
  #functions: UserFunction[] = [];
  #run: Run;
  #batches: BatchRoutes;
  #coordinator?: Coordinator;

  constructor(settings: RouteSettings, listener: LocalListeners, run: Run) {
    this.#settings = settings;
    this.#listener = listener;
    this.#run = run;
    const { batch, timeout, retries, environment } = settings;
    this.#batches = new BatchRoutes({
      ...run,
      batch,
      timeout,
      retries,
      environment,
      log: listener.log,
    });
  }

  async toModel(model: Model): Promise<Route<ChatRequest>> {
    const tariff = await tariffOf(model, this.#settings);
    if (this.#settings.budget !== undefined && model.endpoint && tariff === UNKNOWN_TARIFF) {
      throw new InputError(
        `--budget needs the price of ${model.name}, which is not listed. Add it to the settings ` +
          `file, in USD per million tokens: prices: { "${model.name}": { input: 1, output: 4 } }`,
      );
    }
    const { queue, environment } = this.#settings;
    const server = queue ? queueServer(queue, environment) : undefined;
    const place = server ? model.identity : JSON.stringify(model.endpoint ?? "local");
    const route = await this.#batches.forModel(model, {
      identity: model.identity,
      tariff,
      mostCost: (request) => mostCostOf(tariff, mostUsageOf(request)),
      send: async (call, signal) => {
        const transport = await this.#transports.getOrInsertComputed(
          place,
          () => this.#start(model, server),
        );
        return await transport.send(call, signal);
      },
    });
    const abandoned = !server && abandonedQueue(this.#run.journal, environment);
    if (!abandoned) return route;
    return {
      ...route,
      send: async (call, signal) =>
        await this.#coordinatorAt(abandoned).recover(model, call) ?? await route.send(call, signal),
    };
  }

  async toPipeline(
    { name, code, model, maxCost }: {
      name: string;
      code: UserCode;
      model?: Model;
      maxCost?: number;
    },
  ): Promise<Route<FunctionRequest>> {
    if (this.#settings.budget !== undefined && maxCost === undefined) {
      throw new InputError(
        `--budget cannot know what the function of ${name} spends. ` +
          `Give the most that one call costs, in USD, as versions.${name}.max-cost.`,
      );
    }
    const transport = new FunctionTransport(await this.load(code), this.#settings.concurrency);
    return this.#batches.forPipeline<FunctionRequest>({
      identity: "function",
      tariff: model ? await tariffOf(model, this.#settings) : UNKNOWN_TARIFF,
      mostCost: () => maxCost ?? 0,
      send: (call, signal) => transport.send(call, signal),
    });
  }

  /** Loads the user's code, so that a broken file stops the run before any call. */
  async load(code: UserCode): Promise<UserFunction> {
    const loaded = new UserFunction(code, this.#settings, this.#listener.log);
    this.#functions.push(loaded);
    await loaded.load();
    return loaded;
  }

  async close(): Promise<void> {
    await Promise.allSettled([
      ...this.#transports.values().map(async (transport) => await (await transport).close()),
      ...this.#functions.map((loaded) => loaded.close()),
      this.#batches.close(),
      this.#coordinator?.close(),
    ]);
  }

  async #start(model: Model, queue?: Server): Promise<Transport> {
    if (!queue) return await directTransport(model, this.#settings, this.#listener);
    return this.#coordinatorAt(queue).transportTo(model);
  }

  #coordinatorAt(queue: Server): Coordinator {
    const { timeout, environment } = this.#settings;
    const { log } = this.#listener;
    return this.#coordinator ??= new Coordinator(queue, {
      ...this.#run,
      timeout,
      environment,
      log,
    });
  }
}
