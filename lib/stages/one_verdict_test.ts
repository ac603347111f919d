/** A metric means one thing, and a run is judged one way, whichever door it comes through. */
import assert from "node:assert/strict";
import { analyze, decide, judge, prep, run, runAbTest } from "../mod.ts";
import { seededRandom } from "../stats/random.ts";
import { fakeServer } from "../testing/server.ts";
import { BOX_PROMPTS, boxAnswer, boxOptions, boxQueries, Workspace } from "../testing/workspace.ts";

const SCORERS = {
  mentions_cost: { rubric: "Does it name the box?" },
  liked: { pairwise: "Which is clearer?" },
  words: { function: ({ answer }) => answer.split(" ").length, range: "0:20", lowerIsBetter: true },
};

function boxServer(seed = 1) {
  const random = seededRandom(seed);
  return fakeServer(({ prompt, isJudge }) => {
    if (!isJudge) return random() < 0.1 ? "Pass." : boxAnswer(prompt);
    const answer = prompt.split(/<answer(?:_A)?>/)[1].split("</")[0];
    const good = answer.includes("Box");
    return JSON.stringify({ score: +good, winner: good ? "A" : "B" });
  });
}

Deno.test("the same rows get one verdict through every door, on metrics of every kind", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  const queries = boxQueries(40).map((query, n) => ({
    ...query,
    category: `c${n % 2}`,
    ...n % 7 === 0 && { ground_truth: "" },
    ...n % 9 === 0 && { context: "" },
  }));
  const options = {
    ...boxOptions(workspace, server, 0),
    queries,
    scorers: SCORERS,
    abstentions: ["Pass"],
  };
  const elsewhere = { out: workspace.path("other"), quiet: true };
  const scored = await judge(await run(options));
  const rejudged = { ...elsewhere, out: workspace.path("rejudged") };
  const { judge: how, model, baseUrl, scorers, abstentions } = options;
  await judge({
    ...{ ...rejudged, judge: how, model, baseUrl, scorers, abstentions },
    results: workspace.path("out/raw_results.csv"),
  });

  const leaders = {};
  for (const metric of [undefined, "correctness", ...Object.keys(SCORERS), "abstained", "cost"]) {
    const { verdict } = await runAbTest(options, { metric });
    const results = workspace.path("out/results_with_metrics.csv");
    const others = [
      (await analyze(scored, { metric })).verdict,
      (await analyze({ out: options.out, metric })).verdict,
      (await analyze({ ...elsewhere, results, metric })).verdict,
      (await analyze({ ...rejudged, metric })).verdict,
      (await analyze(scored.map((row) => ({ ...row })), { ...elsewhere, metric })).verdict,
      decide(JSON.parse(JSON.stringify(scored)), { metric }),
    ];
    // Only a run knows its prompts' lengths, which break the last tie.
    const comparable = (each) => each.outcome === "tie" ? each.comparisons : each;
    for (const other of others) assert.deepEqual(comparable(other), comparable(verdict), metric);
    leaders[verdict.metric] = verdict.comparisons[0].standing;
  }
  assert.deepEqual([leaders.mentions_cost, leaders.words], ["better", "open"]);
  assert.equal(decide(scored, { metric: "words" }).lowerIsBetter, true);
});

Deno.test("--lower-is-better stays with its metric, and not with the folder", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const options = boxOptions(workspace, server, 30);
  const { out } = await runAbTest(options, { metric: "output_chars", lowerIsBetter: true });
  for (
    const [metric, isLower] of [["faithfulness", false], ["output_chars", true], [undefined, true]]
  ) {
    assert.equal((await analyze({ out, metric })).verdict.lowerIsBetter, isLower, metric);
  }
});

const answersOf = (answer) =>
  boxQueries(30).map(({ id, question, context }) => ({
    id,
    question,
    context,
    answer: answer(context),
  }));

