import assert from "node:assert/strict";
import { metricNamed } from "../metrics.ts";
import { decide } from "../mod.ts";
import { noiseOf, queriesNeeded, smallestVisibleGain, variationOf } from "./power.ts";
import { seededRandom } from "./random.ts";
import { drawRows, SCENARIOS } from "./scenarios.ts";
import { scoreRecipes } from "./simulation.ts";
import { Table } from "./table.ts";
import { assertNear } from "./testdata/rows.ts";

const options = { metric: "score", metrics: [metricNamed("score")] };

function pilot(queries, gain) {
  const random = seededRandom(3);
  return Array.from({ length: queries }, (_, id) => drawRows(SCENARIOS[0], id, gain, random))
    .flat();
}

Deno.test("the queries needed for a gain are the fewest that show it", () => {
  const needed = queriesNeeded(0.1);
  assert(smallestVisibleGain(needed) <= 0.1 && smallestVisibleGain(needed - 1) > 0.1);
  for (const harder of [{ design: "split" }, { challengers: 3 }, { earlyStop: true }]) {
    assert(queriesNeeded(0.1, harder) > needed);
  }
  assert(queriesNeeded(0.1, { rounds: 3 }) < needed);
  assert.equal(queriesNeeded(0.4, { range: [1, 5] }), needed);
  assert.equal(smallestVisibleGain(5), null);
  assert.throws(() => queriesNeeded(1, { range: null }), /needs a pilot/);
});

Deno.test("simulation confirms the power that a plan promises", () => {
  const variation = variationOf(Table.from(pilot(1000, 0.2), ["score"]), options);
  for (const [design, rounds] of [["paired", 2], ["split", 1]]) {
    const queries = queriesNeeded(0.2, { design, rounds, variation });
    const scenarios = [{ ...SCENARIOS[0], queries, rounds, split: design === "split" }];
    assertNear(scoreRecipes({ runs: 300, gain: 0.2, scenarios })[0].power, 0.8, 0.07);
  }
});

Deno.test("the bar of a prompt against itself is half its interval", () => {
  const rows = pilot(40, 0);
  const { bar, floor } = noiseOf(Table.from(rows, ["score"]), options);
  const { comparisons: [{ interval }], noiseFloor } = decide(rows, options);
  assertNear(bar, (interval[1] - interval[0]) / 2);
  assert(floor === noiseFloor && floor < bar);
});
