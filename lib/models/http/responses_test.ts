import assert from "node:assert/strict";
import { judge, run } from "../../mod.ts";
import { completion, failure, fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, Workspace } from "../../testing/workspace.ts";
import { asResponsesRequest } from "./responses.ts";

const message = (text, fields) => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text }],
  ...fields,
});
const THINKING = { type: "reasoning", summary: [{ type: "summary_text", text: "Hmm." }] };

/** A response in the shape that the `openai` SDK's types give. */
const response = (output, fields) => ({
  object: "response",
  status: "completed",
  error: null,
  output,
  usage: {
    input_tokens: 100,
    input_tokens_details: { cached_tokens: 40 },
    output_tokens: 30,
    output_tokens_details: { reasoning_tokens: 20 },
    total_tokens: 130,
  },
  ...fields,
});

async function judgedBy(reply, { queries = 1, ...options } = {}) {
  using workspace = new Workspace();
  await using server = fakeServer(reply);
  const prices = { m: { input: 10, cached: 1, output: 100 } };
  const settings = { ...boxOptions(workspace, server, queries), model: "m", prices, ...options };
  return { rows: await judge(await run(settings)), requests: server.requests };
}

Deno.test("answers and the judge use the Responses API when asked, and store nothing", async () => {
  const { rows, requests } = await judgedBy(({ body, prompt, isJudge }) => {
    if ("temperature" in body) {
      const refusal = "Unsupported parameter: 'temperature' is not supported with this model.";
      return failure(400, { message: refusal, param: "temperature" });
    }
    const text = isJudge ? '{"reason": "So.", "score": 0.5}' : boxAnswer(prompt);
    return response([THINKING, message("Let me see.", { phase: "commentary" }), message(text)]);
  }, { api: "responses", judge: "llm", params: { reasoning_effort: "low" } });

  const { answer, prompt_tokens, completion_tokens, cost, faithfulness, temperature } = rows[1];
  assert.deepEqual(
    [answer, prompt_tokens, completion_tokens, cost, faithfulness, temperature],
    ["Box 0 holds 100 nails.", 100, 30, 0.00364, 0.5, null],
  );
  for (const { path, body, isJudge } of requests) {
    assert.deepEqual([path, body.store], ["/v1/responses", false]);
    assert.ok(!("api" in body || "seed" in body || "messages" in body));
    if (isJudge) {
      assert.deepEqual(Object.keys(body.text.format), ["type", "name", "strict", "schema"]);
    } else assert.deepEqual([body.reasoning, body.max_output_tokens], [{ effort: "low" }, 1024]);
  }
});

