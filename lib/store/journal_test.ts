import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { analyze, history, plan, run, runAbTest } from "../mod.ts";
import { Journal } from "./journal.ts";
import { seededRandom } from "../stats/random.ts";
import { completion, failure, fakeServer } from "../testing/server.ts";
import {
  BOX_PROMPTS,
  boxAnswer,
  boxOptions,
  boxQueries,
  exitOf,
  Workspace,
} from "../testing/workspace.ts";

function experimentIn(workspace, server, queries, settings = {}) {
  workspace.write("q.json", boxQueries(queries));
  const common = {
    queriesFile: "q.json",
    model: "gpt-4o-mini",
    baseUrl: server.url,
    judge: "lexical",
  };
  workspace.write("s.yaml", { ...BOX_PROMPTS, ...common, rounds: 1, ...settings });
  return ["s.yaml", "--out", "out"];
}

const never = () => new Promise((resolve) => Deno.unrefTimer(setTimeout(resolve, 7000, "late")));

// An interrupt waits for the call under way, and a kill loses it.
for (const [signal, left] of [["SIGKILL", 4], ["SIGINT", 3]]) {
  Deno.test(`of 10 calls, ${signal} after 7 with one failed leaves ${left} to make`, async () => {
    using workspace = new Workspace();
    await using server = fakeServer(({ prompt }) => {
      if (server.requests.length === 3) return failure(400, { message: "Not this one." });
      if (server.requests.length !== 8) return boxAnswer(prompt);
      process.kill(signal);
      return signal === "SIGKILL" ? never() : delay(500, "late");
    });
    const args = ["run", ...experimentIn(workspace, server, 5, { concurrency: 1 })];
    const process = workspace.spawn(args);
    const stopped = await exitOf(process);
    if (signal === "SIGINT") {
      assert.deepEqual([stopped.code, /Interrupted/.test(stopped.stderr)], [1, true]);
    }
    assert.equal((await workspace.ab(args)).code, 0);
    assert.equal(server.requests.length, 8 + left);
    assert.equal(workspace.read("out/raw_results.csv").match(/^q\d,v\d,\w/gm).length, 10);
  });
}

Deno.test("10,000 calls, a quarter of them faulty, survive 20 kills with the rows of a clean run", async () => {
  const [CALLS, KILLS, CONCURRENCY] = [10_000, 20, 32];
  const random = seededRandom(1);
  const faults = [
    () => failure(429, { message: "Slow down." }, { "retry-after-ms": "1" }),
    () => failure(500, { message: "Oops." }, { "retry-after-ms": "1" }),
    () => failure(503, { message: "Busy." }, { "retry-after-ms": "1" }),
    () => new Response("<html>Gateway</html>"),
    () => ({ error: { code: 502, message: "Upstream." } }),
    () => completion(null),
  ];
  let [faultRate, answered, killAt, process] = [0, 0, Infinity];
  await using server = fakeServer(({ prompt, body }) => {
    server.requests.length = 0;
    if (random() < faultRate) return faults[Math.floor(random() * faults.length)]();
    if (++answered === killAt) process.kill("SIGKILL");
    return `${boxAnswer(prompt)} #${body.seed}`;
  });
  using clean = new Workspace();
  using stormy = new Workspace();
  const settings = { concurrency: CONCURRENCY, quiet: true };
  await clean.ab(experimentIn(clean, server, CALLS / 2, settings));

  [faultRate, answered] = [0.25, 0];
  const args = experimentIn(stormy, server, CALLS / 2, settings);
  for (let kill = 0; kill < KILLS; kill++) {
    killAt = answered + 1 + Math.floor(random() * 700);
    process = stormy.spawn(args);
    assert.equal((await exitOf(process)).code, 137);
  }
  killAt = Infinity;
  // A call may have met a fault at every attempt; the next run asks for it again.
  do await stormy.ab(args); while (
    !JSON.parse(stormy.read("out/verdict.json")).notes.every((note) => !/failed/.test(note))
  );

  const withoutTimes = (workspace) =>
    workspace.read("out/results_with_metrics.csv").replace(
      /[\d.]+,1,stop|\d{4}-[\d-]+T[\d:.]+Z/g,
      "",
    );
  assert.equal(withoutTimes(stormy), withoutTimes(clean));
  assert.ok(answered <= CALLS + KILLS * CONCURRENCY, `${answered} answers`);
});

