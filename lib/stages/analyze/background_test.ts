import assert from "node:assert/strict";
import { SETTINGS } from "../../experiment/settings.ts";
import { prep, runAbTest } from "../../mod.ts";
import { fakeServer } from "../../testing/server.ts";
import { boxQueries, Workspace } from "../../testing/workspace.ts";

const ORDER = Object.keys(SETTINGS.shape).filter((key) => /^(rounds|judge|model)$/.test(key));

Deno.test("the settings that a report prints can be run, whichever texts came from files", async () => {
  await using server = fakeServer(() => "Seven.");
  using workspace = new Workspace({
    "queries.json": boxQueries(2),
    "rules.txt": "Be brief.",
    "ask.txt": "{question}",
    "settings.yaml": {
      "queries-file": "queries.json",
      "model": "gpt-4o-mini",
      "base-url": server.url,
      "judge": "lexical",
      "versions": {
        a: { system: "rules.txt", prompt: "ask.txt" },
        b: { messages: [{ role: "user", content: "ask.txt" }] },
      },
    },
  });
  const options = { out: workspace.path("out"), rounds: 1, quiet: true };
  const { facts } = await runAbTest(workspace.path("settings.yaml"), options);
  assert.match(facts.settings, /Be brief/);
  assert.deepEqual(facts.settings.match(/^(rounds|judge|model)\b/gm), ORDER);
  workspace.write("again.yaml", facts.settings);
  const { versions } = await prep(workspace.path("again.yaml"), options);
  assert.deepEqual(versions.map(({ name }) => name), ["a", "b"]);
});
