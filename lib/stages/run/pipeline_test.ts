import assert from "node:assert/strict";
import { analyze, assignVersion, decide, judge, noise, plan, run, runAbTest } from "../../mod.ts";
import { completion, failure, fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, boxQueries, Workspace } from "../../testing/workspace.ts";

const answerAndJudge = ({ prompt, isJudge }) =>
  isJudge ? `${+!prompt.includes("brass")}` : boxAnswer(prompt);

Deno.test("rounds are separate calls with seeds of their own, and a rerun replays them", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(() => "abcdef"[server.requests.length - 1]);
  const options = {
    ...boxOptions(workspace, server, 1),
    promptV1: "{question}",
    promptV2: "{question}",
    rounds: 3,
  };
  const first = await run(options);
  assert.equal(first.map((row) => row.answer).sort().join(""), "abcdef");
  assert.equal(new Set(server.requests.map(({ body }) => body.seed)).size, 6);
  assert.deepEqual(await run(options), first);
  assert.equal(server.requests.length, 6);
});

Deno.test("only what has changed is paid for again", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(answerAndJudge);
  const options = boxOptions(workspace, server, 4);
  const callsFor = async (changes) => {
    server.requests.length = 0;
    await run({ ...options, ...changes });
    return server.requests.length;
  };
  const withFirst = (change) => boxQueries(4).with(0, { ...boxQueries(1)[0], ...change });
  assert.equal(await callsFor({}), 8);
  assert.equal(await callsFor({ rounds: 2 }), 8);
  assert.equal(await callsFor({ queries: boxQueries(5).reverse() }), 2);
  assert.equal(await callsFor({ queries: withFirst({ context: "New." }) }), 2);
  assert.equal(await callsFor({ queries: withFirst({ ground_truth: "1" }) }), 0);
  assert.equal(await callsFor({ promptV2: "Read. {question}" }), 4);
  for (
    const change of [{ model: "o" }, { temperature: 1 }, { maxTokens: 9 }, { seed: 1 }, {
      params: { top_p: 1 },
    }]
  ) {
    assert.equal(await callsFor(change), 8, JSON.stringify(change));
  }
  assert.equal(
    await callsFor({ concurrency: 1, prices: { "gpt-4o-mini": { input: 1, output: 1 } } }),
    0,
  );
});

Deno.test("--fresh asks again and keeps the earlier answers, and a failed one hides nothing", async () => {
  using workspace = new Workspace();
  let reply = () => "Earlier.";
  await using server = fakeServer(() => reply());
  const options = boxOptions(workspace, server, 1);
  await run(options);
  reply = () => failure(401, { message: "No." });
  await assert.rejects(run({ ...options, fresh: true }), /refused the key/);
  assert.equal((await run(options))[0].answer, "Earlier.");
  reply = () => "Later.";
  await run({ ...options, fresh: true });
  reply = () => "Never.";
  assert.equal((await run(options))[0].answer, "Later.");
  assert.match(workspace.read("out/journal.sqlite"), /Earlier\./);
});

Deno.test("neither version is always asked first", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(answerAndJudge);
  await run({ ...boxOptions(workspace, server, 100), concurrency: 1 });
  const firsts = server.requests.filter((_, index) => index % 2 === 0);
  const baselineFirst = firsts.filter(({ prompt }) => prompt.startsWith("Guess")).length;
  assert.ok(baselineFirst > 35 && baselineFirst < 65, `${baselineFirst}`);
});

Deno.test("a cache discount does not make a version the cheaper one", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => {
    const isLonger = prompt.startsWith("Read");
    const usage = {
      prompt_tokens: isLonger ? 2200 : 2000,
      completion_tokens: 1,
      prompt_tokens_details: { cached_tokens: isLonger ? 2000 : 0 },
    };
    return completion("Nails.", { usage });
  });
  const { verdict } = await runAbTest(boxOptions(workspace, server, 30));
  assert.ok(verdict.versions.v2.cost < verdict.versions.v1.cost);
  assert.deepEqual([verdict.outcome, verdict.recommended], ["tie", "v1"]);
});

Deno.test("the split sends each query to the version of its hash", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(answerAndJudge);
  const rows = await run({ ...boxOptions(workspace, server, 30), design: "split" });
  assert.deepEqual(
    rows.map((row) => row.version),
    boxQueries(30).map(({ id }) => assignVersion(id)),
  );
});

Deno.test("the stages one by one, all at once and decide agree, and judging overlaps answering", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(answerAndJudge);
  const options = { ...boxOptions(workspace, server, 60), judge: "llm" };
  const whole = await runAbTest(options);
  const kinds = server.requests.map(({ isJudge }) => isJudge);
  assert.ok(kinds.indexOf(true) < kinds.lastIndexOf(false));

  const scored = await judge(await run(options));
  assert.deepEqual((await analyze(scored)).verdict, whole.verdict);
  assert.deepEqual(decide(scored).comparisons, whole.verdict.comparisons);
  const imported = await analyze({
    results: workspace.path("out/results_with_metrics.csv"),
    out: workspace.path("other"),
  });
  assert.deepEqual(imported.verdict.comparisons, whole.verdict.comparisons);
  assert.equal((await analyze(scored, { rule: "classic" })).verdict.rule, "classic");
  assert.equal(server.requests.length, kinds.length);
  await assert.rejects(analyze({ ...options, judge: "lexical" }), /no scores for these settings/);
  await assert.rejects(judge({ ...options, rounds: 2 }), /no answers for these settings/);
});

