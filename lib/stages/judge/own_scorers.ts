/** Calls the user's function scorers like a model: through the journal and the budget. */
import type { Answer } from "../../models/caller.ts";
import type { Query } from "../../records.ts";
import type { Scorer } from "../../scorers/scorer.ts";
import type { Runner } from "../run/runner.ts";

type AskScorer = (input: Query, round: number) => Promise<Answer<string>>;

/** A caller for each function scorer, by metric. A file that cannot load stops the run here. */
export async function scorerAskers(
  scorers: Scorer[],
  { routes, caller, budget }: Runner,
): Promise<Map<string, AskScorer>> {
  const askers = new Map<string, AskScorer>();
  for (const { metric: { name }, own } of scorers) {
    if (!own) continue;
    // With no `max-cost`, the budget goes by the costliest call so far, so the first runs alone.
    let mostCost = own.maxCost ?? 0;
    let first: Promise<unknown> | undefined;
    const direct = await routes.toApp({ ...own, name, maxCost: mostCost });
    const route = { ...direct, mostCost: () => mostCost };
    const revision = own.askedEachRun ? crypto.randomUUID() : own.revision;
    askers.set(name, async (query, round) => {
      if (first) await first;
      const request = { revision, query, scores: true as const };
      const asking = caller
        .ask({
          purpose: "judge",
          scorer: name,
          query: query.id,
          round,
          route,
          request,
          read: String,
        })
        .then((answer) => {
          const billed = answer.cost.billed ?? 0;
          mostCost = Math.max(mostCost, billed);
          return { ...answer, cost: { ...answer.cost, billed } };
        });
      if (budget) first ??= asking.catch(() => {});
      return await asking;
    });
  }
  return askers;
}
