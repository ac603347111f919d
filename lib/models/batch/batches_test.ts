import assert from "node:assert/strict";
import { judge, run, runAbTest } from "../../mod.ts";
import { batchServer } from "../../testing/batch_server.ts";
import { failure, fakeServer } from "../../testing/server.ts";
import { BOX_PROMPTS, boxAnswer, boxQueries, exitOf, Workspace } from "../../testing/workspace.ts";

const reply = ({ prompt, isJudge }) =>
  isJudge ? JSON.stringify({ score: prompt.includes("screws") ? 0 : 1 }) : boxAnswer(prompt);
const sizes = (server) => server.batches.map(({ lines }) => lines.length);

/** Six queries and two versions: 12 answers, each costing $0.00014 at the full price. */
function settings(server, more = {}) {
  return {
    ...BOX_PROMPTS,
    queries: boxQueries(6),
    baseUrl: server.url,
    model: "m",
    prices: { m: { input: 1, output: 4 }, other: { input: 1, output: 4 } },
    judge: "llm",
    match: "offline",
    rounds: 1,
    batch: true,
    quiet: true,
    ...more,
  };
}

function inFolder(space, server, more = {}) {
  return settings(server, { out: space.path("out"), ...more });
}

function workspace(server, more = {}) {
  const { promptV1, promptV2, baseUrl, batch: _, ...rest } = settings(server, more);
  const file = { ...rest, "prompt-v1": promptV1, "prompt-v2": promptV2, "base-url": baseUrl };
  return new Workspace({ "ab.yaml": file });
}
const ARGS = ["ab.yaml", "--out", "out"];

/** Runs the command line, and kills it at the first `step`, before or after that takes effect. */
function killer() {
  let plan;
  return {
    async intercept(step, handle) {
      if (step !== plan?.step || plan.skip-- > 0) return await handle();
      const { process, takesEffect } = plan;
      plan = undefined;
      if (takesEffect) await handle();
      process.kill("SIGKILL");
      return failure(500, {});
    },
    async kill(space, args, step, { takesEffect = true, skip = 0 } = {}) {
      const process = space.spawn([...ARGS, "--batch", ...args]);
      plan = { process, step, takesEffect, skip };
      const { code, stderr } = await exitOf(process);
      assert.equal(code, 137, stderr);
    },
  };
}

Deno.test("answers go in one batch and judging in another, at half price, with no latency", async () => {
  await using server = batchServer({ reply });
  using space = new Workspace();
  const options = inFolder(space, server, { queries: boxQueries(150) });
  const { verdict } = await runAbTest(options);
  assert.equal(verdict.winner, "v2");
  assert.equal(sizes(server).length, 2);
  assert.equal(sizes(server)[0], 300);

  const rows = await judge(options);
  assert.equal(sizes(server).length, 2);
  const direct = await judge(await run({ ...options, batch: false, out: space.path("direct") }));
  assert.equal(sizes(server).length, 2);
  const told = (row) => [row.query_id, row.version, row.answer, row.faithfulness];
  assert.deepEqual(rows.map(told), direct.map(told));
  assert.ok(rows.every((row, at) => row.latency_sec === null && row.cost === direct[at].cost / 2));
});

Deno.test("each model has its own file, and the judge's batch waits for the slowest", async () => {
  let polls = 0;
  await using server = batchServer({
    reply,
    status: ({ lines }) =>
      lines[0].body.model === "other" && polls++ < 3 ? "in_progress" : undefined,
  });
  using space = new Workspace();
  const { promptV1, promptV2, ...options } = inFolder(space, server, { design: "split" });
  const versions = { v1: { prompt: promptV1 }, v2: { prompt: promptV2, model: "other" } };
  await runAbTest({ ...options, versions, queries: boxQueries(20) });
  assert.equal(sizes(server).length, 3);
  assert.equal(sizes(server)[2], 20);
});

Deno.test("the judge's batch waits for a slow function's answers", async () => {
  await using server = batchServer({ reply });
  using space = new Workspace();
  const slow = (word) => (query) =>
    new Promise((resolve) => setTimeout(resolve, 250, `${word} ${query.context}`));
  const { promptV1: _1, promptV2: _2, ...options } = inFolder(space, server);
  await runAbTest({ ...options, versions: { a: slow("So."), b: slow("Well.") }, concurrency: 2 });
  assert.deepEqual(sizes(server), [12]);
});

