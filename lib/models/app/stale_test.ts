/** Whole runs in which an app changes, and no answer from before the change may decide. */
import assert from "node:assert/strict";
import { findProgram, needs } from "../../testing/programs.ts";
import { boxQueries, Workspace } from "../../testing/workspace.ts";

async function verdictOf(workspace, versions, ...flags) {
  workspace.write("ab.yaml", { queries: boxQueries(24), versions, rounds: 1, judge: "lexical" });
  const { stdout, stderr } = await workspace.ab(["ab.yaml", "--json", ...flags]);
  const verdict = JSON.parse(stdout);
  assert.ok(verdict.versions, stderr);
  return verdict;
}

Deno.test("five edits of an app's prompt file are five tries", async () => {
  using workspace = new Workspace({
    "app.ts": `export const old = () => "Seven.";
      export const edited = () => Deno.readTextFileSync("prompt.txt");`,
  });
  const versions = { old: { function: "app.ts:old" }, new: { function: "app.ts:edited" } };
  const counts = [];
  for (const word of ["Two.", "Three.", "Four.", "Five.", "Six.", "Six."]) {
    workspace.write("prompt.txt", word);
    counts.push((await verdictOf(workspace, versions)).tries.number);
  }
  assert.deepEqual(counts, [1, 2, 3, 4, 5, 5]);
});

Deno.test("a better model in .env is no win for the app that was asked later", async () => {
  const app =
    `export default ({ context }) => Deno.env.get("MODEL") === "big" ? context : "Seven.";`;
  using workspace = new Workspace({ ".env": "MODEL=small", "old/app.ts": app, "new/app.ts": app });
  const versions = { old: { function: "old/app.ts" }, new: { function: "new/app.ts" } };
  const before = await verdictOf(workspace, versions);
  workspace.write(".env", "MODEL=big");
  workspace.write("new/app.ts", `${app} // An edit that changes nothing.`);
  const after = await verdictOf(workspace, versions);
  assert.ok(after.versions.old.mean > before.versions.old.mean);
  assert.equal(after.versions.old.mean, after.versions.new.mean);
});

Deno.test(
  "a prompt that breaks behind a symlink is asked afresh, and fails the gate",
  needs(findProgram("python3")),
  async () => {
    using outside = new Workspace({ "prompt.txt": "Right." });
    using workspace = new Workspace({
      "app.py": `def old(query): return query["context"]
def new(query): return query["context"] if open("prompt.txt").read() == "Right." else "Seven."`,
    });
    Deno.symlinkSync(outside.path("prompt.txt"), workspace.path("prompt.txt"));
    // With a revision a gate replays answers, so only the file's content can show the change.
    const version = (name) => ({ function: `app.py:${name}`, revision: "1" });
    const passes = async () =>
      (await verdictOf(
        workspace,
        { old: version("old"), new: version("new") },
        "--require=not-worse",
      ))
        .gate.passed;
    assert.equal(await passes(), true);
    outside.write("prompt.txt", "Broken.");
    assert.equal(await passes(), false);
  },
);
