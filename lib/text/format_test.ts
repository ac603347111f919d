import assert from "node:assert/strict";
import { formatP, formatPercent, formatScore, formatUsd, signed, truncate } from "./format.ts";

Deno.test("what is unknown is never printed as 0", () => {
  for (const format of [formatScore, formatUsd, formatP, formatPercent, signed]) {
    for (const unknown of [null, undefined, NaN]) assert.equal(format(unknown), "–");
  }
});

Deno.test("small values keep their digits, and large ones are grouped", () => {
  assert.deepEqual(
    [0.72, 0.00042, 12.34, -1234567.8, 1e-17].map(formatScore),
    ["0.720", "0.00042", "12.3", "-1,234,568", "0.000"],
  );
  assert.deepEqual(
    [0, 0.000017, 0.5, 12.5, -0.043, 2500].map(formatUsd),
    ["$0", "$0.000017", "$0.50", "$12.50", "-$0.043", "$2,500"],
  );
  assert.deepEqual([0.0004, 0.054, 0.32].map(formatP), ["< 0.001", "0.054", "0.32"]);
});

Deno.test("a share is not rounded to none or all", () => {
  assert.deepEqual(
    [0, 0.0004, 0.5, 0.95, 0.9995, 1].map(formatPercent),
    ["0%", "0.04%", "50%", "95%", "99.95%", "100%"],
  );
});

Deno.test("truncate does not cut a character in half", () => {
  assert.equal(truncate("a😀😀", 3), "a…");
  assert.equal(truncate("abc", 3), "abc");
});
