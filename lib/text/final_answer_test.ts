import assert from "node:assert/strict";
import { finalAnswer, markedAnswer } from "./final_answer.ts";

Deno.test("the final answer is the last that a reply sets apart", () => {
  for (
    const reply of [
      "Answer: a\nWait.\nFinal answer: b",
      "用户要退款。答案：b",
      "Es regnet.\n**Antwort:** b",
      "## Réponse finale\n\nb",
      "First \\boxed{a}, then \\boxed{b}.",
      "We need \\boxed{a}.\nAnswer: b",
      "#### Step 1\nAdd.\n#### b",
      "It reads well.\nSentiment: b",
      "<answer>a</answer> No: <answer> b </answer> Done.",
      "<answer>b",
      '{"reasoning": "Answer: a", "final_answer": "b"}',
    ]
  ) assert.equal(finalAnswer(reply), "b", reply);
  assert.equal(finalAnswer("\\boxed{\\frac{1}{2}}"), "\\frac{1}{2}");
});

Deno.test("a phrase marks an answer, but leaves the reply whole", () => {
  for (
    const reply of [
      "So the answer is b",
      "Not a, so the answer is b",
      "Die Antwort lautet b",
      "答えはb",
    ]
  ) {
    assert.deepEqual(
      markedAnswer(reply),
      { text: "b", isInSentence: true, isCertain: true },
      reply,
    );
    assert.equal(finalAnswer(reply), reply);
  }
});

Deno.test("a mark is in doubt after other words, beside a rival, or before more text", () => {
  for (
    const reply of [
      "I don't think the answer is b",
      "If it rained, the answer is b",
      "\\boxed{a} or \\boxed{b}",
      "\\boxed{b} is a trap",
      "<answer>a</answer><answer>b</answer>",
    ]
  ) assert.equal(markedAnswer(reply).isCertain, false, reply);
});

Deno.test("a heading and a step's result mark nothing", () => {
  for (const reply of ["#### Overview\nIt rains.", "Add them.\nResult: 3\nNow double it to 6."]) {
    assert.equal(markedAnswer(reply), undefined);
  }
});
