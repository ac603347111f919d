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

Deno.test("gpt-oss's channels are read with their marks or without", () => {
  const marked = "<|channel|>analysis<|message|>Rome?<|end|><|start|>assistant" +
    "<|channel|>final<|message|>Paris<|return|>";
  assert.equal(afterThinking(marked), "Paris");
  assert.equal(afterThinking("<|channel|>final <|constrain|>json<|message|>{}"), "{}");
  assert.equal(afterThinking("analysisRome? No.assistantfinalParis"), "Paris");
  assert.equal(afterThinking("<|channel|>analysis<|message|>Rome, or"), "");
  assert.equal(afterThinking("analysisWe need to find"), "");
  for (const text of ["analysis of variance", "analysisResult = 3"]) {
    assert.equal(afterThinking(text), text);
  }
});

Deno.test("a reasoning tag is thinking only where it opens the reply", () => {
  assert.equal(afterThinking("<reasoning>Ro</reasoning><reasoning>me?</reasoning>Paris"), "Paris");
  assert.equal(afterThinking("<reasoning>Rome?"), "");
  assert.equal(hasThinking("<answer>Paris</answer><reasoning>It is known.</reasoning>"), false);
});
