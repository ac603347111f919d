import assert from "node:assert/strict";
import { assertGate, decide, runAbTest } from "../mod.ts";
import { Workspace } from "../testing/workspace.ts";
import { seededRandom } from "./random.ts";
import { adviceOn } from "./testdata/advice.ts";
import { paired } from "./testdata/rows.ts";

const half = (q) => q % 2;
const served = (cost) => (q) => ({ correctness: half(q), cost });

Deno.test("a lead within the judge's floor decides nothing, and finds no harm", () => {
  const judged = (score) => (q) => (
    { faithfulness: score + q % 3 / 10, faithfulness_scale: "lexical 0:1 higher floor 0.2" }
  );
  const against = (score, options) => adviceOn(paired(200, judged(0.4), judged(score)), options);
  assert.deepEqual(
    [0.55, 0.25].map((score) => against(score).reason),
    Array(2).fill("judge_floor"),
  );
  assert.deepEqual([against(0.65).winner, against(0.15).winner], ["v2", "v1"]);
  const { gate } = against(0.25, { require: "not-worse" });
  assert(gate.passed && gate.possibleLoss > 0.35);
  assert.equal(against(0.25, { require: "no-regression" }).gate.reason, "in_doubt");
});

Deno.test("a baseline's lead within the judge's floor is no trade-off, although it refuses", () => {
  const side = (refuses) => (q) => ({
    faithfulness: refuses && q % 4 === 0 ? 1 : 0.5,
    abstained: Number(refuses && q % 4 === 0),
    faithfulness_scale: "lexical 0:1 higher floor 0.2",
  });
  const { outcome, leader } = adviceOn(paired(200, side(true), side(false)));
  assert.deepEqual([outcome, leader], ["inconclusive", null]);
});

Deno.test("not-worse passes a small set, and says what it could have missed", () => {
  const same = paired(80, half, (q) => q < 16 ? 1 - half(q) : half(q));
  const { gate, text } = adviceOn(same, { require: "not-worse" });
  assert(gate.passed && gate.possibleLoss > 0.1);
  assert.match(text, /could have missed a loss of up to 0.10/);
  assert.match(text, /little sign that v2 is better/);
  assert.match(adviceOn(same, { require: "no-regression" }).text, /failed: it could not tell/);
  assert.match(adviceOn(paired(80, () => 1, half), { require: "not-worse" }).text, /found harm/);
  assert(decide(paired(400, () => 1, () => 1), { require: "no-regression" }).gate.passed);
});

Deno.test("no switch stands above a failed gate", () => {
  const cheaper = paired(30, served(2), served(1));
  assert.equal(decide(cheaper).recommended, "v2");
  for (const require of ["win", "no-regression"]) {
    assert.equal(adviceOn(cheaper, { require }).recommended, null);
  }
  const { text } = adviceOn(paired(60, half, () => 1, () => 0), { require: "not-worse" });
  assert.match(text, /v2 would be the choice, but v3 fails the gate/);
});

Deno.test("a margin that the user allows holds for the categories too", () => {
  const side = (score) => (q) => ({ faithfulness: score, category: `c${half(q)}` });
  const gate = (margin) =>
    decide(paired(400, side(0.6), side(0.52)), { require: "no-regression", margin }).gate;
  assert.deepEqual([gate(undefined).reason, gate(0.1).reason], ["regression", "passed"]);
});

Deno.test("of hundreds of categories, those that look bad by chance hold nothing back", () => {
  const random = seededRandom(1);
  const side = (chance) => (q) => ({ faithfulness: +(random() < chance), category: `c${q % 900}` });
  assert.equal(decide(paired(9000, side(0.5), side(0.53))).winner, "v2");
});

Deno.test("a gate that cannot look fails, whichever scorer has failed", () => {
  for (const failing of ["faithfulness", "correctness"]) {
    const side = (fails) => (q) => (
      { faithfulness: half(q), correctness: half(q), ...fails && q >= 10 && { [failing]: null } }
    );
    const { gate, text } = adviceOn(paired(50, side(false), side(true)), { require: "not-worse" });
    assert(!gate.passed);
    assert.match(text, /failed: it could not tell/);
  }
  assert(
    decide(paired(50, half, (q) => q < 2 ? null : half(q)), { require: "not-worse" }).gate.passed,
  );
});

Deno.test("a switch for a proven gain elsewhere passes the gate that asks for a win", () => {
  const side = (right) => (q) => ({ faithfulness: 1, correctness: right(q) });
  const { recommended, gate } = adviceOn(paired(60, side(half), side(() => 1)), { require: "win" });
  assert.deepEqual([recommended, gate.passed], ["v2", true]);
});

Deno.test("a run that ended before its last query passes no gate", async () => {
  using workspace = new Workspace();
  const priced = (answer) => ({ function: () => ({ answer, cost: 0.01 }), maxCost: 0.01 });
  const tried = (require, budget) =>
    runAbTest({
      queries: Array.from({ length: 60 }, (_, q) => ({ question: `${q}?`, ground_truth: "1" })),
      versions: { old: priced("2"), new: priced("1") },
      ...{ require, budget, rounds: 1, quiet: true, out: workspace.path(`${require}${budget}`) },
    });
  for (const require of ["not-worse", "no-regression", "win"]) {
    const [{ verdict: whole }, cut] = [await tried(require, 2), await tried(require, 0.8)];
    assert(whole.gate.passed);
    assert.deepEqual([cut.verdict.gate.reason, cut.verdict.bet], ["incomplete", "old"]);
    assert.throws(() => assertGate(cut), /ended before its last query[^]*Incomplete: the budget/);
  }
});
