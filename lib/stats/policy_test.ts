/** Each threshold has an experiment on either side of it, close enough to notice when it moves. */
import assert from "node:assert/strict";
import { scoreMetric } from "../metrics.ts";
import { decide } from "../mod.ts";
import { lookSizes, takeLook } from "./early_stop.ts";
import { POLICY } from "./policy.ts";
import { Table } from "./table.ts";
import { apart, arm, paired } from "./testdata/rows.ts";

const half = (q) => q % 2;
const SENTENCE = "The shop opens at eight.";
const isTie = (rows, options) => decide(rows, options).outcome === "tie";

/** v2 wins clearly. `cells(query, side)` adds what the experiment is about. */
function winning(count, cells, options) {
  const side = (at) => (q) => ({ faithfulness: 0.1 + 0.8 * at, ...cells(q, at) });
  return decide(paired(count, side(0), side(1)), options);
}
const wins = (...given) => winning(...given).winner === "v2";

/** Seen as the look with this number. */
const atLook = (number, count) => ({ look: { number, plannedUnits: 10 * count / number } });

/** A look at challengers that gain this much on average, by scores that vary widely. */
function lookAt(number, ...gains) {
  const sides = gains.map((gain) => (q) => 0.3 + 0.4 * half(q) + gain);
  const table = Table.from(paired(200, () => 0.5, ...sides), ["faithfulness"]);
  const metrics = [scoreMetric("faithfulness", "match")];
  return takeLook(table, { metrics }, { number, plannedUnits: 2000 / number });
}

const slowerThan = (before) => (after) => {
  const side = (cost, latency_sec) => (q) => ({ faithfulness: half(q), cost, latency_sec });
  return decide(paired(100, side(2, before), side(1, after))).outcome === "tradeoff";
};

const losesBeyondMargin = (mean) => (loss) =>
  !decide(paired(1000, () => mean, () => mean - loss), { require: "not-worse" }).gate.passed;

function labelledUpTo(count) {
  const cells = (q, at) => ({ faithfulness_label: q < count ? at : null });
  return winning(200, cells, { labelsInLooks: true });
}

