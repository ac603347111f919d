import assert from "node:assert/strict";
import { metricNamed } from "../metrics.ts";
import { decide } from "../mod.ts";
import { RowSurvey } from "../stages/analyze/survey.ts";
import { stopEarly } from "../testing/early_stop.ts";
import { lookLevels, lookSizes, takeLook } from "./early_stop.ts";
import { apart, assertNear, paired } from "./testdata/rows.ts";

const half = (q) => q % 2;

function runUntilStopped(plannedUnits, rowsOf) {
  for (const { number, units } of lookSizes(plannedUnits)) {
    const survey = new RowSurvey({});
    rowsOf(units).forEach(survey.add);
    const look = takeLook(survey.table, survey.options(), { number, plannedUnits });
    if (look.stopped || units === plannedUnits) return decide(rowsOf(units), { look });
  }
}

Deno.test("the levels spend α·t²", () => {
  const expected = [500, 1620, 3169, 5213, 7789, 10928, 14661, 19020, 24032, 29729];
  lookLevels(0.05).forEach((level, index) => assertNear(level * 1e6, expected[index], 1));
  assertNear(lookLevels(0.0125)[0], 0.000125);
});

Deno.test("looks under 20 queries are skipped, but never the last", () => {
  assert.deepEqual(lookSizes(25).map(({ units }) => units), [20, 23, 25]);
  assert.deepEqual(lookSizes(7), [{ number: 10, units: 7 }]);
});

Deno.test("a clear gain stops early, and is reported at the look's level", () => {
  for (const arrange of [(rows) => rows, apart]) {
    const verdict = runUntilStopped(1000, (units) => arrange(paired(units, half, () => 1)));
    assert.deepEqual([verdict.winner, verdict.look.number, verdict.look.stopped], ["v2", 1, "win"]);
    assertNear(verdict.comparisons[0].alpha, 0.0005);
  }
});

Deno.test("a win waits for its checks, one of which turns out to break", () => {
  const rowsOf = (units) =>
    paired(
      units,
      () => ({ faithfulness: 0.2, correctness: 1 }),
      (q) => ({ faithfulness: 1, correctness: Number(q % 8 > 0) }),
    );
  const verdict = runUntilStopped(400, rowsOf);
  assert.deepEqual([verdict.outcome, verdict.look.stopped], ["tradeoff", "tradeoff"]);
  assert(verdict.look.number > 1);
  const look = { number: 1, plannedUnits: 400, stopped: "budget" };
  assert.equal(decide(rowsOf(40), { look }).reason, "open_check");
});

Deno.test("a futile run stops, and claims no unproven tie", () => {
  const verdict = runUntilStopped(60, (units) => paired(units, half, half));
  assert.deepEqual([verdict.outcome, verdict.reason], ["inconclusive", "futility"]);
  assert(verdict.look.number < 10);
});

Deno.test("one promising challenger keeps the run going", () => {
  const promising = (q) => q % 20 === 0 ? 1 : half(q);
  assert.equal(
    runUntilStopped(400, (units) => paired(units, half, () => 0, promising)).winner,
    "v3",
  );
});

Deno.test("a run stopped before its first look concludes nothing", () => {
  const look = { number: 0, plannedUnits: 100, stopped: "budget" };
  const { reason, settle } = decide([], { look, versions: ["v1", "v2"] });
  assert.deepEqual([reason, settle.moreQueries], ["no_look", 100]);
});

Deno.test("an early look does not break a limit that the whole run keeps", () => {
  const side = (score) => (q) => ({ faithfulness: score(q), valid_json: Number(q > 1) });
  const queries = Map.groupBy(paired(400, side(half), side(() => 1)), (row) => row.query_id);
  const metrics = ["faithfulness", "valid_json"].map((name) => metricNamed(name));
  const checks = { valid_json: { atLeast: 0.97 } };
  const { verdict, calls } = stopEarly([...queries.values()], { metrics, checks });
  assert(verdict.winner === "v2" && calls > 0.2 && calls < 1);
});