Deno.test("analyze --results honours abstentions", async () => {
  using workspace = new Workspace();
  const results = [["v1", "Nails.", 0], ["v2", "Zilch.", 1]].flatMap((
    [version, answer, faithfulness],
  ) => answersOf(() => answer).map((row) => ({ ...row, version, faithfulness })));
  const options = { results, out: workspace.path("out") };
  assert.equal((await analyze(options)).verdict.recommended, "v2");
  assert.equal((await analyze(options, { abstentions: ["Zilch"] })).verdict.recommended, null);
});

Deno.test("several files of results are a version each, and none replaces an experiment", async () => {
  using workspace = new Workspace({
    "old.json": answersOf(() => "Seven purple herons."),
    "new.json": answersOf((context) => context),
  });
  const results = ["--results", "old.json", "--results", "new.json", "--judge", "lexical"];
  assert.equal((await workspace.ab(["judge", ...results, "--out", "both"])).code, 0);
  const { baseline, winner } = (await analyze({ out: workspace.path("both") })).verdict;
  assert.deepEqual([baseline, winner], ["old", "new"]);

  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  await runAbTest(boxOptions(workspace, server, 3));
  const before = workspace.read("out/results_with_metrics.csv");
  const { code, stdout } = await workspace.ab(["judge", ...results, "--out", "out", "--json"]);
  assert.deepEqual([code, JSON.parse(stdout).error.kind], [2, "input"]);
  assert.equal(workspace.read("out/results_with_metrics.csv"), before);
});

Deno.test("each experiment has its own .env, as the file is now", async () => {
  await using one = fakeServer(() => "One.");
  await using two = fakeServer(() => "Two.");
  // Even empty, they would win over the files.
  const cleared = ["OPENAI_API_KEY", "OPENAI_BASE_URL"];
  cleared.forEach((name) => Deno.env.delete(name));
  using _ = { [Symbol.dispose]: () => cleared.forEach((name) => Deno.env.set(name, "")) };
  const settings = { ...BOX_PROMPTS, queries: boxQueries(1), rounds: 1, out: "out", quiet: true };
  using workspace = new Workspace({ "one/s.yaml": settings, "two/s.yaml": settings });
  const keysOf = (
    { requests },
  ) => [...new Set(requests.splice(0).map(({ headers }) => headers.get("authorization")))];
  workspace.write("one/.env", `OPENAI_BASE_URL=${one.url}\nOPENAI_API_KEY=first`);
  workspace.write("two/.env", `OPENAI_BASE_URL=${two.url}\nOPENAI_API_KEY=misspelt`);
  await run(workspace.path("one/s.yaml"));
  const experiment = await prep(workspace.path("two/s.yaml"));
  workspace.write("two/.env", `OPENAI_BASE_URL=${two.url}\nOPENAI_API_KEY=second`);
  await run(experiment);
  assert.deepEqual([keysOf(one), keysOf(two)], [["Bearer first"], ["Bearer second"]]);
  assert.doesNotMatch(JSON.stringify(experiment) + Deno.inspect(experiment.settings), /misspelt/);
});

Deno.test("an edited prompt or query file is used, and an edited settings file is refused", async () => {
  await using server = fakeServer(({ prompt }) => prompt);
  const settings = {
    queriesFile: "q.json",
    promptV1: "a.txt",
    promptV2: "a.txt",
    baseUrl: server.url,
    rounds: 1,
    judge: "lexical",
    quiet: true,
  };
  using workspace = new Workspace({
    "s.yaml": settings,
    "q.json": boxQueries(1),
    "a.txt": "Old {id}",
  });
  const out = workspace.path("out");
  const experiment = await prep(workspace.path("s.yaml"), { out });
  await judge(await run(experiment));
  const answers = async (input) =>
    (await run(input, { quiet: true })).map(({ answer }) => answer).join();

  workspace.write("a.txt", "New {id}");
  assert.match((await analyze({ out })).facts.notes.join(), /before the edit to .*a\.txt/);
  assert.equal(await answers({ out }), "New q0,New q0");
  workspace.write("q.json", boxQueries(2).slice(1));
  assert.equal(await answers(experiment), "New q1,New q1");
  workspace.write("s.yaml", { ...settings, temperature: 1 });
  await assert.rejects(run({ out }), /s\.yaml has been edited/);
  for (const name of ["s.yaml", "q.json", "a.txt"]) Deno.removeSync(workspace.path(name));
  assert.equal(await answers({ out }), "New q1,New q1");
});