Deno.test("expired and empty replies are asked again together, and a failure is a row", async () => {
  await using server = batchServer({
    status: () => server.batches.length === 1 ? "expired" : "completed",
    reply(seen) {
      const isFirst = server.batches.length === 1;
      if (seen.prompt.includes("box 0?")) return failure(400, { message: "Too long." });
      if (isFirst && seen.prompt.includes("box 1?")) return null;
      if (isFirst && seen.prompt.includes("box 2?")) return "";
      if (isFirst && seen.prompt.includes("box 3?")) return failure(500, { message: "Oops." });
      return reply(seen);
    },
  });
  using space = new Workspace();
  const rows = await run(inFolder(space, server));
  assert.deepEqual(sizes(server), [12, 6]);
  assert.deepEqual(rows.filter((row) => row.error).map((row) => [row.query_id, row.error]), [
    ["q0", "HTTP 400: Too long."],
    ["q0", "HTTP 400: Too long."],
  ]);
});

Deno.test("refused fields are reworded, even when each run sees only one batch", async () => {
  const { intercept, kill } = killer();
  const refuse = (param) =>
    failure(400, { message: `Unsupported parameter: '${param}'.`, code: "unsupported_parameter" });
  await using server = batchServer({
    intercept,
    reply: (seen) =>
      "max_tokens" in seen.body
        ? refuse("max_tokens")
        : "temperature" in seen.body
        ? refuse("temperature")
        : reply(seen),
  });
  using space = workspace(server);
  await kill(space, [], "create");
  await kill(space, [], "create");
  await kill(space, [], "create");
  const rows = await judge(await run(inFolder(space, server)));
  assert.deepEqual(sizes(server), [12, 12, 12, 10]);
  assert.ok(rows.every((row) => row.temperature === null && row.faithfulness !== null));
});

Deno.test("a kill at any step submits nothing twice and loses nothing", async () => {
  const { intercept, kill } = killer();
  await using server = batchServer({ reply, intercept });
  using space = workspace(server);
  await kill(space, [], "upload");
  await kill(space, [], "create", { takesEffect: false });
  await kill(space, [], "create");
  await kill(space, [], "retrieve");
  await kill(space, [], "download");
  await kill(space, [], "create");
  await kill(space, [], "download");
  const { code, stderr } = await space.ab([...ARGS, "--batch"]);
  assert.equal(code, 0, stderr);
  assert.match(stderr, /Waiting for batch batch_1: 10 calls to m.*safe to stop/);
  assert.deepEqual(sizes(server), [12, 10]);
  assert.equal(server.paid.length, 22);
});

Deno.test("a lost response, a lost network and a broken download are waited out", async () => {
  const seen = new Set();
  await using server = batchServer({
    reply,
    async intercept(step, handle) {
      const response = await handle();
      if (seen.has(step)) return response;
      seen.add(step);
      if (step !== "download") return failure(503, { message: "Gateway lost." });
      const firstLine = new TextEncoder().encode((await response.text()).split("\n")[0] + "\n");
      return new Response(
        new ReadableStream({
          start(body) {
            body.enqueue(firstLine);
            setTimeout(() => body.error(new Error("cut")), 50);
          },
        }),
      );
    },
  });
  using space = new Workspace();
  const rows = await run(inFolder(space, server));
  assert.deepEqual(sizes(server), [12]);
  assert.ok(rows.every((row) => row.answer));
});

Deno.test("a rerun without --batch takes what the batch finished, and asks only for the rest", async () => {
  const { intercept, kill } = killer();
  let isCancelling = true;
  await using server = batchServer({
    intercept,
    status: () => "cancelled",
    reply: (seen) => isCancelling && seen.prompt.includes("box 0?") ? null : reply(seen),
  });
  using space = workspace(server);
  await kill(space, [], "retrieve");
  isCancelling = false;
  const rows = await run(inFolder(space, server, { batch: false }));
  assert.deepEqual(sizes(server), [12]);
  assert.equal(server.paid.length, 12);
  assert.deepEqual(
    rows.map((row) => row.latency_sec === null),
    rows.map((r) => r.query_id !== "q0"),
  );
});

