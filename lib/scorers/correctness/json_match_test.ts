import assert from "node:assert/strict";
import * as fc from "fast-check";
import { jsonMatch } from "./json_match.ts";

const TRUTH = '{"name": "Ana", "order": {"id": 7, "items": ["tea", "jam"]}}';

Deno.test("key order, spacing and a code fence do not matter", () => {
  const json = '{"order":{"items":["tea","jam"],"id":7.0},\n"name":"Ana"}';
  for (
    const answer of [json, "```json\n" + json + "\n```", "Here:\n```\n" + json + "\n```\nDone."]
  ) {
    assert.equal(jsonMatch(answer, TRUTH).value, 1);
  }
});

Deno.test("wrong, missing and extra fields each cost their share, and are named", () => {
  assert.deepEqual(jsonMatch('{"order": {"id": "7", "items": ["tea", "jam"]}, "x": 1}', TRUTH), {
    value: 2 / 5,
    reason: "compared as JSON: differs at $.name, $.order.id, $.x",
    details: { fields: '{"name":0,"order.id":0,"order.items[]":1}' },
  });
  assert.equal(jsonMatch('{"a.b": 1}', '{"a": {"b": 1}}').value, 0);
  assert.equal(jsonMatch('{"0": 1}', "[1]").value, 0);
  assert.equal(jsonMatch("[]", "{}").value, 0);
});

Deno.test("an answer that is not JSON is wrong; such a truth gives no score", () => {
  assert.equal(jsonMatch('{"name": "Ana",', TRUTH).value, 0);
  assert.equal(jsonMatch("[".repeat(20_000) + "]".repeat(20_000), TRUTH).value, 0);
  assert.deepEqual(jsonMatch("{}", "Ana"), { value: null, reason: "the ground truth is not JSON" });
});

Deno.test("any JSON value matches itself, indented", async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      return jsonMatch(JSON.stringify(value, null, 2), JSON.stringify(value)).value === 1;
    }),
    { seed: 1 },
  );
});
