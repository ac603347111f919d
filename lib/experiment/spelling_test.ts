import assert from "node:assert/strict";
import { dashed, SETTINGS } from "./settings.ts";
import { speltAsOptions } from "./spelling.ts";

Deno.test("every setting's flag is spelt as its option", () => {
  for (const key of Object.keys(SETTINGS.shape)) {
    assert.equal(speltAsOptions(`Check --${dashed(key)}.`), `Check \`${key}\`.`);
  }
  assert.equal(speltAsOptions("--max-token is not a setting."), "`maxToken` is not a setting.");
  assert.equal(speltAsOptions("--versions.my-v.max-tokens: no"), "`versions.my-v.maxTokens`: no");
});

Deno.test("commands, file names and other programs' flags stay as they are", () => {
  for (
    const text of [
      "Start one with: promptab worker --queue URL --base-url http://localhost:1",
      "old--model.txt is empty.",
      "The server said: needs --enable-auto-tool-choice.",
    ]
  ) assert.equal(speltAsOptions(text), text);
});
