import assert from "node:assert/strict";
import { judge, run, runAbTest } from "../../mod.ts";
import { batchServer } from "../../testing/batch_server.ts";
import { failure } from "../../testing/server.ts";
import { boxOptions, Workspace } from "../../testing/workspace.ts";

Deno.test("a file that is pending is waited for, and U+2028 ends no line", async () => {
  const answer = "One\u2028two\u2029three";
  await using server = batchServer({ reply: () => answer, checksFiles: true });
  using space = new Workspace();
  const rows = await run({ ...boxOptions(space, server, 1), batch: true });
  assert.deepEqual(rows.map((row) => row.answer), [answer, answer]);
});

Deno.test("a server that lists batches but takes no file has no Batch API", async () => {
  await using server = batchServer({
    reply: () => "Nails.",
    intercept: (step, handle) => step === "upload" ? failure(404, {}) : handle(),
  });
  using space = new Workspace();
  await assert.rejects(run({ ...boxOptions(space, server, 1), batch: true }), {
    name: "InputError",
    message: /leave out `batch`/,
  });
});

Deno.test("in a batch too, a thinking judge gets room, and only it loses the temperature", async () => {
  await using server = batchServer({
    reply({ body, isJudge }) {
      if (body.reasoning_effort) return "Nails.";
      if ("temperature" in body) return failure(400, { message: "Unsupported: temperature" });
      const message = "max_tokens or model output limit was reached";
      return isJudge && body.max_tokens > 1500 ? "1" : failure(400, { message });
    },
  });
  using space = new Workspace();
  const params = { reasoning_effort: "none" };
  const options = { ...boxOptions(space, server, 1), batch: true, judge: "llm", params };
  await runAbTest(options);
  await runAbTest({ ...options, rounds: 2 });
  const rows = await judge({ ...options, rounds: 2 });
  assert.deepEqual(rows.map((row) => [row.temperature, row.faithfulness]), Array(4).fill([0, 1]));
});
