import assert from "node:assert/strict";
import * as fc from "fast-check";
import { structureOf } from "./literals.ts";

Deno.test("a cell of JSON is what JSON.parse makes of it, unless it is nested too deeply", () => {
  const lists = fc.array(fc.jsonValue({ maxDepth: 4 }));
  const isRead = (text) => assert.deepEqual(structureOf(text), JSON.parse(text));
  fc.assert(fc.property(lists, (list) => isRead(JSON.stringify(list))), { seed: 1 });
  const deep = '{"a":'.repeat(65) + "1" + "}".repeat(65);
  assert.equal(structureOf(deep), deep);
  assert.deepEqual(structureOf(`["it's" 'so' None]`), ["it's", "so", null]);
});
