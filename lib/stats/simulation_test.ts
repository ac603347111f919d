import assert from "node:assert/strict";
import { simulateBestRound } from "../mod.ts";
import { CHANGES, sharesChosen } from "../testing/simulated_advice.ts";
import { race, rewordings } from "../testing/simulated_series.ts";
import { SCENARIOS } from "./scenarios.ts";
import { scoreRecipes } from "./simulation.ts";

// With its seed this is a fixed sample, so the limit needs no allowance for chance.
Deno.test("false winners stay at or under 5%, where each usual recipe passes that", () => {
  const scenarios = SCENARIOS.map((each) => ({ ...each, queries: Math.min(each.queries, 200) }));
  const byRecipe = Map.groupBy(scoreRecipes({ runs: 200, scenarios }), ({ recipe }) => recipe);
  for (const [recipe, rows] of byRecipe) {
    const rates = rows.map(({ falseWinners }) => falseWinners);
    assert.equal(Math.max(...rates) <= 0.05, recipe === "promptab", `${recipe}: ${rates}`);
  }
  assert(byRecipe.get("promptab").some(({ power }) => power > 0.9));
});

Deno.test("a simulation repeats itself under one seed", () => {
  const run = (seed) => scoreRecipes({ runs: 20, seed, scenarios: SCENARIOS.slice(0, 1) });
  assert.deepEqual(run(1), run(1));
  assert.notDeepEqual(run(1), run(2));
});

Deno.test("the more rounds to pick from, the larger the gain that is not there", () => {
  const gains = simulateBestRound({ runs: 200 }).map(({ apparentGain }) => apparentGain);
  assert.deepEqual(gains, gains.toSorted());
  assert(gains[0] === 0 && gains.at(-1) > 0.08);
});

// Few runs, so each target is given the room that they need. `deno task simulate` gives none.
Deno.test("harmful changes are held back, and good ones are not", () => {
  for (const change of CHANGES) {
    const shares = sharesChosen(change, 40);
    const targets = { recommended: change.target, bet: change.betTarget ?? change.target };
    for (const [field, { atMost = 1, atLeast = 0 }] of Object.entries(targets)) {
      const share = shares[field];
      assert(share <= atMost + 0.1 && share >= atLeast - 0.1, `${change.name}: ${field} ${share}`);
    }
  }
});

Deno.test("trying until it wins does not work, and would if the tries were not counted", () => {
  const [counted, uncounted] = [true, false]
    .map((counted) => rewordings(60, { queries: 200, counted }));
  assert(counted <= 0.055 && uncounted > 0.1, `${counted} and ${uncounted}`);
});

Deno.test("a race finds its winner on a third of the calls", () => {
  const { calls, named } = race(20, [0.1, 0, 0, 0, -0.05, -0.1, -0.1, -0.1]);
  assert(calls <= 0.37 && named >= 0.7, `${calls} of the calls, and ${named} found`);
});
