import assert from "node:assert/strict";
import { decide } from "../mod.ts";
import { seededRandom } from "./random.ts";
import { textOf } from "./testdata/advice.ts";
import { apart, assertNear, paired } from "./testdata/rows.ts";

const half = (q) => q % 2;

/** Each side is [the judge's score, people's], and the first `count` queries are labelled. */
function labelled(queries, count, ...sides) {
  return paired(
    queries,
    ...sides.map(([judge, truth]) => (q) => ({
      faithfulness: judge(q),
      faithfulness_scale: "lexical 0:1 higher floor 0.2",
      faithfulness_label: q < count ? truth(q) : null,
      category: `c${q % 3}`,
    })),
  );
}

/** The judge prefers v2, which people find worse. */
const misjudged = (count) => labelled(200, count, [half, () => 1], [() => 1, half]);

Deno.test("the corrected difference and its error are those of the formula", () => {
  // y is 1 on half of 20, and f = y on 16 of them: cov = 3/19 and both variances are 5/19.
  const judge = (q) => q < 4 ? 1 - half(q) : q < 20 ? half(q) : Number(q % 4 > 0);
  const [{ difference, interval }] =
    decide(labelled(100, 20, [() => 0, () => 0], [judge, half])).comparisons;
  assertNear(difference, 0.5 + 0.6 * (0.7 - 0.5));
  const variance = (5 - 0.6 * 3) / 19 * 0.8 / 20 + 5 / 19 / 100 + 3.00146 / 400;
  assertNear(interval[1] - difference, 2.100922 * Math.sqrt(variance), 1e-6);
});

Deno.test("labels overrule a judge from 20 queries on, in pairs and in a split", () => {
  for (const arrange of [(rows) => rows, apart]) {
    assert.deepEqual([19, 40].map((n) => decide(arrange(misjudged(n))).labels.used), [false, true]);
    assert.equal(decide(arrange(misjudged(40))).winner, "v1");
  }
  const verdict = decide(misjudged(40));
  assert.deepEqual(verdict.labels.differences.v2, { judge: 0.5, corrected: -0.5 });
  assert.match(textOf(verdict), /judge alone says \+0.500.*checked against your labels of 40/s);
  assert.match(
    textOf(decide(misjudged(0)), { labelCommand: "promptab label --out x" }),
    /nobody has checked. To check it: promptab label --out x$/,
  );
});

Deno.test("with every query labelled, it is the test on the labels", () => {
  const random = seededRandom(1);
  const rows = labelled(50, 50, ...Array(2).fill([random, () => Number(random() < 0.7)]));
  const [corrected, alone] = [{ labelsInLooks: true }, { metric: "faithfulness_label" }]
    .map((options) => decide(rows, options).comparisons[0].interval);
  corrected.forEach((end, at) => assertNear(end, alone[at]));
});

Deno.test("labels confirm a lead within the judge's floor", () => {
  const rows = (count) => labelled(200, count, [() => 0.5, half], [() => 0.6, () => 1]);
  assert.deepEqual([0, 30].map((count) => decide(rows(count)).winner), [null, "v2"]);
});

Deno.test("harm that the judge found stands until the labels exclude it", () => {
  const rows = (count) => labelled(400, count, [() => 1, half], [half, half]);
  const gate = (count) => decide(rows(count), { require: "not-worse" }).gate;
  assert.deepEqual([0, 20, 100].map((n) => gate(n).reason), [
    "regression",
    "broken_check",
    "passed",
  ]);
  assert.equal(decide(rows(20)).recommended === "v2", false);
});

Deno.test("labels of a metric that does not decide correct its check", () => {
  const rows = (label) =>
    paired(
      100,
      (q) => ({ faithfulness: 0.5, correctness: 1, correctness_label: q < 40 ? 1 : null }),
      (q) => ({ faithfulness: 1, correctness: 1, correctness_label: q < 40 ? label(q) : null }),
    );
  assert.deepEqual([() => 1, half].map((label) => decide(rows(label)).outcome), [
    "win",
    "tradeoff",
  ]);
});

Deno.test("labels picked by their scores do not decide", () => {
  const worstFirst = (q) => Number(q >= 30);
  const verdict = decide(labelled(200, 30, [half, half], [worstFirst, worstFirst]));
  assert.deepEqual([verdict.labels.picked, verdict.labels.used, verdict.winner], [
    true,
    false,
    "v2",
  ]);
  assert.match(textOf(verdict), /picked by their scores/);
});

Deno.test("a skip is a missing score", () => {
  const rows = labelled(200, 40, [half, half], [half, () => 1]).map((row, at) =>
    at >= 220 && at < 240 ? { ...row, faithfulness_label: null, faithfulness_skipped: 1 } : row
  );
  assert.deepEqual([decide(rows).reason, decide(rows).labels.queries], ["missing_scores", 40]);
});

Deno.test("labelling that may stop is judged by looks, and presumes no tie", () => {
  const at = (count) =>
    decide(labelled(100, count, [half, half], [half, half]), { labelsInLooks: true });
  assert.deepEqual([5, 20, 44, 90, 100].map((n) => at(n).labels.nextLook), [20, 30, 45, 100, null]);
  assert.deepEqual([at(20).labels.settled, at(100).labels.settled], [false, true]);
  assertNear(at(20).comparisons[0].alpha, 0.01);
});

Deno.test("people's preference decides where nothing else does", () => {
  const side = (count, score) => (q) => (
    { preference_scale: "label 0:1 higher", ...q < count && { preference_label: score(q) } }
  );
  const at = (n) => decide(paired(100, side(n, (q) => +(q < 3)), side(n, (q) => +(q >= 3))));
  assert.deepEqual([0, 19, 20].map((n) => at(n).reason), [
    "too_few_labels",
    "too_few_labels",
    "significant",
  ]);
  assert.match(textOf(at(0)), /Label 20 queries/);
  const log = paired(
    100,
    ...[half, () => 1].map((f) => (q) => ({ score_label: q < 30 ? f(q) : null })),
  );
  assert.equal(decide(log, { metric: "score" }).winner, "v2");
});

Deno.test("labels behind a gap name no winner, but hold back one that they overturn", () => {
  const waiting = (rows) =>
    rows.map(({ faithfulness_label, ...row }) => ({
      ...row,
      faithfulness_waiting: faithfulness_label,
    }));
  const verdict = decide(waiting(misjudged(110)), { require: "not-worse" });
  assert.deepEqual([verdict.reason, verdict.bet, verdict.gate.passed], [
    "labels_disagree",
    "v1",
    false,
  ]);
  assert.match(textOf(verdict), /leave no gap.*labels of 110 queries count once the gap/s);
  const confirmed = labelled(200, 110, [half, half], [() => 1, () => 1]);
  assert.equal(decide(waiting(confirmed)).winner, "v2");
  // An edit leaves the labels of the answers that it did not change, and they agree with the judge.
  const improved = (q) => q < 30 ? half(q) : 1;
  assert.equal(decide(waiting(labelled(200, 30, [half, half], [improved, improved]))).winner, "v2");
});
