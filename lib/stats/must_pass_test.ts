import assert from "node:assert/strict";
import { scoreMetric } from "../metrics.ts";
import { decide } from "../mod.ts";
import { shuffledUnits } from "../stages/run/order.ts";
import { stopEarly } from "../testing/early_stop.ts";
import { adviceOn } from "./testdata/advice.ts";
import { paired } from "./testdata/rows.ts";

const half = (q) => q % 2;

/** v2 is far better on all but the first three queries, which score as given. */
function incidents(before, after, must_pass = 1) {
  const side = (own, other) => (q) =>
    q < 3 ? { correctness: own[q], must_pass } : { correctness: other(q) };
  return paired(60, side(before, half), side(after, () => 1));
}
const mustPass = ({ checks }) => checks.find(({ name }) => name === "must_pass");

Deno.test("broken incident queries are named, and with must_pass they fail the change", () => {
  const [plain, marked] = [null, 1]
    .map((mark) => adviceOn(incidents([1, 1, 1], [0, 0, 0], mark), { require: "not-worse" }));
  assert(plain.gate.passed);
  assert.match(plain.text, /The worst: q0 .*, q1 .* and q2/);
  assert.deepEqual([marked.outcome, marked.bet, marked.gate.reason], [
    "tradeoff",
    "v1",
    "broken_check",
  ]);
  assert.match(marked.text, /but fails 3 queries that must pass.*v2 breaks q0, q1 and q2/s);
});

Deno.test("a broken check is in the headline, although the challenger does not lead", () => {
  const side = (onMarked) => (q) => ({ correctness: q < 3 ? onMarked : 1, must_pass: q < 3 });
  const { text } = adviceOn(paired(60, side(1), side(0)));
  assert.match(text, /^Inconclusive on correctness, and v2 fails 3 queries that must pass\n/);
});

Deno.test("a marked query that both fail is named, and holds nothing back", () => {
  const verdict = adviceOn(incidents([0, 0, 1], [0, 1, 0.5]));
  assert.deepEqual([verdict.winner, mustPass(verdict).status], ["v2", "held"]);
  assert.match(verdict.text, /Both v1 and v2 fail q0\./);
});

Deno.test("a marked query with no score leaves the check open, and fails the gate", () => {
  const verdict = adviceOn(incidents([1, 1, 1], [1, null, 1]), { require: "not-worse" });
  assert.deepEqual([verdict.reason, verdict.gate.passed], ["open_check", false]);
  assert.deepEqual(mustPass(verdict).queries.open, ["q1"]);
});

Deno.test("a rubric that both versions fail hides no break on another scorer", () => {
  const side = (onMarked) => (q) => ({ correctness: q ? 1 : onMarked, brief: 0, must_pass: q < 2 });
  const verdict = decide(paired(60, side(1), side(0)), {
    scorers: { brief: { rubric: "Brief?" } },
    require: "not-worse",
  });
  const { broken, bothFail } = mustPass(verdict).queries;
  assert.deepEqual([broken, bothFail, verdict.gate.passed], [["q0"], ["q1"], false]);
});

Deno.test("a marked query that only the challenger fails in some rounds is named", () => {
  const rows = [1, 1, 0].flatMap((score, round) =>
    paired(
      10,
      (q) => ({ correctness: q === 1 ? score : 1, must_pass: 1, round }),
      (q) => ({ correctness: q < 2 ? score : 1, must_pass: 1, round }),
    )
  );
  assert.match(adviceOn(rows).text, /In some rounds, though not in most, v2 fails q0\./);
});

Deno.test("a marked query fails by its mean over the rounds, on any scorer that can fail it", () => {
  const statusAfter = (scores, name = "correctness", options = {}) => {
    const rows = scores.flatMap((score, round) =>
      paired(
        10,
        () => ({ correctness: 1, [name]: 1, must_pass: "true", round }),
        (q) => ({ correctness: 1, [name]: q ? 1 : score, must_pass: "true", round }),
      )
    );
    return mustPass(decide(rows, options)).status;
  };
  assert.deepEqual(
    [[1, 1, 0], [1, 0, 0], [1, 1, null], [1, 0, null], [0, 0, null]].map((each) =>
      statusAfter(each)
    ),
    ["held", "broken", "held", "open", "broken"],
  );
  assert.equal(
    statusAfter([0], "polite", { scorers: { polite: { rubric: "Polite?" } } }),
    "broken",
  );
  assert.equal(statusAfter([0], "pass"), "broken");
  assert.equal(statusAfter([0], "faithfulness"), "held");
});

Deno.test("marked queries are asked first, with their groups, and move no other query", () => {
  const queries = Array.from({ length: 30 }, (_, q) => ({ id: `q${q}`, group: q > 27 && "pair" }));
  const marked = queries.map((query, q) => q % 14 ? query : { ...query, must_pass: true });
  const [before, after] = [queries, marked]
    .map((some) => shuffledUnits(some, 1).flat().map(({ id }) => id));
  const first = ["q0", "q14", "q28", "q29"];
  assert.deepEqual(after.slice(0, 4).sort(), first);
  assert.deepEqual(after.slice(4), before.filter((id) => !first.includes(id)));
});

Deno.test("marked queries neither win an early look nor make it give up", () => {
  const run = (onMarked, onOthers) => {
    const side = (marked, other) => (q) =>
      q < 60 ? { correctness: marked, must_pass: 1 } : { correctness: other(q) };
    const rows = paired(200, side(onMarked, half), side(1, onOthers));
    const queries = [...Map.groupBy(rows, (row) => row.query_id).values()];
    return stopEarly(queries, { metrics: [scoreMetric("correctness", "match")] }).verdict;
  };
  // The prompt was written to mend the marked queries, and breaks the rest.
  assert.equal(run(0, () => 0).winner, "v1");
  const { winner, comparisons: [{ n, changes: [{ better, worse, same }] }] } = run(1, () => 1);
  assert.deepEqual([winner, better + worse + same], ["v2", n]);
});

Deno.test("an early look's counts leave out a marked query's whole group, as its means do", () => {
  const side = (score) => (q) => ({
    correctness: score,
    group: `g${q >> 1}`,
    must_pass: Number(q === 0),
  });
  const look = { number: 5, plannedUnits: 60 };
  const [{ n, changes: [{ better }] }] = decide(paired(60, side(0), side(1)), { look }).comparisons;
  assert.deepEqual([n, better], [29, 58]);
});
