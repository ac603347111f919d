import assert from "node:assert/strict";
import * as fc from "fast-check";
import { InputError } from "../errors.ts";
import { decide } from "../mod.ts";
import { seededRandom, shuffled } from "./random.ts";
import { apart, arm, assertNear, paired } from "./testdata/rows.ts";

const half = (q) => q % 2;
const mostly = (q) => Number(q % 10 > 0);
const ending = (verdict) => [verdict.outcome, verdict.reason, verdict.recommended];

Deno.test("the padded interval and p are those of the formula", () => {
  // Half of 20 differences are 1: s² = 5/19, and t(19) = 2.093024.
  const verdict = decide(paired(20, half, () => 1));
  const [{ difference, interval, p, alpha, plain }] = verdict.comparisons;
  assert.deepEqual([difference, alpha, verdict.design], [0.5, 0.05, "paired"]);
  assertNear(interval[0], 0.5 - 2.093024 * Math.sqrt(5 / 19 / 20 + 3.00146 / 400), 1e-6);
  assert(plain.p < p && p < 0.05);
  assert.deepEqual(ending(verdict), ["win", "significant", "v2"]);

  const split = decide(apart([...arm("v1", 20, half), ...arm("v2", 30, () => 1)]));
  assert.equal(split.design, "split");
  assertNear(split.comparisons[0].interval[0], interval[0]);
});

Deno.test("under six pairs nothing is concluded, under any gain", () => {
  assert.deepEqual(ending(decide(paired(5, () => 0, () => 1))), ["inconclusive", "too_few", null]);
  assert.equal(decide(paired(6, () => 0, () => 1)).winner, "v2");
  assert.equal(decide(paired(1, () => 0, () => 1)).comparisons[0].interval, null);
});

Deno.test("rounds and groups add no units", () => {
  const rows = Array.from(
    { length: 50 },
    (_, round) => paired(8, (q) => Number(q > 0), () => 1).map((row) => ({ ...row, round })),
  ).flat();
  const verdict = decide(rows);
  assert.deepEqual([verdict.comparisons[0].n, verdict.winner], [8, null]);
  const grouped = paired(80, (q) => Number(q % 8 > 0), () => 1)
    .map((row, index) => ({ ...row, group: `user ${index % 8}` }));
  assert.deepEqual([decide(grouped).units, decide(grouped).winner], [8, null]);
});

Deno.test("a missing score is counted and left out of the mean", () => {
  const { v1 } = decide(paired(4, (q) => [1, 0.5, NaN, 0][q], () => 1)).versions;
  assert.deepEqual([v1.mean, v1.unscored, v1.answers, v1.cost], [0.5, 1, 4, null]);
  assert.deepEqual(v1.columns.faithfulness, { n: 3, mean: 0.5, median: 0.5, sd: 0.5 });
  assert.equal(decide(paired(9, () => null, () => null)).reason, "too_few");
});

Deno.test("a win must survive the worst case for missing and absent rows", () => {
  const rows = paired(100, half, (q) => q < 60 ? 1 : null);
  for (const some of [rows, rows.filter((row) => row.faithfulness !== null)]) {
    const verdict = decide(some);
    const [{ interval, worstCase }] = verdict.comparisons;
    assert.deepEqual(ending(verdict), ["inconclusive", "missing_scores", null]);
    assert(interval[0] > 0 && worstCase[0] < 0);
  }
  assert.equal(decide(paired(100, half, (q) => q < 97 ? 1 : null)).winner, "v2");
  assert.equal(decide(paired(400, half, (q) => q < 300 ? half(q) : null)).outcome, "inconclusive");
});

Deno.test("a query that the metric does not apply to is left out and counted", () => {
  for (const blank of [{ ground_truth: "" }, { correctness_applies: 0 }]) {
    const side = (score) => (q) => q < 40 ? { correctness: score(q) } : blank;
    const { winner, versions: { v2 }, metric } = decide(paired(100, side(half), side(() => 1)));
    assert.deepEqual([winner, metric, v2.notApplicable, v2.unscored], ["v2", "correctness", 60, 0]);
  }
});

