import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { deflateSync } from "node:zlib";
import { likelyInputTokens, mostUsageOf } from "./model.ts";
import { readCompletion } from "./http/completion.ts";
import { costOf, tariffOf } from "./prices.ts";

const prices = { mine: { input: 1, cached: 0.25, output: 4 } };

async function costFor(usage, name = "mine") {
  const tariff = await tariffOf({ name, endpoint: { url: "http://localhost/v1" } }, { prices });
  const reply = readCompletion({ choices: [{ message: { content: "a" } }], usage }, 1);
  return costOf(reply, tariff, new Date("2027-01-01"));
}

Deno.test("cached input is billed at its own price, and compared at the full one", async () => {
  const counts = { prompt_tokens: 1000, completion_tokens: 100 };
  for (
    const cached of [{ prompt_tokens_details: { cached_tokens: 800 } }, {
      prompt_cache_hit_tokens: 800,
    }]
  ) {
    assert.deepEqual(await costFor({ ...counts, ...cached }), { billed: 0.0008, uncached: 0.0014 });
  }
});

Deno.test("reasoning is billed once, whether or not completion_tokens includes it", async () => {
  const thinking = { completion_tokens_details: { reasoning_tokens: 490 } };
  for (
    const counts of [
      { completion_tokens: 500, total_tokens: 600, ...thinking },
      { completion_tokens: 10, total_tokens: 600, ...thinking },
      { completion_tokens: 10, total_tokens: 600 },
      { completion_tokens: 10, ...thinking },
    ]
  ) assert.equal((await costFor({ prompt_tokens: 100, ...counts })).billed, 0.0021);
});

Deno.test("the provider's own figure comes first", async () => {
  const usage = { prompt_tokens: 1, completion_tokens: 1, cost: 0.5 };
  assert.equal((await costFor(usage)).billed, 0.5);
  assert.equal((await costFor(usage, "unlisted")).billed, 0.5);
});

Deno.test("only an exact name has a list price, and an unknown cost is never 0", async () => {
  const usage = { prompt_tokens: 1e6, completion_tokens: 1e6 };
  assert.equal((await costFor(usage, "gpt-4o-mini")).billed, 0.75);
  assert.equal((await costFor(usage, "gpt-4o-mini-2024-07-18")).billed, 0.75);
  assert.ok((await costFor(usage, "claude-haiku-4-5-20251001")).billed > 0);
  for (
    const name of [
      "llama3.2",
      "gpt-4o-mini-mine",
      "deepseek-r1:8b",
      "claude-sonnet-4-5-tuned",
      "constructor",
    ]
  ) {
    assert.equal((await costFor(usage, name)).billed, null, name);
  }
  assert.equal((await costFor(undefined)).billed, null);
  assert.equal((await costFor({ prompt_tokens: 0, completion_tokens: 0 })).billed, null);
});

Deno.test("with the user's own key, the cost is the router's fee and the provider's bill", async () => {
  const usage = { prompt_tokens: 1e6, completion_tokens: 0, cost: 0.25 };
  const upstream = { cost_details: { upstream_inference_cost: 2 } };
  assert.equal((await costFor({ ...usage, ...upstream, is_byok: true })).billed, 2.25);
  assert.equal((await costFor({ ...usage, ...upstream, is_byok: false })).billed, 0.25);
  assert.equal((await costFor({ ...usage, is_byok: true })).billed, 1);
});

Deno.test("a service tier has its listed price, or else twice the standard one", async () => {
  const usage = { input: 0, output: 1e5 };
  const priceOf = async (name, tier) =>
    (await tariffOf({ name, endpoint: { url: "" } }, { prices }))({ ...usage, tier }, new Date());
  const tiers = [undefined, "flex", "priority"];
  const pricesOf = (name) => Promise.all(tiers.map((tier) => priceOf(name, tier)));
  assert.deepEqual(await pricesOf("gpt-6-luna"), [0.05, 0.025, 0.1]);
  assert.deepEqual(await pricesOf("mine"), [0.4, 0.4, 0.8]);
});

const requestWith = (...parts) => ({
  model: "m",
  messages: [{ role: "user", content: [{ type: "text", text: "What is this?" }, ...parts] }],
  maxTokens: 10,
});
const picture = (bytes) => ({
  type: "image_url",
  image_url: { url: `data:image/png;base64,${Buffer.alloc(bytes).toString("base64")}` },
});
const pdf = (...pieces) => {
  const bytes = Buffer.concat(["%PDF-1.5\n", ...pieces].map((piece) => Buffer.from(piece)));
  return {
    type: "file",
    file: { file_data: `data:application/pdf;base64,${bytes.toString("base64")}` },
  };
};
/** The bound, in units of the most that one picture counts. */
const pictures = (...parts) => Math.floor(mostUsageOf(requestWith(...parts)).input / 12_000);

Deno.test("a picture counts the same whatever its size in bytes", () => {
  const [small, large] = [100, 3e6].map((bytes) => likelyInputTokens(requestWith(picture(bytes))));
  assert.equal(small, large);
  assert.ok(large > 1500 && large < 1600);
  assert.deepEqual([pictures(), pictures(picture(3e6), picture(1))], [0, 2]);
});

Deno.test("a PDF counts by its pages, also where they are packed or cannot be read", () => {
  const pages = "<</Type /Pages>>" + "<</Type/Page/Parent 1 0 R>>".repeat(3);
  const packed = (bytes) => pdf("<</Type/ObjStm/N 4>>\nstream\r\n", bytes, "\nendstream");
  assert.equal(pictures(pdf(pages, Buffer.alloc(1e6))), 3);
  assert.equal(pictures(packed(deflateSync(pages))), 3);
  assert.equal(pictures(packed(Buffer.alloc(90_000))), 5);
});
