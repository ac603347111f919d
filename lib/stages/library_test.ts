import assert from "node:assert/strict";
import { InputError, prep } from "../mod.ts";

Deno.test("the library's errors spell settings as options, and say where paths start", async () => {
  const error = await prep({ promptV1: "missing.txt" }).catch((error) => error);
  assert.ok(error instanceof InputError);
  const expected = `\`promptV1\`: there is no file missing.txt. Paths start from ${Deno.cwd()},`;
  assert.ok(error.message.startsWith(expected), error.message);
  assert.ok(error.stack.startsWith(`InputError: ${error.message}\n    at `), error.stack);
});
