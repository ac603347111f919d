import assert from "node:assert/strict";
import { takesSettings } from "../../runtimes/function_host.js";
import { judge, run, runAbTest } from "../../mod.ts";
import { appOptions, firstAnswer, ofApp, rowsOf } from "../../testing/apps.ts";
import { boxQueries, Workspace } from "../../testing/workspace.ts";
import { Environment } from "../../environment.ts";
import { replyOf } from "./function.ts";

const optionsFor = (workspace, app, count) => appOptions(workspace, { function: app }, count);

Deno.test("a function's answer is judged against the context that it retrieved", async () => {
  using workspace = new Workspace();
  const app = ({ id }) => ({
    answer: "The lid is green.",
    context: [id === "q0" ? "The lid is green." : "Ships leave at noon."],
    usage: { input_tokens: 1e6, output_tokens: 0 },
  });
  const options = { ...optionsFor(workspace, app), model: "gpt-4o-mini", judge: "lexical" };
  const [supported, invented] = ofApp(await judge(await run(options)));
  assert.ok(supported.faithfulness > 0.7 && invented.faithfulness < 0.5);
  assert.equal(supported.cost, 0.15);
});

Deno.test("functions that retrieve nothing are decided on correctness", async () => {
  using workspace = new Workspace();
  const queries = boxQueries(30).map(({ context: _context, ...query }) => query);
  const { verdict } = await runAbTest({
    ...optionsFor(workspace, (query) => query.ground_truth),
    queries,
  });
  assert.deepEqual([verdict.metric, verdict.winner], ["correctness", "app"]);
});

Deno.test("a function that throws, hangs, loops or exits is a counted failure, and harms no other", async () => {
  using workspace = new Workspace({
    "app.ts": `export default async ({ id }: { id: string }) => {
      if (id === "q0") throw new Error("no index; key " + Deno.env.get("APP_KEY"));
      if (id === "q1") await new Promise(() => {});
      if (id === "q2") while (true);
      if (id === "q3") Deno.exit(5);
      return id === "q4" ? {} : "Fine.";
    }`,
  });
  Deno.env.set("APP_KEY", "a-long-secret");
  const rows = ofApp(
    await run({ ...optionsFor(workspace, workspace.path("app.ts"), 7), timeout: 2 }),
  );
  assert.deepEqual(rows.map((row) => row.answer), [null, null, null, null, null, "Fine.", "Fine."]);
  assert.equal(rows[0].error, "the function threw: no index; key [key]");
  [/did not return within 2 s/, /still busy/, /status 5/, /returned no answer/]
    .forEach((cause, index) => assert.match(rows[index + 1].error, cause));
});

Deno.test("a function on Deno has its import map, and may leave off the endings", async () => {
  using workspace = new Workspace({
    "deno.json": { imports: { word: "./word.ts" } },
    "word.ts": "export default 'one';",
    "middle.ts": "export { default } from 'word';",
    "app.ts": "import word from './middle'; export default () => word;",
  });
  assert.equal(await firstAnswer(workspace, "app.ts"), "one");
});

Deno.test("promises and streams in a result are awaited", async () => {
  using workspace = new Workspace();
  async function* pieces() {
    yield* ["In ", "pieces."];
  }
  const usage = Promise.resolve({ inputTokens: 7, outputTokens: 1 });
  const results = [{ answer: Promise.resolve("Late."), usage }, { answer: pieces() }, pieces()];
  const bytes = () => new Blob(["No text."]).stream();
  assert.match(ofApp(await run(optionsFor(workspace, bytes)))[0].error, /must give text/);
  const rows = ofApp(await run(optionsFor(workspace, ({ id }) => results[id.slice(1)], 3)));
  assert.deepEqual(rows.map((row) => row.answer), ["Late.", "In pieces.", "In pieces."]);
  assert.equal(rows[0].prompt_tokens, 7);
});

Deno.test("closures with the same text never share answers, unless given one revision", async () => {
  using workspace = new Workspace();
  const saying = (word) => () => word;
  const answer = async (version) => {
    const options = optionsFor(workspace, version.function);
    return (await run({ ...options, versions: { ...options.versions, app: version } }))[0].answer;
  };
  assert.equal(await answer({ function: saying("a") }), "a");
  assert.equal(await answer({ function: saying("b") }), "b");
  assert.equal(await answer({ function: saying("c"), revision: "1" }), "c");
  assert.equal(await answer({ function: saying("d"), revision: "1" }), "c");
});

Deno.test("a file that cannot be loaded is bad input", async () => {
  using workspace = new Workspace({
    "none.ts": "export const a = 1;",
    "broken.ts": "export default (",
  });
  for (
    const [file, message] of [["none.ts", /must export a function/], [
      "broken.ts",
      /cannot be loaded/,
    ], ["gone.ts", /no file/]]
  ) {
    await assert.rejects(run(optionsFor(workspace, workspace.path(file))), {
      name: "InputError",
      message,
    });
  }
});

Deno.test("only a function with a place for them takes its version's settings", () => {
  const takes = [
    "(q, v) => 0",
    "(q, { model } = {}) => 0",
    "(...all) => 0",
    "function (q = f(1, 2), v = null) {}",
  ];
  const others = [
    "q => f(1, ...q)",
    "async q => f(1, v = {})",
    "({ a, b = {} }) => 0",
    "(q, k = 3) => 0",
    "() => 0",
  ];
  assert.deepEqual([...takes, ...others].filter((code) => takesSettings(eval(`(${code})`))), takes);
});

