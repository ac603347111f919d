import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { analyze, label, runAbTest } from "../../mod.ts";
import { fakeServer } from "../../testing/server.ts";
import { Workspace } from "../../testing/workspace.ts";
import { isRight, labelAt, misjudged, ticketOptions, tickets } from "./testdata/labeller.ts";

const FIXTURES = `${import.meta.dirname}/../../store/testdata`;
const until = (count) => (view) => view.labelled >= count;
const firstWord = () => fakeServer(({ prompt }) => prompt.split(" ")[0]);
const likesResend = ([answer]) => +(answer === "resend");
const counting = async (options) => (await runAbTest(options)).verdict.labels?.queries ?? 0;

// If these two fail, users' labels would be lost: the keys and the order must stay as they are.
Deno.test("the labels.sqlite of a log still counts", async () => {
  using workspace = new Workspace();
  Deno.copyFileSync(`${FIXTURES}/labels_1.sqlite`, workspace.path("labels.sqlite"));
  const results = misjudged(30).map((row) => ({ ...row, context: "Boxes.", faithfulness: 1 }));
  for (const metric of ["faithfulness", "correctness", "preference"]) {
    const { verdict } = await analyze({ results, metric, out: workspace.folder });
    assert.equal(verdict.labels.queries, 3, metric);
  }
});

Deno.test("the labels.sqlite of an experiment still counts, with one more column too", async () => {
  await using server = firstWord();
  for (const columns of ["{ticket} {tier}", "{ticket} {tier} {shop}"]) {
    using workspace = new Workspace();
    const sqlite = workspace.path("labels.sqlite");
    Deno.copyFileSync(`${FIXTURES}/labels_1_tickets.sqlite`, sqlite);
    const options = ticketOptions(server, workspace.folder, columns);
    for (const [metric, queries] of [["correctness", 22], ["preference", 7]]) {
      const { verdict } = await runAbTest({ ...options, metric });
      assert.deepEqual([verdict.labels.queries, verdict.comparisons[0].difference], [queries, 1]);
    }
    assert.equal(workspace.read("labels.jsonl").trim().split("\n").length, 2 * 22 + 7);
    assert.deepEqual(
      Deno.readFileSync(sqlite),
      Deno.readFileSync(`${FIXTURES}/labels_1_tickets.sqlite`),
    );
    Deno.removeSync(sqlite);
    assert.equal(await counting(options), 22);
  }
});

Deno.test("a sheet that was exported beside a labels.sqlite is read, as is that file", async () => {
  await using server = firstWord();
  // The first row's label is as it was exported, and the last row was blank.
  using workspace = new Workspace({
    "old.csv":
      "label,key\nno,k929f66c9870c93b2f5a822fcdd84fdb4\nno,kc33e57d145e0d0f49ebc9a0aeb5a99ed",
  });
  const options = ticketOptions(server, workspace.path("out"));
  await runAbTest(options);
  const imported = (path) => label({ out: options.out, import: path });
  assert.equal((await imported(`${FIXTURES}/labels_1_tickets.sqlite`)).labelled, 22);
  assert.match(Deno.inspect(await imported(workspace.path("old.csv"))), /Stored 1 new label of/);
});

Deno.test("a label outlives added columns, and belongs to its truth only if it is of correctness", async () => {
  using workspace = new Workspace();
  await using server = firstWord();
  const options = ticketOptions(server, workspace.folder);
  await runAbTest(options);
  for (const metric of ["correctness", "preference"]) {
    await using page = await label({ ...options, metric });
    await labelAt(page.url, likesResend, until(12));
  }
  const edited = (change) => ({ queries: tickets(30).map((query) => ({ ...query, ...change })) });
  const changes = [
    [ticketOptions(server, workspace.folder, "{ticket} {tier} {shop}"), 12, 12],
    [ticketOptions(server, workspace.folder, "{ticket}"), 12, 12],
    [edited({ context: "Parcels.", category: "late", shop: "Another" }), 12, 12],
    [edited({ ground_truth: "wait" }), 0, 12],
    [edited({ tier: "silver" }), 0, 0],
  ];
  for (const [change, ...expected] of changes) {
    const counts = [];
    for (const metric of ["correctness", "preference"]) {
      counts.push(await counting({ ...options, ...change, metric }));
    }
    assert.deepEqual(counts, expected);
  }
});

