import assert from "node:assert/strict";
import * as fc from "fast-check";
import { toMarkdown } from "./markdown.ts";
import { reportSections } from "./report.ts";
import { summaryBlocks } from "./summary.ts";
import { toTerminal } from "./terminal.ts";
import { inputOf, rowsOf, winningCells } from "./testdata/experiments.ts";

function assertSays(input, ...phrases) {
  const text = toTerminal(summaryBlocks(input), { width: 1000 });
  for (const phrase of phrases) assert.ok(text.includes(phrase), `"${phrase}" is not in:\n${text}`);
  return text;
}

const winning = rowsOf(winningCells);

Deno.test("a win says who, by how much, how sure and at what cost", () => {
  const text = assertSays(
    inputOf(winning, { require: "win" }),
    "v2 wins on faithfulness",
    "0.885 for v2 and 0.608 for v1. The difference is +0.277.",
    "(95% interval, p < 0.001)",
    "per 1,000 requests, against $0.10 for v1: 19% less. The saving is more than chance.",
    "Switch to v2.",
    "--require win passed",
  );
  assert.doesNotMatch(text, /Keep in mind/);
});

Deno.test("a win of the baseline says to keep it", () => {
  const input = inputOf(winning, { baseline: "v2", require: "no-regression" });
  assertSays(input, "v2, the baseline, wins", "Keep v2.", "it found harm. v1 scores worse");
});

Deno.test("of several winners, the first is not called proven the best", () => {
  const cells = (_, v) => ({ faithfulness: [0.2, 0.8, 0.81][v] });
  const input = inputOf(rowsOf(cells, { versions: ["v1", "v2", "v3"] }));
  assertSays(input, "v3 wins", "97.5% interval", "v3 cannot be told apart from v2.");
});

Deno.test("a tie gives the floor in points, the possible loss and the cheaper prompt", () => {
  const totals = [[17, 18, 18, 18, 17], [17, 18, 18, 17, 18]];
  const cells = (query, version, round) => ({
    faithfulness: Number(query < totals[version][round - 1]),
    cost: [0.002, 0.001][version],
  });
  assertSays(
    inputOf(rowsOf(cells, { queries: 20, rounds: 5 })),
    "A tie on faithfulness: use v2, which is cheaper",
    "not proven: v2 could be worse by up to",
    "v2 costs $1.00 per 1,000 requests, against $2.00 for v1",
    "Noise floor: 0.0245 (0.49 points out of 20)",
  );
});

Deno.test("a trade-off says what is lost", () => {
  const cells = (_, v) => ({ faithfulness: [0.5, 1][v], answer: ["At 8.", "I don't know."][v] });
  assertSays(
    inputOf(rowsOf(cells)),
    "Trade-off: v2 scores better on faithfulness, but answers fewer queries",
    "Keep v1 for now. v2 answers 0% of the time (60 declined), against 100% for v1.",
  );
});

Deno.test("an inconclusive run says what would settle it", () => {
  const noisy = (query, version) => ({ faithfulness: Number(query % (2 + version) > 0) });
  assertSays(
    inputOf(rowsOf(noisy, { queries: 24 })),
    "v2 is the better bet (85%), but not proven",
    "If you must choose today, ship v2. A wrong bet could lose up to 0.165.",
    "more queries would",
  );
  assertSays(inputOf(winning.slice(0, 8)), "at least 6 scored queries for each version, and has 4");
  const gappy = (query, v) => ({ faithfulness: v && query % 2 ? null : 0.5 + 0.4 * v });
  assertSays(
    inputOf(rowsOf(gappy)),
    "missing scores could change the result",
    "Run it again",
    "Answers with no score: 30 of 60 for v2.",
  );
});

Deno.test("a broken split is said first", () => {
  const cells = (query, v) => Number(query % 4 === 0) === v && { faithfulness: v };
  const [headline, { items }] = summaryBlocks(inputOf(rowsOf(cells, { queries: 400 })));
  assert.match(headline.text, /traffic split/);
  assert.match(items[0][1], /v1 got 300 queries \(200 expected\)/);
});

Deno.test("another rule has the default verdict beside it", () => {
  const cells = (query, v) => ({ faithfulness: Number(query < 30 + v) });
  const input = inputOf(rowsOf(cells, { rounds: 2 }), { rule: "floor" });
  assertSays(input, "v2 wins on faithfulness by the floor rule", "Default rule: a tie.");
});

Deno.test("an unbounded metric gives its unit, direction and limit", () => {
  const cells = (query, v) => ({ latency_sec: 2 - v + query % 3 / 10 });
  assertSays(
    inputOf(rowsOf(cells), { metric: "latency_sec" }),
    "v2 wins on latency",
    "1.100 s for v2 and 2.100 s for v1 (lower is better)",
    "Cost: Unknown.",
    "Give a --range",
  );
});

