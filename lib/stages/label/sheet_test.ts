import assert from "node:assert/strict";
import * as fc from "fast-check";
import { strFromU8, unzipSync } from "npm:fflate@0.8.4";
import { label } from "../../mod.ts";
import { vocabularyOf } from "../../tables/columns.ts";
import { csvLines } from "../../tables/csv.ts";
import { readTable } from "../../tables/read.ts";
import { Workspace } from "../../testing/workspace.ts";
import { misjudged } from "./testdata/labeller.ts";

async function rowsIn(path) {
  const options = { vocabulary: vocabularyOf({ key: [] }), maxBytes: 1e8, maxRows: 1e6 };
  return (await Array.fromAsync(readTable(path, options))).flatMap(({ header, rows }) =>
    rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])))
  );
}

/** Exports the sheet, and gives its rows and a way to import others. Labels are model-labelled. */
async function sheetOf(workspace, options, name = "sheet.csv") {
  const common = { out: workspace.path("out"), ...options };
  await label({ ...common, export: workspace.path(name) });
  return {
    rows: await rowsIn(workspace.path(name)),
    send(rows, changes = {}) {
      workspace.write("back.csv", [...csvLines(Object.keys(rows[0]), rows)].join(""));
      return label({ ...common, ...changes, import: workspace.path("back.csv") });
    },
  };
}

Deno.test("a sheet is blind, keeps every script, and holds no formula", async () => {
  using workspace = new Workspace();
  const answers = ["=1+1", "Привет, 世界 & <b>", "a\x07b", "x".repeat(40_000), "", "007"];
  const results = misjudged(3).map((row, at) => ({ ...row, answer: answers[at] }));
  const wanted = ["", "007", "=1+1", "a\\u0007b", `${"x".repeat(32_766)}…`, answers[1]];
  const { rows } = await sheetOf(workspace, { results }, "sheet.xlsx");
  assert.deepEqual(rows.map(({ answer }) => answer ?? "").sort(), wanted);
  const xml = Object.values(unzipSync(Deno.readFileSync(workspace.path("sheet.xlsx"))))
    .map((part) => strFromU8(part)).join("");
  assert.doesNotMatch(xml, /<f[ >]|careful|bluffer|correctness/);

  await sheetOf(workspace, { results });
  assert.deepEqual([...Deno.readFileSync(workspace.path("sheet.csv")).slice(0, 3)], [
    239,
    187,
    191,
  ]);
  assert.match(workspace.read("sheet.csv"), /,'=1\+1,/);
  await assert.rejects(sheetOf(workspace, { results }), /exists, and may hold labels/);
  await assert.rejects(sheetOf(workspace, { results }, "sheet.ods"), /an \.xlsx or a \.csv/);
});

Deno.test("a sheet comes back in any order, and only its unbroken start counts", async () => {
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray([...Array(8).keys()], { minLength: 1 }), async (kept) => {
      using workspace = new Workspace();
      const { rows, send } = await sheetOf(workspace, { results: misjudged(4) });
      const { labelled } = await send(kept.map((at) => ({ ...rows[at], label: "yes" })));
      assert.equal(labelled, [...Array(9).keys()].find((at) => !kept.includes(at)) >> 1);
    }),
    { seed: 1, numRuns: 12 },
  );
});

