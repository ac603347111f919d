/** Asks the user's function scorers as a model is asked: the journal, the budget, then the call. */
import type { Answer } from "../../models/caller.ts";
import type { Query } from "../../records.ts";
import type { Scorer } from "../../scorers/scorer.ts";
import type { Runner } from "../run/runner.ts";

type AskScorer = (input: Query, round: number) => Promise<Answer<string>>;

/** By the metric's name. A file that cannot be loaded stops the run here, before any call. */
export async function scorerAskers(
  scorers: Scorer[],
  { routes, caller, budget }: Runner,
): Promise<Map<string, AskScorer>> {
  const askers = new Map<string, AskScorer>();
  for (const { metric: { name }, own } of scorers) {
    if (!own) continue;
    // With no `max-cost`, the budget goes by the dearest call so far, and the first goes alone.
    let dearest = own.maxCost ?? 0;
    let first: Promise<unknown> | undefined;
    const direct = await routes.toFunction({ ...own, name, maxCost: dearest });
    const { loaded } = direct;
    const route = { ...direct, mostCost: () => dearest };
    const ask: AskScorer = async (input, round) => {
      const request = { revision: own.revision, query: input, scores: true as const, loaded };
      const answer = await caller.ask({
        ...{ purpose: "judge", scorer: name, query: input.id, round, route, request },
        read: (text) => text,
      });
      dearest = Math.max(dearest, answer.cost.billed ?? 0);
      return { ...answer, cost: { ...answer.cost, billed: answer.cost.billed ?? 0 } };
    };
    askers.set(name, async (input, round) => {
      if (first) await first;
      const asking = ask(input, round);
      if (budget) first ??= asking.catch(() => {});
      return await asking;
    });
  }
  return askers;
}
