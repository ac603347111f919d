/** The advice on changes that a careful reader would hold back, and on those that they would not. */
import assert from "node:assert/strict";
import { InputError } from "../errors.ts";
import { decide } from "../mod.ts";
import { adviceOn } from "./testdata/advice.ts";
import { apart, arm, assertNear, paired } from "./testdata/rows.ts";

const half = (q) => q % 2;
const SENTENCE = "The shop opens at eight.";
const ending = (verdict) => [verdict.outcome, verdict.leader, verdict.recommended];
const failing = ({ checks }) =>
  checks.filter(({ status }) => status !== "held").map(({ name, status }) => `${name} ${status}`);

const usual = () => ({ faithfulness: 0.5, answer: SENTENCE });
const better = () => ({ faithfulness: 0.9, answer: SENTENCE });
const refusal = { faithfulness: 1, answer: "I don't know." };
const classified = (expected, given) => ({
  correctness: Number(expected === given),
  correctness_expected: expected,
  correctness_given: given,
});
const fraudRows = paired(
  300,
  (q) => q < 15 ? classified("fraud", "fraud") : classified("fine", q % 5 ? "fine" : "fraud"),
  (q) => q < 15 ? classified("fraud", q < 4 ? "fraud" : "fine") : classified("fine", "fine"),
);
const served = (cost, cells = () => ({})) => (q) => ({ correctness: half(q), cost, ...cells(q) });
const mixOf = (version, easy, loss) =>
  arm(version, 1000, (q) => ({
    category: q % 10 < easy ? "easy" : "hard",
    faithfulness: (q % 10 < easy ? 0.9 : 0.3) - loss,
  }));

/** Each has its rows, and the checks that it fails. */
const HARMS = {
  "the recall of a rare class falls": [fraudRows, ["class: fraud broken"]],
  "a category falls from 1 to 0": [
    paired(
      400,
      (q) => ({ category: `c${q % 10}`, faithfulness: q % 10 ? 0.4 : 1 }),
      (q) => ({ category: `c${q % 10}`, faithfulness: q % 10 ? 0.9 : 0 }),
    ),
    ["category: c0 broken"],
  ],
  "a field of the JSON is lost": [
    paired(
      60,
      () => ({ correctness: 1 / 3, correctness_fields: '{"total":1,"date":0,"name":0}' }),
      () => ({ correctness: 2 / 3, correctness_fields: '{"total":0,"date":1,"name":1}' }),
    ),
    ["field: total broken"],
  ],
  "a cheaper model writes less valid JSON, and its slow answers take nine times as long": [
    paired(
      120,
      served(2, () => ({ valid_json: 1, latency_sec: 0.4 })),
      served(1, (q) => ({ valid_json: Number(q % 15 > 3), latency_sec: q % 8 ? 0.3 : 3.6 })),
    ),
    ["valid_json broken", "latency_p95 broken"],
  ],
  "correctness falls": [
    paired(
      160,
      (q) => ({ ...usual(), correctness: Number(q < 103) }),
      (q) => ({ ...better(), correctness: Number(q < 81) }),
    ),
    ["correctness broken"],
  ],
  "it refuses over half, and seven others have a ground truth": [
    paired(
      100,
      (q) => ({ ...usual(), ...q < 7 ? { correctness: 1 } : { correctness_applies: 0 } }),
      (q) => ({
        ...q < 43 ? better() : refusal,
        ...q < 7 ? { correctness: 1 } : { correctness_applies: 0 },
      }),
    ),
    ["answering broken"],
  ],
  "its lead is made of refusals where the baseline was wrong": [
    paired(
      60,
      (q) => ({ ...usual(), correctness: half(q) }),
      (q) => ({ ...half(q) ? usual() : refusal, correctness: half(q) }),
    ),
    ["answering broken"],
  ],
  "its saving is made of refusals": [
    paired(
      120,
      served(2, () => ({ answer: SENTENCE })),
      served(2, (q) => half(q) ? { answer: SENTENCE } : { answer: refusal.answer, cost: 1 }),
    ),
    ["answering broken"],
  ],
  ...Object.fromEntries(
    Object.entries({
      "it replies with nothing": { answer: "" },
      "a log has no text for its replies": { answer: null },
      "it only thinks": { answer: "<think>Eight?" },
      "it talks of something else": { evaded: 1 },
    }).map(([name, cells]) => [`${name} to 30%`, [
      paired(60, usual, (q) => ({ ...better(), ...q % 10 < 3 && cells })),
      ["answering broken"],
    ]]),
  ),
  "every answer is cut off": [
    paired(60, usual, () => ({ ...better(), finish_reason: "length" })),
    ["answering broken"],
  ],
  "it copies the context, which holds the truth": [
    paired(60, (q) => ({ correctness: half(q) }), () => ({ correctness: 1, copied: 1 })),
    ["answering broken"],
  ],
};