Deno.test("blanks may be ignored only at equal rates", () => {
  const sampled = (every, score) => (q) => q % every === 0 ? score(q / every) : null;
  const log = (every) => apart(paired(600, sampled(5, half), sampled(every, mostly)));
  assert.equal(decide(log(5)).outcome, "inconclusive");
  assert.equal(decide(log(5), { ignoreUnscored: true }).winner, "v2");
  assert.equal(decide(log(2), { ignoreUnscored: true }).reason, "blank_rates");
});

Deno.test("a tie goes to the cheaper, then the shorter prompt, then the baseline", () => {
  const tie = (a, b, options) => {
    const side = (cells) => (q) => ({ faithfulness: half(q), ...cells });
    const { outcome, recommended, recommendedBecause } = decide(
      paired(99, side(a), side(b)),
      options,
    );
    assert.equal(outcome, "tie");
    return `${recommended} ${recommendedBecause}`;
  };
  const tokens = (prompt_tokens) => ({ prompt_tokens, completion_tokens: 5 });
  assert.equal(tie({ cost: 2 }, { cost: 1 }), "v2 cheaper");
  assert.equal(tie({ cost: 2, uncached_cost: 2 }, { cost: 1, uncached_cost: 3 }), "v1 cheaper");
  assert.equal(tie({ cost: 0.1, ...tokens(90) }, tokens(40)), "v2 cheaper");
  const promptLengths = { v1: 50, v2: 40 };
  assert.equal(tie({ cost: 1 }, { cost: 1.005 }, { promptLengths }), "v2 shorter_prompt");
  assert.equal(tie({ cost: 1.005 }, { cost: 1 }), "v1 baseline");
});

Deno.test("a tie is proven, unproven with its possible loss, or no tie at all", () => {
  assert.equal(decide(paired(200, half, half)).tie.proven, true);
  const { tie } = decide(paired(20, half, half));
  assert.equal(tie.proven, false);
  assertNear(tie.possibleLoss, 0.1813, 1e-4);
  assert.equal(decide(paired(19, half, half)).settle.moreQueries, 1);
  const rare = decide(apart(paired(500, (q) => Number(q < 10), (q) => Number(q < 5))));
  assert.deepEqual([rare.outcome, rare.margin], ["inconclusive", 0.005]);
});

Deno.test("the queries said to settle a run do settle it", () => {
  const rows = (count) => paired(count, half, (q) => q % 10 === 0 ? 1 : half(q));
  const { outcome, settle } = decide(rows(30));
  assert.equal(outcome, "inconclusive");
  assert.equal(decide(rows(30 + settle.moreQueries)).winner, "v2");
  const sameCost = paired(30, () => ({ cost: 1 }), () => ({ cost: 1 }));
  assert.equal(decide(sameCost, { metric: "cost" }).settle.moreQueries, null);
});

Deno.test("a refuser is never recommended, under any rule", () => {
  const rounds = (rows) => [1, 2].flatMap((round) => rows.map((row) => ({ ...row, round })));
  const refuser = { faithfulness: 1, abstained: 1, cost: 1 };
  for (const rule of ["default", "classic", "floor"]) {
    // With no ground truth; then against a baseline that is seldom correct itself.
    for (const correctness of [() => undefined, (q) => Number(q === 0)]) {
      const against = (faithfulness) =>
        decide(
          rounds(paired(
            60,
            (q) => ({ faithfulness, correctness: correctness(q), abstained: 0, cost: 2 }),
            () => ({ ...refuser, correctness: correctness(1) }),
          )),
          { rule },
        );
      assert.deepEqual(ending(against(0.5)), ["tradeoff", "broken_check", null]);
      assert.deepEqual([against(1).outcome, against(1).recommended], ["tradeoff", null]);
    }
  }
});

Deno.test("correctness is checked on the answerable queries", () => {
  const side = (faithfulness, correct) => (q) => (
    { faithfulness, answerable: half(q), correctness: Number(correct(q)) }
  );
  const verdict = decide(paired(60, side(0.5, half), side(1, (q) => !half(q) || q > 30)));
  assert.deepEqual([verdict.outcome, verdict.leader, verdict.winner], ["tradeoff", "v2", null]);
  const [{ name, version, status, part }] = verdict.checks;
  assert.deepEqual([name, version, status, part], ["correctness", "v2", "broken", "answerable"]);
});

