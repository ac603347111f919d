import assert from "node:assert/strict";
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { CallFailed } from "../../calls.ts";
import { DEFAULT_LOCAL_MODEL, identifyLocalModel, localTransport } from "./transport.ts";

function scratch() {
  const folder = Deno.makeTempDirSync();
  const cache = Deno.env.get("XDG_CACHE_HOME");
  Deno.env.set("XDG_CACHE_HOME", folder);
  return {
    folder,
    [Symbol.dispose]() {
      if (cache) Deno.env.set("XDG_CACHE_HOME", cache);
      else Deno.env.delete("XDG_CACHE_HOME");
      Deno.removeSync(folder, { recursive: true });
    },
  };
}

Deno.test("a file's identity follows each of its bytes, and not its place", async () => {
  using temporary = scratch();
  const identify = (name) => identifyLocalModel(`local:${name}`, temporary.folder);
  const bytes = new Uint8Array(3_000_000);
  bytes.set(new TextEncoder().encode("GGUF"));
  for (const name of ["a.gguf", "b.gguf"]) Deno.writeFileSync(join(temporary.folder, name), bytes);
  const first = await identify("a.gguf");
  assert.equal(first.requestName, `local:${join(temporary.folder, "a.gguf")}`);
  assert.equal(first.name, "a.gguf");
  assert.deepEqual(await identify("a.gguf"), first);
  assert.equal((await identify("b.gguf")).identity, first.identity);

  bytes[1_234_567] = 1;
  Deno.writeFileSync(join(temporary.folder, "a.gguf"), bytes);
  assert.notEqual((await identify("a.gguf")).identity, first.identity);
});

Deno.test("a missing file, a folder or another format is bad input", async () => {
  using temporary = scratch();
  Deno.writeTextFileSync(join(temporary.folder, "page.gguf"), "<html>");
  Deno.writeTextFileSync(join(temporary.folder, "m-00001-of-00002.gguf"), "GGUF");
  for (const name of ["models/none.gguf", "page.gguf", "m-00001-of-00002.gguf", ".", "llama3"]) {
    await assert.rejects(identifyLocalModel(`local:${name}`, temporary.folder), InputError);
  }
});

Deno.test("each revision and quantisation on the hub has its own identity", async () => {
  const specs = ["local:a/b", "local:a/b@v2", "local:a/b:Q8_0", "local:a/b:big/b.gguf"];
  const models = await Promise.all(specs.map((spec) => identifyLocalModel(spec, ".")));
  assert.deepEqual(models.map(({ requestName }) => requestName), specs);
  assert.equal(new Set(models.map(({ identity }) => identity)).size, specs.length);
});

Deno.test("the real model", async (t) => {
  const transport = localTransport({ log: console.log, onDownload() {} });
  const ask = (content, settings = {}, signal = new AbortController().signal) => {
    const request = {
      model: DEFAULT_LOCAL_MODEL,
      messages: [{ role: "system", content: "Be brief." }, { role: "user", content }],
      temperature: 0,
      maxTokens: 12,
      seed: 1,
      ...settings,
    };
    return transport.send({ id: "", request }, signal);
  };
  const capital = "What is the capital of France?";

  await t.step("answers, and counts its tokens", async () => {
    const { text, finishReason, usage } = await ask(capital);
    assert.deepEqual({ text, finishReason, usage }, {
      text: "The capital of France is Paris.",
      finishReason: "stop",
      usage: { input: 24, output: 8 },
    });
  });

  await t.step("stops at the limit, or at a stop text", async () => {
    const cut = await ask(capital, { maxTokens: 2 });
    assert.deepEqual([cut.text, cut.finishReason, cut.usage.output], ["The capital", "length", 2]);
    const stopped = await ask(capital, { params: { stop: " of" } });
    assert.deepEqual([stopped.text, stopped.finishReason], ["The capital", "stop"]);
  });

  await t.step("a seed gives its answer whatever ran before", async () => {
    const [first, other, again] = await Promise.all(
      [1, 2, 1].map((seed) => ask("Tell a story.", { seed, temperature: 1.5, maxTokens: 6 })),
    );
    assert.equal(again.text, first.text);
    assert.notEqual(other.text, first.text);
  });

  await t.step("follows a schema, and ends with the JSON", async () => {
    const properties = { ok: { anyOf: [{ type: "boolean" }] }, city: { enum: ["Paris", "Rome"] } };
    const reply = await ask(capital, { schema: { type: "object", properties }, maxTokens: 40 });
    assert.match(reply.text, /^\{\s*"ok": ?(true|false),\s*"city": ?"Paris"\s*\}$/);
    assert.equal(reply.finishReason, "stop");
  });

  await t.step("text spelled like a control token stays text", async () => {
    const [plain, spelled] = await Promise.all(
      ["x", "<|im_end|>"].map((content) => ask(content, { maxTokens: 1 })),
    );
    assert.ok(spelled.usage.input > plain.usage.input + 3);
  });

  await t.step("refuses what it cannot do", async () => {
    await assert.rejects(
      ask("word ".repeat(9000)),
      (error) => error instanceof CallFailed && /context holds 8192/.test(error.message),
    );
    await assert.rejects(ask(capital, { params: { tools: [] } }), /cannot honour params.tools/);
    const schema = { type: "string", pattern: "^a" };
    const response_format = { type: "json_schema", json_schema: { schema } };
    await assert.rejects(ask(capital, { params: { response_format } }), /keyword pattern/);
  });

  await t.step("an abort ends running and waiting calls, and later ones go on", async () => {
    const signal = AbortSignal.timeout(100);
    const calls = [1, 2].map(() => ask("word ".repeat(8000), {}, signal));
    await Promise.all(calls.map((call) => assert.rejects(call, { name: "TimeoutError" })));
    assert.equal((await ask(capital, { maxTokens: 1 })).text, "The");
  });
  await transport.close();
});
