import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { PACKAGE_ROOT } from "../../experiment/folders.ts";
import { analyze, history, judge, run, runAbTest } from "../../mod.ts";
import { completion, failure, fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, boxQueries, exitOf, Workspace } from "../../testing/workspace.ts";

const prompt = (start) => `${start} {context} {question}`;
const boxServer = (model = () => "m-1") =>
  fakeServer((seen) => completion(boxAnswer(seen.prompt), { model: model(seen) }));

/** Runs `edit` against the baseline in `out`, and gives the number of the try in its verdict. */
function trying(workspace, server, queries = 20) {
  return async (out, edit, changes = {}) => {
    const { verdict } = await runAbTest({
      ...boxOptions(workspace, server, queries),
      out: workspace.path(out),
      promptV2: prompt(edit),
      ...changes,
    });
    return verdict.tries.number;
  };
}

Deno.test("the count follows the queries to another name and past a new column", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  const tryNumber = trying(workspace, server);
  for (const edit of [1, 2, 3]) await tryNumber(`outputs/q-0000000${edit}`, `Edit ${edit}.`);
  server.requests.length = 0;
  assert.equal(await tryNumber("outputs/copy-00000003", "Edit 3."), 3);
  // One call shows which model serves.
  assert.equal(server.requests.length, 1);
  const queries = boxQueries(20).map((query) => ({ ...query, note: "x".repeat(99) }));
  assert.equal(await tryNumber("outputs/copy-00000004", "Edit 4.", { queries }), 4);
  assert.equal(await tryNumber("outputs/q-00000002", "Edit 2."), 2);
  const unseen = boxQueries(40).slice(20);
  assert.equal(await tryNumber("outputs/new-00000001", "Edit 1.", { queries: unseen }), 1);
});

Deno.test("a rerun that asks again is a new try, and a resumed one is not", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  const tryNumber = trying(workspace, server, 60);
  assert.equal(await tryNumber("out", "Edit.", { budget: 0.0012 }), 1);
  assert.ok(server.requests.length < 120);
  assert.equal(await tryNumber("out", "Edit.", { budget: 1 }), 1);
  // CI may keep the record, but not the journal.
  Deno.removeSync(workspace.path("out/journal.sqlite"));
  assert.equal(await tryNumber("out", "Edit."), 2);
  assert.equal(await tryNumber("out", "Edit."), 2);
});

Deno.test("tries that run at once count each other", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  const tryNumber = trying(workspace, server);
  const numbers = [1, 2, 3].map((edit) => tryNumber(`outputs/q-0000000${edit}`, `Edit ${edit}.`));
  assert.deepEqual((await Promise.all(numbers)).sort(), [1, 2, 3]);
});

Deno.test("git merges two people's records, and the count has the tries of both", async () => {
  using workspace = new Workspace({ ".gitignore": "*\n!*/\n!/outputs/q.tries/*\n" });
  await using server = boxServer();
  const tryNumber = trying(workspace, server);
  const git = async (...args) => {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    const command = new Deno.Command("git", {
      args: [...identity, ...args],
      cwd: workspace.folder,
    });
    const { success, stdout } = await command.output();
    assert.ok(success, new TextDecoder().decode(stdout));
  };
  await git("init", "-b", "main");
  for (const [edit, branch] of [[1, "base"], [2, "one"], [3, "other"]]) {
    await git("checkout", "-b", branch, ...edit > 1 ? ["base"] : []);
    await tryNumber(`outputs/q-0000000${edit}`, `Edit ${edit}.`);
    await history({ out: workspace.path("outputs/q-00000001") });
    await git("add", ".");
    await git("commit", "-m", "Try");
  }
  await git("merge", "one");
  assert.equal(await tryNumber("outputs/q-00000004", "Edit 4."), 4);
  assert.equal(await tryNumber("outputs/q-00000003", "Edit 3."), 3);
  const { tries } = await history({ out: workspace.path("outputs/q-00000001") });
  assert.deepEqual(
    tries.map(({ number, version }) => [number, version.prompt]),
    [1, 2, 3, 4].map((edit) => [edit, prompt(`Edit ${edit}.`)]),
  );
});

