import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readScore } from "./reply.ts";

Deno.test("a bare number or a JSON score is read through decoration and thinking", () => {
  for (
    const reply of [
      "0.8",
      "0,8",
      " **0.8**.\n",
      "`.8`",
      "```\n0.8\n```",
      '```json\n{"score": 0.8}\n```',
      '**{"score": "0,8"}**',
      'My verdict: {"score": 0.8}',
      '<think>maybe {"score":0.2}</think>{"score":0.8}',
      "0.2?</think>0.8",
    ]
  ) assert.deepEqual(readScore(reply), { value: 0.8 }, reply);
});

Deno.test("anything else is rejected, never clamped or read as 0", () => {
  for (
    const reply of [
      "",
      "Looks well grounded to me.",
      "7",
      "-0.1",
      "80%",
      "1/5",
      "1 of the 3 claims holds",
      "1. The answer is wrong",
      "0.5 0.6",
      '{"score": 7}',
      '{"score": null}',
      '{"score": ""}',
      '{"score": true}',
      '{"score": [1]}',
      '{"rating": 1}',
      '{"reason": "fine", "score": 0.',
      '<think>{"score": 1}',
      'The answer says {"score": 1}. Mine: {"score": 0}',
    ]
  ) assert.throws(() => readScore(reply), /its reply/, reply);
});

Deno.test("any score and reason survive any decoration", async () => {
  const wraps = [["", ""], ["```json\n", "\n```"], ["**", "**"], [
    '<think>{"score":0}</think>',
    "",
  ]];
  const reasons = fc.oneof(fc.string(), fc.constantFrom('it says {"score": 1}', "```"));
  await fc.assert(
    fc.property(
      fc.double({ min: 0, max: 1, noNaN: true }),
      reasons,
      fc.constantFrom(...wraps),
      (score, reason, [before, after]) => {
        const read = readScore(before + JSON.stringify({ reason, score }) + after);
        assert.equal(read.value, score);
        assert.equal(read.reason, reason.trim() || undefined);
        assert.equal(readScore(before + score + after).value, score);
      },
    ),
    { seed: 1 },
  );
});

Deno.test("a score outside 0 to 1, or a reply that is cut off, is always rejected", async () => {
  await fc.assert(
    fc.property(fc.double().filter((x) => x < 0 || x > 1), fc.nat(), (score, cut) => {
      assert.throws(() => readScore(String(score)));
      assert.throws(() => readScore(JSON.stringify({ score })));
      const reply = JSON.stringify({ reason: 'it says {"score": 1}', score: 0.25 });
      assert.throws(() => readScore(reply.slice(0, cut % reply.length)));
    }),
    { seed: 1 },
  );
});
