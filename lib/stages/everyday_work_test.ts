import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { analyze, prep, runAbTest } from "../mod.ts";
import { fakeServer } from "../testing/server.ts";
import { Workspace } from "../testing/workspace.ts";

const user = (content) => ({ role: "user", content });
const system = (content) => ({ role: "system", content });
const assistant = (content) => ({ role: "assistant", content });
const textOf = ({ body }) => JSON.stringify(body.messages);

/** A prompt that says NEW gets a good reply, and the judge knows one when it sees it. */
function support(answer = (seen) => textOf(seen).includes("NEW") ? "Good." : "Poor.") {
  return fakeServer((seen) => {
    if (!seen.isJudge) return answer(seen);
    const text = textOf(seen);
    if (!text.includes("<answer_A>")) return `{"score": ${+text.includes("Good.")}}`;
    return `{"reason": "It helps.", "winner": "${text.includes("A>\\nGood") ? "A" : "B"}"}`;
  });
}

/** Runs two system prompts, and gives what the model and the judge were sent. */
async function tried(options, files = {}, answer = undefined) {
  await using server = support(answer);
  using workspace = new Workspace(files);
  const analysis = await runAbTest({
    ...!options.versions && !options.promptV1 && { systemV1: "OLD rules", systemV2: "NEW rules" },
    model: "gpt-4o-mini",
    baseUrl: server.url,
    rounds: 1,
    quiet: true,
    out: workspace.path("out"),
    ...options,
    ...options.queriesFile && { queriesFile: workspace.path(options.queriesFile) },
  });
  const { true: judged = [], false: asked } = Object.groupBy(server.requests, (r) => r.isJudge);
  const toNew = asked.filter((seen) => textOf(seen).includes("NEW"));
  return { ...analysis, judged, sent: toNew.map(({ body }) => body.messages) };
}

const tickets = (count) =>
  Array.from({ length: count }, (_, n) => ({ id: `t${n}`, ticket: `Parcel ${n} is <late>.` }));

Deno.test("two system prompts in files take 40 tickets to a verdict, with no settings file", async () => {
  await using server = support();
  const lines = tickets(40).map(({ id, ticket }) => `${id},${ticket},2027-01-02`);
  using workspace = new Workspace({
    "tickets.csv": ["id,ticket,created_at", ...lines].join("\n"),
    "old.md": "OLD rules\n",
    "new.md": "NEW rules\n",
  });
  const { code, stdout, stderr } = await workspace.ab([
    ...["--queries-file", "tickets.csv", "--system-v1", "old.md", "--system-v2", "new.md"],
    ...["--criterion", "Which solves it?", "--base-url", server.url, "--json", "--rounds", "1"],
  ]);
  assert.equal(code, 0, stderr);
  const { metric, winner } = JSON.parse(stdout);
  assert.deepEqual([metric, winner], ["better", "v2"]);
  const { true: judged, false: asked } = Object.groupBy(server.requests, (r) => r.isJudge);
  assert.deepEqual([asked.length, judged.length], [80, 80]);
  const ninth = asked.filter(({ prompt }) => prompt.includes("Parcel 9 ") && /NEW/.test(prompt));
  assert.deepEqual(ninth[0].body.messages, [system("NEW rules"), user("Parcel 9 is <late>.")]);
  for (const { prompt } of judged) {
    assert.match(prompt, /Which solves it\?[^]*<input_ticket>\nParcel \d+ is &lt;late>/);
    assert.doesNotMatch(prompt, /rules|2027|v[12]\b/);
  }
});

Deno.test("the judge gets every column that a prompt uses, and no other", async () => {
  const { judged, verdict } = await tried({
    queries: [{ ticket: "Late.", Plan: "gold", answer_A: "x", question: "UNUSED", note: "UNUSED" }],
    promptV1: "OLD {ticket}",
    promptV2: "NEW {ticket} {plan} {answer_A}",
  });
  assert.equal(verdict.metric, "better");
  const material = judged[0].body.messages[1].content;
  assert.deepEqual([...material.matchAll(/^<(\w+)>$/gm)].map(([, tag]) => tag), [
    ...["input_ticket", "input_Plan", "input_answer_A"],
    ...["answer_A", "answer_B"],
  ]);
  assert.doesNotMatch(textOf(judged[0]), /UNUSED|OLD|NEW/);
});