Deno.test("labels that overturn the judge hold its verdict back until added queries are labelled", async () => {
  using workspace = new Workspace();
  const options = { out: workspace.folder, baseline: "careful", require: "win" };
  const standing = async (count) => {
    const { outcome, winner, gate } =
      (await analyze({ ...options, results: misjudged(count) })).verdict;
    return [winner ?? outcome, gate.passed];
  };
  async function labelUpTo(count, labelled) {
    await using page = await label({ ...options, results: misjudged(count) });
    return (await labelAt(page.url, isRight, until(labelled))).shown.length;
  }
  assert.deepEqual(await standing(60), ["bluffer", true]);
  await labelUpTo(60, 30);
  assert.deepEqual(await standing(60), ["careful", false]);
  assert.deepEqual(await standing(75), ["inconclusive", false]);
  assert.ok(await labelUpTo(75, 30) <= 2 * 15);
  assert.deepEqual(await standing(75), ["careful", false]);
});

Deno.test("a label belongs to an attached file's content, whatever its name", async () => {
  using workspace = new Workspace({
    "a.gif": "GIF89a one",
    "b.gif": "GIF89a one",
    "c.gif": "GIF89a two",
  });
  await using server = firstWord();
  const withScan = (scan) => {
    workspace.write("queries.json", tickets(3).map((query) => ({ ...query, scan })));
    const options = ticketOptions(server, workspace.path("out"));
    return {
      ...options,
      queries: undefined,
      queriesFile: workspace.path("queries.json"),
      attach: "scan",
    };
  };
  await runAbTest(withScan("a.gif"));
  await using page = await label(withScan("a.gif"));
  await labelAt(page.url, likesResend);
  assert.deepEqual([await counting(withScan("b.gif")), await counting(withScan("c.gif"))], [3, 0]);
});

Deno.test("labels follow a log's queries to a file of another name, or with a context", async () => {
  const lines = misjudged(30).map((row) => JSON.stringify(row)).join("\n");
  const wider = lines.replaceAll('{"', '{"context":"Boxes.","');
  using workspace = new Workspace({ "a.jsonl": lines, "b.jsonl": lines, "wider.jsonl": wider });
  const named = (name) => ({
    results: workspace.path(`${name}.jsonl`),
    out: workspace.path(`outputs/${name}-0123abcd`),
  });
  await using page = await label(named("a"));
  await labelAt(page.url, isRight, until(5));
  for (const options of [named("b"), { ...named("a"), results: workspace.path("wider.jsonl") }]) {
    assert.equal((await analyze(options)).verdict.labels.queries, 5);
  }
});

Deno.test("git merges two branches' labels, as --import does, and the latest counts", async () => {
  using workspace = new Workspace();
  const options = { results: misjudged(30), out: workspace.path("out") };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: workspace.folder,
      stdio: "pipe",
    });
  async function commitLabels(scoreOf, count) {
    await using page = await label(options);
    await labelAt(page.url, scoreOf, until(count));
    git("add", "out/labels.jsonl", "out/.gitattributes");
    git("commit", "-m", "Label");
  }
  const scores = async (path) =>
    Object.values((await analyze({ ...options, out: path })).table.column("correctness_label"))
      .filter(Number.isFinite).sort();
  git("init", "-b", "main");
  await commitLabels(() => 0, 1);
  git("checkout", "-b", "theirs");
  await commitLabels(() => 0, 4);
  workspace.write("theirs.jsonl", workspace.read("out/labels.jsonl"));
  git("checkout", "main");
  await commitLabels(() => 1, 2);
  workspace.write("copy/labels.jsonl", workspace.read("out/labels.jsonl"));

  git("merge", "theirs", "-m", "Merge");
  assert.deepEqual(await scores(options.out), [0, 0, 0, 0, 0, 0, 1, 1]);
  const copy = { ...options, out: workspace.path("copy"), import: workspace.path("theirs.jsonl") };
  assert.match(Deno.inspect(await label(copy)), /Stored 4 new labels of this run's answers\./);
  assert.match(Deno.inspect(await label(copy)), /Stored 0 new/);
  assert.deepEqual(await scores(copy.out), await scores(options.out));
});
