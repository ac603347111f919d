import assert from "node:assert/strict";
import { analyze, calibrate, judge, run, runAbTest } from "../../mod.ts";
import { completion, fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, boxQueries, Workspace } from "../../testing/workspace.ts";

/** Both versions give one answer, so the judge is asked about one. */
async function judgedBy(reply, options = {}) {
  using workspace = new Workspace();
  await using server = fakeServer((seen) =>
    seen.isJudge ? reply(seen) : "It holds brass. It is red."
  );
  const [row, twin] = await judge(
    await run({ ...boxOptions(workspace, server, 1), judge: "llm", match: "offline", ...options }),
  );
  return { row, twin, asked: server.requests.filter(({ isJudge }) => isJudge) };
}

Deno.test("an unreadable judge is retried, and then the score is missing, with its reason", async () => {
  for (const reply of ["Looks well grounded to me.", "7"]) {
    const { row, asked } = await judgedBy(() => reply);
    assert.equal(row.faithfulness, null);
    assert.match(row.faithfulness_reason, /^the judge failed/);
    assert.equal(asked.length, 4);
    assert.notEqual(asked[1].prompt, asked[0].prompt);
  }
});

Deno.test("the judge's reply is read through fences, commas and thinking", async () => {
  for (
    const reply of [
      '```json\n{"score": 0.8}\n```',
      "0,8",
      '<think>maybe {"score":0.2}</think>{"score":0.8}',
    ]
  ) {
    assert.equal((await judgedBy(() => reply)).row.faithfulness, 0.8);
  }
});

Deno.test("a judge that is cut off is asked again with more room", async () => {
  const { row, asked } = await judgedBy(({ body }) =>
    body.max_tokens < 2000 ? completion("0.", {}, { finish_reason: "length" }) : "0.9"
  );
  assert.equal(row.faithfulness, 0.9);
  assert.equal(asked[1].body.max_tokens, 4 * asked[0].body.max_tokens);
});

Deno.test("identical answers are judged once a round, blind, and paid for once", async () => {
  const { row, twin, asked } = await judgedBy(() => '{"reason": "Half of it.", "score": 0.5}', {
    rounds: 2,
  });
  assert.equal(asked.length, 2);
  assert.doesNotMatch(asked[0].prompt, /\bv[12]\b|Guess\.|Read\./);
  assert.deepEqual([row.faithfulness_reason, row.cost, row.judge_cost, twin.round], [
    "Half of it.",
    0.000021,
    0.000021,
    2,
  ]);
});

Deno.test("a judge that fails on some answers leaves them unscored, and the report is written", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, isJudge }) => {
    if (!isJudge) return boxAnswer(prompt);
    return prompt.includes("box 1?") ? "Sorry." : prompt.includes("brass") ? "0" : "1";
  });
  const { verdict, facts } = await runAbTest({
    ...boxOptions(workspace, server, 40),
    judge: "llm",
  });
  assert.deepEqual([verdict.winner, verdict.versions.v2.unscored, verdict.versions.v2.mean], [
    "v2",
    1,
    1,
  ]);
  assert.match(
    facts.errors.join(),
    /2 answers got no faithfulness: the judge failed/,
  );
});

function openEnded(workspace, server, scorers) {
  return {
    ...boxOptions(workspace, server, 0),
    queries: Array.from({ length: 30 }, (_, n) => ({ question: `Where is order ${n}?` })),
    promptV1: "Be curt. {question}",
    promptV2: "Be kind. {question}",
    scorers,
  };
}
const curtOrKind = (prompt) => prompt.includes("kind") ? "Gladly!" : "Lost.";

Deno.test("a rubric decides with no context and no ground truth", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, isJudge }) =>
    isJudge ? `${+prompt.includes("Gladly!")}` : curtOrKind(prompt)
  );
  const { verdict } = await runAbTest(
    openEnded(workspace, server, { polite: { rubric: "Is it polite?" } }),
  );
  assert.deepEqual([verdict.metric, verdict.winner], ["polite", "v2"]);
});

Deno.test("pairwise finds the preferred version, and none if the judge always takes the first", async () => {
  const verdictOf = async (choose) => {
    using workspace = new Workspace();
    await using server = fakeServer(({ prompt, isJudge }) =>
      isJudge ? JSON.stringify({ reason: "Because.", winner: choose(prompt) }) : curtOrKind(prompt)
    );
    const { verdict } = await runAbTest(
      openEnded(workspace, server, { liked: { pairwise: "Which helps?" } }),
    );
    assert.equal(server.requests.length, 60 + 60);
    return verdict;
  };
  const fair = await verdictOf((prompt) =>
    prompt.indexOf("Gladly!") < prompt.indexOf("Lost.") ? "A" : "B"
  );
  assert.equal(fair.winner, "v2");
  const biased = await verdictOf(() => "A");
  assert.deepEqual([biased.winner, biased.versions.v1.columns.liked_disagreed.mean], [null, 1]);
});

Deno.test("a function scorer, in a file or in the library, decides in its own range and direction", async () => {
  using workspace = new Workspace({ "length.ts": "export default ({ answer }) => answer.length;" });
  await using server = fakeServer(({ prompt }) => curtOrKind(prompt));
  for (const code of [workspace.path("length.ts"), ({ answer }) => answer.length]) {
    const scorers = { length: { function: code, range: "4:8", lowerIsBetter: true } };
    const { verdict } = await runAbTest(openEnded(workspace, server, scorers));
    assert.deepEqual([verdict.winner, verdict.range, verdict.versions.v2.mean], ["v1", [4, 8], 7]);
  }
});

