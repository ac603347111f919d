import assert from "node:assert/strict";
import * as fc from "fast-check";
import { refused, saved, workbook } from "../tables/_test_files.ts";
import { csvLines } from "../tables/csv.ts";
import { readQueries } from "./queries.ts";
import { compileTemplate } from "./template.ts";

const read = async (name, content, options = {}) =>
  (await readQueries(saved(name, content), options)).queries;
const first = async (record, options = {}) => (await readQueries([record], options)).queries[0];

const CLEAN = [
  { id: "007", question: "Вес?", context: "Мешок", ground_truth: "1,5 кг" },
  { id: "8", question: "Why?" },
];
const HEADER = "id,question,context,ground_truth";
const ROWS = '007,Вес?,Мешок,"1,5 кг"\n8,Why?,,\n';
const GRID = [HEADER.split(","), Object.values(CLEAN[0]), [8, "Why?"]];
const LINES = CLEAN.map((query) => JSON.stringify(query)).join("\n\n");

const SAME_QUERIES = {
  "clean.csv": `${HEADER}\n${ROWS}`,
  "spreadsheet.csv":
    "\uFEFFid;question;context;ground_truth\r\n007;Вес?;Мешок;1,5 кг\r\n8;Why?;;\r\n",
  "sep_line.csv": "sep=:\nid:question:context:ground_truth\n007:Вес?:Мешок:1,5 кг\n8:Why?::",
  "titled.CSV":
    `Questions,,,\nExported,today,,\n\n ID ,Question,CONTEXT,Ground Truth\n,,,\n${ROWS}`,
  "padded.csv": `${HEADER},,\r007,Вес?,Мешок,"1,5 кг",,\r\n8,Why?,,,,\n,,,,,\n`,
  "typed.csv": 'id, question, context, ground_truth\n007, Вес?, Мешок, "1,5 кг"\n8, Why?, , \n',
  "pandas_index.csv": `,${HEADER}\n0,007,Вес?,Мешок,"1,5 кг"\n1,8,Why?,,\n`,
  "joined.csv": `${HEADER}\n${ROWS.replace("\n", `\n${HEADER}\n`)}`,
  "tabs.tsv": GRID.map((row) => row.join("\t")).join("\n") + "\t\t",
  "list.json": JSON.stringify(CLEAN, null, 2),
  "wrapped.json": JSON.stringify({ authors: [{ name: "x" }], queries: CLEAN }),
  "columns.json": JSON.stringify({
    id: ["007", 8],
    question: ["Вес?", "Why?"],
    context: ["Мешок", null],
    ground_truth: ["1,5 кг", ""],
  }),
  "lines.jsonl": LINES,
  "lines.json": LINES,
  "list.yaml": `- id: 007\n  question: Вес?\n  context: Мешок\n  ground_truth: 1,5 кг
- { id: 8, question: Why? }`,
  "sheets.xlsx": workbook({ Notes: [["Read me"]], Data: [["Title"], [], ...GRID] }),
};
for (const [name, content] of Object.entries(SAME_QUERIES)) {
  Deno.test(`${name} gives the same queries as the clean file`, async () => {
    assert.deepEqual(await read(name, content), CLEAN);
  });
}

