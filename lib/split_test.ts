import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { assignVersion } from "./split.ts";

const ids = ["", "007", "вопрос", "问题🙂", ...Array.from({ length: 2000 }, (_, n) => `user-${n}`)];
ids.push(...Array.from({ length: 140 }, (_, length) => "x".repeat(length)));

function inPython(expression, options) {
  const program = `import json, sys
from hashlib import md5
from assign_version import assign_version
ids, options = json.load(sys.stdin)
print(json.dumps([${expression} for id in ids]))`;
  const input = JSON.stringify([ids, options]);
  return JSON.parse(execFileSync("python3", ["-Bc", program], { input, cwd: import.meta.dirname }));
}

Deno.test("an even MD5 is v1, also under equal weights", () => {
  const expected = inPython(`"v2" if int(md5(id.encode()).hexdigest(), 16) % 2 else "v1"`);
  assert.deepEqual(ids.map((id) => assignVersion(id)), expected);
  assert.deepEqual(ids.map((id) => assignVersion(id, { weights: [50, 50] })), expected);
});

Deno.test("the Python twin agrees", () => {
  const versions = ["a", "b", "c"];
  for (
    const options of [{}, { salt: "май" }, { versions }, { weights: [0.7, 0.2, 0.1], versions }]
  ) {
    const expected = inPython("assign_version(id, **options)", options);
    assert.deepEqual(ids.map((id) => assignVersion(id, options)), expected);
  }
});

Deno.test("weights set the shares, and a salt splits afresh", () => {
  const share = (holds) => ids.filter(holds).length / ids.length;
  assert(Math.abs(share((id) => assignVersion(id, { weights: [9, 1] }) === "v2") - 0.1) < 0.02);
  assert(
    Math.abs(share((id) => assignVersion(id, { salt: "a" }) === assignVersion(id)) - 0.5) < 0.04,
  );
  assert.throws(() => assignVersion("1", { weights: [1, -1] }), /positive number/);
});
