import assert from "node:assert/strict";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { analyze, calibrate, label, prep, run, runAbTest } from "../../mod.ts";
import { Journal } from "../../store/journal.ts";
import { fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, boxQueries, exitOf, Workspace } from "../../testing/workspace.ts";
import {
  isRight,
  labelAt,
  misjudged,
  partsOf,
  post,
  ticketOptions,
  tickets,
  viewAt,
} from "./testdata/labeller.ts";

const until = (count) => (view) => view.labelled >= count;
const questionOf = ({ card }) => partsOf(card).question;

Deno.test("the page is blind, with shuffled sides, until the labels settle it", async () => {
  using workspace = new Workspace();
  const options = { results: misjudged(100), out: workspace.path("out") };
  assert.equal((await analyze(options)).verdict.winner, "bluffer");
  await using page = await label(options);
  const { shown, view } = await labelAt(page.url, isRight);
  assert.doesNotMatch(JSON.stringify(shown), /careful|bluffer|"q\d|correctness/);
  const bluffsFirst = shown.filter(({ card }) => card.items[0].answers[0].startsWith("Surely"));
  assert.ok(Math.abs(bluffsFirst.length / shown.length - 0.5) < 0.3);
  assert.notEqual(questionOf(shown[0]), "How many nails are in box 0?");
  assert.ok(view.labelled >= 20 && view.labelled < 100);
  assert.equal((await page.close()).verdict.winner, "careful");
  const { verdict } = await analyze({ ...options, baseline: "bluffer", require: "win" });
  assert.deepEqual([verdict.labels.queries, verdict.gate.passed], [view.labelled, true]);
});

Deno.test("a label serves the same answer under any id, name and seed, and no other", async () => {
  using workspace = new Workspace();
  const [results, out] = [misjudged(60), workspace.path("out")];
  await using page = await label({ results, out });
  const { shown } = await labelAt(page.url, isRight, until(30));
  const labelledIn = async (results, more) => {
    await using page = await label({ results, out, ...more });
    return page.labelled;
  };
  const renamed = results.map((row) => (
    { ...row, query_id: `${row.query_id}x`, version: row.version.toUpperCase() }
  )).reverse();
  assert.equal(await labelledIn(renamed, { seed: 7 }), 30);
  assert.equal(await labelledIn(results, { out: workspace.path("other") }), 0);
  assert.equal(await labelledIn(results, { metric: "preference" }), 0);

  const fourth = questionOf(shown.find(({ labelled }) => labelled === 3));
  const edited = (change) =>
    results.map((row) => row.question === fourth ? { ...row, ...change } : row);
  assert.equal(await labelledIn(edited({ ground_truth: "8" })), 3);
  const { verdict, facts } = await analyze({ results: edited({ answer: "Nine." }), out });
  assert.equal(verdict.labels.queries, 3);
  assert.match(facts.notes.join(), /52 labels will count once/);
  await using again = await label({ results: edited({ answer: "Nine." }), out });
  assert.equal((await labelAt(again.url, isRight, until(4))).shown.length, 1);
  assert.equal(again.labelled, 30);
});

Deno.test("one round is labelled, beside a run and through --fresh, for calibrate too", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, isJudge }) =>
    isJudge ? `${+/Box \d+ holds/.test(prompt.split("<answer>")[1])}` : boxAnswer(prompt)
  );
  const options = {
    ...boxOptions(workspace, server, 24),
    ...{ rounds: 2, metric: "sure", scorers: { sure: { rubric: "Is it sure?" } } },
  };
  const { out, facts } = await runAbTest(options);
  assert.equal(facts.labelCommand, `deno task ab label --out ${out}`);
  await assert.rejects(calibrate({ out }), /Give them with: .* label --out/);
  await using page = await label({ out });
  const isSure = ([answer]) => +!answer.includes("Perhaps");
  const first = await labelAt(page.url, isSure, until(5));
  assert.equal(first.view.card.asks, "Is it sure?");
  await runAbTest({ ...options, fresh: true });
  using _writer = new Journal(out);
  const rest = await labelAt(page.url, isSure, until(24));
  // The versions agree on every fourth box.
  assert.equal(first.shown.length + rest.shown.length, 48 - 6);
  assert.equal((await page.close()).verdict.labels.queries, 24);
  const { metric, answers, auc } = await calibrate({ out });
  assert.deepEqual([metric, answers, auc.value], ["sure", 42, 1]);
});

