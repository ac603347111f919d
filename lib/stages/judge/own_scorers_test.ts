import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { judge } from "../../mod.ts";
import { Workspace } from "../../testing/workspace.ts";

const answers = (count) =>
  Array.from({ length: count }, (_, n) => ({ answer: `${n}`, context: "Open.", tier: "gold" }));

function judged(workspace, count, own, options = {}) {
  const common = { judge: "lexical", out: workspace.folder, quiet: true };
  return judge({ ...common, results: answers(count), scorers: { own }, ...options });
}

Deno.test("a function gets one flat row, and only a number in its range is a score", async () => {
  using workspace = new Workspace();
  const scoreOf = async (code, range) => {
    const [{ own, own_reason }] = await judged(workspace, 1, { function: code, range });
    return [own, own_reason];
  };
  const flat = (row) => row.tier === "gold" && row.answer === "0" && row.context === "Open.";
  assert.deepEqual(await scoreOf((row) => flat(row) && !("version" in row)), [1, undefined]);
  assert.deepEqual(await scoreOf(() => ({ score: 4, reason: "good" }), [1, 5]), [4, "good"]);
  assert.deepEqual(await scoreOf(() => -70, null), [-70, undefined]);
  for (
    const [code, reason] of [
      [() => null, /no score/],
      [() => NaN, /NaN/],
      [() => "1", /not a number/],
      [() => {}, /undefined/],
      [() => 2, /2, outside 0 to 1/],
      [() => Promise.reject(new Error("boom")), /boom/],
    ]
  ) {
    const [value, said] = await scoreOf(code);
    assert.equal(value, null);
    assert.match(said, reason);
  }
});

Deno.test("a function scorer keeps to --concurrency, and a rerun replays it", async () => {
  using workspace = new Workspace();
  let [calls, running, most] = [0, 0, 0];
  const own = {
    async function() {
      calls++;
      most = Math.max(most, ++running);
      await sleep(1);
      return running--;
    },
  };
  for (const _ of [1, 2]) await judged(workspace, 24, own, { concurrency: 1 });
  assert.deepEqual([calls, most], [24, 1]);
});

Deno.test("the budget sees what a function scorer reports", async () => {
  using workspace = new Workspace();
  let calls = 0;
  const own = { function: () => (calls++, { score: 1, cost: 0.01 }) };
  for (const _ of [1, 2]) {
    const rows = await judged(workspace, 40, own, { budget: 0.055 });
    assert.match(rows.incomplete, /Raise --budget/);
    assert.equal(rows.find((row) => row.own).judge_cost, 0.01);
  }
  assert.equal(calls, 5);
});
