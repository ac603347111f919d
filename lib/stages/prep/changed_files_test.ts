import assert from "node:assert/strict";
import { judge, run } from "../../mod.ts";
import { appOptions, ofApp } from "../../testing/apps.ts";
import { boxQueries, Workspace } from "../../testing/workspace.ts";

/** An app that reads its prompt during each call, and logs the call. */
function project(files = {}) {
  const version = { function: "app.ts" };
  const workspace = new Workspace({
    ".github/prompt.txt": "Right.",
    "app.ts": `export default ({ context }) => {
      Deno.writeTextFileSync("calls.log", "x", { append: true });
      return Deno.readTextFileSync(".github/prompt.txt") === "Right." ? context : "Seven.";
    }`,
    "ab.yaml": { queries: boxQueries(4), versions: { a: version, b: version }, rounds: 1 },
    ...files,
  });
  return Object.assign(workspace, {
    async tried(...flags) {
      workspace.write("calls.log", "");
      const { stderr } = await workspace.ab(["ab.yaml", "--judge", "lexical", ...flags]);
      return { calls: workspace.read("calls.log").length, plan: stderr.replace(/\s+/g, " ") };
    },
  });
}

for (const flags of [[], ["--out", "results/kept"]]) {
  Deno.test(`an edit asks an app afresh, and the plan names the file [${flags}]`, async () => {
    using workspace = project();
    assert.equal((await workspace.tried(...flags)).calls, 8);
    const replayed = await workspace.tried(...flags);
    assert.equal(replayed.calls, 0);
    assert.doesNotMatch(replayed.plan, /Changed/);
    workspace.write(".github/prompt.txt", "Broken.");
    const edited = await workspace.tried(...flags);
    assert.equal(edited.calls, 8);
    assert.match(edited.plan, /Changed since the run in \S+: \.github\/prompt\.txt\. /);
  });
}

Deno.test("five edits to an app's prompt file are five tries", async () => {
  using workspace = project();
  for (const number of [1, 2, 3, 4, 5]) {
    workspace.write(".github/prompt.txt", `Edit ${number}.`);
    const { stdout } = await workspace.ab(["ab.yaml", "--judge", "lexical", "--json"]);
    assert.equal(JSON.parse(stdout).tries.number, number);
  }
});

Deno.test("a gate runs an app that has no revision, every time", async () => {
  using workspace = project();
  await workspace.tried();
  for (const _ of [1, 2]) assert.equal((await workspace.tried("--require", "not-worse")).calls, 8);
});

Deno.test("an app in a project that is too large to hash is asked by every run", async () => {
  using workspace = project({ "index.bin": "" });
  Deno.truncateSync(workspace.path("index.bin"), 201e6);
  await workspace.tried();
  const { calls, plan } = await workspace.tried();
  assert.equal(calls, 8);
  assert.match(plan, /The project of a has over 20,000 files or 200 MB/);
});

Deno.test("the answers of an app that writes to its project can still be judged", async () => {
  using workspace = new Workspace({
    "app.ts":
      `export default ({ context }) => (Deno.writeTextFileSync("memory.txt", context), context);`,
  });
  const rows = await judge(
    await run(appOptions(workspace, { function: workspace.path("app.ts") })),
  );
  assert.equal(ofApp(rows)[0].correctness, 1);
});

Deno.test("a function scorer follows the same rule", async () => {
  using workspace = new Workspace({
    "limit.txt": "1",
    "score.ts": `export default () => Number(Deno.readTextFileSync("limit.txt")) * Math.random();`,
  });
  const score = async (options) =>
    (await judge({
      results: [{ answer: "Yes." }],
      scorers: { own: { function: workspace.path("score.ts") } },
      out: workspace.path("out"),
      quiet: true,
      ...options,
    }))[0].own;
  const first = await score();
  assert.equal(await score(), first);
  assert.notEqual(await score({ require: "win" }), first);
  workspace.write("limit.txt", "0");
  assert.equal(await score(), 0);
});
