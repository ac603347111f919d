/** Gives each model its transport and its price. A transport starts only when a call needs it. */
import type { ChatRequest, FunctionRequest, ServiceRequest, Transport } from "../calls.ts";
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import { type Service, serviceSender } from "./app/service.ts";
import { type Traits, type UserCode, UserFunction } from "./app/user_code.ts";
import { BatchRoutes } from "./batch/routes.ts";
import type { Route } from "./caller.ts";
import { type HttpOptions, Retrier } from "./http/retries.ts";
import { type LocalListeners, localTransport } from "./local/transport.ts";
import { type Model, mostUsageOf } from "./model.ts";
import { appTariff, mostCostOf, tariffOf, UNKNOWN_TARIFF } from "./prices.ts";
import { Coordinator } from "./queue/coordinator.ts";
import type { RunContext } from "./run_context.ts";

/** The user's function or service, as a version or a scorer. */
interface App {
  name: string;
  code: UserCode | Service;
  /** The model whose price applies to the tokens that the app reports. */
  model?: Model;
  maxCost?: number;
  maxMemory?: number;
}

type AppRoute = Route<FunctionRequest | ServiceRequest> & Partial<Traits>;

/** Identifies an app in a call's cache key. */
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
  /** By endpoint, so that versions and the judge share one server's limits. */
  #transports = new Map<string, Promise<Transport>>();
  /** One retrier for each host of the user's services. */
  #services = new Map<string, Retrier>();
  #functions: UserFunction[] = [];
  #batches: BatchRoutes;
  #queue: Coordinator;

  constructor(private readonly run: RunContext) {
    this.#batches = new BatchRoutes(run);
    this.#queue = new Coordinator(run);
  }

  async toModel(model: Model): Promise<Route<ChatRequest>> {
    const { settings, budget, display } = this.run;
    const tariff = await tariffOf(model, settings);
    if (budget && model.endpoint && tariff === UNKNOWN_TARIFF) {
      throw new InputError(
        `--budget needs the price of ${model.name}, which is not listed. Add it to the settings ` +
          `file, in USD per million tokens: prices: { "${model.name}": { input: 1, output: 4 } }`,
      );
    }
    const server = JSON.stringify(model.endpoint ?? "local");
    const start = (): Promise<Transport> => directTransport(model, settings, display);
    const direct: Route<ChatRequest> = {
      identity: model.identity,
      tariff,
      mostCost: (request) => mostCostOf(tariff, mostUsageOf(request)),
      send: async (call, signal) =>
        await (await this.#transports.getOrInsertComputed(server, start)).send(call, signal),
    };
    return this.#queue.forModel(model, this.#batches.forModel(model, direct));
  }

  /** Loads a function's code, so that a broken file stops the run before any call. */
  async toApp({ name, code, model, maxCost, maxMemory }: App): Promise<AppRoute> {
    const { settings, budget, display: { log } } = this.run;
    if (budget && maxCost === undefined) {
      throw new InputError(
        `--budget cannot know what the app of ${name} spends. ` +
          `Give the most that one call costs, in USD, as versions.${name}.max-cost.`,
      );
    }
    const tariff = await appTariff(model, settings);
    const over = (send: AppRoute["send"]): AppRoute =>
      this.#batches.forApp({
        identity: identityOfApp(code),
        tariff,
        mostCost: () => maxCost ?? 0,
        send,
      });
    if (typeof code === "object") {
      const { host } = new URL(code.url);
      const server = { host, setting: `that it runs, and the url of ${name}` };
      const retrier = this.#services.getOrInsertComputed(
        host,
        () => new Retrier(server, settings, log),
      );
      return over(serviceSender(name, code, retrier, settings));
    }
    const loaded = new UserFunction(code, { ...settings, maxMemory }, log);
    this.#functions.push(loaded);
    return { ...over(loaded.send.bind(loaded)), ...await loaded.load() };
  }

  async close(): Promise<void> {
    const all = [
      this.#batches,
      this.#queue,
      ...this.#functions,
      ...this.#services.values(),
      ...this.#transports.values(),
    ];
    await Promise.allSettled(all.map(async (each) => await (await each).close()));
  }
}
