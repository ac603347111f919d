import assert from "node:assert/strict";
import { scoreMetric } from "../metrics.ts";
import { decideTable } from "../stats/decide.ts";
import { Table } from "../stats/table.ts";
import { tellingQueries } from "./facts.ts";
import { inputOf, rowsOf } from "./testdata/experiments.ts";

function telling(cells, queries, options) {
  const { table, verdict } = inputOf(rowsOf(cells, { queries }), options);
  return tellingQueries(table, verdict);
}

Deno.test("a small run shows every query", () => {
  assert.equal(telling(() => ({ faithfulness: 1 }), 50).size, 50);
});

Deno.test("a large run shows its largest regressions, then its largest gains", () => {
  const cells = (query, v) => ({ answer: "a", faithfulness: v ? query / 8000 : 0.5 });
  const ids = telling(cells, 8000);
  assert.equal(ids.size, 5000);
  assert.equal([...ids][0], "q0");
  assert.ok(ids.has("q7999") && !ids.has("q5000"));
  assert.equal([...telling(cells, 8000, { lowerIsBetter: true })][0], "q7999");
});

Deno.test("a large run keeps every failure, and the losses on every metric", () => {
  const cells = (query, v) => ({
    answer: "a",
    faithfulness: v ? query / 20_000 : 0.5,
    correctness: +!(v && query === 12_000),
    tone: v && query === 12_001 ? null : 1,
    ...v && query === 12_002 && { finish_reason: "length" },
    ...v && query % 5 === 3 && { error: "500", faithfulness: null },
  });
  const metrics = ["faithfulness", "correctness", "tone"].map((name) => scoreMetric(name, "llm"));
  const table = Table.from(rowsOf(cells, { queries: 20_000 }), metrics.map(({ name }) => name));
  const ids = tellingQueries(table, decideTable(table, { metrics }));
  for (let query = 3; query < 20_000; query += 5) assert.ok(ids.has(`q${query}`));
  for (const id of ["q0", "q12000", "q12001", "q12002", "q19999"]) assert.ok(ids.has(id), id);
  assert.equal(ids.size, 4001 + 5000);
});

Deno.test("a large run keeps the small category whose check is broken", () => {
  const cells = (query, v) =>
    query < 200
      ? { answer: "a b", category: "rare", faithfulness: 0.9 - 0.3 * v }
      : { answer: "a b", category: "usual", faithfulness: (query + v) % 2 };
  const ids = telling(cells, 20_000);
  assert.ok(ids.has("q0") && ids.has("q199"));
});

Deno.test("long answers leave room for fewer queries", () => {
  assert.equal(telling(() => ({ faithfulness: 1, output_chars: 1e6 }), 50).size, 16);
});
