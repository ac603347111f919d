import assert from "node:assert/strict";
import { analyze, judge, run, runAbTest } from "../../mod.ts";
import { toolUse } from "../../scorers/tool_use.ts";
import { appOptions, ofApp } from "../../testing/apps.ts";
import { fakeServer } from "../../testing/server.ts";
import { boxQueries, Workspace } from "../../testing/workspace.ts";

Deno.test("tools are found in steps as each library keeps them", () => {
  const share = (expected_tools, steps, answer = "") =>
    toolUse({ query: { id: "1", expected_tools }, steps, answer }).value;
  for (
    const steps of [
      ["verify", "other"],
      [{ tool: "verify", input: { name: "refund" } }],
      [{ type: "tool-call", toolName: "verify" }, { type: "text", text: "refund" }],
      [{ role: "assistant", content: "refund", tool_calls: [{ function: { name: "verify" } }] }],
      [{ role: "assistant", content: [{ type: "tool_use", name: "verify" }] }],
      [{ role: "assistant", name: "refund", content: "" }, { role: "tool", name: "verify" }],
      [{ type: "human", name: "refund", content: "" }, { type: "tool", name: "verify" }],
      [[{ tool: "verify", tool_input: "7" }, "refund"]],
    ]
  ) {
    for (
      const expected of ["verify, refund", "['verify', 'refund']", [{ name: "verify" }, "refund"]]
    ) {
      assert.equal(share(expected, steps), 0.5, JSON.stringify([expected, steps]));
    }
  }
  assert.deepEqual([share("verify"), share("", ["a"]), share("[]", []), share([], ["a"])], [
    0,
    null,
    1,
    0,
  ]);
  assert.equal(share("verify", undefined, '{"name":"verify","arguments":{}}'), 1);
});

Deno.test("steps are stored, and reach function scorers and the rubrics that ask", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) =>
    `{"score": ${+prompt.includes('"tool":"verify"')}}`
  );
  const steps = [{ tool: "verify" }];
  const rows = await judge(
    await run({
      ...appOptions(workspace, () => ({ answer: "Done.", steps })),
      queries: [{ question: "Refund?", "Expected tools": "verify" }],
      ...{ baseUrl: server.url, judgeModel: "judge" },
      scorers: {
        own: (row) => row.steps?.[0].tool === "verify",
        asked: { rubric: "Was it careful?", steps: true },
        worded: { rubric: "Did it use a tool?" },
        plain: { rubric: "Is it polite?" },
      },
    }),
  );
  const scores = rows.map((
    { own, asked, worded, plain, tool_use },
  ) => [own, asked, worded, plain, tool_use]);
  assert.deepEqual(scores, [[1, 1, 1, 0, 1], [0, 0, 0, 0, 0]]);
  assert.deepEqual(JSON.parse(ofApp(rows)[0].steps), steps);
});

const counting = (hops) => ({ id, context }) => ({
  answer: context,
  metrics: { hops: hops + id.length / 10, cost: 5, ...id === "q7" && { "is rare": true } },
});
const twoAgents = (workspace, count = 30) => ({
  ...appOptions(workspace, "", count),
  versions: { long: counting(5), short: counting(2) },
});

Deno.test("an app's numbers are metrics, apart from ours, through every stage", async () => {
  using workspace = new Workspace();
  const scorers = { blind: (row) => !/hops|cost|rare/.test(Object.keys(row).join()) };
  const rows = await judge(await run({ ...twoAgents(workspace), scorers }));
  assert.deepEqual([rows[0].hops, rows[0].cost, rows[0].cost_app], [5.2, null, 5]);
  assert.deepEqual([rows[14].is_rare, rows[0].is_rare_scale], [1, "measurement none either"]);
  assert.ok(rows.every(({ blind }) => blind === 1));

  const out = workspace.path("out");
  assert.equal((await analyze({ out })).verdict.metric, "faithfulness");
  const elsewhere = { out: workspace.path("elsewhere"), judge: "lexical", quiet: true };
  await judge({ ...elsewhere, results: `${out}/raw_results.csv` });
  assert.equal((await analyze(elsewhere)).verdict.metric, "faithfulness");
  for (const source of [{ out }, elsewhere]) {
    const { verdict } = await analyze({ ...source, metric: "hops", lowerIsBetter: true });
    assert.equal(verdict.winner, "short");
  }
  await assert.rejects(judge({ out, scorers: { hops: () => 1 } }), /Rename the scorer/);
});

Deno.test("an app's number can decide from the start, and a misspelt one stops the run early", async () => {
  using workspace = new Workspace();
  const options = { ...twoAgents(workspace, 400), lowerIsBetter: true, range: "0:10" };
  const { verdict } = await runAbTest({ ...options, metric: "hops", earlyStop: true });
  assert.ok(verdict.winner === "short" && verdict.queries < 400);

  let calls = 0;
  const counted = (query) => (calls++, counting(1)(query));
  await assert.rejects(
    runAbTest({ ...options, versions: { a: counted, b: counted }, metric: "hopz" }),
    {
      name: "InputError",
      message: /hopz is not among .*hops/,
    },
  );
  assert.ok(calls < 200);
});

Deno.test("a cheaper agent that skips its check is not recommended", async () => {
  using workspace = new Workspace();
  const agent = (steps, cost) => ({ context }) => ({ answer: context, steps, cost });
  const { verdict } = await runAbTest({
    ...appOptions(workspace, ""),
    queries: boxQueries(200).map((query) => ({ ...query, expected_tools: "verify, count" })),
    versions: { careful: agent(["verify", "count"], 0.02), hasty: agent(["count"], 0.01) },
  });
  const broken = verdict.checks.filter(({ status }) => status === "broken").map(({ name }) => name);
  assert.deepEqual([verdict.recommended, broken], [null, ["tool_use"]]);
});

Deno.test("an app's number holds a version back only under a check", async () => {
  using workspace = new Workspace();
  const agent = (hops, cost) => ({ context }) => ({ answer: context, cost, metrics: { hops } });
  const options = {
    ...appOptions(workspace, "", 200),
    versions: { dear: agent(1, 2), cheap: agent(9, 1) },
  };
  const advice = async (checks) => (await runAbTest({ ...options, checks })).verdict.recommended;
  assert.deepEqual([await advice(), await advice({ hops: { atMost: 3 } })], ["cheap", null]);
  await assert.rejects(advice({ hopz: { atMost: 3 } }), { name: "InputError", message: /hopz/ });
});