Deno.test("a function gets its version's settings, and is asked afresh when they change", async () => {
  using workspace = new Workspace({
    "app.ts":
      `export const told = (_: unknown, settings: object) => JSON.stringify([settings, Math.random()]);
      export const deaf = (_: unknown, k = 3) => \`\${k} \${Math.random()}\`;`,
  });
  const options = {
    params: { a: 1, b: 1 },
    temperature: 0.5,
    own: { model: "m", params: { b: 2 } },
    rounds: 2,
  };
  const rows = await rowsOf(workspace, "app.ts:told", options);
  const [{ seed, ...first }, second] = rows.map((row) => JSON.parse(row.answer)[0]);
  assert.deepEqual(first, { model: "m", params: { a: 1, b: 2 }, temperature: 0.5, round: 1 });
  assert.ok(second.round === 2 && Number.isInteger(seed) && second.seed !== seed);
  assert.equal(await firstAnswer(workspace, "app.ts:told", options), rows[0].answer);
  assert.match(await firstAnswer(workspace, "app.ts:told", { model: "other" }), /"other"/);

  const deaf = await firstAnswer(workspace, "app.ts:deaf");
  assert.match(deaf, /^3 /);
  assert.equal(await firstAnswer(workspace, "app.ts:deaf", { model: "other" }), deaf);
  await assert.rejects(rowsOf(workspace, "app.ts"), /exports deaf, told; name one/);
});

Deno.test("where versions differ in their model, only the one that is returned is priced", async () => {
  using workspace = new Workspace();
  const usage = { input_tokens: 1e6, output_tokens: 0 };
  const compared = (code) =>
    runAbTest({
      ...optionsFor(workspace, code, 30),
      versions: {
        dear: { function: code, model: "gpt-4o" },
        cheap: { function: code, model: "gpt-4o-mini" },
      },
      prices: { own: { input: 7, output: 7 } },
    });
  const costs = ({ verdict }) =>
    Object.values(verdict.versions).map(({ cost }) => cost && +(cost / 30).toFixed(6));
  const named = ({ facts }) => facts.versions.map(({ model }) => model);

  const silent = await compared((query) => ({ answer: query.context, usage }));
  assert.deepEqual([costs(silent), named(silent)], [[null, null], [undefined, undefined]]);
  assert.match(silent.facts.notes.join(), /dear and cheap returned none/);
  const stubborn = await compared((query) => ({
    answer: query.context,
    usage,
    model: "own-2026-01-01",
  }));
  assert.deepEqual([costs(stubborn), named(stubborn)], [[7, 7], [
    "own-2026-01-01",
    "own-2026-01-01",
  ]]);
  const obedient = await compared((query, { model }) => ({ answer: query.context, usage, model }));
  assert.deepEqual(costs(obedient), [2.5, 0.15]);
});

Deno.test("cached tokens count as each library reports them", async () => {
  using workspace = new Workspace();
  const usages = [
    {
      input_tokens: 20,
      cache_read_input_tokens: 80,
      cache_creation_input_tokens: null,
      output_tokens: 5,
    },
    { input_tokens: 100, input_tokens_details: { cached_tokens: 80 }, output_tokens: 5 },
    { inputTokens: 100, cachedInputTokens: 80, outputTokens: 5 },
    { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 80 }, completion_tokens: 5 },
  ];
  const app = ({ id }) => ({ answer: "Yes.", usage: usages[id.slice(1)] });
  for (const row of ofApp(await run(optionsFor(workspace, app, usages.length)))) {
    assert.deepEqual([row.prompt_tokens, row.cached_tokens, row.completion_tokens], [100, 80, 5]);
  }
});

Deno.test("tokens that were written to a cache, or spent on reasoning, count too", () => {
  for (
    const usage of [
      {
        inputTokens: 100,
        inputTokenDetails: { noCacheTokens: 10, cacheReadTokens: 80, cacheWriteTokens: 10 },
        outputTokens: 5,
        outputTokenDetails: { textTokens: 2, reasoningTokens: 3 },
        raw: { input_tokens: 10, cache_read_input_tokens: 80 },
      },
      {
        input_tokens: 100,
        input_tokens_details: { cached_tokens: 80, cache_write_tokens: 10 },
        output_tokens: 5,
        output_tokens_details: { reasoning_tokens: 3 },
      },
      {
        input_tokens: 100,
        input_token_details: { cache_read: 80, cache_creation: 10 },
        output_tokens: 5,
        output_token_details: { reasoning: 3 },
      },
    ]
  ) {
    assert.deepEqual(
      replyOf({ answer: "Yes.", usage }, 0, new Environment()).usage,
      { input: 100, output: 5, cacheRead: 80, cacheWrite: 10, reasoning: 3 },
    );
  }
});

Deno.test("steps stay JSON when they are masked", () => {
  const environment = new Environment({ CHANNEL: "1234567890123456", PATHS: '["a/b/c","d/e/f"]' });
  const steps = [{ id: 1234567890123456, in: ["a/b/c", "d/e/f"], 'to "1234567890123456"': 1 }];
  assert.deepEqual(
    JSON.parse(replyOf({ answer: "Yes.", steps }, 0, environment).steps),
    [{ id: 1234567890123456, in: ["a/b/c", "d/e/f"], 'to "[CHANNEL]"': 1 }],
  );
});
