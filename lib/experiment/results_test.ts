import assert from "node:assert/strict";
import * as fc from "fast-check";
import { refused, saved } from "../tables/_test_files.ts";
import { csvLines } from "../tables/csv.ts";
import { inputsIn } from "./imported_run.ts";
import { readResults } from "./results.ts";

const ANALYZE = { numeric: ["score"], require: ["query_id", "version", "score"] };

async function read(name, content, options = ANALYZE) {
  const rows = [];
  await readResults(saved(name, content), options, (row) => rows.push(row));
  return rows;
}

async function numbers(cells, column = "score") {
  const text = `id\t${column}\n` + cells.map((cell, i) => `${i}\t${cell}\n`).join("");
  return (await read("numbers.tsv", text, { numeric: ["score"] })).map((row) => row[column]);
}

Deno.test("a log's own names are understood, and its other columns kept", async () => {
  const log = "Request ID,Variant,SCORE,response,user_id,error,city\n007,control,1,Да,u1,false,";
  assert.deepEqual(await read("log.csv", log), [{
    query_id: "007",
    version: "control",
    score: 1,
    answer: "Да",
    output_chars: 2,
    group: "u1",
    error: null,
    "Request ID": "007",
    Variant: "control",
    response: "Да",
    user_id: "u1",
    city: null,
  }]);
});

Deno.test("numbers are read as people and spreadsheets write them", async () => {
  const cases = [
    [["1", "0.5", "NaN", "0", "", "N/A", "null"], [1, 0.5, null, 0, null, null, null]],
    [["TRUE", "false", "Yes", "no", "PASS", "fail"], [1, 0, 1, 0, 1, 0]],
    [["1,234", "0,5", "1.234,5", "1\u00A0000", "−2"], [1.234, 0.5, 1234.5, 1000, -2]],
    [["1,234", "2.5", " .5 ", "1E-3", "+1"], [1234, 2.5, 0.5, 0.001, 1]],
    [["85%", "7,1 %", "0"], [0.85, 0.071, 0]],
    [["$1,234.50", "-$2", "3 USD"], [1234.5, -2, 3]],
  ];
  for (const [cells, values] of cases) assert.deepEqual(await numbers(cells), values);
  assert.deepEqual(await numbers(["1,234", "20.0"], "prompt_tokens"), [1234, 20]);
  const [row] = await read("german.csv", "id;cost;latency_sec;output_chars\n1;0,5;1,234;1.234", {});
  assert.deepEqual([row.latency_sec, row.output_chars], [1.234, 1234]);
});

Deno.test("a number with two readings, or none, is an error that names it", async () => {
  await refused(numbers(["7", "1,234"]), /row 3: score "1,234" could be 1234 or 1.234/);
  await refused(numbers(["1.234", "0,5"]), /row 2: score "1.234" could be/);
  await refused(numbers(["85", "90%"]), /"85" is not in %/);
  await refused(numbers(["$1", "€1"]), /"€1" is not in \$/);
  await refused(numbers(["€1"], "cost"), /not in US dollars/);
  for (const cell of ["good", "0x10", "Infinity", "1e999", "1.2.3", "1,23,4", "4/5", ".", "1$2"]) {
    await refused(numbers([cell]), /row 2: score .* is not a (finite )?number/);
  }
});

Deno.test("a metric may first appear late in a log, and inside an object", async () => {
  const lines = Array.from({ length: 5000 }, (_, id) => `{"id":${id},"version":"a"}`);
  lines.push('{"id":"x","version":"b","eval":{"ok":true},"cost":NaN}');
  const options = { ...ANALYZE, columns: { score: "eval.ok" } };
  const rows = await read("sampled.jsonl", lines.join("\n"), options);
  assert.equal(rows.length, 5001);
  assert.deepEqual(rows.filter((row) => row.score).map((row) => [row.query_id, row.cost]), [
    ["x", null],
  ]);
  lines.push('{"id":"y","query_id":"z","version":"b"}');
  await refused(read("shifting.jsonl", lines.join("\n"), options), /"id" was read as "query_id"/);
});

