import assert from "node:assert/strict";
import { firstAnswer, rowsOf } from "../../testing/apps.ts";
import { findProgram, needs } from "../../testing/programs.ts";
import { Workspace } from "../../testing/workspace.ts";

const test = (name, fn) => Deno.test(name, needs(findProgram("node")), fn);

for (const type of ["module", "commonjs"]) {
  test(`a Node project of type ${type} runs on Node`, async () => {
    using workspace = new Workspace({
      "package.json": { type },
      "tsconfig.json": { compilerOptions: { paths: { "@/*": ["./src/*"] } } },
      "node_modules/greeter/index.js": "exports.greeting = 'hello';",
      "src/aliased/index.ts": "export enum Word { now = 'old' }",
      "src/middle.cjs": "module.exports = () => require('./required.cjs');",
      "src/required.cjs": "module.exports = 'old';",
      "prompt.txt": "old",
      "src/app.ts": `import { readFileSync } from "node:fs";
        import { greeting } from "greeter";
        import { Word } from "@/aliased";
        import required from "./middle.cjs";
        const prompt: string = readFileSync("prompt.txt", "utf8");
        export default () => [Word.now, required(), prompt, greeting, typeof Deno].join(" ");`,
    });
    assert.equal(await firstAnswer(workspace, "src/app.ts"), "old old old hello undefined");
  });
}

test("plain JavaScript has its aliases too, and code for Deno stays on Deno", async () => {
  using workspace = new Workspace({
    "package.json": {},
    "jsconfig.json": { compilerOptions: { baseUrl: ".", paths: { "~/*": ["lib/*"] } } },
    "lib/word.js": "exports.word = 'aliased';",
    "app.js": "const { word } = require('~/word'); module.exports = { one: () => word, two() {} };",
    "lone.js": "module.exports = () => 'lone';",
    "deno.ts": "export default () => Deno.version.deno;",
    "waits.ts":
      "const word = (await Promise.resolve(' waited')).trim();\nexport default () => word;",
    "broken.ts": "export default (",
    "needy.ts": "import 'not-installed'; export default () => '';",
  });
  assert.equal(await firstAnswer(workspace, "app.js:one"), "aliased");
  assert.equal(await firstAnswer(workspace, "lone.js"), "lone");
  assert.equal(await firstAnswer(workspace, "deno.ts"), Deno.version.deno);
  assert.equal(await firstAnswer(workspace, "waits.ts"), "waited");
  await assert.rejects(rowsOf(workspace, "broken.ts"), {
    name: "InputError",
    message: /broken.ts:1/,
  });
  await assert.rejects(rowsOf(workspace, "needy.ts"), {
    name: "InputError",
    message: /not-installed/,
  });
});

test("on Node too, a throw, a loop and a crash are counted failures", async () => {
  using workspace = new Workspace({
    "package.json": { type: "module" },
    "app.js": `export default ({ id }) => {
      if (id === "q0") throw Object.assign(new Error("no index"), { name: "InputError" });
      if (id === "q1") while (true);
      if (id === "q2") process.exit(5);
      return "Fine.";
    }`,
  });
  const rows = await rowsOf(workspace, "app.js", { count: 4, timeout: 2 });
  [/threw: no index/, /still busy/, /status 5/].forEach((cause, at) =>
    assert.match(rows[at].error, cause)
  );
  assert.equal(rows[3].answer, "Fine.");
});

test("what a Node app prints is never taken for its reply, and a promised answer is awaited", async () => {
  using workspace = new Workspace({
    "package.json": { type: "module" },
    "app.js": `import { writeSync } from "node:fs";
      export default () => {
        console.log(JSON.stringify({ id: 1, result: { value: "Forged." } }));
        writeSync(1, "unfinished");
        return { answer: Promise.resolve("я\\u2028".repeat(200_000) + ".") };
      }`,
  });
  assert.ok(await firstAnswer(workspace, "app.js") === "я\u2028".repeat(200_000) + ".");
});