Deno.test("an unknown price is compared in tokens", () => {
  const text = assertSays(inputOf(winning.map((row) => ({ ...row, cost: null }))), "222 tokens");
  assert.doesNotMatch(text, /\$/);
});

Deno.test("a judge that is the model of only one version is flagged", () => {
  const judged = (...models) =>
    inputOf(winning.map((row) => ({ ...row, faithfulness_scale: "llm 0:1 higher" })), {}, {
      versions: models.map((model, at) => ({ name: `v${at + 1}`, model })),
      judge: { description: "the llm judge", model: "big" },
    });
  assertSays(judged("small", "big"), "The judge, big, is also the model of v2 only.");
  assert.doesNotMatch(assertSays(judged("big", "big")), /also the model/);
});

Deno.test("length, cut-offs, disagreeing orders and the run's notes stand by the verdict", () => {
  const rows = winning.map((row, at) => ({
    ...row,
    output_chars: row.version === "v2" ? 300 : 100,
    finish_reason: at % 4 === 0 ? "length" : "stop",
    preferred: 0.5,
    preferred_disagreed: Number(at < 30),
  }));
  const scorers = { preferred: { pairwise: "?" } };
  const input = inputOf(rows, { scorers }, { notes: ["Stopped early."] });
  assertSays(
    input,
    "v2's answers are much longer than v1's (300 characters against 100)",
    "cut off at the token limit: 30 of 60 for v1",
    "Stopped early.",
    "the report has 1 more",
  );
  assert.match(
    toMarkdown(summaryBlocks(input, { allNotes: true })),
    /disagreed on 25% of 60 pairs/,
  );
});

Deno.test("any experiment gets a whole report, with no hole in a sentence or chart", async () => {
  const experiment = fc.record({
    versions: fc.constantFrom(["v1", "v2"], ["v1", "v2", "v3"]),
    queries: fc.constantFrom(2, 7, 40),
    rounds: fc.constantFrom(1, 2),
    rule: fc.constantFrom("default", "classic", "floor"),
    require: fc.constantFrom("win", "no-regression", "not-worse"),
    earlierTries: fc.constantFrom(0, 3),
    label: fc.constantFrom(null, 0, 1),
    range: fc.constantFrom("0:1", "none"),
    split: fc.boolean(),
    lowerIsBetter: fc.boolean(),
    ignoreUnscored: fc.boolean(),
    cost: fc.constantFrom(null, 0, 0.001),
    scores: fc.array(fc.constantFrom(0, 0.5, 1, 1, null), { minLength: 1, maxLength: 7 }),
  });
  const property = fc.asyncProperty(experiment, async (given) => {
    const { versions, queries, rounds, split, cost, scores, label, ...options } = given;
    const cells = (query, v, round) =>
      (!split || query % versions.length === v || query === 0) && {
        faithfulness: query + v === 0
          ? 1
          : scores[(query * versions.length + v + round) % scores.length],
        answer: query % 5 === v ? "I don't know." : "At 8.",
        category: `c${query % 2}`,
        cost,
        latency_sec: 1 + 3 * v,
        faithfulness_label: query < 25 ? label : null,
      };
    const sections = await reportSections(
      inputOf(rowsOf(cells, { versions, queries, rounds }), options),
    );
    const blocks = Object.values(sections).flat();
    const text = toMarkdown(blocks) + blocks.map((block) => block.svg ?? "").join("");
    assert.doesNotMatch(text, /null|undefined|NaN|Infinity|\[object|⚠/);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

Deno.test("a version whose every call failed has no score, and no place beside the others", () => {
  const cells = (query, v) =>
    v === 2 ? { faithfulness: null, error: "500" } : winningCells(query, v, 1);
  const text = assertSays(
    inputOf(rowsOf(cells, { versions: ["v1", "v2", "v3"] })),
    "v3 has no score.",
  );
  assert.doesNotMatch(text, /told apart/);
});

Deno.test("the summary that CI posts counts the failed calls, and quotes no error", () => {
  const rows = winning.map((row, at) =>
    at === 1 ? { ...row, answer: null, error: "hunter2" } : row
  );
  const input = inputOf(rows, {}, { errors: ["1 answer failed: hunter2."] });
  assertSays(input, "hunter2");
  const posted = toMarkdown(summaryBlocks(input, { quoteErrors: false }));
  assert.match(posted, /Calls that failed: 1 of 60 for v2/);
  assert.doesNotMatch(posted, /hunter2/);
});

Deno.test("the report shows the worst queries' input, answers and reasons", async () => {
  const input = inputOf(winning);
  assertSays(input, 'The worst: q7 "When does shop 7 open?" (0.600 to 0.000) and q3');
  const text = toMarkdown((await reportSections(input)).worst);
  assert.match(
    text,
    /### q7.*Shop 7 opens at eight.*shop 7 open\?.*v1 answered.*nine.*hour is wrong.*v2 answered.*### q3/s,
  );
});