Deno.test("with no ids, a column that no prompt uses costs no call", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const options = boxOptions(workspace, server, 0);
  const queries = [...boxQueries(4), ...boxQueries(1)].map(({ id: _, ...query }) => query);
  for (const extra of [{}, { owner: "ops" }, { owner: "sales", category: "a" }, {}]) {
    await run({ ...options, queries: queries.map((query) => ({ ...query, ...extra })) });
  }
  assert.equal(server.requests.length, 10);
});

Deno.test("the summary names each model that answered", async () => {
  using workspace = new Workspace();
  const results = ["v1", "v2"].flatMap((version) =>
    boxQueries(6).map(({ id }, n) => ({
      id,
      version,
      score: 1,
      model: n < 2 ? "earlier" : "later",
    }))
  );
  await analyze({ results, out: workspace.path("out"), quiet: true });
  assert.match(
    workspace.read("out/ab_test_results.md"),
    /More than one model answered for v1: earlier \(2 answers\) and later \(4 answers\)/,
  );
});

Deno.test("the history holds no escape", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  await runAbTest({ ...boxOptions(workspace, server, 6), promptV2: "Read.\u001b[2J {question}" });
  assert.ok(!workspace.read("history.csv").includes("\u001b"));
});

Deno.test("the first file is the baseline, and the example never replaces judged results", async () => {
  const rowsOf = (version) =>
    boxQueries(5).map(({ id, ...query }) => ({ query_id: id, version, ...query, answer: "7" }));
  using workspace = new Workspace({ "a.json": rowsOf("old"), "b.json": rowsOf("new") });
  const out = workspace.path("out");
  const results = ["a.json", "b.json"].map((name) => workspace.path(name));
  await judge({ results, judge: "lexical", out, quiet: true });
  assert.equal((await analyze({ out })).verdict.baseline, "old");
  await assert.rejects(judge({ out }), /holds results that were made elsewhere/);
  await assert.rejects(run({ out }), /holds results that were made elsewhere/);
});

Deno.test("a check on no metric is refused before any call", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(() => "1");
  const options = { ...boxOptions(workspace, server, 3), checks: { corectness: { margin: 0.1 } } };
  await assert.rejects(run(options), /checks.corectness: there is no such metric/);
  const results = boxQueries(3).map((query) => ({ ...query, answer: "7" }));
  await assert.rejects(judge({ ...options, results, judge: "llm" }), /no such metric/);
  assert.equal(server.requests.length, 0);
});

Deno.test("files with no ids are not paired by place where their questions differ", async () => {
  const rows = boxQueries(5).map(({ id: _, ...query }) => ({ ...query, answer: "7" }));
  using workspace = new Workspace({ "a.json": rows, "b.json": rows, "c.json": rows.toReversed() });
  const judging = (...names) =>
    judge({
      results: names.map((name) => workspace.path(name)),
      ...{ judge: "lexical", out: workspace.path("out"), quiet: true },
    });
  assert.equal((await judging("a.json", "b.json")).length, 10);
  await assert.rejects(judging("a.json", "c.json"), /different questions as query 1/);
});

Deno.test("rows whose versions were renamed in place are results made elsewhere", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const rows = await judge(await run(boxOptions(workspace, server, 3)));
  for (const row of rows) row.version = { v1: "old", v2: "young" }[row.version];
  const { verdict } = await analyze(rows, { out: workspace.path("other") });
  assert.deepEqual(verdict.order, ["old", "young"]);
});
