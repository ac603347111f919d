/** Compares `decide` with the usual recipes, on simulated experiments whose truth is known. */
import { scoreMetric } from "../metrics.ts";
import { decideTable } from "./decide.ts";
import { lookSizes, takeLook } from "./early_stop.ts";
import { type Random, seededRandom } from "./random.ts";
import { drawRows, type Scenario, SCENARIOS } from "./scenarios.ts";
import { studentT } from "./t_tests.ts";
import { Table } from "./table.ts";
import type { Interval, TrialOptions, Verdict } from "./verdict.ts";

export interface SimulationOptions {
  /** Experiments for each figure. Default: 200. */
  runs?: number;
  seed?: number;
  /** The true gain that power is measured at. Default: 0.1. */
  gain?: number;
  scenarios?: Scenario[];
}

export interface SimulationRow {
  scenario: string;
  queries: number;
  recipe: string;
  /** The share of experiments with equal true means in which the recipe named a winner. */
  falseWinners: number;
  /** The share of those experiments whose intervals all held the truth; `null` without any. */
  coverage: number | null;
  /** The share of experiments with a true gain in which the recipe named the right winner. */
  power: number;
}

interface Call {
  winner: string | null;
  intervals?: (Interval | null)[];
}

/** The usual recipes drop missing scores, and allow for neither challengers nor looks. */
const RECIPES: Record<string, (verdict: Verdict, table: Table) => Call> = {
  "promptab": ({ winner, comparisons }) => ({
    winner,
    intervals: comparisons.map(({ worstCase, interval }) => worstCase ?? interval),
  }),
  "Plain t": (verdict) => ({
    winner: bestOf(verdict, (index) => verdict.comparisons[index].plain.p),
    intervals: verdict.comparisons.map(({ plain }) => plain.interval),
  }),
  "Classic": ({ classic }) => ({ winner: classic.winner }),
  "Rounds pooled": (verdict, table) => {
    const [baseline, ...others] = verdict.order.map((version) => table.values(version, "score"));
    return { winner: bestOf(verdict, (index) => studentT(baseline, others[index]).p) };
  },
  "Noise floor": ({ floor }) => ({ winner: floor.winner }),
  "Higher score": (verdict) => ({ winner: bestOf(verdict, () => 0) }),
};

/** A row for each scenario and recipe. The same options always give the same rows. */
export function scoreRecipes(options: SimulationOptions = {}): SimulationRow[] {
  const { runs = 200, seed = 1, gain = 0.1, scenarios = SCENARIOS } = options;
  return scenarios.flatMap((scenario) => {
    const random = seededRandom(seed);
    const repeat = (gain: number) =>
      Array.from({ length: runs }, () => runOnce(scenario, gain, random));
    const [equal, better] = [repeat(0), repeat(gain)];
    return Object.keys(RECIPES).map((recipe, index) => {
      const share = (all: Call[][], holds: (call: Call) => boolean) =>
        all.filter((calls) => holds(calls[index])).length / runs;
      const covers = ({ intervals }: Call) =>
        intervals!.every((each) => each === null || (each[0] <= 0 && each[1] >= 0));
      return {
        scenario: scenario.name,
        queries: scenario.queries,
        recipe,
        falseWinners: share(equal, ({ winner }) => winner !== null),
        coverage: equal[0][index].intervals ? share(equal, covers) : null,
        power: share(better, ({ winner }) => winner === "v2"),
      };
    }).filter(({ recipe }) => recipe !== "Noise floor" || scenario.rounds > 1);
  });
}

/** Each recipe's conclusion. With several looks, each recipe stops at the first winner it sees. */
function runOnce(scenario: Scenario, gain: number, random: Random): Call[] {
  const { queries, looks, split } = scenario;
  const table = new Table(["score"]);
  const options: TrialOptions = {
    metrics: [scoreMetric("score", "match")],
    design: split ? "split" : "paired",
    ongoing: looks === "ongoing",
  };
  const count = looks === "ongoing" ? 20 : 1;
  const schedule = looks === "early-stop" ? lookSizes(queries) : Array.from(
    { length: count },
    (_, index) => ({ number: index + 1, units: queries * (index + 1) / count }),
  );
  const recipes = Object.values(RECIPES);
  const calls: Call[] = [];
  let drawn = 0, stopped = false;
  for (const { number, units } of schedule) {
    while (drawn < units) {
      drawRows(scenario, drawn++, gain, random).forEach((row) => table.add(row));
    }
    const look = looks === "early-stop"
      ? takeLook(table, options, { number, plannedUnits: queries })
      : undefined;
    const verdict = decideTable(table, { ...options, look });
    recipes.forEach((recipe, index) => {
      if (calls[index]?.winner || (index === 0 && stopped)) return;
      calls[index] = recipe(verdict, table);
      // Plain intervals at a look's stricter level are not the usual recipe's.
      if (index > 0 && verdict.comparisons[0].alpha !== 0.05) delete calls[index].intervals;
    });
    stopped ||= Boolean(look?.stopped);
  }
  return calls;
}

/** The best challenger with p < 0.05, or the baseline if it beats them all at that level. */
function bestOf({ comparisons, baseline }: Verdict, pOf: (index: number) => number | null) {
  const gains = comparisons.map(({ difference }, index) =>
    (pOf(index) ?? 1) < 0.05 && Math.abs(difference!) > 1e-9 ? difference! : 0
  );
  const best = Math.max(...gains);
  return best > 0 ? comparisons[gains.indexOf(best)].version : best < 0 ? baseline : null;
}
