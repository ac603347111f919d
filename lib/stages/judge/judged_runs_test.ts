import assert from "node:assert/strict";
import { judge, prep, run, runAbTest } from "../../mod.ts";
import { fakeServer } from "../../testing/server.ts";
import { boxOptions, Workspace } from "../../testing/workspace.ts";

const shown = (value) => Deno.inspect(value).replace(/\s+/g, " ");

Deno.test("the plan counts the judge again after it failed, and an unpriced judge is not free", async () => {
  using workspace = new Workspace();
  let judgement = "Hm.";
  await using server = fakeServer(({ isJudge, prompt }) =>
    isJudge ? judgement : prompt.includes("box 0?") ? "100" : "Some, I think."
  );
  const options = { ...boxOptions(workspace, server, 4), judgeModel: "unlisted", retries: 0 };
  await runAbTest(options);
  assert.match(shown(await prep(options)), /0 answers, and at most 8 to the judge/);

  judgement = '{"score": 0}';
  const { verdict } = await runAbTest(options);
  assert.equal(verdict.versions.v1.judgeCost, null);
  assert.doesNotMatch(shown(await prep(options)), /to the judge/);
});

Deno.test("the plan follows the judge's failures where the stages run one by one", async () => {
  using workspace = new Workspace();
  let judgement = "Hm.";
  await using server = fakeServer(({ isJudge }) => isJudge ? judgement : "Some, I think.");
  const options = { ...boxOptions(workspace, server, 4), judgeModel: "unlisted", retries: 0 };
  await run(options);
  await judge(options);
  assert.match(shown(await prep(options)), /0 answers, and at most 8 to the judge/);

  judgement = '{"score": 0}';
  await judge(options);
  assert.doesNotMatch(shown(await prep(options)), /to the judge/);
});

Deno.test("a tie that a judge's gain breaks asks for labels of that metric", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ isJudge, prompt }) => {
    if (!isJudge) return prompt.startsWith("Read.") ? "Surely many." : "Maybe few.";
    return `{"score": ${+(prompt.includes("faithful") || prompt.includes("Surely"))}}`;
  });
  const analysis = await runAbTest({ ...boxOptions(workspace, server, 30), judge: "llm" });
  assert.equal(analysis.verdict.recommendedBecause, "gain");
  assert.match(shown(analysis), /gain in correctness is by a judge.* --metric "correctness"/);
});

Deno.test("no scorer may take the column of a metric's labels", async () => {
  using workspace = new Workspace();
  const withScorer = (name) =>
    prep({
      ...boxOptions(workspace, { url: "http://127.0.0.1:9/v1" }, 2),
      scorers: { [name]: () => 1 },
    });
  await assert.rejects(withScorer("correctness_label"), /that column is taken/);
  assert.match(shown(await withScorer("has_label")), /has_label/);
});