Deno.test("apps with no context: a win resets the count, and a new analysis is recorded", async () => {
  using workspace = new Workspace();
  const queries = boxQueries(30).map(({ context: _, ...query }) => query);
  const [old, out] = [{ function: () => "7" }, workspace.path("out")];
  const numbers = [];
  for (const answer of [() => "8", ({ ground_truth }) => ground_truth, () => "9"]) {
    const versions = { old, new: { function: answer } };
    numbers.push((await runAbTest({ queries, versions, out, quiet: true })).verdict.tries.number);
  }
  assert.deepEqual(numbers, [1, 2, 1]);
  const { verdict } = await analyze({ out, confidence: 0.8 });
  const { tries } = await history({ out });
  assert.deepEqual(tries[2].version.interval, verdict.comparisons[0].interval);
});

Deno.test("each try in one --out has the whole budget", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  const options = { ...boxOptions(workspace, server, 20), maxTokens: 10, budget: 0.0015 };
  const changes = [{}, { promptV1: prompt("A."), promptV2: prompt("B.") }, { seed: 1 }, {
    seed: 2,
  }];
  for (const change of changes) {
    assert.equal((await runAbTest({ ...options, ...change })).incomplete, null);
  }
  const { tries } = await history(options);
  assert.deepEqual(tries.map(({ paid }) => paid), Array(4).fill(0.00084));
});

Deno.test("a model that changes during a try leaves no answer of the one before", async () => {
  using workspace = new Workspace();
  await using server = boxServer(() => server.requests.length > 50 ? "m-2" : "m-1");
  const options = boxOptions(workspace, server, 20);
  await run(options);
  // The baseline is reused while the old model still serves.
  const rows = await run({ ...options, promptV2: prompt("Edit.") });
  assert.deepEqual([...new Set(rows.map(({ model }) => model))], ["m-2"]);
  assert.equal(server.requests.length, 40 + 20 + 20 + 10);
});

Deno.test("a router's several models are not taken for a change", async () => {
  using workspace = new Workspace();
  await using server = boxServer(({ prompt }) => /box \d*[05]\?/.test(prompt) ? "large" : "small");
  for (const queries of [40, 40, 50]) await run(boxOptions(workspace, server, queries));
  assert.equal(server.requests.length, 100);
});

Deno.test("after a kill, the journal's file alone holds the paid calls", async () => {
  using workspace = new Workspace({ "q.json": boxQueries(20), "copy/.keep": "" });
  await using server = fakeServer(async ({ prompt }) => {
    if (server.requests.length === 31) await delay(2000).then(() => process.kill("SIGKILL"));
    return boxAnswer(prompt);
  });
  const { queries: _, out: __, ...options } = boxOptions(workspace, server, 20);
  workspace.write("s.yaml", { ...options, queriesFile: "q.json", concurrency: 1 });
  const process = workspace.spawn(["s.yaml", "--out", "out"]);
  await exitOf(process);
  Deno.copyFileSync(workspace.path("out/journal.sqlite"), workspace.path("copy/journal.sqlite"));
  await run(workspace.path("s.yaml"), { out: workspace.path("copy") });
  assert.equal(server.requests.length, 31 + 10);
});

Deno.test("an answer is in the journal, each export and the record once, however often it is scored", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ body }) =>
    `<think>Hm.</think> ${"So ".repeat(40)}mark ${body.seed}.`
  );
  const queries = boxQueries(5).map((query) => ({ ...query, tone: `Tone of ${query.id}` }));
  const scoring = { judge: "reference", match: "keywords" };
  const options = {
    ...boxOptions(workspace, server, 5),
    ...scoring,
    queries,
    promptV2: prompt("{tone}"),
  };
  const [{ answer }] = await judge(await run(options));
  assert.match(answer, /^So .*\d\.$/);
  for (const confidence of [0.9, 0.8]) await analyze({ ...options, confidence });
  const record = readdirSync(workspace.path("out/tries")).filter((name) => name.endsWith(".jsonl"));
  const files = [
    "journal.sqlite",
    "raw_results.csv",
    "results_with_metrics.csv",
    `tries/${record}`,
  ];
  using database = new DatabaseSync(workspace.path("out/journal.sqlite"));
  database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  for (const file of files) {
    assert.equal(workspace.read(`out/${file}`).split(answer).length - 1, 1, file);
  }
  assert.match(workspace.read("out/results_with_metrics.csv"), /,tone\n[^]*,Tone of q4\n$/);
});