Deno.test("labels are read as people type them, and a later sheet shows them", async () => {
  using workspace = new Workspace();
  const options = { results: misjudged(5) };
  const { rows, send } = await sheetOf(workspace, options);
  const typed = [" Yes", "N", "TRUE", "0", "0,5", "да", "Skip", "-", ""];
  const filled = typed.map((label, at) => ({ ...rows[at], label, note: at ? "" : "=odd" }));
  assert.match(Deno.inspect(await send(filled)), /Stored 7 new labels of this run's answers\./);
  const again = await sheetOf(workspace, options, "again.xlsx");
  assert.deepEqual(
    again.rows.slice(0, 8).map(({ label }) => label),
    ["yes", "no", "yes", "no", "0.5", "yes", "skip", null],
  );
  assert.equal(again.rows[0].note, "=odd");
  assert.match(
    Deno.inspect(await send([...filled.slice(1), { ...filled[0], label: "no" }])),
    /Stored 0 new labels of this run's answers, and changed 1/,
  );
});

Deno.test("a sheet that is ambiguous, or of another run, stores nothing", async () => {
  using workspace = new Workspace();
  const results = misjudged(5);
  const { rows, send } = await sheetOf(workspace, { results });
  const first = { ...rows[0], label: "yes" };
  await assert.rejects(
    send([first, { ...rows[1], label: "x" }]),
    /row 3: the label "x" is not yes/,
  );
  await assert.rejects(send([first, { ...rows[1], label: "2" }]), /row 3: the label "2"/);
  await assert.rejects(send([first, { ...first, label: "no" }]), /row 3: an earlier row/);
  await assert.rejects(send([{ ...first, key: "1.2E+31" }]), /row 2: the key/);
  await assert.rejects(send([{ label: "yes", answer: "7" }]), /no column "key"/);
  const others = results.map((row) => ({ ...row, answer: `${row.answer}!` }));
  await assert.rejects(send([first], { results: others }), /none of its labels/);
  assert.throws(() => Deno.statSync(workspace.path("out/labels.jsonl")));
});

Deno.test("a scale takes its own numbers, and a choice between two answers none", async () => {
  using workspace = new Workspace();
  const results = misjudged(4).map((row) => ({ ...row, stars: 3 }));
  const stars = await sheetOf(workspace, { results, metric: "stars", range: "1:5" });
  assert.match(stars.rows[0].asked, /\(1 \/ 2 \/ 3 \/ 4 \/ 5 \/ skip\)/);
  await assert.rejects(stars.send([{ ...stars.rows[0], label: "yes" }]), /is not 1, 2/);
  assert.equal((await stars.send(stars.rows.map((row) => ({ ...row, label: 4 })))).labelled, 4);

  const pairs = await sheetOf(workspace, { results, metric: "preference" }, "pairs.csv");
  await assert.rejects(pairs.send([{ ...pairs.rows[0], label: "1" }]), /is not A, B, tie or skip/);
  const chosen = pairs.rows.map((row) => ({ ...row, label: row.A.startsWith("S") ? "b" : "A" }));
  const { verdict } = await (await pairs.send(chosen)).finished;
  assert.deepEqual([verdict.versions.careful.mean, verdict.versions.bluffer.mean], [1, 0]);
});

Deno.test("a sheet counts only the cells that were changed in it", async () => {
  using workspace = new Workspace();
  const options = { results: misjudged(5) };
  let sheets = 0;
  const exported = () => sheetOf(workspace, options, `${++sheets}.csv`);
  const labels = async () => (await exported()).rows.slice(0, 4).map((row) => row.label + row.note);
  const filled = ({ rows }, cells) => rows.map((row, at) => ({ ...row, ...cells[at] }));
  const [yes, no] = [{ label: "yes" }, { label: "no" }];

  const first = await exported();
  await first.send(filled(first, [yes, yes, yes]));
  const [mine, theirs] = [await exported(), await exported()];
  await mine.send(filled(mine, [no, no]));
  const edits = [{}, { note: "!" }, no, yes];
  await theirs.send(filled(theirs, edits));
  assert.deepEqual(await labels(), ["no", "no!", "no", "yes"]);

  // A sheet that comes back a second time brings only what was changed since the first.
  const later = await exported();
  await later.send(filled(later, [{}, {}, {}, no]));
  await theirs.send(filled(theirs, edits.with(2, yes)));
  assert.deepEqual(await labels(), ["no", "no!", "yes", "no"]);
});

Deno.test("a sheet holds the chat in one cell", async () => {
  using workspace = new Workspace();
  const turns = ["Hello", "Yes?", "A refund"]
    .map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  const results = misjudged(2).map((row) => ({ ...row, history: JSON.stringify(turns) }));
  const { rows } = await sheetOf(workspace, { results });
  assert.equal(rows[0].chat, "user: Hello\n\nassistant: Yes?\n\nuser: A refund");
});
