import assert from "node:assert/strict";
import { judge, run, runAbTest, RunError } from "../mod.ts";
import { completion, failure, fakeServer } from "../testing/server.ts";
import { boxAnswer, boxOptions, Workspace } from "../testing/workspace.ts";
import { Dialect } from "./http/dialect.ts";
import { faultOf, objectsToRequest } from "./http/faults.ts";
import { MOST_BATCH_BYTES, quirksAt } from "./servers.ts";

const AT_ONCE = { "retry-after-ms": "1" };
const working = ({ prompt, isJudge }) =>
  isJudge
    ? JSON.stringify({ reason: "So.", score: +!prompt.includes("brass") })
    : boxAnswer(prompt);

/** Answers and judges `queries` queries under two versions, against a scripted server. */
async function scoredBy(reply, { queries = 1, ...options } = {}) {
  using workspace = new Workspace();
  await using server = fakeServer(reply);
  const settings = { ...boxOptions(workspace, server, queries), match: "offline", ...options };
  await runAbTest(settings);
  const requests = [...server.requests];
  return { rows: await judge(settings), requests };
}

const OUT_OF_ROOM = {
  OpenAI: () =>
    failure(400, {
      message: "Could not finish the message because max_tokens or model output limit was " +
        "reached. Please try again with higher max_tokens.",
    }),
  Groq: () =>
    failure(400, {
      message: "Failed to generate JSON. Please adjust your prompt.",
      code: "json_validate_failed",
      failed_generation: "max completion tokens reached before generating a valid document",
    }),
  "a router": () =>
    failure(400, {
      message: "Provider returned error",
      metadata: { raw: '{"error":{"message":"max_tokens or model output limit was reached"}}' },
    }),
  "a finish reason": () => completion(null, {}, { finish_reason: "length" }),
  "a finish reason of its own": () => completion("", {}, { finish_reason: "MAX_TOKENS" }),
  "the usage alone": ({ body }) =>
    completion("", { usage: { prompt_tokens: 9, completion_tokens: body.max_tokens } }),
};

for (const [form, outOfRoom] of Object.entries(OUT_OF_ROOM)) {
  Deno.test(`out of room, told by ${form}: the judge gets more, and an answer says so`, async () => {
    const { rows, requests } = await scoredBy((seen) => {
      const isShort = seen.isJudge ? seen.body.max_tokens < 3000 : seen.prompt.includes("box 0?");
      return isShort ? outOfRoom(seen) : working(seen);
    }, { queries: 3, judge: "llm" });
    for (const row of rows) {
      if (row.query_id === "q0") assert.match(row.error, /whole token limit.*--max-tokens/);
      else assert.equal(row.faithfulness, +(row.version === "v2"));
    }
    assert.equal(requests.filter(({ isJudge }) => !isJudge).length, 6);
    assert.ok(requests.every(({ body, isJudge }) => !isJudge || body.response_format.json_schema));
  });
}

Deno.test("a limit in judge-params is kept, and named when it is too low", async () => {
  const { rows, requests } = await scoredBy(
    (seen) => seen.isJudge && seen.prompt.includes("box 0?") ? OUT_OF_ROOM.OpenAI() : working(seen),
    { queries: 3, judge: "llm", judgeParams: { max_completion_tokens: 50 } },
  );
  assert.match(rows[0].faithfulness_reason, /cut off at 50 tokens; in judge-params/);
  const limits = requests.filter(({ isJudge }) => isJudge).map(({ body }) => body.max_tokens);
  assert.deepEqual(limits, Array(5).fill(50));
});

const geminiQuota = (quotaId) =>
  Response.json([{
    error: {
      code: 429,
      message: "You exceeded your current quota. Please retry in 0.001s.",
      details: [{ links: [] }, { violations: [{ quotaId }] }],
    },
  }], { status: 429 });

