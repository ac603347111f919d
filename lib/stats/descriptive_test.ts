import assert from "node:assert/strict";
import * as fc from "fast-check";
import { moments, quantile } from "./descriptive.ts";

Deno.test("the median is that of the sorted values", () => {
  const samples = fc.array(fc.nat(30), { minLength: 1, maxLength: 300, size: "max" });
  fc.assert(
    fc.property(samples, (values) => {
      const sorted = values.toSorted((a, b) => a - b);
      const middle = (values.length - 1) / 2;
      const expected = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
      assert.equal(quantile(Float64Array.from(values), 0.5), expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("constant values have no variance, and blanks are left out", () => {
  const { n, variance } = moments([0.1, 0.1, NaN, 0.1]);
  assert.deepEqual([n, variance], [3, 0]);
});