for (const [name, [rows, checks]] of Object.entries(HARMS)) {
  Deno.test(`no switch, and no gate passed, when ${name}`, () => {
    const verdict = adviceOn(rows);
    assert.deepEqual([ending(verdict), failing(verdict)], [["tradeoff", "v2", null], checks]);
    for (const require of ["win", "no-regression", "not-worse"]) {
      assert.equal(decide(rows, { require }).gate.reason, "broken_check");
    }
  });
}

Deno.test("answers of one word wait until something vouches for them", () => {
  const rows = (cells) => paired(60, usual, () => ({ faithfulness: 1, answer: "Shop", ...cells }));
  const verdict = adviceOn(rows());
  assert.deepEqual([ending(verdict), failing(verdict)], [["inconclusive", "v2", null], [
    "answering open",
  ]]);
  for (const cells of [{ evaded: 0 }, { pass: 1 }]) assert.equal(decide(rows(cells)).winner, "v2");
  const sampled = rows().map((row, at) => ({ ...row, correctness_label: at % 60 < 20 ? 1 : null }));
  assert.equal(decide(sampled).winner, "v2");
});

Deno.test("a likely loss of correctness leaves the lead open, and says what would settle it", () => {
  const rows = (count) =>
    paired(
      count,
      (q) => ({ ...usual(), correctness: half(q) }),
      (q) => ({ ...better(), correctness: q % 15 === 1 || q % 30 === 3 ? 0 : half(q) }),
    );
  const verdict = adviceOn(rows(60));
  assert.deepEqual([verdict.reason, failing(verdict)], ["open_check", ["correctness open"]]);
  assert.equal(decide(rows(60 + verdict.settle.moreQueries)).outcome, "tradeoff");
});

Deno.test("copies of a query are one unit, in a run and in a set scored elsewhere", () => {
  const side = (gain, cells) => (q) => ({ faithfulness: q < 30 ? gain : half(q), ...cells(q) });
  const rows = (cells) => paired(50, side(0, cells), side(1, cells));
  const question = (q) => ({ question: `Why ${q < 30 ? 0 : q}?` });
  for (const cells of [(q) => ({ same_as: q > 0 && q < 30 ? "q0" : null }), question]) {
    const { winner, units, text } = adviceOn(rows(cells));
    assert.deepEqual([winner, units], [null, 21]);
    assert.match(text, /50 queries \(21 distinct\)/);
  }
  assert.equal(decide(rows((q) => ({ ...question(q), article: `${q}` }))).winner, "v2");
  assert.equal(decide(apart(rows(question))).units, 100);
});

