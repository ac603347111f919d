/** The advice beyond two versions and one score: other rules, stray labels, margins and prices. */
import assert from "node:assert/strict";
import { analyze, decide } from "../mod.ts";
import { Workspace } from "../testing/workspace.ts";
import { seededRandom } from "./random.ts";
import { adviceOn } from "./testdata/advice.ts";
import { apart, arm, paired } from "./testdata/rows.ts";

const half = (q) => q % 2;
const priced = (cost, correctness = half) => (q) => ({ cost, correctness: correctness(q) });
const passesAny = (rows, options) =>
  ["win", "no-regression", "not-worse"].some((require) =>
    decide(rows, { ...options, require }).gate.passed
  );

Deno.test("a saving by chance is no reason to switch, unless the prompt is shorter", () => {
  const random = seededRandom(1);
  const sets = Array.from({ length: 40 }, () => {
    const same = (q) => priced(0.2 + random())(q);
    return paired(100, same, same);
  });
  const switches = (options) => sets.filter((rows) => decide(rows, options).recommended === "v2");
  assert(switches().length <= 3);
  const [lucky] = switches({ promptLengths: { v1: 9, v2: 5 } })
    .filter((rows) =>
      decide(rows).recommended === "v1" && decide(rows).comparisons[0].cost.ratio < 0.98
    );
  assert.match(adviceOn(lucky).text, /Keep v1. v2's saving may be chance/);
});

Deno.test("a loss within the user's margin is a tie for a cheaper version, however significant", () => {
  const rows = (cost) => paired(5000, priced(10), priced(cost, (q) => q % 100 === 1 ? 0 : half(q)));
  for (const options of [{ margin: 0.03 }, { checks: { correctness: { margin: 0.03 } } }]) {
    assert.deepEqual([1, 10].map((cost) => adviceOn(rows(cost), options).recommended), [
      "v2",
      "v1",
    ]);
  }
  assert.equal(decide(rows(1), { margin: 0.011 }).recommended, "v1");
  assert.match(adviceOn(rows(1)).text, /Keep v1. v2 is cheaper, and loses at most 0.013/);
});

Deno.test("a winner that gains little is told what it costs", () => {
  const rows = paired(5000, priced(1), priced(20, (q) => q % 100 === 0 ? 1 : half(q)));
  assert.match(
    adviceOn(rows).text,
    /20.0 times as much.\n.*Switch to v2. v1 is cheaper, and loses at most 0.013: weigh that/,
  );
});

Deno.test("a third version hides no safe choice, and one that is passed over is explained", () => {
  const noisy = (ahead) => priced(2, (q) => q % 3 === 0 ? 1 - half(q) : half(q) || +(q < ahead));
  const among = (third) => adviceOn(paired(120, priced(2), priced(1), third));
  assert.deepEqual([0, 30].map((ahead) => among(noisy(ahead)).recommended), ["v2", null]);

  const side = (faithfulness, correctness, cost) => (q) => (
    { faithfulness, cost, correctness: correctness * half(q) }
  );
  const beside = (third) => adviceOn(paired(120, side(0.5, 1, 2), side(1, 0, 2), third)).text;
  assert.match(
    beside(side(0.8, 1, 2)),
    /Switch to v3. v2 scores better, but is correct less often/,
  );
  assert.match(beside(side(0.5, 1, 1)), /v3, which is cheaper.*to v3. v2 scores better, but/s);
});

Deno.test("the classic rule picks nothing that the pairs or the labels reject", () => {
  const overlapping = [["v1", 0.5, 0.1], ["v2", 0.4, 1]].flatMap(([version, shared, own]) => [
    ...arm(version, 300, () => shared),
    ...apart(arm(version, 350, () => own)),
  ]);
  const misjudged = paired(
    200,
    (q) => ({ faithfulness: half(q), faithfulness_label: q < 40 ? 1 : null }),
    (q) => ({ faithfulness: 1, faithfulness_label: q < 40 ? half(q) : null }),
  );
  for (const rows of [overlapping, misjudged]) {
    const { reason, recommended, classic } = adviceOn(rows, { rule: "classic" });
    assert.deepEqual([classic.winner, reason, recommended], ["v2", "rules_disagree", null]);
    assert(!passesAny(rows, { rule: "classic" }));
  }
});

Deno.test("labels that are few or picked name no winner, but stop one that they contradict", () => {
  const rows = (isLabelled, ofV1, ofV2) =>
    paired(
      200,
      (q) => ({ faithfulness: half(q), faithfulness_label: isLabelled(q) ? ofV1 : null }),
      (q) => ({ faithfulness: 1, faithfulness_label: isLabelled(q) ? ofV2 : null }),
    );
  for (const isLabelled of [(q) => q < 12, (q) => !half(q)]) {
    const { reason, winner } = adviceOn(rows(isLabelled, 1, 0));
    assert.deepEqual([reason, winner], ["labels_disagree", null]);
    assert(!passesAny(rows(isLabelled, 1, 0)));
    assert.equal(decide(rows(isLabelled, 0, 1)).winner, "v2");
  }
});

Deno.test("a log's usual scores are checked on any scale, and its `score` when a cost decides", () => {
  const side = (faithfulness, correctness) => (q) => ({
    faithfulness,
    correctness: correctness + half(q),
  });
  assert.equal(adviceOn(paired(60, side(0.5, 90), side(0.9, 30))).outcome, "tradeoff");
  const log = (score) =>
    paired(60, () => ({ cost: 2, score: score && 0.9 }), () => ({ cost: 1, score }));
  const byCost = (score) => adviceOn(log(score), { metric: "cost" });
  assert.deepEqual([0.3, 0.9].map((score) => byCost(score).recommended), [null, "v2"]);
  assert.match(byCost(undefined).text, /Switch to v2. Only cost was measured/);
});

Deno.test("a metric named for a fault says which way it was read", () => {
  const rows = paired(60, () => ({ toxicity: 0.1 }), () => ({ toxicity: 0.6 }));
  assert.match(adviceOn(rows, { metric: "toxicity" }).text, /add --lower-is-better/);
  assert.doesNotMatch(adviceOn(rows, { metric: "toxicity", lowerIsBetter: true }).text, /add --/);
});

Deno.test("a baseline that leads by refusing points to the metric that shows it", () => {
  const rows = paired(
    60,
    (q) => ({ faithfulness: half(q) || 0.5, correctness: 1 - half(q), abstained: half(q) }),
    () => ({ faithfulness: 0.5, correctness: 1, abstained: 0 }),
  );
  assert.match(adviceOn(rows).text, /decide by it: --metric correctness/);
  assert.equal(decide(rows, { metric: "correctness" }).recommended, "v2");
});

Deno.test("latency shows where a person would notice it or has asked, and far less breaks a tie", () => {
  const timed = (latency_sec) => (q) => ({ correctness: half(q), latency_sec });
  const quick = paired(100, timed(0.0012), timed(0.001205));
  assert.doesNotMatch(adviceOn(quick).text, /latency/);
  const asked = adviceOn(quick, { checks: { latency_p95: { atMost: 1 } } });
  assert.match(asked.text, /median latency is 1.2 ms/);
  const { text } = adviceOn(paired(100, timed(9), timed(1)));
  assert.match(text, /Cost: Unknown.\n- Speed: The median latency is 1.000 s.*\n.*Switch to v2/);
});

Deno.test("no interval is printed past the range, and few groups are told to add groups", () => {
  assert.match(adviceOn(paired(6, () => 0, () => 1)).text, /from \+0.258 to \+1.000 /);
  const side = (gain) => (q) => ({ group: `g${q % 5}`, correctness: q % 5 < 2 ? gain : half(q) });
  assert.match(adviceOn(paired(200, side(0), side(1))).text, /About \d+ more groups/);
});

Deno.test("rows in memory are labelled by a call, as no command can reach them", async () => {
  using workspace = new Workspace();
  const judged = (score) => (q) => ({
    faithfulness: score(q),
    faithfulness_scale: "llm 0:1 higher",
  });
  const results = paired(60, judged(half), judged(() => 1));
  const analysis = await analyze({ results, out: workspace.path("out"), quiet: true });
  for (const shown of [analysis, decide(results)]) {
    assert.match(Deno.inspect(shown), /it: label\(\)/);
  }
});

Deno.test("a log's latency in milliseconds is checked, and its labels may be yes and no", () => {
  const timed = (cost, latency_ms) => (q) => ({ correctness: half(q), cost, latency_ms });
  const { outcome, checks } = adviceOn(paired(100, timed(2, "1000"), timed(1, "9000")));
  assert.deepEqual([outcome, checks[0].value], ["tradeoff", 9]);
  const side = (score, score_label) => () => ({ score, score_label });
  assert.equal(decide(paired(30, side(0, "Yes"), side(1, "no"))).winner, "v1");
});

Deno.test("a lead that missing scores put in doubt keeps a tied version from being chosen", () => {
  const gappy = priced(2, (q) => q % 5 < 2 ? null : 1);
  const { reason, recommended, text } = adviceOn(paired(120, priced(2), priced(1), gappy));
  assert.deepEqual([reason, recommended], ["missing_scores", null]);
  assert.match(text, /Run it again to score the missing answers/);
});

Deno.test("a challenger's clear gain counts against the baseline, whatever else it breaks", () => {
  const side = (faithfulness, correctness, valid_json) => () => (
    { faithfulness, correctness, valid_json }
  );
  const { outcome, leader, text } = adviceOn(paired(60, side(1, 0, 1), side(0, 1, 0)));
  assert.deepEqual([outcome, leader], ["tradeoff", "v1"]);
  assert.match(text, /--metric correctness/);
});

Deno.test("where most scores are missing, that is the reason, and not a lack of signs", () => {
  const side = (q) => ({ correctness: q < 8 ? 1 : null });
  const { reason, text } = adviceOn(paired(80, side, side));
  assert.equal(reason, "missing_scores");
  assert.match(text, /^Inconclusive: missing scores[^]*Run it again/);
});
