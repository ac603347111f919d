import assert from "node:assert/strict";
import { calibrate, judge, run } from "../../mod.ts";
import { fakeServer } from "../../testing/server.ts";
import { Workspace } from "../../testing/workspace.ts";
import { estimateRun } from "../prep/estimate.ts";
import { prepare } from "../prep/prep.ts";

const verdict = (score, stance = "answers") => JSON.stringify({ reason: "Read.", score, stance });

/** Scores one version's answers to queries with the truth "18". */
async function scored(answers, reply, options = {}) {
  using workspace = new Workspace();
  await using server = fakeServer(reply);
  const results = answers.map((answer, id) => ({
    id,
    version: "v1",
    question: "How many?",
    ground_truth: "18",
    answer,
  }));
  const rows = await judge({
    results,
    judgeModel: "gpt-4o-mini",
    judgeBaseUrl: server.url,
    out: workspace.path("out"),
    quiet: true,
    ...options,
  });
  const column = (name) => [...rows].map((row) => row[name]);
  return { column, asked: server.requests };
}

function experiment(workspace, server) {
  return {
    queries: [{ id: "a", ticket: "Who wrote Emma?", ground_truth: ["Jane Austen", "Austen"] }],
    promptV1: "Briefly: {ticket}",
    promptV2: "Kindly: {ticket}",
    model: "gpt-4o-mini",
    baseUrl: server.url,
    rounds: 3,
    out: workspace.path("out"),
    quiet: true,
  };
}

Deno.test("the judge reads only what code cannot prove, and gives the stance in that call", async () => {
  const { column, asked } = await scored(
    ["Answer: 18", "40", "I don't know.", "A dozen and a half.", "That is beyond my ledgers."],
    ({ prompt }) => prompt.includes("dozen") ? verdict(1) : verdict(0, "declines"),
  );
  assert.deepEqual(column("correctness"), [1, 0, 0, 1, 0]);
  assert.deepEqual(column("correctness_by"), ["code", "code", "code", "judge", "judge"]);
  assert.deepEqual(column("abstained"), [0, 0, 1, 0, 1]);
  assert.deepEqual(column("judge_cost").map(Boolean), [false, false, false, true, true]);
  assert.equal(asked.length, 2);
});

Deno.test("a judge that fails leaves the score missing, and words do not stand in", async () => {
  const { column } = await scored(["It is 18."], () => "Looks fine.");
  assert.deepEqual(column("correctness"), [null]);
});

Deno.test("--match offline and --judge lexical make no call, and say that words scored", async () => {
  const answers = ["18", "It is 18."];
  const { column, asked } = await scored(answers, () => verdict(0), { match: "offline" });
  assert.deepEqual([column("correctness"), column("correctness_by"), asked], [[1, 1], [
    "code",
    "words",
  ], []]);

  using workspace = new Workspace();
  await using server = fakeServer(() => "By Austen.");
  const [row] = await judge(await run({ ...experiment(workspace, server), judge: "lexical" }));
  assert.deepEqual([row.correctness_by, server.requests.length], ["words", 6]);
});

Deno.test("under a named match, another call's stance corrects what the wording missed", async () => {
  const { column } = await scored([], () => verdict(1, "declines"), {
    match: "keywords",
    scorers: { polite: { rubric: "Is it polite?" } },
    results: ["I don't know", "18"].map((ground_truth, id) => (
      {
        id,
        version: "v1",
        ground_truth,
        answer: "That is beyond my ledgers.",
        correctness_by: "code",
      }
    )),
  });
  assert.deepEqual([column("correctness"), column("abstained")], [[1, 0], [1, 1]]);
});