Deno.test("required columns must exist and be filled; the others have defaults", async () => {
  await refused(read("a.csv", "query_id,version,scores\n1,a,1"), /Did you mean "scores"/);
  await refused(read("a.jsonl", '{"id":1,"version":"a"}'), /no column "score"/);
  await refused(read("a.csv", "id,version,score\n1,a,1\nTotal,,1"), /row 3: the version is blank/);
  const rows = await read("a.csv", "question,answer\nA,x\nB,y", { require: ["answer"] });
  assert.deepEqual(rows.map((row) => row.query_id + row.version), ["1v1", "2v1"]);
});

Deno.test("a file with no version column takes the version that is given", async () => {
  const versions = [];
  const readAsNew = (records) =>
    readResults(records, { version: "new" }, (row) => versions.push(row.version));
  await readAsNew([{ answer: "x" }]);
  await readAsNew([{ answer: "x", arm: "b" }]);
  assert.deepEqual(versions, ["new", "b"]);
});

Deno.test("a metric that the rows describe is read as numbers", async () => {
  const text = "tone,tone_scale,gold_label,evaded\n0.5,rubric 0:1 higher,no,0";
  const [row] = await read("siblings.csv", text, {});
  assert.deepEqual(Object.values(row).slice(2), [0.5, "rubric 0:1 higher", "no", 0]);
});

Deno.test("rows and their numbers are right wherever the file's chunks end", async () => {
  const line = (id) => `${id},v1,1,"я""🙂\r\n${"x".repeat(id % 7)}"\r\n`;
  const lines = Array.from({ length: 30_000 }, (_, id) => line(id));
  const text = "query_id,version,score,answer\r\n" + lines.join("");
  assert.deepEqual(
    (await read("long.csv", text)).map((row) => row.answer),
    lines.map((_, id) => `я"🙂\n${"x".repeat(id % 7)}`),
  );
  await refused(read("long.csv", text + "x,v1,bad,"), /row 30002: score "bad"/);
});

Deno.test("our own CSV reads back to the same values", async () => {
  const text = fc.string({ unit: fc.constantFrom(...`a1 ,;"'\n\t=+-@я🙂`) });
  const label = text.map((text) => text.trim() || "a");
  const number = fc.option(fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
    fc.tuple(fc.nat(1e14), fc.nat(14)).map(([digits, power]) => Number(`${digits}e-${power}`)),
  ));
  const row = fc.record({
    query_id: label,
    version: label,
    answer: fc.option(text),
    cost: number,
    score: number,
    ground_truth: fc.oneof(label, fc.array(label, { minLength: 2 }), fc.constant(null)),
  }).map((row) => ({ ...row, output_chars: row.answer?.length ?? null }));
  await fc.assert(
    fc.asyncProperty(fc.array(row, { minLength: 1 }), async (rows) => {
      const csv = [...csvLines(Object.keys(rows[0]), rows)].join("");
      assert.deepEqual(await read("own.csv", csv), rows);
    }),
    { seed: 1, numRuns: 200 },
  );
});

function promptfooResult(promptIdx, testIdx, question, overrides = {}) {
  return {
    promptIdx,
    testIdx,
    prompt: { label: ["old.txt: Answer {{question}}", "new"][promptIdx] },
    provider: { id: "openai:gpt-4o-mini", label: "" },
    testCase: { vars: { question } },
    response: { output: "Yes", tokenUsage: { prompt: 10, completion: 2 } },
    gradingResult: { reason: "All assertions passed" },
    success: true,
    score: 1,
    namedScores: { tone: 0.5 },
    latencyMs: 250,
    cost: 0.001,
    ...overrides,
  };
}

const readPromptfoo = (results) =>
  read("promptfoo.json", JSON.stringify({ evalId: "e", results: { version: 3, results } }));