Deno.test("preference decides with no judge: for two versions, and for three", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) =>
    `<think>${prompt}</think>${prompt.split(" ")[0]}`
  );
  const options = {
    ...boxOptions(workspace, server, 0),
    ...{ promptV1: undefined, promptV2: undefined, judge: undefined },
    queries: boxQueries(30).map(({ question }) => ({ topic: question })),
  };
  const versionsOf = (...names) =>
    Object.fromEntries(names.map((name) => [name, { prompt: `${name} {topic}` }]));
  const ranks = ["poor", "fair", "good"];
  const prefer = ([a, b]) => +(ranks.indexOf(a) > ranks.indexOf(b));
  const two = { ...options, metric: "preference", versions: versionsOf("fair", "good") };
  await assert.rejects(prep({ ...two, earlyStop: true }), /cannot go by/);
  await run(two);
  assert.equal((await analyze(two)).verdict.outcome, "inconclusive");
  await using page = await label(two);
  const { shown } = await labelAt(page.url, prefer, until(30));
  assert.deepEqual([shown.length, shown[0].card.input[0].name], [30, "topic"]);
  assert.equal((await runAbTest(two)).verdict.winner, "good");

  const three = { ...two, versions: versionsOf("fair", "good", "poor") };
  await run(three);
  await using next = await label(three);
  assert.equal((await labelAt(next.url, prefer, until(30))).shown.length, 30);
  const { versions, winner } = (await next.close()).verdict;
  assert.deepEqual([winner, ...ranks.map((name) => versions[name].mean)], ["good", 0, 0.5, 1]);
});

Deno.test("answers alone can be labelled, and a judge then checked on them", async () => {
  using workspace = new Workspace();
  const results = misjudged(30).map(({ correctness: _, ...row }) => row);
  const options = { results, out: workspace.path("out"), quiet: true };
  await using page = await label(options);
  assert.equal((await labelAt(page.url, isRight)).shown[0].card.asks, "Is this answer correct?");
  const { verdict } = await analyze(options);
  assert.deepEqual([verdict.metric, verdict.winner], ["correctness", "careful"]);
  assert.equal((await calibrate(options)).auc.value, 1);
});

Deno.test("calibrate reads a column of labels on the metric's own scale", async () => {
  using workspace = new Workspace();
  const results = misjudged(10).map((row) => {
    const isCareful = row.version === "careful";
    return { ...row, stars: isCareful ? 2 : 4, stars_label: isCareful ? 5 : 1 };
  });
  const found = await calibrate({ results, metric: "stars", range: "1:5", out: workspace.folder });
  assert.deepEqual([found.answers, found.auc.value, found.balancedAccuracy.value], [20, 0, 0]);
});

Deno.test("a split is labelled evenly, by whole groups, and shows nothing of its version", async () => {
  using workspace = new Workspace();
  const results = misjudged(200).filter((_, at) => at % 2 === +(at % 40 >= 4)).map((
    { version, query_id, ...row },
    at,
  ) => ({ ...row, request_id: query_id, variant: version, user_id: `u${at >> 1}` }));
  const options = { results, out: workspace.path("out"), weights: "careful=1,bluffer=9" };
  await using page = await label(options);
  const { shown } = await labelAt(page.url, isRight, until(10));
  assert.doesNotMatch(JSON.stringify(shown), /careful|bluffer/);
  const bluffs = shown.filter(({ card }) => card.items[0].answers[0].startsWith("Surely"));
  assert.deepEqual([shown.length, bluffs.length], [20, 10]);
  await assert.rejects(label({ ...options, metric: "preference" }), /two versions to compare/);
  await assert.rejects(label({ ...options, metric: "correctness", range: "none" }), /cannot score/);
});

