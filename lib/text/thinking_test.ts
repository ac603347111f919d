import assert from "node:assert/strict";
import { afterThinking, hasThinking } from "./thinking.ts";

Deno.test("only what follows the thinking is kept", () => {
  assert.equal(afterThinking("<think>Rome?</think>\n\nParis"), "Paris");
  assert.equal(afterThinking("Rome? No.</think>Paris"), "Paris");
  assert.equal(afterThinking("<think>a</think>b<think>c</think>Paris"), "Paris");
  assert.equal(afterThinking(" Paris\n"), " Paris\n");
});

Deno.test("thinking that never ends leaves nothing", () => {
  assert.equal(afterThinking("<think>Paris, or perhaps"), "");
  assert.equal(afterThinking("<think>a</think><think>Paris"), "");
});

Deno.test("each model's tags count, but not one that an answer speaks of", () => {
  for (const tag of ["think", "thinking", "thought"]) {
    assert.equal(afterThinking(`<${tag}>Rome?</${tag}>\nParis`), "Paris");
    assert.equal(afterThinking(`<${tag}>Rome?`), "");
    assert.equal(hasThinking(`<${tag}>Rome?`), true);
    assert.equal(hasThinking(`Wrap it in <${tag}> tags.`), false);
  }
  assert.equal(afterThinking("[THINK]Rome?[/THINK]Paris"), "Paris");
});
