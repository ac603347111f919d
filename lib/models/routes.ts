/** Gives each model its transport and its price. A transport starts only when a call needs it. */
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import type { Server } from "../runtimes/queue/protocol.ts";
import { BatchRoutes } from "./batch/routes.ts";
import type { Budget } from "./budget.ts";
import type { ChatRequest, FunctionRequest, ServiceRequest, Transport } from "../calls.ts";
import type { Route } from "./caller.ts";
import { type Service, serviceSender } from "./app/service.ts";
import { type HttpOptions, Retrier } from "./http/retries.ts";
import type { Journal } from "../store/journal.ts";
import { type LocalListeners, localTransport } from "./local/transport.ts";
import { type Model, mostUsageOf } from "./model.ts";
import { appTariff, mostCostOf, type Price, tariffOf, UNKNOWN_TARIFF } from "./prices.ts";
import { abandonedQueue, Coordinator } from "./queue/coordinator.ts";
import { queueServer } from "./queue/link.ts";
import { type Traits, type UserCode, UserFunction } from "./app/user_code.ts";

export interface RouteSettings extends HttpOptions {
  prices?: Record<string, Price>;
  referencePrice?: string;
  budget?: number;
  batch?: boolean;
  queue?: string;
}

/** The run that the routes serve. Batches and queues keep their state in its journal. */
export interface RunContext {
  journal: Journal;
  budget?: Budget;
  signal: AbortSignal;
}

/** The user's function or service, as a version or a scorer. */
interface App {
  name: string;
  code: UserCode | Service;
  /** Prices the tokens that it reports. */
  model?: Model;
  maxCost?: number;
  maxMemory?: number;
}

type AppRequest = FunctionRequest | ServiceRequest;
type Sender = Pick<Route<AppRequest>, "send">;

/** What a call's key knows of an app, beside its request. */
export function identityOfApp(code: UserCode | Service): string {
  return typeof code === "object" ? `service ${hashOf(code)}` : "function";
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
  /** By host. */
  #services = new Map<string, Retrier>();
  #run: RunContext;
  #batches: BatchRoutes;
  #coordinator?: Coordinator;

  constructor(settings: RouteSettings, listener: LocalListeners, run: RunContext) {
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
    if (this.#settings.batch && model.params?.api) {
      throw new InputError(
        `--batch carries only Chat Completions, but ${model.name} has api: responses.`,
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

  /** Loads a function's code, so that a broken file stops the run before any call. */
  async toApp(app: App): Promise<Route<AppRequest> & Partial<Traits>> {
    const { name, code, model, maxCost } = app;
    if (this.#settings.budget !== undefined && maxCost === undefined) {
      throw new InputError(
        `--budget cannot know what the app of ${name} spends. ` +
          `Give the most that one call costs, in USD, as versions.${name}.max-cost.`,
      );
    }
    return this.#batches.forPipeline({
      identity: identityOfApp(code),
      tariff: await appTariff(model, this.#settings),
      mostCost: () => maxCost ?? 0,
      ...typeof code === "object" ? this.#service(name, code) : await this.#function(app, code),
    });
  }

  async #function({ maxMemory }: App, code: UserCode): Promise<Sender & Traits> {
    const loaded = new UserFunction(code, { ...this.#settings, maxMemory }, this.#listener.log);
    this.#functions.push(loaded);
    return { send: loaded.send.bind(loaded), ...await loaded.load() };
  }

  #service(name: string, service: Service): Sender {
    const { host } = new URL(service.url);
    const server = { host, setting: `that it runs, and the url of ${name}` };
    const retrier = this.#services
      .getOrInsertComputed(host, () => new Retrier(server, this.#settings, this.#listener.log));
    return { send: serviceSender(name, service, retrier, this.#settings) };
  }

  async close(): Promise<void> {
    await Promise.allSettled([
      ...this.#transports.values().map(async (transport) => await (await transport).close()),
      ...this.#functions.map((loaded) => loaded.close()),
      ...this.#services.values().map((retrier) => retrier.close()),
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
