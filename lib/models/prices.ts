/** What a call costs: the provider's own figure, else the user's prices, else the list price. */
import type {
  calcPrice as CalcPrice,
  MatchLogic,
  ModelInfo,
} from "npm:@pydantic/genai-prices@0.1.13";
import type { Reply, Usage } from "../calls.ts";
import type { Model } from "./model.ts";
import { TIERS } from "./servers.ts";

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  /** Input read from the provider's cache; `input` unless given. */
  cached?: number;
  /** Input written to it; `input` unless given. */
  cacheWrite?: number;
}

/**
 * Gives the cost in USD of a usage at a given time, or `null` if unknown. `model` is the one
 * that an app says it used.
 */
export type Tariff = (usage: Usage, at: Date, model?: string) => number | null;

export const UNKNOWN_TARIFF: Tariff = () => null;
export const BATCH_DISCOUNT = 0.5;

/** A call's cost in USD, as billed and as it would be with no prompt cache. */
export interface Cost {
  billed: number | null;
  uncached: number | null;
}

export function costOf(reply: Reply, tariff: Tariff, at: Date): Cost {
  const { usage, reportedCost, batched, appModel } = reply;
  const listed = usage && tariff(usage, at, appModel);
  const billed = reportedCost ?? (listed === null ? null : listed * (batched ? BATCH_DISCOUNT : 1));
  if (!usage?.cacheRead && !usage?.cacheWrite) {
    return { billed: tidy(billed), uncached: tidy(billed) };
  }
  // Scaling the bill keeps whatever discount or mark-up it holds.
  const full = tariff({ ...usage, cacheRead: 0, cacheWrite: 0 }, at, appModel);
  const uncached = listed ? billed! * full! / listed : null;
  return { billed: tidy(billed), uncached: tidy(uncached) };
}

/** A bound on a call's cost, at the dearest hour and with all its input written to the cache. */
export function mostCostOf(tariff: Tariff, most: Usage): number {
  // A price that changes with the hour may have changed by the time the reply arrives.
  const times = [new Date(), new Date(Date.now() + 3_600_000)];
  const usages = [most, { ...most, cacheWrite: most.input }, { ...most, tier: undefined }];
  return Math.max(...times.flatMap((at) => usages.map((usage) => tariff(usage, at) ?? 0)));
}

/** Drops the binary noise that would show as 0.00080000000000001. */
export function tidy(usd: number | null): number | null {
  return usd === null ? null : Math.round(usd * 1e12) / 1e12;
}

export async function tariffOf(
  model: Pick<Model, "name" | "endpoint">,
  { prices, referencePrice }: { prices?: Record<string, Price>; referencePrice?: string },
): Promise<Tariff> {
  const own = prices && Object.hasOwn(prices, model.name) ? prices[model.name] : undefined;
  if (own) return flatTariff(own);
  if (model.endpoint) return (await priceList())(model.name, model.endpoint.url);
  if (!referencePrice) return UNKNOWN_TARIFF;
  return await tariffOf({ name: referencePrice, endpoint: { url: "" } }, { prices });
}

/** Prices the model that each reply names, or else `shared`, the model of all the versions. */
export async function appTariff(
  shared: Model | undefined,
  settings: Parameters<typeof tariffOf>[1],
): Promise<Tariff> {
  const fallback = shared ? await tariffOf(shared, settings) : UNKNOWN_TARIFF;
  const listed = await priceList();
  const prices = new Map(Object.entries(settings.prices ?? {}));
  const tariffs = new Map<string, Tariff>();
  function tariffFor(name: string): Tariff {
    const own = prices.get(name) ?? prices.get(undatedName(name));
    return own ? flatTariff(own) : listed(name, shared?.endpoint?.url ?? "");
  }
  return (usage, at, model) =>
    (model ? tariffs.getOrInsertComputed(model, tariffFor)(usage, at) : null) ??
      fallback(usage, at);
}

function flatTariff(price: Price): Tariff {
  return ({ input, output, cacheRead = 0, cacheWrite = 0, tier }) =>
    (TIERS.get(tier!) ?? 1) *
    ((input - cacheRead - cacheWrite) * price.input + cacheRead * (price.cached ?? price.input) +
      cacheWrite * (price.cacheWrite ?? price.input) + output * price.output) /
    1e6;
}

async function priceList(): Promise<(name: string, url: string) => Tariff> {
  const { calcPrice } = await import("npm:@pydantic/genai-prices@0.1.13");
  return (name, url) => listTariff(calcPrice, name, url);
}

function listTariff(calcPrice: typeof CalcPrice, name: string, url: string): Tariff {
  const listing = calcPrice({}, name, { providerApiUrl: url }) ?? calcPrice({}, name);
  if (!listing || !isExactName(name.toLowerCase(), listing.model)) return UNKNOWN_TARIFF;
  // Most prices depend on neither the hour nor the prompt's size, and need no look-up per call.
  const rates = listing.model.prices as Record<string, unknown>;
  const isFlat = !rates.requests_kcount && Object.values(rates).every((r) => typeof r === "number");
  const { input_mtok, output_mtok, cache_read_mtok, cache_write_mtok } = rates as Record<
    string,
    number
  >;
  const flat = isFlat && input_mtok && output_mtok && flatTariff({
    input: input_mtok,
    output: output_mtok,
    cached: cache_read_mtok,
    cacheWrite: cache_write_mtok,
  });
  const listedTiers = listing.model.price_variants?.flatMap(({ when }) => when.service_tier ?? []);
  const provider = { ...listing.provider, models: [listing.model] };
  return (usage, timestamp) => {
    const { input, output, cacheRead, cacheWrite, tier } = usage;
    const isListed = listedTiers?.includes(tier!);
    if (flat && !isListed) return flat(usage, timestamp);
    const price = calcPrice(
      {
        input_tokens: input,
        output_tokens: output,
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
      },
      name,
      { provider, timestamp, priceContext: isListed ? { service_tier: tier! } : undefined },
    );
    return price && price.total_price * (isListed ? 1 : TIERS.get(tier!) ?? 1);
  };
}

function undatedName(name: string): string {
  return name.replace(/-(\d{4}-?\d{2}-?\d{2}|latest)$/, "");
}

/** The list also matches by prefix, which would price `deepseek-r1:8b` as the hosted model. */
function isExactName(name: string, { id, match }: ModelInfo): boolean {
  const undated = undatedName(name);
  const spellsOut = (rule: MatchLogic): boolean =>
    "or" in rule
      ? rule.or.some(spellsOut)
      : Object.values(rule).some((text) => [name, undated].includes(String(text).toLowerCase()));
  return [name, undated].includes(id.toLowerCase()) || spellsOut(match);
}