Deno.test("an edit to the notebooks' settings is refused by a later cell", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  cpSync(`${PACKAGE_ROOT}/lib`, workspace.path("lib"), { recursive: true });
  cpSync(`${PACKAGE_ROOT}/deno.json`, workspace.path("deno.json"));
  workspace.write("notebooks/settings.yaml", boxOptions(workspace, server, 2));
  workspace.write(
    "cells.ts",
    `import { prep, run } from "./lib/mod.ts";
    const experiment = await prep("notebooks/settings.yaml");
    Deno.writeTextFileSync("notebooks/settings.yaml", "rounds: 2");
    await run(experiment).catch(({ message }) => console.log(message));`,
  );
  const command = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--no-lock", "cells.ts"],
    cwd: workspace.folder,
  });
  const { stdout, stderr } = await command.output();
  const [printed, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert.match(printed, /settings\.yaml has been edited/, errors);
  assert.equal(server.requests.length, 0);
});

// Never rewrite this fixture: it stands for what users have stored. Its server no longer exists.
Deno.test("a series of format 2 opens whole: its tries keep their count, and nothing is asked", async () => {
  using workspace = new Workspace({ "q.json": boxQueries(8) });
  const fixture = `${PACKAGE_ROOT}/lib/store/testdata/series_2`;
  cpSync(fixture, workspace.path("outputs"), { recursive: true });
  const shown = async () =>
    (await history({ out: workspace.path("outputs/q-2aeb0ff6") })).tries
      .map(({ number, earlierTries, paid, compared }) => [number, earlierTries, paid, compared]);
  const stored = [[1, 0, 0.000336, 8], [2, 1, 0.000168, 8], [3, 2, 0.000336, 0]];
  assert.deepEqual(await shown(), stored);
  for (const [folder, number] of [["q-7c6d0f90", 1], ["q-2aeb0ff6", 3]]) {
    const out = workspace.path(`outputs/${folder}`);
    assert.equal((await analyze({ out })).verdict.tries.number, number);
    const { verdict } = await runAbTest({ out, quiet: true, retries: 0 });
    assert.deepEqual([verdict.tries.number, verdict.versions.v2.answers], [number, 8]);
  }
  assert.deepEqual(
    (await shown()).map((row) => row.slice(0, 2)),
    stored.map((row) => row.slice(0, 2)),
  );
  await using server = boxServer();
  assert.equal(await trying(workspace, server, 8)("outputs/q-00000004", "Edit 4."), 4);
});

Deno.test("a rerun takes the stored rows only where it would make the same ones", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) =>
    server.requests.length === 1 ? failure(400, { message: "Not now." }) : boxAnswer(prompt)
  );
  const options = boxOptions(workspace, server, 5);
  await runAbTest(options);
  await runAbTest(options);
  assert.equal(server.requests.length, 11);
  const scored = workspace.read("out/results_with_metrics.csv");
  const rows = await run(options);
  rows[0].answer = "Edited by hand.";
  await judge(rows);
  for (const _rerun of [1, 2]) {
    workspace.write("out/results_with_metrics.csv", "Overwritten.");
    await runAbTest(options);
    assert.equal(workspace.read("out/results_with_metrics.csv"), scored);
  }
});

Deno.test("a damaged journal in another folder stops no run", async () => {
  using workspace = new Workspace({
    "outputs/q-00000001/journal.sqlite": "Dear diary. ".repeat(99),
  });
  await using server = boxServer();
  const tryNumber = trying(workspace, server);
  await tryNumber("outputs/q-00000002", "Edit 2.");
  using database = new DatabaseSync(workspace.path("outputs/q-00000002/journal.sqlite"));
  database.exec(`UPDATE documents SET json = '{' WHERE kind = 'progress';
    INSERT INTO documents VALUES ('batches', '""', '['), ('queue in use', '""', '[')`);
  assert.equal(await tryNumber("outputs/q-00000003", "Edit 3."), 2);
});
