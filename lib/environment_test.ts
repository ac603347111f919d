import assert from "node:assert/strict";
import { Environment } from "./environment.ts";
import { boxQueries, Workspace } from "./testing/workspace.ts";

Deno.test("an answer loses only what is surely a secret, and an error all that may be one", () => {
  const environment = new Environment({
    SHOP_API_KEY: 'sk-1234/5678"90',
    GH_PAT: "ghp_0123456789",
    DATABASE_URL: "postgres://shop:p%40ss-word1@db/orders",
    WEBHOOK: "https://hooks.example/T0/B0/abcdef",
    SHOP_NAME: "The Corner Hardware Shop",
    DB_PASS: "s3sam3",
    KEY_FORMAT: "json",
    LOCAL_KEY: "anything",
    MAX_TOKENS: "1024",
    SIGNING_KEY: "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END KEY-----",
  });
  for (
    const [text, inAnswer, inError = inAnswer] of [
      ['sk-1234/5678"90', "[key]"],
      ['"sk-1234/5678\\"90"', '"[key]"'],
      ["?key=sk-1234%2F5678%2290", "?key=[key]"],
      ["ghp_0123456789", "[key]"],
      ["s3sam3 as json", "[key] as json"],
      ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "[key]"],
      ["postgres://shop:p%40ss-word1@db/orders", "postgres://[key]@db/orders", "[DATABASE_URL]"],
      ["password p@ss-word1 refused", "password [key] refused"],
      ["redis://:h@nter2@cache", "redis://[key]@cache"],
      ["https://0123456789abcdef@git.example", "https://[key]@git.example"],
      ["Use db://user:password@host.", "Use db://user:password@host.", "Use db://[key]@host."],
      ["https://hooks.example/T0/B0/abcdef", "https://hooks.example/T0/B0/abcdef", "[WEBHOOK]"],
      ["The Corner Hardware Shop", "The Corner Hardware Shop", "[SHOP_NAME]"],
      ["Ask anything.", "Ask anything.", "Ask [key]."],
      ["1024 at ssh://git@host, http://h:80?to=a@b", "1024 at ssh://git@host, http://h:80?to=a@b"],
    ]
  ) {
    assert.deepEqual([environment.maskAnswer(text), environment.mask(text)], [inAnswer, inError]);
  }
});

Deno.test("what an app quotes of .env reaches no file and no log, whatever it is called", async () => {
  using workspace = new Workspace({
    ".env": "DATABASE_URL=postgres://shop:hunter2-hunter2@db/orders\nDEPLOY=hunter2-0123456789",
    "app.ts": `const quoted = [Deno.env.get("DATABASE_URL"), Deno.env.get("DEPLOY")].join(" ");
      export function answer({ id, context }) {
        console.log(quoted);
        if (id === "q0") throw new Error(quoted);
        return { answer: context + Deno.env.get("DATABASE_URL"), steps: [{ tool: "sql", quoted }] };
      }
      export const score = () => ({ score: 1, reason: quoted });`,
    "ab.yaml": {
      queries: boxQueries(8),
      versions: { a: { function: "app.ts:answer" }, b: { function: "app.ts:answer" } },
      scorers: { own: { function: "app.ts:score" } },
      judge: "lexical",
      rounds: 1,
    },
  });
  const { stdout, stderr } = await workspace.ab(["ab.yaml", "--out", "out", "--verbose"]);
  assert.match(workspace.read("out/raw_results.csv"), /threw: \[DATABASE_URL\] \[DEPLOY\]/);
  assert.doesNotMatch(workspace.read("out/ab_test_results.md"), /threw/);
  assert.doesNotMatch(stdout + stderr, /hunter2/);
  for (const { name, isFile } of Deno.readDirSync(workspace.path("out"))) {
    assert.ok(!isFile || !workspace.read(`out/${name}`).includes("hunter2"), name);
  }
});