Deno.test("challengers share the level; the baseline wins only by beating all", () => {
  const verdict = decide(paired(200, half, mostly, () => 1, () => 0));
  assert.deepEqual([verdict.winner, verdict.comparisons[0].alpha], ["v3", 0.05 / 3]);
  assert.equal(decide(paired(200, mostly, half, () => 0)).winner, "v1");
  assert.deepEqual(ending(decide(paired(200, half, half, () => 0))), [
    "tie",
    "within_margin",
    "v1",
  ]);
});

Deno.test("any metric decides, in its own range and direction", () => {
  const stars = paired(40, (q) => ({ stars: 1 + 4 * half(q) }), () => ({ stars: 5 }));
  assert.equal(decide(stars, { metric: "stars", range: "1:5" }).margin, 0.2);
  assert.equal(decide(stars, { metric: "stars", range: [1, 5], lowerIsBetter: true }).winner, "v1");
  const costs = decide(paired(9, (q) => ({ cost: 9 + q }), () => ({ cost: 3 })), {
    metric: "cost",
  });
  assert.deepEqual([costs.winner, costs.range, costs.significantlyCheaper], ["v2", null, true]);
});

Deno.test("a small arm that missed the rare large values does not lose for it", () => {
  const rows = [...arm("v1", 2000, (q) => q % 50 ? 0 : 100), ...arm("v2", 40, () => 0)];
  const verdict = decide(apart(rows), { range: "none", weights: [50, 1] });
  assert(verdict.comparisons[0].plain.p < 0.001);
  assert.equal(verdict.reason, "too_noisy");
});

Deno.test("a split that misses its weights is inconclusive", () => {
  const log = apart([...arm("treatment", 100, () => 1), ...arm("control", 900, half)]);
  assert.equal(decide(log).reason, "sample_ratio");
  assert.equal(decide(log, { rule: "classic", require: "win" }).gate.reason, "invalid_data");
  assert.equal(decide(log, { weights: [90, 10] }).winner, "treatment");
  assert.equal(decide(log, { weights: { treatment: 1, control: 9 } }).winner, "treatment");
});

Deno.test("an ongoing log takes the confidence sequence's bound", () => {
  const reach = (ongoing) =>
    decide(paired(100, half, half), { ongoing }).comparisons[0].interval[1];
  assertNear(reach(true) / reach(false), Math.sqrt(2 * Math.log(2 / 0.0025)) / 1.984217, 1e-6);
});

Deno.test("the gate fails a small set, and names the queries or margin that would do", () => {
  const gate = (count, challenger, options) =>
    decide(paired(count, half, challenger), { require: "no-regression", ...options }).gate;
  const { reason, queriesNeeded, marginNeeded } = gate(20, half);
  assert.equal(reason, "too_small");
  assert(gate(queriesNeeded, half).passed && gate(20, half, { margin: marginNeeded }).passed);
  assert.equal(gate(99, () => 0).reason, "regression");
  assert.equal(gate(99, () => 0, { require: "win" }).passed, false);
  assert.equal(gate(99, () => 1, { require: "win" }).passed, true);
});

Deno.test("rounds of 17,18,18,18,17 against 17,18,18,17,18 tie, with a floor of 0.49 points", () => {
  const rounds = (version, totals, cost) =>
    totals.flatMap((right, index) =>
      arm(version, 20, (q) => ({ correctness: Number(q < right), round: index + 1, cost }))
    );
  const rows = [...rounds("v1", [17, 18, 18, 18, 17], 2), ...rounds("v2", [17, 18, 18, 17, 18], 1)];
  for (const rule of ["default", "floor"]) {
    const { outcome, recommended, noiseFloor, versions: { v1 } } = decide(rows, { rule });
    assert.deepEqual([outcome, recommended], ["tie", "v2"]);
    assertNear(noiseFloor * 20, 0.49, 0.001);
    assert.deepEqual([v1.noise.range, v1.noise.flippedIds], [[0.85, 0.9], ["q17"]]);
  }
  const once = decide(rows.filter(({ round }) => round === 1), { rule: "floor" });
  assert.deepEqual([once.noiseFloor, once.reason], [null, "floor_unknown"]);
  assert(decide(rows.slice(20)).unequalRounds);
});

