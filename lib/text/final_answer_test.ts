import assert from "node:assert/strict";
import { finalAnswer, markedAnswers } from "./final_answer.ts";

Deno.test("the final answer is the last that a reply sets apart", () => {
  for (
    const reply of [
      "Answer: a\nWait.\nFinal answer: b",
      "用户要退款。答案：b",
      "Es regnet.\n**Antwort:** b",
      "## Réponse finale\n\nb",
      "First \\boxed{a}, then \\boxed{b}.",
      "#### Step 1\nAdd.\n#### b",
      "<answer>a</answer> No: <answer> b </answer> Done.",
      '{"reasoning": "Answer: a", "final_answer": "b"}',
    ]
  ) assert.equal(finalAnswer(reply), "b", reply);
  assert.equal(finalAnswer("\\boxed{\\frac{1}{2}}"), "\\frac{1}{2}");
});

Deno.test("a phrase marks an answer, but leaves the reply whole", () => {
  for (const reply of ["So the answer is b", "Die Antwort lautet b", "答えはb", "Hm.\n**b**"]) {
    assert.deepEqual(markedAnswers(reply), [{ text: "b", by: "phrase" }]);
    assert.equal(finalAnswer(reply), reply);
  }
});

Deno.test("a heading, a supposition and a step's result mark nothing", () => {
  for (
    const reply of [
      "#### Overview\nIt rains.",
      "If the answer is a, it fails.",
      "Add the two numbers that the question gives first.\nResult: 3\nNow double it to 6.",
    ]
  ) assert.deepEqual(markedAnswers(reply), []);
});
