import assert from "node:assert/strict";
import * as fc from "fast-check";
import { distinctLabels, widthOf } from "./labels.ts";

Deno.test("a label keeps the part in which names differ", () => {
  const names = ["support-prompt-2026-10-old", "support-prompt-2026-10-new"];
  assert.deepEqual(distinctLabels(names, 16), names);
  assert.deepEqual(distinctLabels(names, 10), ["support…-10-old", "support…10-new"]);
  const around = (word) => `a-long-shared-start-${word}-and-a-long-shared-end`;
  const [first, second] = distinctLabels([around("first"), around("second")], 16);
  assert.match(first, /^…first/);
  assert.match(second, /^…second/);
});

Deno.test("any names get labels that fit and differ", () => {
  const part = fc.constantFrom("a", "W", "Ж", "新", "😀", " ", "\n", "-", "x".repeat(90));
  const name = fc.array(part, { minLength: 1, maxLength: 30 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 12 }), (names) => {
      const labels = distinctLabels(names, 16);
      assert.equal(new Set(labels).size, names.length);
      assert.ok(labels.every((text) => widthOf(text) <= 16.001 && text.isWellFormed()));
    }),
    { seed: 1 },
  );
});