const LABELLED = Array.from({ length: 40 }, (_, n) => ({
  id: `${n >> 1}`,
  version: n % 2 ? "new" : "old",
  question: `What is in box ${n >> 1}?`,
  context: `Box ${n >> 1} holds nails.`,
  answer: n % 2 ? `Box ${n >> 1} holds nails.` : "Seven purple herons from Peru.",
  faithful: n % 2,
  ticket: `T-${n}`,
}));

Deno.test("answers made elsewhere are scored with their columns kept, and can be analysed", async () => {
  using workspace = new Workspace({ "answers.json": LABELLED });
  const out = workspace.path("out");
  await judge({ results: workspace.path("answers.json"), judge: "lexical", out, quiet: true });
  assert.match(workspace.read("out/results_with_metrics.csv"), /ticket.*faithfulness[^]*T-39/);
  assert.equal((await analyze({ out })).verdict.winner, "new");
});

Deno.test("calibrate measures a judge against labels, and refuses labels that are not 0 or 1", async () => {
  using workspace = new Workspace();
  const options = { judge: "lexical", out: workspace.path("out"), quiet: true };
  const { auc, kappa, answers } = await calibrate({
    ...options,
    results: [...LABELLED, { ...LABELLED[0], faithful: null }],
  });
  assert.deepEqual([auc.value, kappa.value, answers], [1, 1, 40]);
  await assert.rejects(
    calibrate({ ...options, results: [{ ...LABELLED[0], faithful: 3 }] }),
    /id 0: faithful is 3/,
  );
});

Deno.test("a judge that is never readable is given up on, and the report is written", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ isJudge }) => isJudge ? "Looks fine." : "Brass.");
  const { verdict } = await runAbTest({ ...boxOptions(workspace, server, 300), judge: "llm" });
  assert.deepEqual([verdict.outcome, verdict.versions.v1.unscored], ["inconclusive", 300]);
  assert.ok(server.requests.filter(({ isJudge }) => isJudge).length < 200);
});

Deno.test("among three versions, pairwise compares each challenger with the baseline", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, isJudge }) => {
    if (!isJudge) return prompt.startsWith("Be rude") ? "Go away." : curtOrKind(prompt);
    const [a, b] = prompt.split("<answer_A>")[1].split("<answer_B>")
      .map((text) => ["Go away.", "Lost.", "Gladly!"].findIndex((answer) => text.includes(answer)));
    return JSON.stringify({ winner: a > b ? "A" : "B" });
  });
  const { verdict } = await runAbTest({
    ...openEnded(workspace, server, { liked: { pairwise: "Which helps?" } }),
    versions: { v1: { prompt: "-" }, v2: { prompt: "-" }, rude: { prompt: "Be rude. {question}" } },
  });
  assert.deepEqual(verdict.comparisons.map(({ difference }) => difference), [0.5, -0.5]);
  assert.deepEqual([verdict.winner, verdict.metrics[0].method], ["v2", "pairwise"]);
});

Deno.test("analyze never takes the scores of another scorer, or costs at other prices", async () => {
  using workspace = new Workspace({ "s.ts": "export default ({ answer }) => answer === 'Lost.';" });
  await using server = fakeServer(({ prompt }) => curtOrKind(prompt));
  const options = openEnded(workspace, server, { s: { function: workspace.path("s.ts") } });
  const first = await judge(await run(options));
  const second = await judge(first, {
    scorers: { s: { function: ({ answer }) => answer !== "Lost." } },
  });
  assert.equal((await analyze(first)).verdict.winner, "v1");
  assert.equal((await analyze(second)).verdict.winner, "v2");
  for (const row of second) row.s = 1;
  assert.equal((await analyze(second)).verdict.outcome, "tie");

  await runAbTest(options);
  await assert.rejects(
    analyze({ ...options, prices: { "gpt-4o-mini": { input: 9, output: 9 } } }),
    /Do run and judge/,
  );
  workspace.write("s.ts", "export default () => 0;");
  await assert.rejects(analyze(options), /Do judge first/);
});

Deno.test("answers keep their context and their group when they are judged apart from their run", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const options = { judge: "lexical", out: workspace.path("other"), quiet: true };
  await run(boxOptions(workspace, server, 40));
  const rejudged = await judge({ ...options, results: workspace.path("out/raw_results.csv") });
  assert.equal(rejudged[1].faithfulness, 1);

  const queries = boxQueries(40).map((query, n) => ({ ...query, group: `g${n % 4}` }));
  const results = rejudged.map(({ query_id, version, answer }) => ({ query_id, version, answer }));
  await judge({ ...options, results, queries });
  const { verdict } = await analyze({ out: options.out });
  assert.deepEqual([verdict.units, verdict.outcome], [4, "inconclusive"]);
});

Deno.test("--match json on a stored run reads a list as one ground truth", async () => {
  using workspace = new Workspace({ "q.json": [{ question: "Which?", ground_truth: ["a", "b"] }] });
  await using server = fakeServer(() => '["a", "b"]');
  const { queries: _queries, ...options } = boxOptions(workspace, server, 0);
  await run({
    ...options,
    queriesFile: workspace.path("q.json"),
    promptV1: "{question}",
    promptV2: "{question}",
  });
  const stored = { out: options.out, match: "json", quiet: true };
  await assert.rejects(judge(stored), /Do run first/);
  assert.equal((await judge(await run(stored)))[0].correctness, 1);
  assert.equal(server.requests.length, 2);
});

Deno.test("the verdict tells of a scorer that failed, although it does not decide", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const scorers = { broken: { function: () => Promise.reject(new Error("no index")) } };
  const { facts } = await runAbTest({ ...boxOptions(workspace, server, 3), scorers });
  assert.deepEqual(facts.errors, ["6 answers got no broken: the function threw: no index."]);
});