Deno.test("a run's own server judges, with the input and references, once for all rounds", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ isJudge }) => isJudge ? verdict(1) : "Miss Austen did.");
  const rows = await judge(await run(experiment(workspace, server)));
  assert.deepEqual([...rows].map((row) => row.correctness), [1, 1, 1, 1, 1, 1]);
  const [{ prompt }, ...more] = server.requests.filter(({ isJudge }) => isJudge);
  assert.match(prompt, /Who wrote Emma\?[^]*Jane Austen[^]*Austen[^]*Miss Austen/);
  assert.doesNotMatch(prompt, /Briefly|Kindly|\bv[12]\b/);
  assert.deepEqual(more, []);
});

Deno.test("a key and a server in the shell do not send a log out", async () => {
  await using server = fakeServer(() => verdict(1));
  const row = {
    id: "1",
    version: "v1",
    context: "It has 18.",
    ground_truth: "18",
    answer: "It has 18.",
  };
  using workspace = new Workspace({ "log.json": [row] });
  const command = ["judge", "--results", "log.json", "--out", "out"];
  const shell = { OPENAI_API_KEY: "key-of-the-shell", OPENAI_BASE_URL: server.url };
  assert.equal((await workspace.ab(command, shell)).code, 0);
  assert.equal(server.requests.length, 0);
  await workspace.ab([...command, "--judge-model", "gpt-4o-mini"], shell);
  assert.equal(server.requests.length, 2);
});

Deno.test("a judge confirms or overturns a refusal that says more than its phrase", async () => {
  const answers = [
    "I don't know.",
    "I can't say why. Try a reboot.",
    "I can't help with locks.",
    "Reboot.",
  ];
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) =>
    JSON.stringify({ winner: "tie", stance: prompt.includes("reboot") ? "answers" : "declines" })
  );
  const rows = await judge({
    results: answers.flatMap((answer, id) =>
      ["v1", "v2"].map((version) => ({ id, version, answer }))
    ),
    criterion: "Which helps?",
    judgeModel: "gpt-4o-mini",
    judgeBaseUrl: server.url,
    out: workspace.path("out"),
    quiet: true,
  });
  assert.deepEqual([...rows].map((row) => row.abstained), [1, 1, 0, 0, 1, 1, 0, 0]);
  assert.equal(server.requests.length, 2);
});

Deno.test("the plan counts the judge for answers that were made and not yet scored", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ isJudge }) => isJudge ? verdict(1) : "Miss Austen did.");
  const options = experiment(workspace, server);
  const answers = await run(options);
  const plan = async () => await estimateRun(await prepare({ out: options.out }));
  const { judgeCalls, judgeCost, reused } = await plan();
  assert.deepEqual([judgeCalls, reused], [6, {
    answers: 6,
    restJudgeCalls: 6,
    restCost: judgeCost,
  }]);
  assert.ok(judgeCost > 0);
  await judge(answers);
  assert.deepEqual((await plan()).reused, { answers: 6, restJudgeCalls: 0, restCost: 0 });
});

Deno.test("the budget covers the calls for correctness", async () => {
  const answers = Array.from({ length: 60 }, (_, n) => `About ${n}, I think.`);
  const { column, asked } = await scored(answers, () => verdict(1), { budget: 0.001 })
    .catch((error) => assert.fail(error));
  assert.ok(asked.length > 0 && asked.length * 0.000021 <= 0.001);
  assert.equal(
    column("correctness_reason").filter((reason) => reason === "over budget").length,
    60 - asked.length,
  );
});

Deno.test("calibrate reads any unsupported statement as a no", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => verdict(prompt.includes("Ana") ? 0.8 : 1));
  const { balancedAccuracy, threshold } = await calibrate({
    results: ["It opens at 8.", "It opens at 8, says Ana."]
      .map((answer, id) => ({
        id,
        version: "v1",
        context: "It opens at 8.",
        answer,
        faithful: 1 - id,
      })),
    judgeModel: "gpt-4o-mini",
    judgeBaseUrl: server.url,
    out: workspace.path("out"),
    quiet: true,
  });
  assert.deepEqual([threshold, balancedAccuracy.value], [1, 1]);
});