const STOPS = {
  "a bad key": [/refused the key/, () => failure(401, { message: "Incorrect API key" })],
  "Gemini's bad key": [
    /refused the key/,
    () => Response.json([{ error: { code: 400, message: "API key not valid." } }], { status: 400 }),
  ],
  "LiteLLM's wrong key": [
    /refused the key/,
    () => failure(400, { message: "No connected db.", type: "no_db_connection" }),
  ],
  "Ollama without /v1": [/ends in \/v1/, () => new Response("404 page not found", { status: 404 })],
  "a retired model": [
    /does not serve.*successor is gpt-6-luna/,
    () => failure(404, { message: "no such model" }),
  ],
  "a 403 about the model": [
    /does not serve/,
    () => failure(403, { message: "Project has no access", code: "model_not_found" }),
  ],
  "OpenAI's spent quota": [
    /out of credit/,
    () => failure(429, { message: "Pay", type: "insufficient_quota" }),
  ],
  "Anthropic's spent credit": [
    /out of credit/,
    () => failure(400, { message: "Your credit balance is too low to access the API." }),
  ],
  "Anthropic's spent limit": [
    /out of credit/,
    () => failure(400, { message: "You have reached your specified API usage limits." }),
  ],
  "Gemini's daily quota": [
    /out of credit.*PerDay/,
    () => geminiQuota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
  ],
  "a 402 inside a 200": [/out of credit/, () => ({ error: { code: 402, message: "Top up" } })],
  "a wait of hours": [
    /asks to wait 120 minutes/,
    () => failure(429, { message: "Later" }, { "retry-after": "7200" }),
  ],
  "LM Studio without /v1": [
    /ends in \/v1/,
    () => ({ error: "Unexpected endpoint or method. (POST /chat/completions)" }),
  ],
};

for (const [cause, [message, reply]] of Object.entries(STOPS)) {
  Deno.test(`${cause} stops the run at once, from the judge too`, async () => {
    for (const forJudge of [false, true]) {
      let refused = 0;
      await assert.rejects(
        scoredBy((seen) => seen.isJudge === forJudge ? (refused++, reply()) : working(seen), {
          ...{ queries: 100, concurrency: 2, judge: "llm" },
        }),
        (error) => error instanceof RunError && message.test(error.message),
      );
      assert.ok(refused <= 4, `${refused} calls`);
    }
  });
}

Deno.test("a quota that ends midway, in words that we do not know, stops the run", async () => {
  for (const [status, forJudge] of [[400, false], [403, true], [429, false], [402, false]]) {
    let asked = 0;
    await assert.rejects(
      scoredBy((seen) => {
        if (seen.isJudge !== forJudge || ++asked <= 10) return working(seen);
        return failure(status, { message: "Come back in May" }, { "retry-after": "0" });
      }, { queries: 300, judge: "llm" }),
      /(20 queries in a row|out of credit).*Come back in May/,
    );
    // A status that is retried is asked again by every call in flight, as often as timing allows.
    assert.ok(asked < (status === 429 || status === 402 ? 250 : 100), `${asked} calls`);
  }
});

Deno.test("a limit for the minute, and a 402 with Retry-After, are waited out", async () => {
  const faults = [
    geminiQuota("GenerateRequestsPerMinutePerProjectPerModel"),
    failure(402, { message: "Credit is held for requests in flight" }, { "retry-after": "0" }),
    failure(429, { message: "Provider returned error", metadata: { raw: "busy" } }, AT_ONCE),
  ];
  const { rows } = await scoredBy((seen) => faults.pop() ?? working(seen));
  assert.ok(rows.every((row) => row.answer));
});

Deno.test("a 403 for some queries fails those alone, on every rerun; for all, it is the key", async () => {
  using workspace = new Workspace();
  const blocked = () => new Response("<html>Access denied</html>", { status: 403 });
  await using server = fakeServer((seen) =>
    /box \d*7\?/.test(seen.prompt) ? blocked() : working(seen)
  );
  for (const _ of ["first", "again"]) {
    const rows = await run(boxOptions(workspace, server, 250));
    assert.equal(rows.filter((row) => /HTTP 403/.test(row.error)).length, 50);
  }
  assert.equal(server.requests.length, 550);
  await assert.rejects(scoredBy(blocked, { queries: 100 }), /refused the key/);
});