Deno.test("--early-stop stops the calls, the judge's too, and analyze keeps its look", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(answerAndJudge);
  const options = {
    ...boxOptions(workspace, server, 400),
    judge: "llm",
    match: "offline",
    earlyStop: true,
    rounds: undefined,
  };
  const { verdict, facts } = await runAbTest(options);
  assert.deepEqual([verdict.winner, verdict.queries, verdict.look.number], ["v2", 40, 1]);
  assert.equal(server.requests.filter(({ isJudge }) => !isJudge).length, 80);
  assert.ok(server.requests.length <= 160);
  assert.match(
    facts.notes[0],
    /after 40 of 400 queries.*90% of the calls: 720 answers.*about \$0\.0/,
  );
  assert.deepEqual((await analyze({ out: options.out })).verdict, verdict);
  assert.ok(Math.abs(verdict.comparisons[0].alpha - 0.0005) < 1e-6);
});

Deno.test("--budget is never exceeded, stops with whole pairs, and goes on when it is raised", async () => {
  using workspace = new Workspace();
  let billed = 0;
  // Every reply is as dear as it may be, and some of the judge's are wasted.
  await using server = fakeServer((seen) => {
    const usage = { prompt_tokens: seen.prompt.length, completion_tokens: seen.body.max_tokens };
    billed += (usage.prompt_tokens + usage.completion_tokens) / 1e6;
    const isWasted = seen.isJudge && server.requests.length % 7 === 0;
    return completion(isWasted ? "Hmm." : answerAndJudge(seen), { usage });
  });
  const prices = { "gpt-4o-mini": { input: 1, output: 1 } };
  const options = {
    ...boxOptions(workspace, server, 60),
    judge: "llm",
    match: "offline",
    prices,
    concurrency: 64,
  };
  let reached = 0;
  for (const budget of [0.03, 0.03, 0.1]) {
    const { verdict, incomplete } = await runAbTest({ ...options, budget });
    assert.ok(billed <= budget && billed > 0.8 * budget, `${billed} of ${budget}`);
    assert.match(incomplete, /Raise --budget/);
    assert.equal(verdict.versions.v1.answers, verdict.versions.v2.answers);
    assert.ok(verdict.queries >= Math.max(5, reached));
    reached = verdict.queries;
  }
  assert.equal((await runAbTest({ ...options, budget: 1 })).incomplete, null);
  assert.equal(server.requests.filter(({ isJudge }) => !isJudge).length, 120);
});

Deno.test("a budget that cannot be kept, or that buys nothing, makes no call", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(answerAndJudge);
  const options = boxOptions(workspace, server, 5);
  await assert.rejects(
    run({ ...options, model: "unlisted", budget: 1 }),
    /needs the price of unlisted/,
  );
  await assert.rejects(run({ ...options, budget: 1e-9 }), /allowed 0 of 5 queries/);
  assert.equal(server.requests.length, 0);
});

Deno.test("an early-stopping run that its budget ends is judged as its last look", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ body }) =>
    completion(body.seed % 2 ? "Nails." : "Brass screws.", {
      usage: { prompt_tokens: 1, completion_tokens: 100 },
    })
  );
  const { verdict } = await runAbTest({
    ...boxOptions(workspace, server, 200),
    ...{ earlyStop: true, maxTokens: 100, budget: 2 * 30 * 0.0001 },
    prices: { "gpt-4o-mini": { input: 0, output: 1 } },
  });
  assert.deepEqual([verdict.queries, verdict.look], [20, {
    number: 1,
    plannedUnits: 200,
    stopped: "budget",
  }]);
});

Deno.test("noise compares temperatures and set sizes, and gives a line for the README", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, body }) =>
    body.temperature > 0 && body.seed % 2 ? "Brass." : boxAnswer(`Read. ${prompt}`)
  );
  const options = { ...boxOptions(workspace, server, 50), metric: "correctness", rounds: 4 };
  const report = await noise(options, { temperatures: [1, 0], sizes: [20, 40] });
  const [hot, hotSmall, cold] = report.runs;
  assert.deepEqual(report.runs.map((run) => [run.temperature, run.units]), [[1, 40], [1, 20], [
    0,
    40,
  ], [0, 20]]);
  assert.ok(hot.floor > 0 && cold.floor === 0 && hotSmall.bar > hot.bar && hot.bar > cold.bar);
  assert.ok(server.requests.every(({ prompt }) => prompt.startsWith("Guess")));
  assert.match(
    workspace.read("out/noise/noise.md"),
    /A change must move correctness by more than 0\.\d+ to count/,
  );
});

Deno.test("plan spends nothing, and is sharper with a pilot", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(`Read. ${prompt}`));
  const options = boxOptions(workspace, server, 100);
  const assumed = await plan(options, { gain: 0.1 });
  assert.equal(server.requests.length, 0);
  assert.ok(assumed.needs[0].queries > 100 && assumed.smallestGain > 0.1 && assumed.likelyCost > 0);
  await judge(await run({ ...options, queries: boxQueries(30) }));
  const measured = await plan(options, { gain: 0.1, pilot: options.out });
  assert.ok(measured.needs[0].queries < 100 && measured.likelyCost < assumed.likelyCost);
});