Deno.test("an early-stopping run that is killed goes on to the same look", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => {
    if (server.requests.length === 50) process.kill("SIGKILL");
    return boxAnswer(prompt);
  });
  const args = experimentIn(workspace, server, 400, {
    earlyStop: true,
    concurrency: 1,
    json: true,
  });
  const process = workspace.spawn(args);
  await exitOf(process);
  const { winner, queries } = JSON.parse((await workspace.ab(args)).stdout);
  assert.deepEqual([winner, queries, server.requests.length], ["v2", 40, 80 + 1]);
});

Deno.test("a second run on one folder is refused, and the first ends whole", async () => {
  using workspace = new Workspace();
  const [reached, release] = [Promise.withResolvers(), Promise.withResolvers()];
  await using server = fakeServer(() => (reached.resolve(), release.promise));
  const args = experimentIn(workspace, server, 2);
  const first = workspace.ab(args);
  await reached.promise;
  const second = await workspace.ab(args);
  assert.deepEqual([second.code, /Another run is using/.test(second.stderr)], [1, true]);
  release.resolve("Nails.");
  assert.equal((await first).code, 0);
  assert.equal(server.requests.length, 4);
});

Deno.test("a journal that cannot grow stops the run, and what it holds is not paid for again", async () => {
  using workspace = new Workspace();
  // The answers outgrow the limit, however often a checkpoint empties the log.
  await using server = fakeServer(({ prompt }) => `${boxAnswer(prompt)} ${"So. ".repeat(600)}`);
  const args = experimentIn(workspace, server, 200, { concurrency: 2 });
  const cli = `${import.meta.dirname}/../cli.ts`;
  // A limit on a file's size fails a write as a full disk does, and needs no privileges.
  const full = await exitOf(new Deno.Command("bash", {
    args: [
      "-c",
      `trap '' XFSZ; ulimit -f 500; exec "$@"`,
      "-",
      Deno.execPath(),
      "run",
      "-A",
      "--no-code-cache",
      cli,
      ...args,
    ],
    ...{ cwd: workspace.folder, stdout: "piped", stderr: "piped" },
  }).spawn());
  assert.deepEqual([full.code, /error: Cannot write .*journal\.sqlite/.test(full.stderr)], [
    1,
    true,
  ], full.stderr);
  assert.ok(server.requests.length > 10);
  assert.equal((await workspace.ab(args)).code, 0);
  assert.ok(server.requests.length <= 400 + 4, `${server.requests.length}`);
});

Deno.test("a journal from a newer release, or another program's file, is refused and left alone", async () => {
  using workspace = new Workspace({ "other/journal.sqlite": "Dear diary, ".repeat(100) });
  await using server = fakeServer(() => "Nails.");
  const options = boxOptions(workspace, server, 1);
  await run(options);
  const database = new DatabaseSync(workspace.path("out/journal.sqlite"));
  database.exec("PRAGMA user_version = 99");
  database.close();
  const before = workspace.read("out/journal.sqlite");
  await assert.rejects(run(options), /newer promptab \(format 99/);
  assert.equal(workspace.read("out/journal.sqlite"), before);
  await assert.rejects(run({ ...options, out: workspace.path("other") }), /not a promptab journal/);
});

// Never rewrite this fixture: it stands for what users have stored. Its server no longer exists,
// so a change to the calls' keys fails here too.
Deno.test("a journal of format 1 opens, and replays every call", async () => {
  using workspace = new Workspace();
  const out = workspace.folder;
  Deno.copyFileSync(
    `${import.meta.dirname}/testdata/journal_1.sqlite`,
    workspace.path("journal.sqlite"),
  );
  const { verdict } = await analyze({ out });
  assert.deepEqual([verdict.winner, verdict.queries, verdict.versions.v1.mean], ["v2", 12, 0.25]);
  const { code, stderr } = await workspace.ab(["run", "--out", "."]);
  assert.deepEqual([code, /0 new calls · 24 replayed/.test(stderr)], [0, true], stderr);
  assert.equal((await history({ out })).tries.length, 1);
  assert.equal((await plan({ out })).reused.answers, 24);
});

Deno.test("a damaged call is asked again, and damaged rows are named and can be mended", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const options = boxOptions(workspace, server, 3);
  await runAbTest(options);
  const database = new DatabaseSync(workspace.path("out/journal.sqlite"));
  database.exec(
    `UPDATE calls SET entry = '{"rep' WHERE id = 1; UPDATE calls SET entry = '7' WHERE id = 2;
    UPDATE documents SET json = '[{' WHERE kind = 'rows'`,
  );
  database.close();
  await assert.rejects(analyze(options), { name: "InputError", message: /damaged in its rows/ });
  assert.equal((await runAbTest(options)).verdict.versions.v1.answers, 3);
  assert.equal(server.requests.length, 6 + 2);
});

