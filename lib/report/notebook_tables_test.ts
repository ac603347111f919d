import assert from "node:assert/strict";
import {
  averages,
  compareVerdicts,
  decide,
  InputError,
  sideBySide,
  simulate,
  simulateBestRound,
  simulateFloor,
  simulateRows,
} from "../mod.ts";

const ROWS = [
  { query_id: "a", version: "v1", round: 1, answer: "first", score: 1 },
  { query_id: "a", version: "v1", round: 2, answer: "second", score: null },
  { query_id: "a", version: "v2", round: 1, answer: "<b>other</b>", score: null },
];

Deno.test("averages leaves blanks out, and is null with nothing else", () => {
  assert.deepEqual(averages(ROWS, ["score"]), [
    { version: "v1", answers: 2, score: 1 },
    { version: "v2", answers: 1, score: null },
  ]);
});

Deno.test("sideBySide shows each version's first answer, as text", async () => {
  const table = sideBySide(ROWS);
  assert.deepEqual([table.length, table[0].v1, table[0].v2], [1, "first", "<b>other</b>"]);
  const { "text/html": html } = await table[Symbol.for("Jupyter.display")]();
  assert.match(html, /other/);
  assert.doesNotMatch(html, /<b>/);
});

Deno.test("sideBySide shows the input, whatever its column is called", () => {
  assert.deepEqual({ ...sideBySide(ROWS.map((row) => ({ ...row, ticket: "No refund yet" })))[0] }, {
    query_id: "a",
    ticket: "No refund yet",
    ground_truth: undefined,
    v1: "first",
    v2: "<b>other</b>",
  });
});

Deno.test("a verdict that displays is still plain JSON", () => {
  const verdict = decide(simulateRows({ queries: 400, gain: 0.1 }));
  assert.deepEqual(JSON.parse(JSON.stringify(verdict)), verdict);
  assert.match(Deno.inspect(compareVerdicts({ mine: verdict })), /mine +800 .* v2 wins/);
});

Deno.test("the simulated lessons come out as the notebooks say", () => {
  assert.equal(decide(simulateRows({ refuses: true })).outcome, "tradeoff");

  const patchy = simulateRows({ queries: 200, failures: 0.25 });
  const zeroed = patchy.map((row) => ({ ...row, faithfulness: row.faithfulness ?? 0 }));
  assert.deepEqual([decide(patchy).winner, decide(zeroed).winner], [null, "v1"]);

  const [small, large] = simulateFloor({ sizes: [20, 80] });
  assert.ok(Math.abs(small.floor / large.floor - 2) < 0.3);

  const ofFive = simulateBestRound().find(({ rounds }) => rounds === 5);
  assert.ok(Math.abs(ofFive.apparentGain - 0.08) < 0.01);
  assert.ok(Math.abs(ofFive.looksBetter - 0.75) < 0.05);
});

Deno.test("simulate refuses a scenario that it does not have", () => {
  assert.throws(() => simulate({ only: "Nothing" }), InputError);
});
