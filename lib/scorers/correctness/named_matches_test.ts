import assert from "node:assert/strict";
import * as fc from "fast-check";
import { exactMatch, keywordMatch, rougeL } from "./named_matches.ts";

function check(match, cases) {
  const wrong = cases.map(([answer, truth, want]) => [answer, truth, want, match(answer, truth)])
    .filter(([, , want, got]) => Math.abs(want - got) > 1e-12 || Number.isNaN(got));
  assert.deepEqual(wrong, []);
}

Deno.test("keywords match across word forms and scripts", () => {
  check(keywordMatch, [
    ["В Париже.", "Париж", 1],
    ["В Ростове", "Ростов", 1],
    ["У Петра есть елка", "ёлки", 1],
    ["They refund damaged items.", "A refund of the item", 1],
    ["Only the red one", "red and blue", 0.5],
    ["A comparison", "Paris", 0],
    ["首都是北京市。", "北京", 1],
    ["南京", "北京", 0],
    ["它是一只小猫", "猫", 1],
  ]);
});

Deno.test("keywords compare numbers whole, in any spelling", () => {
  check(keywordMatch, [
    ["At 18.", "8", 0],
    ["8.5", "8", 0],
    ["At 8:30", "8", 0],
    ["twenty-eight", "8", 0],
    ["十八", "8", 0],
    ["It is -5 outside", "5", 0],
    ["It is 500 m long", "300 m long", 0],
    ["It opens at 08:00.", "8", 1],
    ["At eight.", "8", 1],
    ["早上八点", "8点", 1],
    ["Весит 1.50 кг", "1,5 кг", 1],
    ["$1,200.00", "1 200", 1],
    ["3-5 days", "3 to 5 days", 1],
    ["Rooms 1,2,3", "2", 1],
    ["Order 12345678901234567891", "12345678901234567890", 0],
  ]);
});

Deno.test("keywords handle options, yes and no, and truths of function words", () => {
  check(keywordMatch, [
    ["The answer is (B).", "B", 1],
    ["I think B, not A.", "A", 0],
    ["A cat is the answer, so C.", "A", 0],
    ["A is right", "(A)", 1],
    ["答案是B", "B", 1],
    ["Yes, there is no fee.", "yes", 1],
    ["Yes, there is no fee.", "no", 0],
    ["Nobody came", "no", 0],
    ["Нет, нельзя.", "нет", 1],
    ["不是。", "是", 0],
    ["是的，可以。", "是", 1],
    ["No, the pool is free", "Yes, the pool is free", 0],
    ["It was The Who.", "The Who", 1],
  ]);
});

Deno.test("a keyword counts only with the same polarity", () => {
  check(keywordMatch, [
    ["Not Paris, but Lyon.", "Paris", 0],
    ["No more than 30 days.", "30 days", 1],
    ["No, it is Paris.", "Paris", 1],
    ["Pets aren't allowed.", "not allowed", 1],
    ["Pets are allowed.", "not allowed", 0],
    ["Fees don't apply.", "There are no fees", 1],
    ["There is no need to book: pets are allowed.", "allowed", 1],
  ]);
});

Deno.test("exact match forgives case, spacing, end punctuation and decoration", () => {
  check(exactMatch, [
    ["  **new   York**.\n", "New York", 1],
    ["```\nrefund\n```", "refund", 1],
    ["# `Refund`!", "refund", 1],
    ["- refund", "refund", 1],
    ["“退款”。", "退款", 1],
    ["B", "(B)", 1],
    ["1,5", "1.5", 0],
    ["C", "C++", 0],
    ["C", "C#", 0],
    ["1", "-1", 0],
    ["5", ".5", 0],
    ["1 2", "12", 0],
    ["]", ")", 0],
    ["It is a refund", "refund", 0],
    ["", "?", 0],
  ]);
});

Deno.test("exact match takes the final answer after a thinking step", () => {
  check(exactMatch, [
    ["Billing? No.\n**Answer:** refund", "refund", 1],
    ["Billing? No.\nAnswer: refund\nHope that helps.", "refund", 1],
    ["Думаю.\n### Ответ:\n\nвозврат", "возврат", 1],
    ["可能是物流。\n答案：退款", "退款", 1],
    ["Answer: refund\nNo, wait.\nAnswer: billing", "refund", 0],
    ["refund\nbilling", "refund", 0],
  ]);
});

Deno.test("ROUGE-L works in any script", () => {
  check(rougeL, [
    ["Река впадает в море", "Река впадает в море", 1],
    ["河流入海", "河流入湖", 0.75],
    ["the cat sat", "the dog sat down", 4 / 7],
    ["", "cat", 0],
  ]);
});

Deno.test("ROUGE-L equals the textbook table", async () => {
  const text = fc.array(fc.constantFrom("a", "b", "c", "d"), {
    minLength: 1,
    maxLength: 90,
    size: "max",
  });
  await fc.assert(
    fc.property(text, text, (a, b) => {
      let row = Array(b.length + 1).fill(0);
      for (const word of a) {
        const next = [0];
        b.forEach((other, j) =>
          next.push(word === other ? row[j] + 1 : Math.max(row[j + 1], next[j]))
        );
        row = next;
      }
      assert.equal(rougeL(a.join(" "), b.join(" ")), 2 * row.at(-1) / (a.length + b.length));
    }),
    { seed: 1 },
  );
});

Deno.test("every match stays within 0 to 1, and gives 1 to the truth itself", async () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: "grapheme" }));
  await fc.assert(
    fc.property(
      text,
      text,
      (answer, truth) =>
        [keywordMatch, exactMatch, rougeL].every((match) =>
          match(truth, truth) === 1 && match(answer, truth) >= 0 && match(answer, truth) <= 1
        ),
    ),
    { seed: 1 },
  );
});

Deno.test("a keyword counts in whichever sentence of a long answer, in any form", () => {
  const filler = "The weather was mild. Nobody came! ".repeat(5);
  assert.equal(keywordMatch(`${filler}Both PONIES won. ${filler}`, "pony"), 1);
  assert.equal(keywordMatch(`${filler}Это было в Орле. ${filler}`, "Орла"), 1);
  assert.equal(keywordMatch(`${filler}It took eight days. ${filler}`, "8 days"), 1);
  assert.equal(keywordMatch(`${filler}It is not Paris. ${filler}`, "Paris"), 0);
});