Deno.test("a router's error gives the provider's reason, and is learnt from", async () => {
  const { rows } = await scoredBy((seen) => {
    const raw = "temperature" in seen.body
      ? "Unsupported parameter: temperature"
      : seen.prompt.includes("box 0?") && "The prompt is too long";
    return raw ? failure(400, { message: "Provider returned error", metadata: { raw } }) : "Nails.";
  }, { queries: 3 });
  assert.equal(rows[0].error, "HTTP 400: Provider returned error: The prompt is too long");
  assert.equal(rows[2].answer, "Nails.");
});

Deno.test("a finish reason with a suffix is the same reason", async () => {
  const recited = completion("Box", {}, { finish_reason: "content_filter: RECITATION" });
  const { rows, requests } = await scoredBy(
    (seen) => seen.prompt.includes("box 0?") ? recited : working(seen),
    { queries: 3 },
  );
  assert.match(rows[0].error, /content filter/);
  assert.equal(requests.length, 6);
});

Deno.test("DeepSeek's temperature counts only while it does not think", async () => {
  const thinking = completion("", {}, { message: { content: "100", reasoning_content: "So…" } });
  const reply = ({ prompt }) => prompt.startsWith("Read") ? thinking : "100";
  for (const [model, expected] of [["deepseek-flash", null], ["deepseek-r1:8b", 0]]) {
    const { rows } = await scoredBy(reply, { model });
    assert.deepEqual(rows.map((row) => row.temperature), [0, expected]);
  }
  await assert.rejects(
    scoredBy(() => failure(400, { message: "Model Not Exist" }), { model: "deepseek-chat" }),
    /successor is deepseek-flash/,
  );
});

Deno.test("a prompt that Ollama has cut gives no answer, and Gemma's thought is none", async () => {
  const sizes = [4096, 2050, 2051, 4000, 1024];
  const { rows } = await scoredBy(({ prompt }) =>
    completion("<thought>Seven?</thought>Nails.", {
      system_fingerprint: "fp_ollama",
      usage: { prompt_tokens: sizes[/box (\d)\?/.exec(prompt)[1]], completion_tokens: 9 },
    }), { queries: 5 });
  const cut = (size) => `the server cut the prompt to ${size} tokens; raise OLLAMA_CONTEXT_LENGTH`;
  assert.deepEqual(
    rows.filter((row) => row.version === "v1").map((row) => row.error ?? row.answer),
    [cut(4096), cut(2050), cut(2051), "Nails.", "Nails."],
  );
});

Deno.test("OpenRouter may drop no field of an answer, and ours give way to the user's", () => {
  const dialect = new Dialect("https://openrouter.ai/api/v1");
  const params = { top_k: 5, provider: { order: ["a"] } };
  const request = { model: "m", messages: [], temperature: 0, maxTokens: 9, seed: 1, params };
  assert.deepEqual(dialect.body(request).provider, { require_parameters: true, order: ["a"] });
  assert.deepEqual(dialect.body({ ...request, schema: {} }).provider, params.provider);

  const message = "No endpoints found that can handle the requested parameters.";
  const fault = faultOf(404, { error: { message, code: 404 } });
  assert.ok(objectsToRequest(fault));
  const keptAfterRefusal = () =>
    dialect.adapt(request, dialect.body(request), fault.complaint) &&
    ["seed", "temperature", "top_k"].filter((field) => field in dialect.body(request));
  assert.deepEqual([0, 1, 2].map(keptAfterRefusal), [["temperature", "top_k"], ["top_k"], false]);
});

Deno.test("a server is known by its host", () => {
  assert.equal(
    quirksAt("https://a.openai.azure.com/openai/v1").limitField,
    "max_completion_tokens",
  );
  assert.equal(quirksAt("https://notopenai.com/v1").limitField, undefined);
  assert.ok(quirksAt("https://generativelanguage.googleapis.com/v1beta/openai").takesNoBatchFiles);
  assert.equal(MOST_BATCH_BYTES, 100e6);
});
