// Fails when prompt.md has become worse than it is on main. Install promptab, then run `npm test`.
// The model's key comes from OPENAI_API_KEY. The queries and the prompt are model-written.
import { assertGate, runAbTest } from "promptab";
import { test } from "vitest";

test("the prompt is no worse than on main", { timeout: 300_000 }, async ({ signal }) => {
  const result = await runAbTest({
    queriesFile: "tickets.csv",
    versions: {
      main: { system: "git:main:prompt.md" },
      branch: { system: "prompt.md" },
    },
    // A version or a scorer may be a closure, which runs here with your mocks.
    scorers: { one_word: ({ answer }) => /^\w+$/.test(answer) },
    rounds: 1,
    require: "not-worse",
    signal, // A test that times out stops spending.
  });
  assertGate(result);
});