/** For each threshold: something that is false of the first value, and true of the second. */
const BOUNDARIES = {
  likely: [0.055, 0.057, (gain) => {
    return decide(paired(50, () => 0.5, (q) => 0.1 + 0.8 * half(q) + gain)).bet === "v2";
  }],
  fewestUnits: [5, 6, (count) => decide(paired(count, () => 0, () => 1)).winner === "v2"],
  margin: [0.049, 0.051, (loss) => {
    return !decide(paired(100, () => 0.5, () => 0.5 - loss), { require: "not-worse" }).gate.passed;
  }],
  marginToEnd: [0.024, 0.026, losesBeyondMargin(0.1)],
  leastMargin: [0.0095, 0.0105, losesBeyondMargin(1)],
  wordsFloor: [0.2, 0.215, (gain) => {
    const side = (correctness) => () => ({ correctness, correctness_by: "words" });
    return decide(paired(400, side(0.5), side(0.5 + gain))).winner === "v2";
  }],
  triesExponent: [0.048, 0.049, (gain) => {
    return decide(paired(100, () => 0.5, () => 0.5 + gain), { earlierTries: 3 }).winner === "v2";
  }],
  unitsForTie: [19, 20, (count) => isTie(paired(count, half, half))],
  tieDifference: [0.026, 0.024, (gain) => isTie(paired(30, () => 0.5, () => 0.5 + gain))],
  tieInterval: [0.28, 0.25, (swing) => {
    return isTie(paired(30, () => 0.5, (q) => 0.5 + swing * (2 * half(q) - 1)));
  }],
  sameCost: [1.009, 1.011, (cost) => {
    const side = (cost) => (q) => ({ faithfulness: half(q), cost });
    return decide(paired(100, side(cost), side(1))).recommended === "v2";
  }],
  smallLoss: [0.051, 0.049, (loss) => wins(40, (_, at) => ({ valid_json: 1 - at * loss }))],
  smallestSlice: [4, 5, (size) => {
    const { checks } = winning(40, (q) => ({ category: q < size ? "small" : "large" }));
    return checks.some(({ part }) => part === "small");
  }],
  slowFactor: [1.99, 2.01, slowerThan(1)],
  noticeableSeconds: [0.34, 0.36, slowerThan(0.1)],
  byDesign: [89, 90, (cut) => {
    return wins(100, (q, at) => ({ finish_reason: at || q < cut ? "length" : "stop" }));
  }],
  oneWordShare: [21, 20, (terse) => {
    return wins(100, (q, at) => ({ answer: at && q < terse ? "Shop" : SENTENCE }));
  }],
  trustedFrom: [9, 10, (judged) => {
    return wins(
      100,
      (q, at) => ({ answer: at ? "Shop" : SENTENCE, evaded: q < judged ? 0 : null }),
    );
  }],
  fewestLabels: [19, 20, (count) => {
    return winning(100, (q, at) => ({ faithfulness_label: q < count ? at : null })).labels.used;
  }],
  labelGrowth: [29, 30, (count) => labelledUpTo(count).labels.nextLook > 30],
  labelLookShare: [0.011, 0.009, (level) => labelledUpTo(20).comparisons[0].alpha > level],
  manyLabels: [100, 101, (count) => {
    return labelledUpTo(count).comparisons[0].alpha < labelledUpTo(20).comparisons[0].alpha;
  }],
  armsPerGroup: [9, 11, (inBoth) => {
    // Each of 100 users asks twice, and this many of them meet both versions.
    const log = arm("v1", 200, (q) => ({ faithfulness: 1, group: `user ${q % 100}` }))
      .map((row, q) => ({ ...row, version: half(q < inBoth ? q + 1 : q) ? "v1" : "v2" }));
    const { v1, v2 } = decide(log).sampleRatio.observed;
    return v1 + v2 === 200;
  }],
  pickedBeyond: [30, 31, (right) => {
    // Of 40 labelled queries, this many are right, against half of all 400.
    const isLabelled = (q) => half(q) ? q < 2 * right : q < 2 * (40 - right);
    const side = (q) => ({ faithfulness: half(q), faithfulness_label: isLabelled(q) ? 1 : null });
    return decide(paired(400, side, side)).labels.picked;
  }],
  invalidBelow: [5164, 5165, (size) => {
    const log = apart([...arm("v1", size, half), ...arm("v2", 10_000 - size, half)]);
    return decide(log).reason === "sample_ratio";
  }],
  leastShared: [19, 20, (shared) => {
    const own = (version, count) => apart(arm(version, count, half));
    const log = [...paired(shared, half, half), ...own("v1", 40), ...own("v2", 60 - shared)];
    return decide(log).design === "paired";
  }],
  unitsForLook: [190, 200, (planned) => lookSizes(planned)[0].number === 1],
  settledLoss: [66, 72, (count) => wins(count, () => ({ valid_json: 0.9 }), atLook(5, count))],
  settledAnswering: [34, 38, (count) => wins(count, () => ({ abstained: 0 }), atLook(5, count))],
  settledLatencyUnits: [99, 100, (count) => {
    const checks = { latency_p95: { atMost: 2 } };
    return wins(count, () => ({ latency_sec: 1 }), { ...atLook(5, count), checks });
  }],
  futile: [0.0098, 0.0095, (gain) => lookAt(5, gain).stopped === "futility"],
  futileInRace: [0.0197, 0.0195, (gain) => lookAt(8, gain, gain).stopped === "futility"],
  dropAt: [0.012, 0.011, (gain) => lookAt(5, 0.035, gain).dropped !== undefined],
};

for (const [name, value] of Object.entries(POLICY)) {
  Deno.test(`the threshold ${name} lies where the policy says`, () => {
    const [without, within, holds] = BOUNDARIES[name];
    const sides = () => `${holds(without)} ${holds(within)}`;
    assert.equal(sides(), "false true");
    try {
      for (const factor of [0.8, 1.25]) {
        POLICY[name] = value * factor;
        assert.notEqual(sides(), "false true", `nothing notices ${POLICY[name]}`);
      }
    } finally {
      POLICY[name] = value;
    }
  });
}
