import assert from "node:assert/strict";
import { correctnessFor } from "./correctness.ts";

function setOf(truths, match = "auto") {
  const queries = truths.map((truth, i) => ({
    id: `q${i}`,
    ...typeof truth === "string" ? { ground_truth: truth } : truth,
  }));
  const correctness = correctnessFor(queries, { match });
  const at = (i, answer, more) => correctness.score({ query: queries[i], answer, ...more });
  return { ...correctness, queries, at };
}

const CLASSES = ["Billing", "billing", "unknown", "unknown", "refund", "refund"];

Deno.test("the description names the kinds, and each reason what was taken", () => {
  assert.equal(setOf(["3", "4.5"]).description, "auto: numbers");
  const mixed = setOf(["3", "4", "(B)", "Paris"]);
  assert.equal(mixed.description, "auto: numbers 50%, options 25%, free text 25%");
  assert.deepEqual(mixed.at(0, "1 + 1 = 2. So the answer is 3."), {
    value: 1,
    reason: 'took "3", compared as a number with "3"',
  });
  assert.deepEqual([mixed.details, mixed.validJson], [[], undefined]);
});

Deno.test("a query that comes once for each answer does not make its truth a label", () => {
  const queries = ["Paris", "Rome"].map((ground_truth) => ({ id: ground_truth, ground_truth }));
  const { description } = correctnessFor([...queries, ...queries], { match: "auto" });
  assert.equal(description, "auto: free text");
});

Deno.test("a classifier's scores name the class expected and the class given", () => {
  for (const match of ["auto", "exact"]) {
    const { at, details } = setOf(CLASSES, match);
    assert.deepEqual(details, ["expected", "given"]);
    assert.deepEqual(at(1, "**Refund**").details, { expected: "Billing", given: "refund" });
    for (const answer of ["Shipping", "billing or refund", "I don't know."]) {
      assert.deepEqual(at(1, answer).details, { expected: "Billing", given: "(none)" });
    }
  }
  const ratings = setOf([..."111555"]);
  assert.deepEqual(ratings.at(0, "Rating: 4/5").details, { expected: "1", given: "4" });
});

Deno.test("a large set's rare class and rare JSON truth are known", () => {
  const many = Array.from({ length: 60_000 }, (_, i) => i % 2 ? "spam" : "ham");
  assert.equal(setOf([...many, "unknown"]).isAnswer("Unknown"), true);
  assert.deepEqual(setOf([...many, '{"a": 1, "b": 2}']).details, ["expected", "given", "fields"]);
});

Deno.test("a class or an option that sounds like a refusal is an answer", () => {
  const { at, isAnswer } = setOf(CLASSES);
  assert.deepEqual(["Unknown.", "Label: unknown", "I don't know"].map(isAnswer), [
    true,
    true,
    false,
  ]);
  assert.equal(at(2, "Unknown", { declines: true }).value, 1);
  assert.equal(at(0, "Unknown").details.given, "unknown");

  const options = setOf([{ choices: ["Ana", "Not enough information"], ground_truth: "B" }]);
  assert.equal(options.isAnswer("(B) Not enough information"), true);
  assert.equal(options.at(0, "Not enough information.").value, 1);
  assert.equal(setOf(["I don't know", "I don't know", "8"]).isAnswer("I don't know"), false);
});

Deno.test("a refusal is right only where the truth refuses", () => {
  const { at } = setOf(["I don't know", "8", {}]);
  assert.deepEqual([0, 1, 2].map((i) => at(i, "Не знаю").value), [1, 0, null]);
  assert.equal(at(0, "Ana").value, 0);
  assert.equal(at(1, "Question 8 is beyond me.", { declines: true }).value, 0);
});

Deno.test("JSON has its fields scored, and is valid only when bare", () => {
  const truth = '{"name": "Ana", "items": [{"n": 1}, {"n": 2}]}';
  const { at, validJson, queries, details } = setOf([truth, "Paris"]);
  assert.deepEqual(details, ["fields"]);
  const score = at(0, 'Here: {"name": "Ana", "items": [{"n": 1}, {"n": 3}]}');
  assert.deepEqual([score.value, score.details], [2 / 3, { fields: '{"name":1,"items[].n":0}' }]);
  assert.deepEqual(at(0, "I can't help with that.").details, {
    fields: '{"name":0,"items[].n":0}',
  });

  const valid = (answer, i = 0) => validJson({ query: queries[i], answer });
  const answers = [` ${truth}\n`, "```json\n" + truth + "\n```", `Here: ${truth}`, "{", "7"];
  assert.deepEqual(answers.map((answer) => valid(answer).value), [1, 0, 0, 0, 0]);
  assert.equal(valid("{}", 1).applies, false);
  assert.equal(setOf(['{"answer": "Oslo"}']).validJson, undefined);
});

Deno.test("promptfoo's assertions must all hold, on the whole answer", () => {
  const holds = (answer, ...pairs) =>
    setOf([{ __assertions: pairs.map(([type, value]) => ({ type, value })) }]).at(0, answer).value;
  assert.equal(holds("Gute Nacht", ["icontains", "nacht"], ["contains", "Gute"]), 1);
  assert.equal(holds("Gute Nacht", ["icontains", "nacht"], ["contains", "gute"]), 0);
  assert.equal(holds("Nacht", ["equals", "Nacht"]), 1);
  assert.equal(holds("Nacht.", ["equals", "Nacht"]), 0);
});

Deno.test("the named matches find the final answer, and the final truth", () => {
  for (const match of ["keywords", "exact", "rouge"]) {
    const { at } = setOf(["4 + 10 = 14 pens.\n#### 14"], match);
    for (
      const answer of ["4 and 10 give \\boxed{14}.", "<answer>14</answer>", "So the answer is 14."]
    ) {
      assert.equal(at(0, answer).value, 1, `${match}: ${answer}`);
    }
    assert.equal(at(0, "4 + 10 = 14, and 14 + 4 = 18.\n#### 18").value, 0);
  }
});

Deno.test("a megabyte of repeats is scored", () => {
  const { at, queries } = setOf([
    "18",
    "B",
    "no",
    "2024-01-31",
    "x^2",
    '{"a":1,"b":2}',
    "Ana Ruiz",
  ]);
  for (const unit of [":00", "\\boxed{", " "]) {
    queries.forEach((_, i) => assert.equal(at(i, `1${unit.repeat(1e6 / unit.length)}x`).value, 0));
  }
});
