import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { analyze, history, prep, runAbTest } from "../../mod.ts";
import { completion, fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, boxQueries, Workspace } from "../../testing/workspace.ts";

const prompt = (start) => `${start} {context} {question}`;

/** Each answer is unlike any other. `serving.model` is the name that the server gives. */
function boxServer(serving = {}) {
  let count = 0;
  return fakeServer(({ prompt, isJudge }) =>
    completion(
      isJudge ? `${+!prompt.includes("brass")}` : boxAnswer(prompt) + "!".repeat(++count),
      { model: serving.model ?? "m-1" },
    )
  );
}

/** Runs a try in `out`, and gives the number of answers and of judge's calls that it paid for. */
function trying(workspace, server, queries = 10) {
  return async (out, v1, v2, changes = {}) => {
    server.requests.length = 0;
    await runAbTest({
      ...boxOptions(workspace, server, queries),
      ...{
        judge: "llm",
        match: "offline",
        out: workspace.path(out),
        promptV1: prompt(v1),
        promptV2: prompt(v2),
      },
      ...changes,
    });
    const judged = server.requests.filter(({ isJudge }) => isJudge).length;
    return [server.requests.length - judged, judged];
  };
}

const inSeries = (number) => `outputs/boxes-0000000${number}`;

for (const [series, folderOf] of [["default folders", inSeries], ["one --out", () => "out"]]) {
  Deno.test(`in ${series}, five edits ask six prompts, and a promoted one is not paid for twice`, async () => {
    using workspace = new Workspace();
    await using server = boxServer();
    const paidFor = trying(workspace, server);
    assert.deepEqual(await paidFor(folderOf(1), "Guess.", "Edit 1."), [20, 20]);
    for (const edit of [2, 3, 4, 5]) {
      assert.deepEqual(await paidFor(folderOf(edit), "Guess.", `Edit ${edit}.`), [10, 10]);
    }
    assert.deepEqual(await paidFor(folderOf(6), "Edit 5.", "Edit 6."), [10, 10]);
    const report = workspace.read(`${folderOf(6)}/report.html`);
    assert.deepEqual(await paidFor(folderOf(6), "Edit 5.", "Edit 6."), [0, 0]);
    assert.equal(workspace.read(`${folderOf(6)}/report.html`), report);

    // Two versions with one text never share their answers.
    const [answers] = await paidFor(folderOf(7), "Edit 6.", "Edit 6.");
    assert.equal(answers, 10);
    const texts = workspace.read(`${folderOf(7)}/raw_results.csv`).match(/!+/g);
    assert.equal(new Set(texts).size, 20);
    assert.deepEqual(await paidFor(folderOf(8), "Guess.", "Edit 1.", { fresh: true }), [20, 20]);
    assert.deepEqual(await paidFor("elsewhere", "Guess.", "Edit 1."), [20, 20]);
  });

  Deno.test(`in ${series}, answers of another model or of yesterday are not reused`, async () => {
    using workspace = new Workspace();
    const serving = {};
    await using server = boxServer(serving);
    const paidFor = trying(workspace, server);
    await paidFor(folderOf(1), "Guess.", "Edit 1.");
    serving.model = "m-2";
    assert.deepEqual(await paidFor(folderOf(2), "Guess.", "Edit 2."), [20, 20]);

    const database = new DatabaseSync(workspace.path(`${folderOf(2)}/journal.sqlite`));
    const at = new Date(Date.now() - 25 * 3_600_000).toISOString();
    database.exec(`UPDATE calls SET at = '${at}', entry = json_set(entry, '$.at', '${at}')`);
    database.close();
    assert.deepEqual(await paidFor(folderOf(3), "Guess.", "Edit 3."), [20, 20]);
    // With nothing new to ask, one call shows which model is serving.
    assert.equal((await paidFor(folderOf(4), "Edit 3.", "Guess."))[0], 1);
  });
}

Deno.test("the plan says what is reused, and what will be paid", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  await trying(workspace, server)(inSeries(1), "Guess.", "Edit 1.");
  const plan = await prep({
    ...boxOptions(workspace, server, 10),
    out: workspace.path(inSeries(2)),
  });
  assert.match(Deno.inspect(plan), /Reused +10 answers[^]*Calls +10 answers/);
});

