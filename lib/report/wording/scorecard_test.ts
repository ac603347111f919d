/** A line of the scorecard is its rows: its values, its change and the answers that it opens. */
import assert from "node:assert/strict";
import { seededRandom } from "../../stats/random.ts";
import { assertNear } from "../../stats/testdata/rows.ts";
import { pageJson } from "../page/page_data.ts";
import { viewOf } from "../page/scorecard.ts";
import { inputOf, rowsOf } from "../testdata/experiments.ts";
import { scorecardLines } from "./scorecard.ts";

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** An experiment with every kind of line, in which v2 declines, fails and lacks scores. */
function experiment(seed) {
  const random = seededRandom(seed);
  const cells = (query, version) => {
    const expected = query % 10 === 0 ? "I don't know" : ["billing", "fraud"][query % 2];
    const asked = {
      category: `c${query % 3}`,
      ground_truth: expected,
      must_pass: query % 20 === 1 ? 1 : null,
    };
    if (random() < 0.03 && !asked.must_pass) return { ...asked, answer: null, error: "500" };
    const declines = random() < 0.05 + 0.2 * version;
    const correctness = declines ? +(query % 10 === 0) : +(random() < 0.7);
    return {
      ...asked,
      answer: declines ? "I don't know." : "It is about billing.",
      faithfulness: declines ? 1 : random() < 0.05 ? null : random(),
      correctness,
      correctness_expected: expected,
      correctness_given: correctness ? expected : "other",
      correctness_fields: JSON.stringify({ total: +(random() < 0.9 - 0.3 * version) }),
      valid_json: +(random() < 0.9),
      latency_sec: 1 + random(),
    };
  };
  return rowsOf(cells, { queries: 90 });
}

Deno.test("every line's values and change are those of the answers that its link opens", () => {
  const kinds = new Set();
  for (const [seed, metric] of ["faithfulness", "correctness", "valid_json"].entries()) {
    const input = inputOf(experiment(seed + 1), { metric });
    const { measures, queries } = JSON.parse([...pageJson(input)].join(""));
    for (const { check, cells: [label] } of scorecardLines(input.verdict, { all: true })) {
      const { kind, part, value, otherValue, difference, n } = check;
      kinds.add(kind === "metric" ? part : kind);
      assertNear(difference, value - otherValue);

      const view = viewOf(check, input.verdict);
      const at = measures.findIndex(({ name }) => name === view.metric);
      const opened = queries.filter(({ category, parts }) =>
        (!view.category || category === view.category) && (!view.part || parts.includes(view.part))
      );
      const pairs = opened.map(({ sides }) => sides.map(({ values }) => values[at]))
        .filter((pair) => !pair.includes(null));
      assert.equal(pairs.length, n, label);
      // A percentile, and a share of queries that pass, are no means.
      if (kind === "latency" || kind === "must_pass") continue;
      [otherValue, value].forEach((shown, side) =>
        assertNear(mean(pairs.map((pair) => pair[side])), shown, 1e-3)
      );
    }
  }
  assert.deepEqual([...kinds].sort(), [
    ...["answerable", "answered", "answering", "category", "class", "field", "latency"],
    ...["must_pass", null, "unanswerable"],
  ]);
});

Deno.test('no line reads "held" beside a clear fall', () => {
  const cells = (query, version) =>
    version && query % 4 === 0
      ? { answer: "I don't know.", correctness: 0, faithfulness: 1 }
      : { answer: "It opens at eight.", correctness: 1, faithfulness: 0.8 };
  const [answered] = scorecardLines(inputOf(rowsOf(cells)).verdict);
  assert.deepEqual(answered.cells.slice(3), ["-25%", "broken, by wording alone"]);

  for (let seed = 1; seed <= 5; seed++) {
    for (
      const { check, cells } of scorecardLines(inputOf(experiment(seed)).verdict, { all: true })
    ) {
      if (check.kind !== "latency" && check.difference < -0.05) {
        assert.doesNotMatch(cells[4], /^held/);
      }
    }
  }
});

Deno.test("checks that held and moved nothing stay off the first screen", () => {
  const cells = (_, v) => ({ faithfulness: v, valid_json: 1, latency_sec: 1, abstained: 0 });
  const { verdict } = inputOf(rowsOf(cells));
  assert.deepEqual([{}, { all: true }].map((each) => scorecardLines(verdict, each).length), [0, 3]);
});

Deno.test("the share answered rests on wording only where no judge has read the answers", () => {
  const resultWith = (evaded) => {
    const { verdict } = inputOf(rowsOf(() => ({ faithfulness: 1, answer: "At eight.", evaded })));
    return scorecardLines(verdict, { all: true })[0].cells[4];
  };
  assert.deepEqual([null, 0].map(resultWith), ["held, by wording alone", "held"]);
});