Deno.test("promptfoo's repeats become rounds, and its failed calls have no score", async () => {
  const failure = { success: false, score: 0, error: "went wrong" };
  const rows = await readPromptfoo([
    promptfooResult(1, 1, "A", { ...failure, failureReason: 2, gradingResult: null }),
    promptfooResult(1, 0, "A", { ...failure, failureReason: 1 }),
    promptfooResult(0, 0, "A"),
    promptfooResult(0, 1, "A", { response: { output: "Yes", cached: true } }),
    promptfooResult(0, 2, "B", { cost: 0 }),
  ]);
  assert.deepEqual(
    rows.map((r) => [r.version, r.question, r.round, r.score, r.cost, r.latency_sec, r.error]),
    [
      ["old.txt", "A", 1, 1, 0.001, 0.25, null],
      ["old.txt", "A", 2, 1, 0.001, null, null],
      ["old.txt", "B", 1, 1, null, 0.25, null],
      ["new", "A", 1, 0, 0.001, 0.25, null],
      ["new", "A", 2, null, null, null, "went wrong"],
    ],
  );
  assert.equal(new Set(rows.map((row) => row.query_id)).size, 2);
  assert.deepEqual([rows[0].tone, rows[0].pass, rows[0].prompt_tokens], [0.5, 1, 10]);
});

Deno.test("a failure of promptfoo's grader is not a score", async () => {
  const gradingResult = { reason: "429", componentResults: [{ metadata: { graderError: true } }] };
  const [row] = await readPromptfoo([promptfooResult(0, 0, "A", { gradingResult, score: 0 })]);
  assert.deepEqual([row.answer, row.score, row.score_reason], ["Yes", null, "429"]);
});

Deno.test("promptfoo's prompts with no label are v1 and v2", async () => {
  const results = [0, 1].map((i) =>
    promptfooResult(i, 0, "A", { prompt: { label: `${i} {{q}}` } })
  );
  assert.deepEqual((await readPromptfoo(results)).map((row) => row.version), ["v1", "v2"]);
});

Deno.test("promptfoo's JSON Lines give what its JSON gives", async () => {
  const results = [promptfooResult(1, 0, "A"), promptfooResult(0, 0, "A")];
  const lines = results.map((result) => JSON.stringify(result) + "\n").join("");
  assert.deepEqual(await read("promptfoo.jsonl", lines), await readPromptfoo(results));
  const [row] = await read("one.jsonl", JSON.stringify(results[0]), { version: "branch" });
  assert.equal(row.version, "branch");
});

Deno.test("promptfoo's labels that start alike keep what tells them apart", async () => {
  const names = async (...labels) =>
    (await readPromptfoo(
      labels.map((label, i) => promptfooResult(i, 0, "A", { prompt: { label } })),
    ))
      .map((row) => row.version);
  assert.deepEqual(await names("gpt-4.1: terse", "gpt-4.1: kind"), [
    "gpt-4.1: terse",
    "gpt-4.1: kind",
  ]);
  const start = "Support assistant for the billing team, second revision, with the tone: ";
  const [terse, kind] = await names(`${start}terse`, `${start}kind`);
  assert.match(terse, /^Support assistant.*….*tone: terse$/);
  assert.match(kind, /tone: kind$/);
});

Deno.test("a file of promptfoo's in which every call failed says so", async () => {
  const failure = { success: false, failureReason: 2, error: "API key is not set" };
  const results = [0, 1].map((i) => promptfooResult(i, 0, "A", failure));
  await refused(readPromptfoo(results), /every call in it failed.*API key is not set/);
});

const JUDGE = { require: ["answer"] };
const lines = (...records) => records.map((record) => JSON.stringify(record)).join("\n");
const COMPLETION = {
  model: "m",
  choices: [{ message: { role: "assistant", content: "It is 14." }, finish_reason: "stop" }],
  usage: { prompt_tokens: 21, completion_tokens: 9, total_tokens: 30 },
};