for (
  const [status, refusal] of [
    [
      400,
      "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. " +
      "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    ],
    [404, "This model is only supported in v1/responses and not in v1/chat/completions."],
  ]
) {
  Deno.test(`a ${status} that names the Responses API moves those calls there`, async () => {
    const call = { type: "function_call", call_id: "c", name: "count", arguments: '{"box": 0}' };
    const { rows, requests } = await judgedBy(({ path, body }) => {
      if (path.endsWith("responses")) return response([THINKING, call]);
      return body.tools ? failure(status, { message: refusal }) : completion("None.");
    }, {
      queries: 10,
      concurrency: 1,
      match: "exact",
      promptV1: undefined,
      promptV2: undefined,
      versions: {
        plain: { prompt: "{question}" },
        tools: {
          prompt: "{question}",
          params: { tools: [{ type: "function", function: { name: "count" } }] },
        },
      },
    });
    assert.deepEqual(rows.slice(0, 2).map((row) => row.answer), [
      "None.",
      '{"name":"count","arguments":{"box":0}}',
    ]);
    const count = (end) => requests.filter(({ path }) => path.endsWith(end)).length;
    assert.equal(count("responses"), 10);
    assert.ok(count("completions") <= 12, "the refusal is remembered");
  });
}

Deno.test("a server that refuses in both APIs is not asked in a loop", async () => {
  const { rows, requests } = await judgedBy(
    () => failure(400, { message: "Please use /v1/responses instead." }),
    { concurrency: 1 },
  );
  assert.match(rows[0].error, /HTTP 400/);
  assert.equal(requests.filter(({ path }) => path.endsWith("responses")).length, 2);
});

Deno.test("a response that is cut off, filtered, refused or failed reads as in a chat", async () => {
  const incomplete = (reason) => ({ status: "incomplete", incomplete_details: { reason } });
  const replies = [
    response([message("Box 0 hol")], incomplete("max_output_tokens")),
    response([message("Box 1 hol")], { max_output_tokens: 30 }),
    response([THINKING], incomplete("max_output_tokens")),
    response([message("Box")], incomplete("content_filter")),
    response([{ type: "message", content: [{ type: "refusal", refusal: "I cannot." }] }]),
    response([message("Box")], {
      status: "failed",
      error: { code: "server_error", message: "Oops" },
    }),
  ];
  const { rows } = await judgedBy(({ prompt }) => replies[/box (\d)\?/.exec(prompt)[1]], {
    queries: 6,
    api: "responses",
  });
  const [cut, cutUnsaid, thought, filtered, refused, failed] = rows.filter((row) =>
    row.version === "v1"
  );
  assert.deepEqual([cut.answer, cut.finish_reason], ["Box 0 hol", "length"]);
  assert.equal(cutUnsaid.finish_reason, "length");
  assert.match(thought.error, /whole token limit on thinking/);
  assert.match(filtered.error, /content filter/);
  assert.equal(refused.answer, "I cannot.");
  assert.match(failed.error, /Oops/);
});

Deno.test("a chat's tools, turns, pictures and PDFs take the API's own form", () => {
  const file = { filename: "scan.pdf", file_data: "data:application/pdf;base64,AA==" };
  const url = "data:image/png;base64,AA==";
  const request = asResponsesRequest({
    model: "m",
    max_completion_tokens: 50,
    messages: [
      {
        role: "user",
        name: "kim",
        content: [{ type: "text", text: "Count." }, { type: "image_url", image_url: { url } }, {
          type: "file",
          file,
        }],
      },
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id: "c", type: "function", function: { name: "count", arguments: "{}" } }],
      },
      { role: "tool", tool_call_id: "c", content: "7" },
      { role: "assistant", content: [{ type: "text", text: "Seven." }] },
    ],
    tools: [{ type: "function", function: { name: "count", parameters: {} } }, {
      type: "web_search",
    }],
    tool_choice: { type: "function", function: { name: "count" } },
    response_format: { type: "json_object" },
    verbosity: "low",
  });
  assert.deepEqual(request, {
    model: "m",
    max_output_tokens: 50,
    store: false,
    input: [
      {
        type: "message",
        role: "user",
        content: [{ type: "input_text", text: "Count." }, {
          type: "input_image",
          image_url: url,
          detail: "auto",
        }, { type: "input_file", ...file }],
      },
      { type: "function_call", call_id: "c", name: "count", arguments: "{}" },
      { type: "function_call_output", call_id: "c", output: "7" },
      { type: "message", role: "assistant", content: [{ type: "output_text", text: "Seven." }] },
    ],
    tools: [{ type: "function", name: "count", parameters: {}, strict: false }, {
      type: "web_search",
    }],
    tool_choice: { type: "function", name: "count" },
    text: { format: { type: "json_object" }, verbosity: "low" },
  });
});

Deno.test("the budget holds for the Responses API, and --batch refuses it before any call", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(() => response([message("Nails.")]));
  const prices = { m: { input: 10, output: 100 } };
  const settings = {
    ...boxOptions(workspace, server, 50),
    model: "m",
    prices,
    api: "responses",
    maxTokens: 30,
  };
  await assert.rejects(run({ ...settings, batch: true }), /batch.* carries only Chat Completions/);
  assert.equal(server.requests.length, 0);
  await run({ ...settings, budget: 0.1 }).catch((error) => assert.match(error.message, /budget/));
  const paid = server.requests.length * 0.004;
  assert.ok(paid > 0.05 && paid <= 0.1, `$${paid}`);
});
