import assert from "node:assert/strict";
import { csvLines } from "./csv.ts";

const written = (value) => [...csvLines(["a", "b"], [{ a: value }])][1].slice(0, -2);

Deno.test("unknown values are blank, and lists are JSON", () => {
  assert.deepEqual([...csvLines(["a", "b", "c"], [{ a: 0, b: null, c: NaN }])], [
    "a,b,c\n",
    "0,,\n",
  ]);
  assert.equal(written(["x", "y"]), '"[""x"",""y""]"');
});

Deno.test("text that a spreadsheet would run is neutralised, and numbers are not", () => {
  for (const text of ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1"]) {
    assert.equal(written(text), `'${text}`);
  }
  assert.equal(written("=A1\nmore"), `"'=A1\nmore"`);
  assert.deepEqual([-0.5, "-0.5", "a=b"].map(written), ["-0.5", "-0.5", "a=b"]);
});
