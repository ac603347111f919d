import assert from "node:assert/strict";
import { refused, saved } from "../tables/_test_files.ts";
import { readQueries, truthCandidates } from "./queries.ts";

const read = async (source, options = {}) => (await readQueries(source, options)).queries;
const truths = async (source, options = {}) =>
  (await read(source, options)).map((query) => query.ground_truth);
const csv = (text) => saved("set.csv", text);

Deno.test("GSM8K's truth is the number after its working", async () => {
  const answer = "2 * 600 = <<2*600=1200>>1200 nails.\n#### 1,200";
  const [query] = await read([{ question: "How many?", answer }]);
  assert.deepEqual([query.ground_truth, query.answer], ["1,200", answer]);
  assert.deepEqual(await truths([{ answer: "Intro\n#### Usage" }]), ["Intro\n#### Usage"]);
});

Deno.test("an index or a letter points at a choice", async () => {
  const choices = ["red", "green", "blue"];
  const rows = (...answers) => answers.map((answer) => ({ choices, answer }));
  assert.deepEqual(await truths(rows(1, 0, -1)), [["green", "B"], ["red", "A"], undefined]);
  assert.deepEqual(await truths(rows(1, 3)), [["red", "A"], ["blue", "C"]]);
  assert.deepEqual(await truths(rows("C", "red")), [["blue", "C"], "red"]);
  assert.deepEqual(await truths([{ choices: ["4", "0"], answer: 0 }]), [["4", "A"]]);
  assert.deepEqual(await truths([{ choices: ["4", "0"], answer: "0" }]), ["0"]);
  assert.deepEqual(await truths([{ options: ["exact", "rough"], answer: 42 }]), ["42"]);
  const arc = { choices: { text: choices, label: ["1", "2", "3"] }, answerKey: "2" };
  assert.deepEqual(await truths([arc]), [["green", "2"]]);
  const [query] = await read(csv(`choices,answer\n['red' 'green' 'blue'],0.0`));
  assert.deepEqual([query.choices, query.ground_truth], [choices, ["red", "A"]]);
  await refused(read(rows(1, 2)), /record 1: the answer 1 is "green" .* from 0, and "red"/);
  await refused(read(rows(0, 1, "n/a")), /record 3: the answer "n\/a" is none/);
  await refused(read(rows(0, 3)), /record 2: the answer "3" is none of the 3 choices/);
});

Deno.test("SQuAD is read nested, flat and as pandas saves it", async () => {
  const qas = [
    { id: "a", question: "Who?", answers: [{ text: "Bo", answer_start: 0 }] },
    { id: "b", question: "Why?", answers: [], is_impossible: true },
  ];
  const nested = {
    version: "2",
    data: [{ title: "T", paragraphs: [{ context: "Bo ran.", qas }] }],
  };
  const queries = await read(saved("squad.json", JSON.stringify(nested)));
  assert.deepEqual(queries.map((q) => [q.id, q.title, q.context, q.ground_truth]), [
    ["a", "T", "Bo ran.", "Bo"],
    ["b", "T", "Bo ran.", "I don't know"],
  ]);
  const cell = (texts, starts) =>
    `"{'text': array([${texts}], dtype=object), 'answer_start': array([${starts}], dtype=int32)}"`;
  const file = csv(`id,answers\n1,${cell(`'Bo', ""Bo's (dog)""`, "0, 0")}\n2,${cell("", "")}`);
  assert.deepEqual(await truths(file), [["Bo", "Bo's (dog)"], "I don't know"]);
  assert.deepEqual(await truths([{ question: "Q", answers: [] }]), [undefined]);
  assert.deepEqual(await truths([{ question: "Q", answers: "[]" }]), [undefined]);
  assert.deepEqual(await truths([{ question: "Q", ground_truth: "[]" }]), ["[]"]);
});

Deno.test("`target` is the truth beside `input`, and not alone", async () => {
  assert.deepEqual(await truths([{ input: "Q", target: ["a", "b"] }]), [["a", "b"]]);
  assert.deepEqual(await truths([{ text: "Hello", target: "French" }]), [undefined]);
});

Deno.test("the fields of an input are columns", async () => {
  const inputs = { query: "Why?", contexts: ["a", "b"], city: "Oslo", id: 7, answer: "draft" };
  const { queries: [query], columns } = await readQueries([{
    id: "x",
    inputs,
    outputs: { a: "So" },
  }]);
  assert.deepEqual(
    [query.id, query.question, query.context, query.city, query.ground_truth],
    ["x", "Why?", "a\n\nb", "Oslo", '{"a":"So"}'],
  );
  assert.ok(columns.includes("city"));
  const [exported] = await read(csv(`input,expectedOutput\n"{""question"": ""Why?""}",So`));
  assert.deepEqual([exported.question, exported.ground_truth], ["Why?", "So"]);
});

Deno.test("promptfoo's assertions are honoured, or refused by name", async () => {
  const [first, second] = await read(
    csv("city,__expected1,__expected2\nRome,icontains: {{city}},contains:It\nOslo,Note: cold,"),
  );
  assert.deepEqual([first.ground_truth, first.__assertions], [undefined, [
    { type: "icontains", value: "Rome" },
    { type: "contains", value: "It" },
  ]]);
  assert.deepEqual(second.__assertions, [{ type: "equals", value: "Note: cold" }]);
  const [listed] = await read([{ vars: { city: "Rome" }, assert: [{ type: "equals", value: 1 }] }]);
  assert.deepEqual([listed.city, listed.__assertions], ["Rome", [{ type: "equals", value: "1" }]]);
  for (
    const cell of ["is-sql", "not-javascript:x", "similar(0.8):x", "file://a.py"]
  ) {
    const name = /^[\w-]+/.exec(cell)[0];
    await refused(read(csv(`q,__expected\na,${cell}`)), new RegExp(`row 2: .*"${name}" is not`));
  }
});

Deno.test("derived ids are those of 0.1.0", async () => {
  const ids = async (record) => (await read([record]))[0].id;
  assert.equal(await ids({ question: "Q", context: ["a", "b"], answer: "A" }), "d64237376ff6");
  assert.equal(await ids({ input: { city: "Rome" }, target: "A" }), "b0cd52c27887");
});

Deno.test("the columns that might hold the truth are named", async () => {
  const candidates = async (record, used) => truthCandidates(await readQueries([record]), used);
  assert.deepEqual(await candidates({ query: "Q", source: "web", gold: "A", label: "" }), ["gold"]);
  assert.deepEqual(await candidates({ en: "Hi", de: "Hallo" }, ["en"]), []);
});
