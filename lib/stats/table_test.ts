import assert from "node:assert/strict";
import { Table } from "./table.ts";
import { arm, paired } from "./testdata/rows.ts";

Deno.test("a table gives each version's values without the blanks, and its query means", () => {
  const rows = [...paired(3, (q) => [1, null, 0][q], () => 0.5), ...arm("v1", 1, () => 0)];
  const table = Table.from(rows, ["faithfulness"]);
  assert.deepEqual([...table.values("v1", "faithfulness")], [1, 0, 0]);
  assert.deepEqual([...table.means("v1", table.column("faithfulness"))], [0.5, NaN, 0]);
  assert.deepEqual(table.queryIds, ["q0", "q1", "q2"]);
  assert.equal(table.column("cost"), null);
});

Deno.test("a column that first occurs late is blank before, as the table grows", () => {
  const table = Table.from(paired(3000, () => 1, (q) => q === 700 ? { cost: 2 } : 1), []);
  assert.equal(table.queryIds.length, 3000);
  assert.deepEqual([...table.values("v2", "cost")], [2]);
  assert.equal(table.values("v1", "cost").length, 0);
});

Deno.test("booleans and numerals are numbers; other cells are refused with their row", () => {
  const cells = [true, false, "0.5", " TRUE ", "", "NaN"];
  const table = Table.from(arm("v1", 6, (q) => ({ ok: cells[q] })), ["ok"]);
  assert.deepEqual([...table.values("v1", "ok")], [1, 0, 0.5, 1]);
  for (const ok of ["good", Infinity, [1], "constructor"]) {
    assert.throws(() => table.add({ query_id: "q", version: "v1", ok }), /row 7: ok must be a/);
  }
  assert.throws(() => table.add({ query_id: "", version: "v1" }), /row 7: query_id is blank/);
  assert.throws(() => Table.from(paired(1, ...Array(101).fill(() => 1)), []), /over 100 versions/);
});

Deno.test("one id in two groups is two queries", () => {
  const rows = ["ann", "bo", "ann", "bo"].map((group) => ({ query_id: "1", version: "a", group }));
  assert.deepEqual([...Table.from(rows, ["faithfulness"]).queryOfRow], [0, 1, 0, 1]);
});
