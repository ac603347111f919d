import assert from "node:assert/strict";
import { claimsFaithfulness } from "./claims.ts";
import { llmFaithfulness, rubricScore } from "./llm.ts";

const rubric = (sample, ask) => rubricScore("Is it polite?", sample, ask);

/** Scores one answer with a judge that gives `replies` in turn. */
async function judged(scorer, question, ...replies) {
  const asked = [];
  const sample = { query: { id: "1", question }, context: "It opens at 8.", answer: "Nice day." };
  const score = await scorer(sample, (request) => {
    return Promise.resolve(request.read(JSON.stringify(replies[asked.push(request) - 1])));
  });
  return { score, asked };
}

Deno.test("a judge gives the stance in the call that gives the score", async () => {
  for (const scorer of [llmFaithfulness, rubric]) {
    const { score, asked } = await judged(scorer, "When?", { score: 1, stance: " Evades" });
    assert.deepEqual(score, { value: 1, stance: "evades" });
    assert.equal(asked.length, 1);
    assert.deepEqual(asked[0].schema.properties.stance.enum, ["answers", "declines", "evades"]);
  }
  const { score } = await judged(
    claimsFaithfulness,
    "When?",
    { statements: ["The day is nice."], stance: "evades" },
    { verdicts: [{ supported: false }] },
  );
  assert.deepEqual([score.value, score.stance], [0, "evades"]);
});

Deno.test("a score stands without a stance", async () => {
  for (
    const reply of [0.5, { score: 0.5 }, { score: 0.5, stance: "?" }, { score: 0.5, stance: 1 }]
  ) {
    assert.deepEqual((await judged(llmFaithfulness, "When?", reply)).score, { value: 0.5 });
  }
});

Deno.test("with no question there is nothing to evade", async () => {
  for (const scorer of [llmFaithfulness, rubric, claimsFaithfulness]) {
    for (const question of [undefined, " "]) {
      const reply = { score: 1, statements: [], stance: "evades" };
      const { score, asked } = await judged(scorer, question, reply);
      assert.equal(score.stance, undefined);
      assert.ok(!JSON.stringify(asked).includes("evades"));
    }
  }
});

Deno.test("of answers with no statements, only a refusal is faithful", async () => {
  const value = async (stance) =>
    (await judged(claimsFaithfulness, "When?", { statements: [], stance })).score.value;
  assert.equal(await value("declines"), 1);
  assert.equal(await value("evades"), null);
  assert.equal(await value(undefined), null);
});