Deno.test("tries are counted until a win or fresh queries, and reruns are not", async () => {
  using workspace = new Workspace();
  await using server = boxServer();
  const paidFor = trying(workspace, server, 30);
  const fresh = boxQueries(90).slice(60).map((query, n) => ({ ...query, id: `q${n}` }));
  await paidFor("out", "Guess.", "Edit 1.");
  await paidFor("out", "Guess.", "Edit 2.");
  await paidFor("out", "Guess.", "Edit 2.", { metric: "correctness" });
  await paidFor("out", "Guess.", "Edit 2.", { queries: boxQueries(40) });
  await paidFor("out", "Guess.", "Edit 2.", { queries: fresh });
  await paidFor("out", "Guess.", "Read.");
  await paidFor("out", "Read.", "Read. Again.");
  const { tries } = await history({ out: workspace.path("out") });
  assert.deepEqual(tries.map(({ earlierTries }) => earlierTries), [0, 1, 2, 0, 3, 0]);
  assert.equal(tries[4].winner, "v2");
  assert.equal(workspace.read("history.csv").trim().split("\n").length, 1 + 6);
  // Try 2 was analysed twice, and both are kept.
  const [{ name }] = Deno.readDirSync(workspace.path("out/tries"))
    .filter(({ name }) => /^2-1-\w+\.json$/.test(name));
  assert.match(workspace.read(`out/tries/${name}`), /"name":"faithfulness"/);
  assert.equal(tries[1].metric.name, "correctness");
});

Deno.test("history shows what each edit fixed and broke, and compares two tries with no call", async () => {
  using workspace = new Workspace({ "q.json": boxQueries(20) });
  await using server = boxServer();
  const flags = [
    "--queries-file",
    "q.json",
    "--base-url",
    server.url,
    "--model",
    "gpt-6-luna",
    "--rounds",
    "1",
  ];
  for (const start of ["Read.", "<b>Sing.</b>"]) {
    await workspace.ab([...flags, "--prompt-v1", prompt("Guess."), "--prompt-v2", prompt(start)]);
  }
  server.requests.length = 0;
  // Another series, whose folder was touched since, but which has no later try.
  workspace.write("outputs/other.tries/history.html", "");
  const { stdout } = await workspace.ab(["history"]);
  assert.match(
    stdout.replace(/\s+/g, " "),
    /Try 1, on 20 queries\. v2 against its baseline: adds "Read\.".* fixed 15 .* broke none/,
  );
  const { tries: [first, second], page } = JSON.parse(
    (await workspace.ab(["history", "--json"])).stdout,
  );
  assert.deepEqual([second.from.try, second.broke.length, second.fixed.length], [1, 15, 0]);
  assert.ok(Math.abs(first.paid - 2 * second.paid) < 1e-9 && second.paid > 0);
  assert.doesNotMatch(Deno.readTextFileSync(page), /<b>/);

  const compared = JSON.parse(
    (await workspace.ab(["history", "--compare", "2,1", "--json"])).stdout,
  );
  assert.deepEqual([compared.baseline, compared.winner, server.requests.length], [
    "try 2",
    "try 1",
    0,
  ]);
  assert.match((await workspace.ab(["history", "--compare", "1,9"])).stderr, /no try 9/);
});

Deno.test("a refusal fixes nothing, a lost right answer is broken, and the checks are on record", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) =>
    prompt.startsWith("Decline.") ? "I don't know." : boxAnswer(prompt)
  );
  const options = { ...boxOptions(workspace, server, 40), promptV2: prompt("Decline.") };
  await runAbTest(options);
  await analyze({ out: options.out, metric: "output_chars" });
  const { tries: [{ metric, fixed, broke, versions }] } = await history(options);
  assert.deepEqual([metric.name, fixed.length, broke.length], ["faithfulness", 0, 10]);
  assert.match(Deno.inspect(await history(options)), /broke\s+10\s+on\s+correctness/);
  assert.deepEqual([broke[0].metric, broke[0].scores], ["correctness", [1, 0]]);
  assert.ok(
    versions[1].checks.some(({ name, status }) => name === "answering" && status === "broken"),
  );
});

Deno.test("an edit to a function is set against the try before", async () => {
  using workspace = new Workspace();
  const old = { function: () => "Seven." };
  for (const answer of [({ context }) => context.split("holds ")[1], () => "Nine."]) {
    const versions = { old, new: { function: answer } };
    await runAbTest({
      queries: boxQueries(5),
      versions,
      judge: "lexical",
      out: workspace.path("out"),
      quiet: true,
    });
  }
  const { tries: [, { from, edit, broke }] } = await history({ out: workspace.path("out") });
  assert.deepEqual([from.try, edit, broke.length], [1, "other code or settings", 5]);
});
