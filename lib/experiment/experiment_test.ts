import assert from "node:assert/strict";
import { InputError, prep, run } from "../mod.ts";
import { fakeServer } from "../testing/server.ts";
import { BOX_PROMPTS, boxOptions, boxQueries, Workspace } from "../testing/workspace.ts";

const VERSIONS = "versions: { a: { prompt: '{question}' }, b: { prompt: 'B {question}' } }";

for (
  const [fault, settings, message] of [
    ["a misspelt key", `${VERSIONS}\nroundz: 2`, /s\.yaml: roundz is not a setting/],
    ["a key in the file", `${VERSIONS}\napi-key: sk-1`, /Keys come from the environment/],
    ["a wrong type", `${VERSIONS}\nmax_tokens: lots`, /s\.yaml: max-tokens: expected number/],
    ["a wrong choice", `${VERSIONS}\ndesign: both`, /design: expected one of "paired"\|"split"/],
    ["a backward range", `${VERSIONS}\nrange: "5:1"`, /range: expected "low:high"/],
    [
      "a range that the metric leaves",
      `${VERSIONS}\nrange: "1:5"`,
      /faithfulness runs from 0 to 1/,
    ],
    ["a bare placeholder", "versions:\n  a:\n    prompt: {question}", /line 4.*quotes/],
    ["a missing prompt file", "versions: { a: prompts/a.txt, b: b }", /there is no file .*a\.txt/],
    [
      "an unknown placeholder",
      "versions: { a: '{questoin}', b: b }",
      /\{questoin\} names no column/,
    ],
    ["one version", "versions: { a: '{question}' }", /needs two versions/],
    ["two kinds in a version", "versions: { a: { prompt: a, function: a.ts } }", /exactly one of/],
    [
      "an unknown baseline",
      `${VERSIONS}\nbaseline: c`,
      /`baseline` c is none of the versions: a, b/,
    ],
    ["an unknown metric", `${VERSIONS}\nmetric: charm`, /`metric` charm is not among/],
    [
      "a scorer named as a column",
      `${VERSIONS}\nscorers: { cost: { rubric: x } }`,
      /column is taken/,
    ],
    ["a login in the address", `${VERSIONS}\nbase-url: http://a:b@localhost/v1`, /holds a login/],
    ["an address with no scheme", `${VERSIONS}\nbase-url: localhost:1/v1`, /whole address/],
    [
      "--batch with --early-stop",
      `${VERSIONS}\nbatch: true\nearly-stop: true`,
      /cannot be used with/,
    ],
    ["streaming", `${VERSIONS}\nparams: { stream: true }`, /cannot be passed through/],
    [
      "weights for three",
      `${VERSIONS}\ndesign: split\nweights: 1:1:1`,
      /one positive number for each/,
    ],
    [
      "a weight for no version",
      `${VERSIONS}\ndesign: split\nweights: a=1,b=1,c=1`,
      /weights name a, b, c, but the versions are a, b/,
    ],
    ["too many rounds", `${VERSIONS}\nrounds: 1000000`, /rounds: Too big/],
  ]
) {
  Deno.test(`${fault} is refused before any call`, async () => {
    using workspace = new Workspace({
      "q.json": boxQueries(2),
      "s.yaml": `queries-file: q.json\n${settings}`,
    });
    await assert.rejects(
      prep(workspace.path("s.yaml"), { out: workspace.path("out") }),
      (error) => {
        assert.ok(error instanceof InputError, error);
        assert.match(error.message, message);
        return true;
      },
    );
  });
}

Deno.test("a metric that nothing scores stops the run before any call", async () => {
  const options = {
    promptV1: "{question}",
    promptV2: "B {question}",
    queries: [{ question: "Why?" }],
  };
  await assert.rejects(prep({ ...options, metric: "correctness" }), /not among/);
});

Deno.test("a prompt that leaves out the question runs, with a warning", async () => {
  using workspace = new Workspace();
  const options = {
    ...BOX_PROMPTS,
    promptV1: "{context}",
    queries: boxQueries(1),
    out: workspace.path("out"),
  };
  assert.deepEqual((await prep(options)).warnings, [
    "The prompt of v1 leaves out {question}, so the model never sees it.",
  ]);
});

Deno.test("messages carry a system prompt and each query's history, which is never filled", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(() => "Yes.");
  const turns = [{ role: "user", content: "Hi {question}" }, {
    role: "assistant",
    content: "Hello",
  }];
  const messages = [
    { role: "system", content: "From: {context}" },
    { history: "turns" },
    { role: "user", content: "{question}" },
  ];
  const { promptV1: _one, promptV2: _two, ...base } = boxOptions(workspace, server, 0);
  const withTurns = (turns) => ({
    ...base,
    queries: [{ id: "007", question: "Open?", context: "Open daily.", turns }],
    versions: {
      chat: { messages, temperature: 0.5, model: "other" },
      plain: { prompt: "{question}" },
    },
  });
  await run(withTurns(JSON.stringify(turns)));
  const { body } = server.requests.find(({ body }) => body.model === "other");
  assert.equal(body.temperature, 0.5);
  assert.deepEqual(body.messages, [
    { role: "system", content: "From: Open daily." },
    ...turns,
    { role: "user", content: "Open?" },
  ]);
  await assert.rejects(run(withTurns("Hi")), /query 007: "turns" is not JSON/);
});

Deno.test("every bundled example is valid", async () => {
  using workspace = new Workspace();
  const sizes = {
    "en/settings": 60,
    "ru/settings": 60,
    "ru/classic": 60,
    "zh/settings": 40,
    "chat/settings": 12,
    "retrieval/settings": 16,
    "starter/settings": 40,
  };
  for (const [name, size] of Object.entries(sizes)) {
    const { queries, warnings } = await prep(`${import.meta.dirname}/../../data/${name}.yaml`, {
      out: workspace.path(name),
    });
    assert.deepEqual([queries.length, warnings], [size, []], name);
  }
});