Deno.test("labels are taken only from the page, at its own address", async () => {
  using workspace = new Workspace();
  await using page = await label({ results: misjudged(8), out: workspace.path("out") });
  const { url } = page;
  const { origin, hostname } = new URL(url);
  const given = { key: (await viewAt(url)).card.items[0].key, label: { score: 1 } };
  const statusOf = async (reply) => (await (await reply).text(), (await reply).status);
  assert.equal(hostname, "127.0.0.1");
  assert.equal(await statusOf(fetch(`${origin}/wrong/view`)), 404);
  assert.equal(await statusOf(post(url, "label", given, {})), 403);
  assert.equal(await statusOf(post(url, "finish", {}, { origin: "http://site.example" })), 403);
  assert.equal(await statusOf(post(url, "label", { ...given, key: "other" })), 400);
  assert.equal(await statusOf(post(url, "label", { ...given, label: { score: 7 } })), 400);
  const rebound = await new Promise((resolve) =>
    request(`${url}view`, { headers: { host: "site.example" }, agent: false }, resolve).end()
  );
  assert.deepEqual([rebound.statusCode, /nails/.test(await text(rebound))], [403, false]);
  assert.equal((await viewAt(url)).card.items[0].given, null);
});

Deno.test("the command that a verdict names labels it, and a kill loses nothing", async () => {
  const lines = misjudged(40).map((row) => JSON.stringify(row)).join("\n");
  using workspace = new Workspace({ "my log.jsonl": lines });
  const flags = ["--results", "my log.jsonl", "--baseline", "careful"];
  const { facts } = await analyze({
    results: workspace.path("my log.jsonl"),
    out: workspace.folder,
  });
  assert.match(facts.labelCommand, / label --results '.*my log\.jsonl' --out \S+$/);
  async function session(isEnough, end) {
    const child = workspace.spawn(["label", ...flags, "--require", "win"]);
    const reader = child.stdout.getReader();
    const [url] = /http\S+/.exec(new TextDecoder().decode((await reader.read()).value));
    reader.releaseLock();
    const { shown } = await labelAt(url, isRight, isEnough);
    await end(child, url);
    return { from: shown[0].labelled, ...await exitOf(child) };
  }
  await session(until(3), (child) => child.kill("SIGKILL"));
  const early = await session(until(5), (child) => child.kill("SIGINT"));
  assert.equal(early.from, 3);
  assert.match(early.stdout, /Labelled so far: 5 of 40/);
  assert.doesNotMatch(early.stdout, /careful|bluffer/);
  const last = await session(undefined, async (_, url) => (await post(url, "finish", {})).text());
  assert.deepEqual([last.from, last.code], [5, 3]);
  assert.match(last.stdout, /careful/);
});

Deno.test("labels by preference answer the user's criterion, and correct its judge", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, isJudge }) => {
    if (!isJudge) return prompt.split(" ")[0];
    const winner = prompt.lastIndexOf("refund") < prompt.lastIndexOf("resend") ? "A" : "B";
    return JSON.stringify({ reason: "It pays.", winner });
  });
  const options = {
    ...ticketOptions(server, workspace.path("out")),
    queries: tickets(30).map(({ ground_truth: _, ...query }) => query),
    criterion: "Which reply suits {shop}?",
    match: undefined,
  };
  const judged = (await runAbTest(options)).verdict;
  assert.deepEqual([judged.metric, judged.winner], ["better", "old"]);
  await using page = await label({ out: options.out });
  const { shown } = await labelAt(page.url, ([first]) => +(first === "resend"));
  const { asks } = shown[0].card;
  const { ticket, shop } = partsOf(shown[0].card);
  assert.deepEqual([asks, shop], [`Which reply suits Shop ${ticket.match(/\d+/) % 4}?`, undefined]);
  const { metric, metrics, winner } = (await page.close()).verdict;
  assert.deepEqual([metric, metrics.length, winner], ["better", 1, "new"]);
  await using other = await label({ out: options.out, metric: "preference" });
  assert.equal(other.labelled, page.labelled);
  const { facts } = await runAbTest({ ...options, criterion: "Which reply is shorter?" });
  assert.match(facts.notes.join(), /\d+ stored labels cannot count/);
});

Deno.test("the column that decides a log is not shown as its input", async () => {
  using workspace = new Workspace();
  const results = misjudged(9).filter((_, at) => at % 4 % 3 === 0)
    .map(({ correctness: _, ...row }, at) => ({ ...row, helpful: at % 3 / 2, plan: `plan ${at}` }));
  await using page = await label({ results, metric: "helpful", out: workspace.path("out") });
  const { card } = await viewAt(page.url);
  assert.deepEqual(Object.keys(partsOf(card)), ["plan", "question", "ground_truth"]);
});
