import assert from "node:assert/strict";
import { decide } from "../stages/analyze/decide.ts";

/** Each version gets its share of 100 queries right. */
function rowsOf(shares) {
  return Object.entries(shares).flatMap(([version, share]) =>
    Array.from(
      { length: 100 },
      (_, n) => ({ query_id: `${n}`, version, score: +(n < 100 * share) }),
    )
  );
}

Deno.test("a fall from 0.95 to 0.50 fails the gate under the usual names, in either order", () => {
  for (
    const [before, after] of [
      ["old", "new"],
      ["current", "candidate"],
      ["main", "feature"],
      ["Prod", "dev"],
      ["before", "after"],
      ["prompts/old.txt", "prompts/new.txt"],
      ["A", "B"],
    ]
  ) {
    for (const shares of [{ [before]: 0.95, [after]: 0.5 }, { [after]: 0.5, [before]: 0.95 }]) {
      const verdict = decide(rowsOf(shares), { require: "no-regression" });
      assert.deepEqual([verdict.baseline, verdict.gate.passed], [before, false]);
    }
  }
});

Deno.test("with other names the first in the file is the baseline, and a gate asks", () => {
  const rows = rowsOf({ terse: 0.95, chatty: 0.5 });
  assert.equal(decide(rows).baseline, "terse");
  assert.throws(() => decide(rows, { require: "win" }), /terse, chatty with --baseline/);
  assert.equal(decide(rows, { require: "win", baseline: "chatty" }).gate.passed, true);

  const bothUsual = rowsOf({ current: 0.5, old: 0.95 });
  assert.equal(decide(bothUsual).baseline, "old");
  assert.throws(() => decide(bothUsual, { require: "win" }), /--baseline/);
});