Deno.test("an app's input is its columns, without truth, criteria, logged output or bookkeeping", async () => {
  const hidden = { criteria: "HIDDEN", output: "HIDDEN", trace_id: "HIDDEN", category: "HIDDEN" };
  await using server = support();
  using workspace = new Workspace();
  const { verdict } = await runAbTest({
    queries: [{ id: "HIDDEN", ticket: "Late.", plan: "gold", ...hidden }],
    versions: { old: () => "Poor.", new: () => "Good." },
    ...{ judgeModel: "gpt-4o", judgeBaseUrl: server.url, out: workspace.path("out"), quiet: true },
  });
  assert.equal(verdict.metric, "better");
  assert.match(server.requests[0].prompt, /<input_ticket>\nLate\.[^]*<input_plan>\ngold/);
  assert.doesNotMatch(server.requests[0].prompt, /HIDDEN/);
});

Deno.test("a message's content may be a file, and the judge gets the chat", async () => {
  await using server = support();
  const messages = (file) => [system(file), { history: "turns" }, user("{question}")];
  using workspace = new Workspace({
    "prompts/old.txt": "OLD rules",
    "prompts/new.txt": "NEW rules",
    "chats.json": [{
      turns: [system("LOGGED"), user("I am Kim."), assistant("Hi.")],
      question: "Who?",
    }],
    "ab.yaml": {
      ...{ "queries-file": "chats.json", "base-url": server.url, rounds: 1, out: "out" },
      versions: {
        old: { messages: messages("prompts/old.txt") },
        new: { messages: messages("prompts/new.txt") },
      },
      scorers: { recalls: { rubric: "Does it recall the name?" } },
    },
  });
  await runAbTest(workspace.path("ab.yaml"), { quiet: true });
  assert.deepEqual(server.requests.find(({ prompt }) => /NEW/.test(prompt)).body.messages, [
    ...[system("NEW rules"), user("I am Kim."), assistant("Hi."), user("Who?")],
  ]);
  const { prompt } = server.requests.find(({ isJudge }) => isJudge);
  assert.match(prompt, /<chat_user>\nI am Kim\.[^]*<chat_assistant>\nHi\.[^]*<question>\nWho\?/);
  assert.doesNotMatch(prompt, /LOGGED|rules/);

  workspace.write("prompts/new.txt", "NEWER rules");
  await runAbTest({ out: workspace.path("out"), quiet: true });
  assert.ok(server.requests.some(({ prompt }) => prompt.startsWith("NEWER rules")));
  Deno.removeSync(workspace.path("prompts/new.txt"));
  await assert.rejects(prep(workspace.path("ab.yaml")), /no file .*new\.txt/);
});

const logged = [system("LOGGED"), user("Where is it?")];
const langChain = (kind, content) => ({ lc: 1, id: ["langchain", kind], kwargs: { content } });
const TRACES = {
  generations: { traceId: "t", input: logged, output: assistant("PRODUCTION") },
  traces: { name: "chat", input: { messages: logged }, output: assistant("PRODUCTION") },
  runs: {
    run_type: "chain",
    inputs: { question: "Where is it?" },
    outputs: { output: "PRODUCTION" },
  },
  "runs of one field": {
    run_type: "chain",
    inputs: { text: "Where is it?" },
    outputs: { a: "PRODUCTION" },
  },
  "model runs": {
    run_type: "llm",
    inputs: {
      messages: [[langChain("SystemMessage", "LOGGED"), langChain("HumanMessage", "Where is it?")]],
    },
    outputs: { generations: "PRODUCTION" },
  },
  "whole chats": { messages: [...logged, assistant("PRODUCTION")] },
};
for (const [name, trace] of Object.entries(TRACES)) {
  Deno.test(`logged ${name} are replayed under the version's system prompt, and hold no truth`, async () => {
    const { sent, judged, verdict } = await tried({ queries: [trace] });
    assert.deepEqual(sent, [[system("NEW rules"), user("Where is it?")]]);
    assert.deepEqual(verdict.metrics.map(({ name }) => name), ["better"]);
    assert.equal(textOf(judged[0]).split("Where is it?").length, 2);
    assert.doesNotMatch(textOf(judged[0]), /LOGGED|PRODUCTION/);
  });
}

