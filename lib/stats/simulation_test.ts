import assert from "node:assert/strict";
import { SCENARIOS } from "./scenarios.ts";
import { simulate, simulateBestRound } from "./simulation.ts";

// With its seed this is a fixed sample, so the limit needs no allowance for chance.
Deno.test("false winners stay at or under 5%, where each usual recipe passes that", () => {
  const scenarios = SCENARIOS.map((each) => ({ ...each, queries: Math.min(each.queries, 200) }));
  const byRecipe = Map.groupBy(simulate({ runs: 200, scenarios }), ({ recipe }) => recipe);
  for (const [recipe, rows] of byRecipe) {
    const rates = rows.map(({ falseWinners }) => falseWinners);
    assert.equal(Math.max(...rates) <= 0.05, recipe === "promptab", `${recipe}: ${rates}`);
  }
  assert(byRecipe.get("promptab").some(({ power }) => power > 0.9));
});

Deno.test("a simulation repeats itself under one seed", () => {
  const run = (seed) => simulate({ runs: 20, seed, scenarios: SCENARIOS.slice(0, 1) });
  assert.deepEqual(run(1), run(1));
  assert.notDeepEqual(run(1), run(2));
});

Deno.test("the more rounds to pick from, the larger the gain that is not there", () => {
  const gains = simulateBestRound({ runs: 200 }).map(({ apparentGain }) => apparentGain);
  assert.deepEqual(gains, gains.toSorted());
  assert(gains[0] === 0 && gains.at(-1) > 0.08);
});