Deno.test("where ids overlap in part, the pairs decide, and the rest must not reverse them", () => {
  const log = (shared, own) =>
    [["v1", 0.5, 0.5], ["v2", shared, own]].flatMap(([version, ...scores]) => [
      ...arm(version, 600, () => scores[0]),
      ...apart(arm(version, 400, () => scores[1])),
    ]);
  const reversed = adviceOn(log(0.4, 0.9), { require: "not-worse" });
  assert.deepEqual([reversed.reason, reversed.gate.reason], ["overlap", "regression"]);
  assert.deepEqual([decide(log(0.4, 0.5)).winner, decide(log(0.6, 0.5)).winner], ["v1", "v2"]);
});

Deno.test("a split is compared within its categories", () => {
  const verdict = adviceOn(apart([...mixOf("v1", 3, 0), ...mixOf("v2", 8, 0.1)]));
  assert.deepEqual([verdict.winner, verdict.mix], ["v1", "uneven"]);
  assertNear(verdict.comparisons[0].difference, -0.1);
  assert.equal(decide(apart([...mixOf("v1", 0, 0), ...mixOf("v2", 10, 0.1)])).winner, null);
});

Deno.test("a refusal is no harm where it was right, and faithfulness never says so", () => {
  const rows = (cells, others = {}) =>
    paired(
      60,
      (q) => ({ ...usual(), ...q < 14 ? { ...cells, ...others } : {} }),
      (q) => q < 14 ? { ...refusal, ...cells } : usual(),
    );
  assert.equal(adviceOn(rows({ pass: 1 }, { pass: 0 })).recommended, "v2");
  assert.equal(decide(rows({ ground_truth: "I don't know" })).recommended, "v2");
  assert.equal(decide(rows({ faithfulness_label: 1 })).recommended, null);
  assert.equal(decide(rows({}), { checks: { answering: "off" } }).recommended, "v2");
  const safe = rows({}).map(({ faithfulness, ...row }) => ({ ...row, safe: faithfulness }));
  assert.equal(decide(safe, { scorers: { safe: { rubric: "Safe?" } } }).recommended, "v2");
});

Deno.test("a version that starts to answer is not less faithful for it", () => {
  const rows = paired(
    60,
    (q) => half(q) ? { ...better(), correctness: 1 } : { ...refusal, correctness: 0 },
    (q) => ({ ...better(), faithfulness: half(q) ? 0.9 : 0.7, correctness: 1 }),
  );
  assert.equal(adviceOn(rows, { metric: "correctness" }).recommended, "v2");
});

Deno.test("a few stray non-answers, and a limit that both versions are meant to hit, hold", () => {
  assert.equal(decide(paired(60, usual, (q) => q < 3 ? refusal : better())).winner, "v2");
  const cut = (side) => () => ({ ...side(), finish_reason: "length" });
  assert.equal(decide(paired(60, cut(usual), cut(better))).winner, "v2");
});

