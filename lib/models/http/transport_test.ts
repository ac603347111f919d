import assert from "node:assert/strict";
import { judge, run } from "../../mod.ts";
import { completion, failure, fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, Workspace } from "../../testing/workspace.ts";

const AT_ONCE = { "retry-after-ms": "1" };

/** Runs `queries` queries under two versions against a scripted server. */
async function runAgainst(reply, { queries = 1, ...options } = {}) {
  using workspace = new Workspace();
  await using server = fakeServer(reply);
  const rows = await run({ ...boxOptions(workspace, server, queries), ...options });
  return { rows, requests: server.requests };
}

Deno.test("a 429 once is retried into one row, and a 429 always is a counted failure", async () => {
  const refused = new Set();
  const { rows } = await runAgainst(({ prompt }) => {
    const isFirst = !refused.has(prompt) && refused.add(prompt);
    return prompt.includes("box 1?") || isFirst
      ? failure(429, { message: "Slow down", code: "rate_limit_exceeded" }, AT_ONCE)
      : boxAnswer(prompt);
  }, { queries: 2 });
  assert.deepEqual(rows.map((row) => [row.query_id, row.error]), [
    ["q0", undefined],
    ["q0", undefined],
    ["q1", "HTTP 429: Slow down (rate_limit_exceeded)"],
    ["q1", "HTTP 429: Slow down (rate_limit_exceeded)"],
  ]);
});

const cutShort = () =>
  new Response(
    new ReadableStream({
      start: (stream) => stream.enqueue(new TextEncoder().encode('{"choices":')),
      pull: (stream) => stream.error(new Error("a reset, on purpose")),
    }),
    { headers: { "content-type": "application/json" } },
  );

for (
  const [name, fault] of Object.entries({
    "a 503": () => new Response("upstream down", { status: 503, headers: AT_ONCE }),
    "HTML inside a 200": () => new Response("<html>Gateway</html>"),
    "an error inside a 200": () => ({ error: { code: 502, message: "Provider failed" } }),
    "an empty body": () => new Response("", { headers: { "content-type": "application/json" } }),
    "no choices": () => ({ choices: [] }),
    "null content": () => completion(null),
    "blank content": () => "  \n ",
    "a server that gave up midway": () => completion("Box", {}, { finish_reason: "error" }),
    "a connection that was reset": cutShort,
    "a hang": () => new Promise((resolve) => setTimeout(resolve, 1500, "late")),
  })
) {
  Deno.test(`${name} is retried`, async () => {
    let isFirst = true;
    const { rows, requests } = await runAgainst(({ prompt }) => {
      if (!isFirst) return boxAnswer(prompt);
      isFirst = false;
      return fault();
    }, { timeout: 1 });
    assert.deepEqual(rows.map((row) => row.answer), Array(2).fill("Box 0 holds 100 nails."));
    assert.equal(requests.length, 3);
  });
}

Deno.test("the wait that the server asks for is kept, and is no part of the latency", async () => {
  const times = [];
  const { rows } = await runAgainst(({ prompt }) => {
    if (!prompt.startsWith("Read") || times.push(Date.now()) > 1) return "Fine.";
    return failure(429, { message: "Later" }, { "retry-after": "2" });
  });
  assert.ok(times[1] - times[0] >= 1990);
  assert.ok(rows[1].latency_sec < (times[1] - times[0]) / 1000);
});

Deno.test("a server that is not there stops the run", async () => {
  using workspace = new Workspace();
  const server = fakeServer(() => "");
  await server[Symbol.asyncDispose]();
  await assert.rejects(run(boxOptions(workspace, server, 5)), /Cannot reach 127\.0\.0\.1/);
});

Deno.test("a refused limit field, temperature and seed are sent again in the form that is taken", async () => {
  const { rows, requests } = await runAgainst(({ body }) => {
    const param = ["max_tokens", "temperature"].find((field) => field in body);
    if (param) {
      return failure(400, {
        message: "Not with this model.",
        code: "unsupported_parameter",
        param,
      });
    }
    if (!("seed" in body)) return "Fine.";
    const message = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.';
    return Response.json([{ error: { code: 400, message } }], { status: 400 });
  }, { queries: 20, maxTokens: 77 });
  assert.ok(rows.every((row) => row.answer === "Fine." && row.temperature === null));
  assert.deepEqual(Object.keys(requests.at(-1).body), [
    "model",
    "messages",
    "max_completion_tokens",
  ]);
  assert.equal(requests.at(-1).body.max_completion_tokens, 77);
});

