import assert from "node:assert/strict";
import { parseYaml } from "./yaml.ts";

const refused = (text, message) =>
  assert.throws(() => parseYaml(text, "ab.yaml"), { name: "InputError", message });

Deno.test("settings may share values through anchors", () => {
  assert.deepEqual(parseYaml("a: &a { rounds: 3 }\nb: { <<: *a, prompt: '{q}' }", "ab.yaml").b, {
    rounds: 3,
    prompt: "{q}",
  });
});

Deno.test("a fault is reported with its line and its fix", () => {
  refused("a: 1\nprompt: {question}", /ab.yaml, line 2: YAML reads \{question\} as an object/);
  refused("a: 1\nbody: { q: {question} }", /line 2: .*needs quotes/);
  refused("a: 1\nbody: {question, context}", /line 2: .*needs quotes/);
  refused("a: 1\nprompt: {{question}}", /line 2: .*needs quotes/);
  refused("a: 1\nprompt: {question} Answer briefly", /line 2: .*needs quotes/);
  refused("a: 1\nprompt: Question: {question}", /line 2: .*needs quotes/);
  refused("a: 1\na: 2", /line 2: .*unique/);
  refused("a:\n\tb: 2", /line 2: .*Tabs/);
  refused("a: 1\n---\nb: 2", /line 2: a second YAML document/);
});

Deno.test("aliases cannot blow up or loop", () => {
  const levels = Array.from({ length: 20 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`);
  refused(["a0: &a0 [x, x]", ...levels].join("\n"), /aliases cannot be expanded/);
  refused("a: &a [*a]", /levels of nesting/);
});