Deno.test("the classic rule sees the hash's halves, and is fooled by ranks", () => {
  const verdict = decide(paired(200, () => 0.8, (q) => q % 20 ? 0.842 : 0), { rule: "classic" });
  const [{ sizes, test }] = verdict.classic.comparisons;
  assert.deepEqual([sizes[0] + sizes[1], test], [200, "Mann-Whitney U"]);
  assert.deepEqual([verdict.outcome, verdict.defaultDecision.winner], ["win", null]);
});

Deno.test("categories and cut-off answers are reported", () => {
  const side = (finish_reason) => (q) => (
    { faithfulness: half(q), category: half(q) ? "easy" : "hard", finish_reason }
  );
  const { categories, versions } = decide(paired(10, side("stop"), side("length")));
  assert.deepEqual(categories[0], { category: "easy", queries: 5, means: { v1: 1, v2: 1 } });
  assert.deepEqual([versions.v1.cutOff, versions.v2.cutOff], [0, 10]);
});

Deno.test("bad input is refused with its cause", () => {
  const rows = paired(8, half, half);
  const cases = [
    [[], {}, /no rows/],
    [arm("v1", 8, half), {}, /all rows are of "v1"/],
    [paired(8, half, () => 7), {}, /row 9: faithfulness is 7.*--range/],
    [rows, { metric: "tone" }, /"tone".*faithfulness/],
    [rows, { baseline: "old" }, /"old" is none of the versions: v1, v2/],
    [rows, { range: "5:1" }, /range: .*low:high/],
    [rows, { confidence: 95 }, /confidence: .*0.999999/],
    [rows, { margin: -1 }, /margin/],
    [rows, { earlierTries: -1 }, /earlierTries/],
    [rows, { rule: "best" }, /rule: .*one of "default"/],
    [apart(rows), { weights: [1] }, /one positive number for each/],
  ];
  for (const [given, options, cause] of cases) {
    assert.throws(
      () => decide(given, options),
      (e) => e instanceof InputError && cause.test(e.message),
    );
  }
});

Deno.test("a verdict is plain JSON, whatever the rows and their order", () => {
  const row = fc.record({
    query_id: fc.nat(15).map(String),
    version: fc.constantFrom("a", "b", "constructor"),
    round: fc.integer({ min: 1, max: 3 }),
    faithfulness: fc.constantFrom(0, 0.25, 1, 1, 1, null),
    cost: fc.constantFrom(1, 2, null),
    abstained: fc.constantFrom(0, 0, 0, 1),
    correctness: fc.constantFrom(0, 1, null),
  });
  const rounded = (verdict) =>
    JSON.stringify(verdict, (_, value) => typeof value === "number" ? +value.toFixed(6) : value);
  const rows = fc.array(row, { maxLength: 150, size: "max" });
  fc.assert(
    fc.property(rows, fc.boolean(), (rows, ignoreUnscored) => {
      const options = { versions: ["a", "b"], require: "no-regression", ignoreUnscored };
      const verdict = decide(rows, options);
      assert.deepEqual(JSON.parse(JSON.stringify(verdict)), verdict);
      assert.equal(rounded(decide(shuffled(rows, seededRandom(1)), options)), rounded(verdict));
    }),
    { seed: 1, numRuns: 150 },
  );
});

Deno.test("a logged failure's score and cost of 0 are missing", () => {
  const answered = () => ({ score: 1, cost: 1, answer: "At eight." });
  const failed = { score: 0, cost: 0, answer: null, error: "timeout" };
  const { versions: { v2 }, comparisons: [{ cost }] } = decide(
    paired(60, answered, (q) => q < 20 ? failed : answered()),
  );
  assert.deepEqual([v2.mean, v2.unscored, v2.costPer1000, cost.cheaper], [1, 20, 1000, null]);
});
