import assert from "node:assert/strict";
import { normalCdf } from "../stats/distributions.ts";
import { normal, seededRandom } from "../stats/random.ts";
import { agreement } from "./agreement.ts";

function measure(labels, scores) {
  const items = labels.map((label, i) => ({
    id: String(i),
    label,
    score: scores[i],
    answer: "x".repeat(i + 1),
  }));
  return agreement(items, { confidence: 0.95, seed: 1 });
}

Deno.test("the figures equal scikit-learn's and SciPy's, with unscored answers left out", () => {
  const result = measure([1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1], [
    1,
    .9,
    .8,
    .5,
    .5,
    .2,
    .8,
    .5,
    .3,
    0,
    null,
  ]);
  for (
    const [got, expected] of [
      [result.auc.value, 0.7291666666666667],
      [result.balancedAccuracy.value, 0.6666666666666667],
      [result.kappa.value, 0.34782608695652173],
      [result.lengthBias.judge, -0.8062492659146293],
      [result.lengthBias.labels, -0.8528028654224417],
    ]
  ) assert.ok(Math.abs(got - expected) < 1e-12, got + " is not " + expected);
  assert.deepEqual([result.answers, result.unscored, result.faithful], [11, 1, 6]);
  assert.deepEqual(result.disagreements.map((item) => item.id).sort(), ["5", "6", "7"]);
  assert.equal(result.disagreements.at(-1).id, "7");
  assert.deepEqual(result.lengthBands.map(Object.values), [
    [1, 3, 3, null],
    [4, 5, 2, null],
    [6, 8, 3, 0],
    [9, 10, 2, null],
  ]);
});

Deno.test("what the data cannot show is null, and a perfect few are not certain", () => {
  for (const result of [measure([], []), measure([1, 1], [0.2, 1]), measure([0, 1], [null, 1])]) {
    for (const name of ["auc", "balancedAccuracy", "kappa"]) {
      assert.deepEqual(result[name], { value: null, interval: null });
    }
    assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
  }
  const { auc } = measure([0, 0, 1, 1], [0, 0, 1, 1]);
  assert.equal(auc.value, 1);
  assert.ok(auc.interval[0] < 0.5);
});

Deno.test("95% intervals cover the true figures about 95% of the time", () => {
  const random = seededRandom(1);
  // Scores are normal, 0.2 either side of the threshold with a spread of 0.25; 70% are faithful.
  const right = normalCdf(0.8);
  const predictedRate = 0.7 * right + 0.3 * (1 - right);
  const byChance = 0.7 * predictedRate + 0.3 * (1 - predictedRate);
  const truths = {
    auc: normalCdf(1.6 / Math.SQRT2),
    balancedAccuracy: right,
    kappa: (right - byChance) / (1 - byChance),
  };
  const results = Array.from({ length: 500 }, () => {
    const labels = Array.from({ length: 60 }, () => Number(random() < 0.7));
    return measure(labels, labels.map((label) => 0.3 + 0.4 * label + 0.25 * normal(random)));
  });
  for (const [name, truth] of Object.entries(truths)) {
    const covered = results.filter(({ [name]: { interval } }) =>
      interval[0] <= truth && truth <= interval[1]
    );
    assert.ok(
      Math.abs(covered.length / results.length - 0.95) < 0.03,
      name + ": " + covered.length,
    );
  }
});
