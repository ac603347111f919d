import assert from "node:assert/strict";
import { history, label, runAbTest } from "../../mod.ts";
import { testInBrowsers } from "../../report/testdata/browser.ts";
import { fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, boxQueries, Workspace } from "../../testing/workspace.ts";
import { labelAt } from "../label/testdata/labeller.ts";

const prompt = (start) => `${start} {context} {question}`;
const shown = (value) => Deno.inspect(value).replace(/\s+/g, " ");

async function labelAll(options, scoreOf) {
  await using page = await label(options);
  await labelAt(page.url, scoreOf);
  return (await page.close()).verdict;
}

Deno.test("edits that preference decides show the labels' fixes and breaks, and can be compared", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => prompt.split(" ")[0]);
  const worth = { "Rude.": 0, "Guess.": 1, "Kind.": 2 };
  const options = { ...boxOptions(workspace, server, 20), metric: "preference" };
  for (const start of ["Rude.", "Kind."]) {
    const edited = { ...options, promptV2: prompt(start) };
    await runAbTest(edited);
    await labelAll(edited, ([a, b]) => +(worth[a] > worth[b]));
  }
  const { tries } = await history(options);
  assert.deepEqual(tries.map(({ fixed, broke }) => [fixed.length, broke.length]), [[0, 20], [
    20,
    0,
  ]]);
  const { verdict } = await history({ out: options.out, compare: [1, 2] });
  assert.deepEqual([verdict.winner, verdict.comparisons[0].difference], ["try 2", 1]);
});

Deno.test("where labels overturn the judge, the history has the verdict's figures", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const options = { ...boxOptions(workspace, server, 60), metric: "correctness" };
  assert.equal((await runAbTest(options)).verdict.winner, "v2");
  const verdict = await labelAll(options, ([answer]) => +answer.includes("brass"));
  const { tries: [{ version, outcome, fixed, broke }] } = await history(options);
  const [{ means, difference }] = verdict.comparisons;
  assert.deepEqual([version.baselineMean, version.mean, outcome], [...means, verdict.outcome]);
  assert.ok(difference < 0 && Math.abs(version.mean - version.baselineMean - difference) < 1e-9);
  const [{ better, worse }] = verdict.comparisons[0].changes;
  assert.deepEqual([fixed.length, broke.length], [better, worse]);
  assert.ok(worse >= 10);
  assert.match(shown(await history(options)), /1 \(your labels\).* On \d+ labelled queries it/);
});

Deno.test("a labelled try is not set against one that only the judge has scored", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const options = { ...boxOptions(workspace, server, 60), metric: "correctness" };
  await runAbTest({ ...options, promptV2: prompt("Hum.") });
  await runAbTest(options);
  const verdict = await labelAll(options, ([answer]) => +answer.includes("brass"));
  const { tries: [, { from, fixed, broke }], page } = await history(options);
  const [{ difference, changes: [{ worse }] }] = verdict.comparisons;
  assert.deepEqual([from.try, fixed.length, broke.length], [2, 0, worse]);
  const [chart] = Deno.readTextFileSync(page).match(/<figure>[^]*<\/figure>/);
  assert.ok(chart.includes(`>${difference.toFixed(3)}<`));
  assert.match(workspace.read("out/chart_metric_box.svg"), /correctness by the judge/);
  await assert.rejects(history({ out: options.out, compare: [1, 2] }), /your labels decide one/);
});

Deno.test("each version is set against its own nearest earlier text, on unchanged queries", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const { promptV1: _, promptV2: __, ...options } = boxOptions(workspace, server, 20);
  const tryOut = async (a, b, queries = boxQueries(20)) => {
    const texts = { base: "Guess.", a, b };
    const versions = Object.fromEntries(
      Object.entries(texts).map(([name, start]) => [name, { prompt: prompt(start) }]),
    );
    await runAbTest({ ...options, versions, queries });
    const step = (await history(options)).tries.at(-1);
    return [step, ...step.otherEdits].map(({ version, from, edit, compared, fixed, broke }) =>
      [version.name, from.try, edit, compared, fixed.length, broke.length].join(" ")
    ).sort();
  };
  await tryOut("Read. Be very brief.", "Sing. Be loud and long.");
  assert.deepEqual(await tryOut("Read. Be very brief.", "Read. Sing. Be loud and long."), [
    "a 1  0 0 0",
    'b 1 adds "Read." 20 15 0',
  ]);
  await tryOut("Read. Be very brief.", "Hum a tune all day.");
  const edited = boxQueries(20).map((query, n) => n < 8 ? { ...query, ground_truth: "0" } : query);
  assert.deepEqual(await tryOut("Read. Be very brief.", "Sing. Be loud and long. Rhyme.", edited), [
    "a 3  0 0 0",
    'b 1 adds "Rhyme." 12 0 0',
  ]);
  assert.match(shown(await history(options)), /a is the same as in try 3/);
  assert.match(shown(await history(options)), /On 12 unchanged queries it fixed none/);
});

testInBrowsers("history.html", async (browser) => {
  using workspace = new Workspace();
  const opening = "<b>Thank you</b> for\u2028asking. ".repeat(20);
  await using server = fakeServer(({ prompt }) => opening + boxAnswer(prompt));
  const options = { ...boxOptions(workspace, server, 4), model: "unlisted", match: "keywords" };
  await runAbTest({ ...options, metric: "correctness" });
  await browser.open((await history(options)).page);
  assert.equal((await browser.texts("tbody td")).at(-1), "unknown");
  await browser.evaluate(`document.querySelector("#edits details").open = true`);
  const [text] = await browser.texts("#edits details");
  assert.match(text, /Box 1 holds 101 nails[^]*<b>Thank you[^]*brass screws[^]*101 nails/);
});

Deno.test("challengers that a judge set against one baseline can be compared, and no others", async () => {
  using workspace = new Workspace();
  const worth = { Rude: 0, Guess: 1, Kind: 2 };
  await using server = fakeServer(({ prompt, isJudge }) => {
    if (!isJudge) return prompt.split(" ")[0];
    const [a, b] = prompt.match(/Rude|Guess|Kind/g).map((word) => worth[word]);
    return JSON.stringify({ reason: "Manners.", winner: a > b ? "A" : "B" });
  });
  const { judge: _, ...options } = boxOptions(workspace, server, 20);
  const queries = boxQueries(20).map(({ id, question }) => ({ id, question }));
  for (const pair of [["Guess.", "Rude."], ["Guess.", "Kind."], ["Rude.", "Kind."]]) {
    const [promptV1, promptV2] = pair.map((start) => `${start} {question}`);
    await runAbTest({ ...options, queries, promptV1, promptV2, criterion: "Which is nicer?" });
  }
  const { verdict } = await history({ out: options.out, compare: [1, 2] });
  assert.deepEqual([verdict.winner, verdict.comparisons[0].means], ["try 2", [0, 1]]);
  await assert.rejects(history({ out: options.out, compare: [2, 3] }), /did not meet the same one/);
});

Deno.test("an edit that moves one field of a record fixes or breaks its query", async () => {
  using workspace = new Workspace();
  const truth = { a: 1, b: 2, c: 3, d: 4 };
  await using server = fakeServer(({ prompt }) =>
    JSON.stringify({ ...truth, ...prompt.startsWith("Guess.") && { d: 0 } })
  );
  const queries = boxQueries(8).map((query) => ({ ...query, ground_truth: truth }));
  const options = { ...boxOptions(workspace, server, 8), queries, metric: "correctness" };
  await runAbTest(options);
  assert.match(shown(await history(options)), /fixed 8 .*on field: d/);
});