Deno.test("a run under --fresh that is killed goes on without the flag", async () => {
  const { intercept, kill } = killer();
  await using server = batchServer({ reply, intercept });
  using space = workspace(server);
  await runAbTest(inFolder(space, server));
  await kill(space, ["--fresh"], "create", { skip: 1 });
  await runAbTest(inFolder(space, server));
  assert.deepEqual(sizes(server), [12, 10, 12, 10]);
  assert.equal(server.paid.length, 44);
});

Deno.test("a batch that an earlier run left counts against the budget of its own try", async () => {
  const { intercept, kill } = killer();
  await using server = batchServer({ reply, intercept });
  using space = workspace(server, { judge: "lexical", rounds: 4 });
  const limits = ["--max-tokens", "10", "--budget", "0.0016"];
  await kill(space, limits, "retrieve");
  assert.ok(server.paid.length > 0);
  const { code, stdout } = await space.ab([...ARGS, "--batch", ...limits]);
  assert.deepEqual([code, /budget/.test(stdout)], [1, true]);
  const paid = server.paid.length;
  assert.ok(paid * 0.00007 <= 0.0016, `${paid} calls`);
  await space.ab([...ARGS, "--batch", ...limits, "--seed", "1"]);
  assert.equal(server.paid.length, 2 * paid);
});

Deno.test("a full token queue leads to smaller batches, and any other refusal stops the run", async () => {
  let error = { code: "token_limit_exceeded", message: "Enqueued token limit reached for m." };
  let most = 6;
  await using server = batchServer({
    reply,
    validate: (lines) => lines.length > most ? error : undefined,
  });
  using space = new Workspace();
  assert.ok((await run(inFolder(space, server))).every((row) => row.answer));
  assert.deepEqual(sizes(server), [12, 6, 6]);

  most = 0;
  const again = () => run(inFolder(space, server, { seed: 1 }));
  await assert.rejects(again, /token limit.*once other batches have ended/);
  error = { code: "model_not_found", message: "The model is not supported by the Batch API." };
  await assert.rejects(again, /refused a batch of 12 calls to m, at no cost.*not supported/);
  assert.equal(server.paid.length, 12);
});

Deno.test("a local model, or a judge's server without the API, is refused before any cost", async () => {
  await using server = batchServer({ reply });
  await using plain = fakeServer(reply);
  using space = new Workspace();
  await assert.rejects(runAbTest(inFolder(space, server, { judgeBaseUrl: plain.url })), {
    name: "InputError",
    message: /has no Batch API/,
  });
  await assert.rejects(runAbTest(inFolder(space, server, { judgeModel: "local:owner/name" })), {
    name: "InputError",
    message: /is a local model/,
  });
  assert.deepEqual([server.batches, plain.requests], [[], []]);
});

Deno.test("a wave is split at 50,000 requests and at 100 MB", async () => {
  for (
    const [queries, rounds, padding, expected] of [[26, 1000, 0, [50_000, 2000]], [3, 2, 9e6, [
      11,
      1,
    ]]]
  ) {
    // The test ends before any result is made, to be quick.
    await using server = batchServer({
      reply,
      intercept: (step, handle) => step === "retrieve" ? failure(401, {}) : handle(),
    });
    using space = new Workspace();
    const params = { user: "é".repeat(padding / 2) };
    const options = inFolder(space, server, { queries: boxQueries(queries), rounds, params });
    await assert.rejects(run({ ...options, judge: "lexical" }), /refused the key/);
    assert.deepEqual(sizes(server), expected);
  }
});

Deno.test("a prompt that is edited while a batch holds the calls does not pay for the baseline again", async () => {
  for (const mode of [["--batch"], []]) {
    const { intercept, kill } = killer();
    await using server = batchServer({ reply, intercept });
    using space = workspace(server, { judge: "lexical" });
    await kill(space, ["--out", "outputs/ab-00000001"], "retrieve");
    const edit = ["--out", "outputs/ab-00000002", "--prompt-v2", "Edit. {context} {question}"];
    const { code, stderr } = await space.ab(["ab.yaml", ...edit, ...mode]);
    assert.equal(code, 0, stderr);
    assert.equal(server.paid.length, 12 + 6);
  }
});