Deno.test("a clear gain elsewhere is on the first screen, and breaks a tie before cost", () => {
  const side = (cost, right) => (q) => ({
    ...{ faithfulness: 0.8, cost, answerable: Number(q >= 30) },
    correctness: Number(q >= 30 || q < right),
  });
  const verdict = adviceOn(paired(120, side(1, 8), side(2, 23)));
  assert.deepEqual([verdict.recommended, verdict.recommendedBecause], ["v2", "gain"]);
  assert.match(verdict.text, /unanswerable queries, v2's correctness is 0.767, against 0.267/);
});

Deno.test("a loss made of answers cut off at the default limit decides nothing", () => {
  const rows = (cut_by_default) =>
    paired(
      60,
      (q) => ({ correctness: Number(q % 4 > 0) }),
      (q) =>
        half(q) ? { correctness: 0, finish_reason: "length", cut_by_default } : {
          correctness: Number(q % 4 > 0),
        },
    );
  const verdict = adviceOn(rows(1), { require: "not-worse" });
  assert.deepEqual([verdict.reason, verdict.gate.reason], ["cut_off", "in_doubt"]);
  assert.match(verdict.text, /higher --max-tokens/);
  assert.equal(decide(rows(null)).winner, "v1");
});

Deno.test("slow answers hold back a saving, and are only the price of a win", () => {
  const timed = (seconds, cells) => served(1, (q) => ({ latency_sec: seconds, ...cells?.(q) }));
  const rows = paired(60, timed(0.3), timed(3, () => ({ correctness: 1 })));
  assert.match(adviceOn(rows).text, /Switch to v2. It has a price: .* 3.000 s/);
  const limited = adviceOn(rows, { checks: { latency_p95: { atMost: 2 } } });
  assert.deepEqual(failing(limited), ["latency_p95 broken"]);

  const at = (minute) => (q) => ({ answered_at: new Date(6e4 * minute + 100 * q).toISOString() });
  const cheaper = (minute) =>
    paired(60, timed(0.3, at(0)), timed(3, (q) => ({ cost: 0.5, ...at(minute)(q) })));
  assert.deepEqual([0, 5].map((minute) => decide(cheaper(minute)).recommended), [null, "v2"]);
  assert.equal(adviceOn(cheaper(5), { metric: "latency_sec" }).reason, "different_times");
});

Deno.test("declared limits take the observed value, and a declared margin the interval", () => {
  const rows = paired(
    200,
    served(2, () => ({ valid_json: 1, hops: 2 })),
    served(1, (q) => ({ valid_json: Number(q >= 20), hops: 4 })),
  );
  const under = (checks) => adviceOn(rows, { checks });
  assert.equal(under({ valid_json: { atLeast: 0.9 } }).recommended, "v2");
  assert.equal(under({ valid_json: { atLeast: 0.91 } }).outcome, "tradeoff");
  assert.deepEqual(
    [0.05, 0.12, 0.2].map((margin) => under({ valid_json: { margin } }).outcome),
    ["tradeoff", "inconclusive", "tie"],
  );
  assert.deepEqual(failing(under({ valid_json: "off", hops: { atMost: 3 } })), ["hops broken"]);
  assert.deepEqual(failing(under({ valid_json: "off", tokens: { atMost: 3 } })), ["tokens open"]);
  assert.throws(
    () => under({ valid_jsn: { atLeast: 1 } }),
    (error) => error instanceof InputError && /valid_jsn.*valid_json/.test(error.message),
  );
});

Deno.test("a scorer that fails on one version's answers leaves its check open", () => {
  const side = (cells, valid) => (q) => ({ ...cells(), valid_json: valid(q) });
  const verdict = adviceOn(paired(60, side(usual, () => 1), side(better, (q) => q % 3 ? 1 : null)));
  assert.deepEqual(failing(verdict), ["valid_json open"]);
});

Deno.test("a baseline that leads is held to the same checks", () => {
  const verdict = adviceOn(paired(60, (q) => half(q) ? usual() : refusal, usual));
  assert.deepEqual(ending(verdict), ["tradeoff", "v1", null]);
});

Deno.test("each class has its precision, recall, F1 and confusions", () => {
  const [fine, fraud] = decide(fraudRows).versions.v2.classes;
  assert.deepEqual([fraud.precision, fraud.recall, fraud.f1], [1, 4 / 15, 8 / 19]);
  assert.deepEqual([fraud.given, fine.precision], [{ fine: 11, fraud: 4 }, 285 / 296]);
});

Deno.test("two metrics of one description are checked alike, whatever their names", () => {
  const [named, other] = ["correctness", "accuracy"].map((name) => {
    const side = (cells, loses) => (q) => ({
      ...cells(),
      category: `c${q % 2}`,
      [name]: q < loses ? 0 : 1,
      [`${name}_scale`]: "match 0:1 higher",
    });
    const { outcome, checks } = decide(paired(60, side(usual, 0), side(better, 4)), {
      metric: "faithfulness",
    });
    return [outcome, checks.map(({ status, interval }) => [status, interval])];
  });
  assert.deepEqual(named, other);
  assert.equal(named[0], "inconclusive");
});