const BAD_FILES = [
  ["repeat.csv", "id,question\na,x\n\nb,y\na,z", /row 5: the id "a" repeats that of row 2/],
  ["no_id.csv", "id,question\n,x", /row 2: the id is blank/],
  ["blank.jsonl", '{"question":"x"}\n{"question":" ","a":1}', /line 2: the question .* blank/],
  ["twice.csv", "question,note,note\nx,y,z", /row 1: two columns are named "note"/],
  ["cased.csv", "question,Question\nx,y", /"question" and "Question" could each be/],
  ["rivals.csv", "query,user_input\nx,y", /"query" and "user_input" could each be/],
  ["long_row.csv", "id,question\n1,Well, why?", /row 2: 3 cells, but the header has 2/],
  ["short_row.csv", "id,question\n1,Two\nlines", /row 3: 1 cell, but the header has 2/],
  ["open_quote.csv", 'id,question\n1,a\n2,"b\n3,c', /row 3: a quote is never closed/],
  ["stray_quote.csv", 'id,question\n1,"Hi" he said', /row 2: text follows a cell's closing quote/],
  ["header_only.csv", "id,question\n", /has no rows/],
  ["empty.json", "", /has no rows/],
  ["comma.json", '[\n{"question": "a long one"},\n]\n' + " ".repeat(40), /line 3: not valid JSON/],
  ["cut.jsonl", '{"question":"x"}\n{"question":', /line 2: not valid JSON/],
  ["list.jsonl", '[{"question":"x"}]', /Name it .json/],
  ["strings.json", '["Why?"]', /record 1: expected an object/],
  ["two_lists.json", '{"train":[{"a":1}],"test":[{"a":2}]}', /several lists.*"train", "test"/],
  ["old.xls", "", /Name a .csv/],
  ["text.xlsx", "id,question", /not an xlsx workbook/],
  ["two.xlsx", workbook({ Old: GRID, New: GRID }), /sheets "Old" and "New"/],
  ["deep.json", `[{"a":${"[".repeat(100)}${"]".repeat(100)}}]`, /64 levels of nesting/],
  ["wide.csv", Array.from({ length: 1001 }, (_, i) => `c${i}`).join(), /1,000 columns/],
  ["huge_cell.csv", `id,question\n1,"${"x".repeat(22e6)}`, /row 2 .*10,000,000 characters/],
  ["sparse.xlsx", workbook({ A: '<row><c r="XFD1048576"><v>1</v></c></row>' }), /000 cells/],
];
for (const [name, content, message] of BAD_FILES) {
  Deno.test(`${name} is refused, with its cause`, () => refused(read(name, content), message));
}

Deno.test("a workbook that would unpack past the limit is refused", async () => {
  const zip = workbook({ A: Array.from({ length: 15_000 }, () => crypto.randomUUID()).join() });
  // The last entry of the zip's directory is the sheet's, and states its unpacked size.
  const view = new DataView(zip.buffer);
  const entry = zip.findLastIndex((_, i) => i < zip.length - 4 && view.getUint32(i) === 0x504b0102);
  view.setUint32(entry + 24, 201 * 2 ** 20, true);
  await refused(read("bomb.xlsx", zip), /200 MB unpacked/);
});

Deno.test("a row may reach its limit, and not pass it, in any format", async () => {
  const files = {
    "limit.csv": (cell) => `question\n"${cell}"\n`,
    "limit.json": (cell) => `[{"question":"${cell}"}]`,
    "limit.jsonl": (cell) => `{"question":"${cell}"}\n`,
    "limit.yaml": (cell) => `- question: ${cell}`,
  };
  for (const [name, file] of Object.entries(files)) {
    assert.equal((await read(name, file("x".repeat(1e7))))[0].question.length, 1e7);
    await refused(read(name, file("x".repeat(1e7 + 1))), /10,000,000 characters/);
  }
  // Excel's cells hold at most 32,767 characters, so it takes many of them.
  const names = Array.from({ length: 400 }, (_, n) => `c${n}`);
  const sheet = (extra) =>
    workbook({ A: [names, names.map((_, n) => "x".repeat(25_000 + (n ? 0 : extra)))] });
  assert.equal((await read("limit.xlsx", sheet(0)))[0].c399.length, 25_000);
  await refused(read("limit.xlsx", sheet(1)), /10,000,000 characters/);
});

Deno.test("cells keep what was typed", async () => {
  const ids = (queries) => queries.map(({ id }) => id);
  const long = ["9007199254740992", "9007199254740993"];
  assert.deepEqual(ids(await read("long.json", `[{"id":${long[0]}},{"id":${long[1]}}]`)), long);
  const typed = ["1.10", "1e3", "0x1F", "True", long[1]];
  assert.deepEqual(ids(await read("ids.yaml", typed.map((id) => `- id: ${id}`).join("\n"))), typed);
  const sheet = [["id", "due", "ground_truth"], [1, new Date("2024-03-15"), 0.1 + 0.2]];
  assert.deepEqual(await read("types.xlsx", workbook({ sheet })), [
    { id: "1", due: "2024-03-15", ground_truth: "0.3" },
  ]);
  const [{ ground_truth }] = await read("object.yaml", "- ground_truth: { price: 1.50 }");
  assert.equal(ground_truth, '{"price":1.5}');
});

Deno.test("a context merged over several rows belongs to each", async () => {
  const sheet = [["question", "context"], ["A", "shared"], ["B"], ["C"]];
  const queries = await read("merged.xlsx", workbook({ sheet }, "B2:B3"));
  assert.deepEqual(queries.map(({ context }) => context), ["shared", "shared", undefined]);
});

Deno.test("a file of one column may hold bare commas", async () => {
  const queries = await read("one.csv", "question\nWell, why?\nSo, how?");
  assert.deepEqual(queries.map(({ question }) => question), ["Well, why?", "So, how?"]);
});

Deno.test("a row that holds a column's name is not taken for the header", async () => {
  const queries = await read("labels.csv", "text,label\nHi,greeting\nWhy?,question");
  assert.deepEqual(queries.map(({ text }) => text), ["Hi", "Why?"]);
});

Deno.test("a derived id survives new rows, new order and a corrected label", async () => {
  const [a, b] = await read("before.csv", "question,ground_truth\nA,1\nB,2");
  const after = await read("after.csv", "Ground Truth,Question\n0,C\n3,B\n1,A\n1,A");
  assert.deepEqual(after.slice(1).map(({ id }) => id), [b.id, a.id, `${a.id}-2`]);
  assert.notEqual(a.id, b.id);
});

Deno.test("common names are understood, and still work in a prompt", async () => {
  const query = await first({
    user_input: "Q",
    retrieved_contexts: ["a", "b"],
    reference: "right",
    answer: "generated",
    turns: [{ role: "user", content: "Hi" }],
  });
  assert.deepEqual([query.question, query.context, query.ground_truth], ["Q", "a\n\nb", "right"]);
  assert.deepEqual(query.turns, [{ role: "user", content: "Hi" }]);
  assert.equal(compileTemplate("{user_input} {retrieved_contexts}").fill(query), "Q a\n\nb");
  assert.equal((await first({ question: "Q", answer: 0 })).ground_truth, "0");
});

Deno.test("the columns setting chooses, also inside a record", async () => {
  const record = { question: "old", Text: "new", meta: { topic: "tax" } };
  const query = await first(record, { columns: { question: "text", category: "meta.topic" } });
  assert.deepEqual([query.question, query.category], ["new", "tax"]);
  await refused(first(record, { columns: { question: "txt" } }), /Did you mean "Text"/);
});

Deno.test("lists are read as JSON, Python and NumPy write them", async () => {
  for (const cell of [`["it's", "a\\nб"]`, `["it's", 'a\\n\\u0431']`, `['it\\'s'\n 'a\\nб']`]) {
    const query = await first({ context: cell, ground_truth: cell });
    assert.deepEqual([query.context, query.ground_truth], ["it's\n\na\nб", ["it's", "a\nб"]]);
  }
  for (const cell of ["[1] A note [2]", "[1, 2]", "['a'] or ['b']"]) {
    assert.equal((await first({ ground_truth: cell })).ground_truth, cell);
  }
  const squad = await first({ answers: { text: ["a", "b"], answer_start: [0, 5] } });
  assert.deepEqual(squad.ground_truth, ["a", "b"]);
});

Deno.test("under --match json a list is one ground truth", async () => {
  const truthOf = async (ground_truth) =>
    (await first({ ground_truth }, { match: "json" })).ground_truth;
  assert.equal(await truthOf('["a", "b"]'), '["a", "b"]');
  assert.equal(await truthOf(["a", "b"]), '["a","b"]');
  assert.equal(await truthOf([]), "[]");
  assert.equal(await truthOf({ a: [1] }), '{"a":[1]}');
  assert.deepEqual(await truthOf(['{"a":1}', '{"a":2}']), ['{"a":1}', '{"a":2}']);
});

Deno.test("any text comes back from CSV, JSON, JSON Lines and YAML", async () => {
  const unit = fc.constantFrom("a", " ", ",", ";", "\t", "|", '"', "\n", "\\", "я", "🙂", "NaN");
  const texts = fc.array(fc.string({ unit }).map((text) => `?${text}`), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(texts, async (questions) => {
      const queries = questions.map((question, i) => ({ id: `0${i}`, question }));
      const lines = queries.map((query) => JSON.stringify(query));
      const files = {
        "any.csv": [...csvLines(["id", "question"], queries)].join(""),
        "any.json": `[${lines}]`,
        "any.jsonl": lines.join("\n"),
        "any.yaml": lines.map((line) => `- ${line}`).join("\n"),
      };
      for (const [name, text] of Object.entries(files)) {
        assert.deepEqual(await read(name, text), queries);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

Deno.test("any file gives queries or an InputError", async () => {
  const pieces = ["id", "question", "a", "1", "&a", "*a", "- ", ": ", ...`,;\t\n\r"'[]{}\\`];
  const name = fc.constantFrom("f.csv", "f.json", "f.jsonl", "f.yaml", "f.xlsx");
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(name, text, (name, text) =>
      read(name, text).then(
        (queries) => queries.every(({ id }) => typeof id === "string"),
        (error) => assert.equal(error.name, "InputError", error.stack),
      )),
    { seed: 1, numRuns: 500 },
  );
});