Deno.test("a prompt that is too long fails alone, and changes no other request", async () => {
  const message = "This model's maximum context length is 8 tokens; reduce max_tokens.";
  const { rows, requests } = await runAgainst(
    ({ prompt }) => prompt.includes("box 0?") ? failure(400, { message }) : "Fine.",
    { queries: 3 },
  );
  assert.deepEqual(rows.map((row) => Boolean(row.error)), [true, true, false, false, false, false]);
  assert.equal(requests.length, 6);
  assert.ok(requests.every(({ body }) => body.max_tokens === 1024));
});

Deno.test("the judge asks for a schema, then a JSON object, then neither", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ body, isJudge }) => {
    if (body.response_format) {
      return failure(400, { message: "This response_format type is unavailable" });
    }
    return isJudge ? "0.5" : "Brass.";
  });
  const rows = await judge(
    await run({ ...boxOptions(workspace, server, 1), judge: "llm", match: "offline" }),
  );
  assert.deepEqual(rows.map((row) => row.faithfulness), [0.5, 0.5]);
  const formats = server.requests.slice(2).map(({ body }) => body.response_format?.type);
  assert.deepEqual(formats, ["json_schema", "json_object", undefined]);
});

Deno.test("only what follows the thinking is the answer, and a refusal field is one too", async () => {
  const { rows } = await runAgainst(({ prompt }) =>
    prompt.startsWith("Read")
      ? "<think>hmm</think>\n100"
      : completion(null, {}, { message: { content: null, refusal: "I can't help with that." } })
  );
  assert.deepEqual(rows.map((row) => row.answer), ["I can't help with that.", "100"]);
});

Deno.test("a model that spends its limit on thinking is told so, and is not paid twice", async () => {
  const thought = { finish_reason: "length", message: { content: "", reasoning_content: "So…" } };
  const { rows, requests } = await runAgainst(() => completion("", {}, thought));
  assert.match(rows[0].error, /whole token limit on thinking.*--max-tokens/);
  assert.equal(requests.length, 2);
  await assert.rejects(
    runAgainst(() => completion("", {}, thought), { queries: 500 }),
    /failed on 20 queries and answered none.*thinking/,
  );
});

Deno.test("params are passed through, and a tool call is an answer that can be scored", async () => {
  using workspace = new Workspace();
  const call = { type: "function", function: { name: "count", arguments: '{"box": 0}' } };
  await using server = fakeServer(() => completion(null, {}, { message: { tool_calls: [call] } }));
  const tools = [{ type: "function", function: { name: "count", parameters: { top_level: 1 } } }];
  const rows = await judge(
    await run({
      ...boxOptions(workspace, server, 1),
      queries: [{
        question: "?",
        context: "-",
        ground_truth: { arguments: { box: 0 }, name: "count" },
      }],
      params: { tools },
      match: "json",
    }),
  );
  assert.deepEqual(server.requests[0].body.tools, tools);
  assert.deepEqual(rows.map((row) => row.correctness), [1, 1]);
});

Deno.test("concurrency is bounded, and falls to what the server allows", async () => {
  let [open, most] = [0, 0];
  const { rows, requests } = await runAgainst(async () => {
    most = Math.max(most, open + 1);
    if (open >= 3) return failure(429, { message: "Too many at once" }, { "retry-after-ms": "20" });
    open++;
    await new Promise((resolve) => setTimeout(resolve, 10));
    open--;
    return "Fine.";
  }, { queries: 100, concurrency: 32 });
  assert.ok(rows.every((row) => row.answer === "Fine."));
  assert.ok(requests.length < 2 * rows.length, `${requests.length} requests`);
  assert.equal(most, 4);
});

Deno.test("requests and tokens a minute are never exceeded", async () => {
  for (const limit of [{ requestsPerMinute: 1200 }, { tokensPerMinute: 1200 * 1024 }]) {
    const start = Date.now();
    await runAgainst(() => "Fine.", { queries: 5, ...limit });
    assert.ok(Date.now() - start >= 9 * 50);
  }
});
