import assert from "node:assert/strict";
import { run, runAbTest } from "../mod.ts";
import { completion, failure, fakeServer } from "../testing/server.ts";
import { boxOptions, boxQueries, Workspace } from "../testing/workspace.ts";

const BUDGET = 0.1;
const JSON_TYPE = { "content-type": "application/json" };

/** What a server billed under the budget, where each reply uses `tokens` of output at $1 a million. */
async function billedFor(options, { tokens = (body) => body.max_tokens, factor = 1, reply }) {
  using workspace = new Workspace();
  let billed = 0;
  await using server = fakeServer(({ body, isJudge }) => {
    const usage = { prompt_tokens: 10, completion_tokens: tokens(body) };
    const usd = factor * usage.completion_tokens / 1e6;
    billed += usd;
    return reply?.(usage, usd) ?? completion(isJudge ? "1" : `Nails ${body.seed}.`, { usage });
  });
  const prices = { "gpt-4o-mini": { input: 0, output: 1 } };
  const settings = { ...boxOptions(workspace, server, 200), prices, concurrency: 64, ...options };
  const stop = await runAbTest({ ...settings, budget: BUDGET })
    .then(({ incomplete }) => incomplete, ({ message }) => message);
  assert.match(stop, /budget|failed on 20 queries/);
  return billed;
}

const brokenOff = () =>
  new Response(
    new ReadableStream({
      start: (stream) => stream.enqueue(new TextEncoder().encode('{"choices":')),
      pull: (stream) => stream.error(new Error("a reset, on purpose")),
    }),
    { headers: JSON_TYPE },
  );
const withUsage = (more) => (usage, usd) =>
  completion("Nails.", { usage: { ...usage, ...more(usd) } });
const LONG = { tokens: () => 9000 };

const DEAR_CALLS = {
  "a body that breaks off": [{}, { reply: brokenOff }],
  "half a JSON body": [{}, { reply: () => new Response('{"cho', { headers: JSON_TYPE }) }],
  "a failure midway, inside a 200": [{}, { reply: () => ({ error: { code: 502 } }) }],
  "a gateway's timeout": [{}, { reply: () => failure(504, {}) }],
  "a 400 for running out of room": [{}, {
    reply: () => failure(400, { message: "max_tokens or model output limit was reached" }),
  }],
  "a router's cost of 0, with the user's own key": [{}, {
    reply: withUsage((usd) => (
      { cost: 0, is_byok: true, cost_details: { upstream_inference_cost: usd } }
    )),
  }],
  "a cost of 0, unexplained": [{}, { reply: withUsage(() => ({ cost: 0 })) }],
  "a router's mark-up": [{ concurrency: 4 }, { factor: 3, reply: withUsage((cost) => ({ cost })) }],
  "the priority tier": [{ params: { service_tier: "priority" } }, { factor: 2 }],
  "the judge's tier": [{ judge: "llm", judgeParams: { service_tier: "fast" } }, {
    tokens: (body) => body.service_tier ? 2 * body.max_tokens : 0,
    reply: (usage) =>
      completion("1", { usage: { ...usage, completion_tokens: usage.completion_tokens / 2 } }),
  }],
  "the account's own tier": [{ concurrency: 4 }, {
    factor: 2,
    reply: (usage) => completion("Nails.", { usage, service_tier: "priority" }),
  }],
  "a limit as n_predict": [{ params: { n_predict: 9000 } }, LONG],
  "a limit deep in the params": [{ params: { config: { maxOutputTokens: "9000" } } }, LONG],
  "the judge's limit": [{ judge: "llm", judgeParams: { max_completion_tokens: 9000 } }, {
    tokens: (body) => body.response_format ? 9000 : 10,
  }],
};

for (const [cause, [options, server]] of Object.entries(DEAR_CALLS)) {
  Deno.test(`the budget holds against ${cause}`, async () => {
    const billed = await billedFor(options, server);
    assert.ok(billed > 0 && billed <= BUDGET, `$${billed}`);
  });
}

Deno.test("a limit that is lifted leaves no room in a small budget", async () => {
  assert.equal(await billedFor({ params: { options: { num_predict: -1 } } }, LONG), 0);
});

Deno.test("an endless body is dropped early, packed or not, and fails only its call", async () => {
  for (const [status, isPacked] of [[200, false], [200, true], [400, false]]) {
    using workspace = new Workspace();
    let [megabytes, isFirst] = [0, true];
    await using server = fakeServer(() => {
      if (!isFirst) return "Nails.";
      isFirst = false;
      const endless = new ReadableStream({
        pull: (stream) => ++megabytes > 300 ? stream.close() : stream.enqueue(new Uint8Array(1e6)),
      });
      if (!isPacked) return new Response(endless, { status, headers: JSON_TYPE });
      const whole = new Blob([JSON.stringify(completion("a".repeat(40e6)))]).stream();
      return new Response(whole.pipeThrough(new CompressionStream("gzip"))).bytes().then((bytes) =>
        new Response(bytes, { headers: { ...JSON_TYPE, "content-encoding": "gzip" } })
      );
    });
    const rows = await run(boxOptions(workspace, server, 1));
    for (const row of rows) assert.match(row.error ?? row.answer.slice(0, 9), /Nails|over 32 MB/);
    assert.ok(megabytes < 300);
  }
});

Deno.test("an app that pays and then fails is counted at its max-cost", async (t) => {
  using workspace = new Workspace({
    "app.ts": `const pay = () => Deno.writeTextFileSync("paid.log", "$", { append: true });
      export const hangs = () => (pay(), new Promise(() => {}));
      export const crashes = () => (pay(), Deno.exit(1));
      export const saysNothing = () => (pay(), {});`,
  });
  const paying = (response) =>
    fakeServer(() => {
      Deno.writeTextFileSync(workspace.path("paid.log"), "$", { append: true });
      return response();
    });
  await using crashing = paying(() => failure(500, {}, { "retry-after": "0" }));
  await using silent = paying(() => ({}));
  const body = { messages: [{ content: "{question}" }] };
  const apps = {
    ...Object.fromEntries(
      ["hangs", "crashes", "saysNothing"]
        .map((name) => [name, { function: workspace.path(`app.ts:${name}`) }]),
    ),
    "a service that crashes": { url: crashing.url, body },
    "a service that says nothing": { url: silent.url, body },
  };
  for (const [name, app] of Object.entries(apps)) {
    await t.step(name, async () => {
      workspace.write("paid.log", "");
      const version = { ...app, maxCost: 0.1 };
      const { incomplete } = await run({
        queries: boxQueries(8),
        versions: { a: version, b: version },
        judge: "lexical",
        budget: 0.45,
        timeout: 1,
        out: workspace.path(name),
        quiet: true,
      }).catch(({ message }) => ({ incomplete: message }));
      assert.match(incomplete, /budget/);
      assert.match(workspace.read("paid.log"), /^\${1,4}$/);
    });
  }
});