Deno.test("a rubric is filled for each query, and does not apply where its cell is blank", async () => {
  const scorers = { meets: { rubric: "Does it meet this: {criteria}" } };
  const queries = [{ ticket: "A", criteria: "Says {sorry}" }, { ticket: "B", criteria: "" }];
  const { judged, verdict } = await tried({ queries, scorers });
  assert.equal(judged.length, 2);
  assert.match(judged[0].prompt, /Does it meet this: Says \{sorry\}\n/);
  assert.deepEqual([verdict.versions.v1.mean, verdict.versions.v2.mean], [0, 1]);
  await assert.rejects(tried({ queries: tickets(1), scorers }), /scorers.meets: .*\{criteria\}/);
});

Deno.test("promptfoo's common assertions run, with not- and defaultTest", async () => {
  const schema = { type: "object", required: ["ok"], properties: { ok: { type: "boolean" } } };
  const cases = [
    [{ type: "regex", value: "^\\d{3}$" }, "1234", "123"],
    [{ type: "is-json" }, "ok: 1", "[1]"],
    [{ type: "is-json", value: schema }, '{"ok": 1}', '{"ok": true}'],
    [{ type: "starts-with", value: "Hi" }, "Oh, Hi", "Hi there"],
    [{ type: "contains-any", value: ["a, b", "c"] }, "a", "c"],
    [{ type: "contains-all", value: "a, b" }, "a", "b a"],
    [{ type: "llm-rubric", value: "Is kind" }, "Poor.", "Good."],
  ].flatMap(([test, failing, passing]) => [
    [test, failing, passing],
    [{ ...test, type: `not-${test.type}` }, passing, failing],
  ]);
  cases.push([{ type: "contains", value: "x" }, "x, as an AI", "x"]);
  const config = {
    prompts: ["unused"],
    defaultTest: { vars: { word: "AI" }, assert: [{ type: "not-contains", value: "{{word}}" }] },
    tests: cases.map(([test], n) => ({ vars: { n }, assert: [test] })),
  };
  const { verdict } = await tried(
    { queriesFile: "tests.yaml", promptV1: "OLD {n}", promptV2: "NEW {n}" },
    { "tests.yaml": config },
    ({ prompt }) => cases[prompt.slice(4)][prompt.startsWith("NEW") ? 2 : 1],
  );
  assert.equal(verdict.queries, cases.length);
  assert.deepEqual([verdict.versions.v1.mean, verdict.versions.v2.mean], [0, 1]);
});

Deno.test("the rest of promptfoo is refused, with the two commands that run it", async () => {
  const commands = /promptfoo eval --output results.json.*promptab analyze --results results.json/;
  using workspace = new Workspace({ "promptfooconfig.yaml": { prompts: ["a"], providers: ["b"] } });
  await assert.rejects(prep(workspace.path("promptfooconfig.yaml")), commands);
  for (const test of [{ assert: [{ type: "similar", value: "x" }] }, { threshold: 0.5 }]) {
    const queries = [{ vars: { ticket: "A" }, assert: [{ type: "is-json" }], ...test }];
    await assert.rejects(tried({ queries }), commands);
  }
  await assert.rejects(tried({ queries: [{ ticket: "A", __expected: "regex:(" }] }), /record 1/);
});

Deno.test("a response_format's schema gives valid_json", async () => {
  const schema = { type: "object", required: ["total"] };
  const params = {
    response_format: { type: "json_schema", json_schema: { name: "bill", schema } },
  };
  const answer = (seen) => textOf(seen).includes("NEW") ? '{"total": 3}' : '{"sum": 3}';
  const { verdict, judged } = await tried({ queries: tickets(12), params }, {}, answer);
  assert.deepEqual([verdict.metric, verdict.winner, judged.length], ["valid_json", "v2", 0]);
});

Deno.test("what cannot be used as it was meant is refused before any call", async () => {
  const versions = { a: { system: "OLD" }, b: { system: "NEW", model: "gpt-4o" } };
  await assert.rejects(tried({ queries: tickets(2), versions }), /favours its own.*judgeModel/);
  await tried({ queries: tickets(2), versions, judgeModel: "another" });
  await assert.rejects(tried({ queries: [{ subject: "A", body: "B" }] }), /"subject", "body"/);
  await assert.rejects(prep({ queries: tickets(2), systemV2: "NEW" }), /both versions/);
  await assert.rejects(tried({ queries: [{ ticket: "A", must_pass: "yes" }] }), /no scorer could/);
  await assert.rejects(
    tried({ queries: [{ ticket: "A", must_pass: "hm" }] }),
    /record 1: must_pass/,
  );
});