Deno.test("the journal can be read while a run writes it", async () => {
  using workspace = new Workspace();
  const counts = [];
  await using server = fakeServer(() => {
    using journal = new Journal(workspace.path("out"), "read");
    counts.push(journal.acceptedSince({ answer: 0, judge: 0 }).length > 0);
    return "Nails.";
  });
  await workspace.ab(["run", ...experimentIn(workspace, server, 1, { concurrency: 1 })]);
  assert.deepEqual(counts, [false, true]);
});

Deno.test("a default folder of format 1 keeps its model, its match and what did not apply", async () => {
  const out = "outputs/q-ec300498";
  const rows = boxQueries(10).map(({ question, context, ground_truth }, n) =>
    [question, n % 5 ? context : "", n % 7 ? ground_truth : "", "x"].join()
  );
  using workspace = new Workspace({
    "q.csv": ["question,context,ground_truth,note", ...rows].join("\n"),
    [`${out}/.keep`]: "",
  });
  Deno.copyFileSync(
    `${import.meta.dirname}/testdata/journal_1_defaults.sqlite`,
    workspace.path(`${out}/journal.sqlite`),
  );
  const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: "http://127.0.0.1:8811/v1" };
  const flags = [
    ...["--queries-file", "q.csv", "--rounds", "1", "--judge", "lexical"],
    ...["--prompt-v1", "Guess. {context} {question}", "--prompt-v2", "Quote. {context} {question}"],
  ];
  const verdictOf = async (args) =>
    JSON.parse((await workspace.ab(["analyze", ...args, "--json"], env)).stdout);
  const { v1 } = (await verdictOf(flags)).versions;
  assert.deepEqual([v1.notApplicable, v1.unscored], [2, 0]);
  assert.equal((await verdictOf(["--out", out])).lowerIsBetter, true);
  assert.equal((await verdictOf(["--out", out, "--metric", "correctness"])).lowerIsBetter, false);
  assert.match((await workspace.ab(flags, env)).stderr, /gpt-4o-mini[^]*0 new calls · 20 replayed/);
});

Deno.test("a journal of format 2 and its try open whole", async () => {
  using workspace = new Workspace({ "tries/.keep": "" });
  const out = workspace.folder;
  const stored = {
    "journal_2.sqlite": "journal.sqlite",
    "try_1.json": "tries/1-1.json",
    "try_1.csv": "tries/1-1.csv",
  };
  for (const [from, to] of Object.entries(stored)) {
    Deno.copyFileSync(`${import.meta.dirname}/testdata/${from}`, workspace.path(to));
  }
  assert.equal((await history({ out })).tries.length, 1);
  const { queries, versions } = (await analyze({ out })).verdict;
  assert.deepEqual([queries, versions.v1.mean, versions.v2.mean], [8, 0.75, 0.625]);
  const { stderr } = await workspace.ab(["run", "--out", "."], { OPENAI_API_KEY: "key" });
  assert.match(stderr, / 0 new calls · 16 replayed/);
});