Deno.test("a chat completion is read wherever it stands", async () => {
  const { usage } = COMPLETION;
  const output = [{ type: "message", content: [{ type: "output_text", text: "It is 14." }] }];
  const inBatch = { status_code: 200, body: COMPLETION };
  for (
    const [name, content] of [
      ["batch.jsonl", lines({ id: "req_9", custom_id: "q0", response: inBatch, error: null })],
      ["column.json", JSON.stringify([{ id: "q0", output: COMPLETION }])],
      ["bare.jsonl", lines({ id: "q0", ...COMPLETION })],
      [
        "responses.jsonl",
        lines({ id: "q0", response: { status: "completed", model: "m", output, usage } }),
      ],
      ["text.csv", [...csvLines(["id", "response"], [{ id: "q0", response: inBatch }])].join("")],
    ]
  ) {
    const [row] = await read(name, content, JUDGE);
    assert.deepEqual(
      [row.query_id, row.answer, row.output_chars, row.completion_tokens, row.model],
      ["q0", "It is 14.", 9, 9, "m"],
    );
    assert.doesNotMatch(JSON.stringify(inputsIn(row)), /total_tokens|choices/, name);
  }
});

Deno.test("any other record is no answer to score, and `columns` can index a list", async () => {
  const log = lines({ output: { id: "a", content: [{ text: "It is 14, I think." }] }, score: 1 });
  await assert.rejects(
    read("log.jsonl", log, JUDGE),
    /line 1: the answer is a record.*--columns answer=output.content.0.text/,
  );
  for (const answer of ["output.content.0.text", "output.content[-1].text"]) {
    const [row] = await read("log.jsonl", log, { ...JUDGE, columns: { answer } });
    assert.equal(row.answer, "It is 14, I think.");
  }
  for (const options of [{ ...JUDGE, match: "json" }, { numeric: ["score"] }]) {
    assert.match((await read("log.jsonl", log, options))[0].answer, /^\{"id"/);
  }
});

Deno.test("a row with an error and no answer is missing, whatever its score and cost", async () => {
  const zeros = { version: "v1", score: 0, cost: 0, round: 1 };
  const refused = { status_code: 429, body: { error: { message: "Slow down" } } };
  const rows = await read(
    "log.jsonl",
    lines(
      { id: 1, response: "", error: "timeout", ...zeros },
      { id: 2, response: refused, error: null, ...zeros },
      { id: 3, response: "Seven.", error: "retried once", ...zeros },
    ),
  );
  assert.deepEqual(rows.map((row) => [row.answer, row.error, row.score, row.cost, row.round]), [
    [null, "timeout", null, null, 1],
    [null, "HTTP 429: Slow down", null, null, 1],
    ["Seven.", "retried once", 0, 0, 1],
  ]);
});

Deno.test("the samples of Inspect's log are rows, and its packed log says how to convert it", async () => {
  const content = [{ type: "reasoning", reasoning: "Hmm." }, { type: "text", text: "yes" }];
  const output = {
    choices: [{ message: { role: "assistant", content }, stop_reason: "max_tokens" }],
    usage: { input_tokens: 5, input_tokens_cache_read: 2, output_tokens: 3 },
  };
  const sample = (value, id) => ({
    id,
    epoch: 2,
    input: [{ id: `random-${id}`, role: "user", content: "Say yes" }],
    target: "yes",
    output,
    scores: { match: { value }, style: { value: { tone: "P" } } },
  });
  const failed = {
    id: 9,
    epoch: 2,
    input: "x",
    output: { choices: [] },
    error: { message: "boom" },
  };
  const samples = [...["C", "P", "I", "N", 0.25].map(sample), failed];
  const log = {
    version: 2,
    status: "success",
    eval: {},
    samples,
    reductions: [{ scorer: "match" }],
  };
  const rows = await read("log.json", JSON.stringify(log), { numeric: ["match", "style_tone"] });
  assert.deepEqual(rows.map((row) => row.match), [1, 0.5, 0, 0, 0.25, null]);
  const { query_id, round, question, answer, finish_reason, prompt_tokens, style_tone } = rows[0];
  assert.deepEqual(
    [query_id, round, question, answer, finish_reason, prompt_tokens, style_tone],
    ["0", 2, '[{"role":"user","content":"Say yes"}]', "yes", "length", 7, 0.5],
  );
  assert.deepEqual(rows.map((row) => row.score), rows.map((row) => row.match));
  assert.equal(rows[5].error, "boom");
  await assert.rejects(read("log.eval", "PK"), /inspect log convert .*log.eval --to json/);
});
