import assert from "node:assert/strict";
import { scoreMetric } from "../metrics.ts";
import { decide } from "../mod.ts";
import { stopEarly } from "../testing/early_stop.ts";
import { textOf } from "./testdata/advice.ts";
import { paired } from "./testdata/rows.ts";

const half = (q) => q % 2;
const gaining = (every) => (q) => q % every === 0 ? 1 : half(q);
const losing = (every) => (q) => q % every === 1 ? 0 : half(q);

Deno.test("a lead that wins as a first try needs fresh queries at the fifth", () => {
  const rows = (count) => paired(count, half, gaining(10));
  assert.equal(decide(rows(80)).winner, "v2");
  const verdict = decide(rows(80), { earlierTries: 4 });
  assert.deepEqual([verdict.reason, verdict.leader, verdict.recommended], ["tries", "v2", null]);
  assert(verdict.comparisons[0].interval[0] < 0);
  assert.match(textOf(verdict), /would win a first try could be luck.*This is try 5/s);
  assert.equal(decide(rows(verdict.tries.freshQueries)).winner, "v2");
});

Deno.test("the queries said to settle a run allow for the next try", () => {
  const rows = (count) => paired(count, half, gaining(10));
  const more = (earlierTries) => decide(rows(40), { earlierTries }).settle.moreQueries;
  assert(more(0) < more(9));
  assert.equal(decide(rows(40 + more(9)), { earlierTries: 10 }).winner, "v2");
});

Deno.test("earlier tries change nothing about harm", () => {
  for (const require of ["no-regression", "not-worse"]) {
    const [first, later] = [0, 19]
      .map((earlierTries) => decide(paired(80, half, losing(10)), { require, earlierTries }));
    assert.deepEqual([later.winner, later.gate], ["v1", first.gate]);
    assert.equal(later.gate.reason, "regression");
  }
});

Deno.test("a race drops the hopeless, whose absent rows are no missing scores", () => {
  const rows = paired(400, half, () => 0, gaining(14), half, gaining(16));
  const queries = [...Map.groupBy(rows, (row) => row.query_id).values()];
  const { verdict, calls } = stopEarly(queries, {
    metrics: [scoreMetric("faithfulness", "match")],
  });
  assert.deepEqual([verdict.winner, verdict.design, verdict.look.dropped.v2], ["v3", "paired", 1]);
  assert.deepEqual(verdict.ranking.map(({ version }) => version), ["v3", "v5", "v4", "v2"]);
  assert(verdict.comparisons.every(({ worstCase }) => worstCase === null) && calls < 0.5);
  assert.match(textOf(verdict), /v2 \(left after 40 queries\)\. v3 cannot be told apart from v5\./);
  assert.doesNotMatch(textOf(verdict), /no row/);
});

Deno.test("a run that only has to show no regression does not give up for lack of a win", () => {
  const queries = [...Map.groupBy(paired(200, half, half), (row) => row.query_id).values()];
  const metrics = [scoreMetric("faithfulness", "match")];
  assert(stopEarly(queries, { metrics, require: "no-regression" }).verdict.gate.passed);
});