Deno.test("the plan counts the marked queries, and those that each scorer guards", async () => {
  const experiment = await prep({
    queries: [{ ticket: "A", must_pass: 1, criteria: "Refund." }, { ticket: "B", must_pass: 1 }],
    ...{ systemV1: "OLD", systemV2: "NEW", baseUrl: "http://127.0.0.1:9/v1" },
    scorers: { polite: { rubric: "Polite?" }, meets: { rubric: "Does it do this: {criteria}" } },
  });
  assert.match(Deno.inspect(experiment), /Must pass +2 queries, by polite and meets \(on 1\)/);
});

Deno.test("with no model that can judge, the run ends with the command that labels", async () => {
  using workspace = new Workspace({
    "tickets.json": tickets(3),
    "app/old.ts": "export default () => 'Poor.';",
    "app/new.ts": "export default () => 'Good.';",
    "ab.yaml": {
      "queries-file": "tickets.json",
      versions: { old: { function: "app/old.ts" }, new: { function: "app/new.ts" } },
    },
  });
  for (const flags of [[], ["--criterion", "Which solves it?"]]) {
    const { code, stdout, stderr } = await workspace.ab(["ab.yaml", ...flags]);
    assert.equal(code, 0, stderr);
    assert.match(stdout, /promptab\s+label/);
  }
});

Deno.test("attached files reach the model and the judge, are kept once, and a change asks afresh", async () => {
  await using server = support();
  using workspace = new Workspace({
    "data/bills.json": [{ scan: "a.gif" }, { scan: ["a.gif", "b.pdf"] }],
    "data/a.gif": "GIF89a first",
    "data/b.pdf": "%PDF-1.4 second",
  });
  const options = {
    ...{
      queriesFile: workspace.path("data/bills.json"),
      attach: "scan",
      out: workspace.path("out"),
    },
    ...{
      promptV1: "OLD total?",
      promptV2: "NEW total?",
      baseUrl: server.url,
      rounds: 1,
      quiet: true,
    },
  };
  const encoded = (text) => Buffer.from(text).toString("base64");
  await runAbTest(options);
  const withPdf = server.requests.filter((seen) => /pdf/.test(textOf(seen)));
  assert.deepEqual(withPdf.map(({ isJudge }) => isJudge), [false, false, true, true]);
  for (const { body } of withPdf) {
    assert.deepEqual(body.messages.at(-1).content.slice(1), [
      { type: "image_url", image_url: { url: `data:image/gif;base64,${encoded("GIF89a first")}` } },
      {
        type: "file",
        file: {
          filename: "scan.pdf",
          file_data: `data:application/pdf;base64,${encoded("%PDF-1.4 second")}`,
        },
      },
    ]);
  }
  assert.equal([...Deno.readDirSync(workspace.path("out/attachments"))].length, 2);

  server.requests.length = 0;
  workspace.write("data/b.pdf", "%PDF-1.4 edited");
  await analyze({ out: options.out });
  await runAbTest({ out: options.out, quiet: true });
  assert.equal(server.requests.length, 4);
  assert.ok(server.requests.every((seen) => textOf(seen).includes(encoded("%PDF-1.4 edited"))));
});

Deno.test("a file that is missing, too large, of another kind or elsewhere is refused", async () => {
  using workspace = new Workspace({
    "data/notes.png": "text",
    "secret.pdf": "%PDF-",
    "data/big.pdf": "",
  });
  Deno.truncateSync(workspace.path("data/big.pdf"), 21e6);
  Deno.symlinkSync(workspace.path("secret.pdf"), workspace.path("data/link.pdf"));
  const options = {
    ...{ queriesFile: workspace.path("data/q.json"), attach: "scan", out: workspace.path("out") },
    ...{ systemV1: "OLD", systemV2: "NEW", model: "gpt-4o-mini" },
  };
  for (
    const [scan, cause] of [
      ["gone.png", "is no file"],
      ["big.pdf", "past 20 MB"],
      ["notes.png", "is not a PNG"],
      ["../secret.pdf", "lies outside"],
      ["link.pdf", "lies outside"],
      ["https://example.com/a.png", "is an address"],
    ]
  ) {
    workspace.write("data/q.json", [{ id: 7, scan }]);
    await assert.rejects(prep(options), new RegExp(`q.json, query 7: scan ".*" .*${cause}`));
  }
  await assert.rejects(prep({ ...options, promptV2: "Read {scan}" }), /send a path as text/);
});
