import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { Environment } from "../../environment.ts";
import { Workspace } from "../../testing/workspace.ts";
import { revisionOf } from "./revision.ts";

const git = (workspace, ...args) => execFileSync("git", args, { cwd: workspace.folder });

function revisionIn(workspace, target = "app/main.py", settings = {}, declared = undefined) {
  return revisionOf("app", workspace.path(target), {
    environment: new Environment(),
    settingsFile: workspace.path("evals/ab.yaml"),
    queriesFile: workspace.path("evals/queries.csv"),
    out: workspace.path("evals/out"),
    ...settings,
  }, declared);
}

/** Those of the files whose edit changes the revision. */
function noticed(workspace, files, target) {
  return files.filter((file) => {
    const before = revisionIn(workspace, target).revision;
    workspace.write(file, crypto.randomUUID());
    return revisionIn(workspace, target).revision !== before;
  });
}

for (const kind of ["repository", "package"]) {
  Deno.test(`an app in a ${kind} is all its files, but for those that are left out`, () => {
    using workspace = new Workspace({
      "pyproject.toml": "",
      "app/main.py": "",
      ".gitignore": ".env*\n/build/\n*.db\n",
      "app/.gitignore": "scratch.txt",
      "py/pyvenv.cfg": "",
      "earlier/journal.sqlite": "",
    });
    if (kind === "repository") git(workspace, "init", "-q");
    const seen = [
      "app/main.py",
      ".github/prompts/reply.md",
      "data/ёж.json",
      "app/logs/parser.py",
      "app/labels.jsonl",
      "uv.lock",
      ".env",
      "app/.env.local",
    ];
    const leftOut = [
      "build/main.js",
      "app/chat.db",
      "app/scratch.txt",
      "py/lib/os.py",
      "node_modules/a/index.js",
      "app/__pycache__/main.pyc",
      ".mypy_cache/a.json",
      "app.log",
      "notes.ipynb",
      "evals/ab.yaml",
      "evals/queries.csv",
      "evals/out/report.md",
      "evals/history.csv",
      "earlier/report.md",
    ];
    assert.deepEqual(noticed(workspace, [...seen, ...leftOut]), seen);
  });
}

Deno.test("a file that git tracks counts, also where a rule would ignore it", () => {
  using workspace = new Workspace({ "app/main.py": "", ".gitignore": "data/", "data/a.txt": "" });
  git(workspace, "init", "-q");
  git(workspace, "add", "-f", "data/a.txt");
  assert.deepEqual(noticed(workspace, ["data/a.txt", "data/b.txt"]), ["data/a.txt"]);
});

Deno.test("an app that git ignores is its own folder too, and one with no project only that", () => {
  using workspace = new Workspace({ "dist/app.js": "", "lone/app.js": "" });
  const files = ["dist/chunk.js", "lone/prompt.txt", "src/app.ts"];
  assert.deepEqual(noticed(workspace, files, "lone/app.js"), ["lone/prompt.txt"]);
  git(workspace, "init", "-q");
  workspace.write(".gitignore", "dist");
  assert.deepEqual(noticed(workspace, files, "dist/app.js"), files);
});

Deno.test("symlinks are followed, even in a circle, and files that swap contents are a change", () => {
  using outside = new Workspace({ "prompts/a.txt": "one", "prompts/b.txt": "two" });
  using workspace = new Workspace({ "app/main.py": "" });
  Deno.symlinkSync(outside.path("prompts"), workspace.path("app/prompts"));
  Deno.symlinkSync(workspace.path("app"), outside.path("prompts/back"));
  Deno.symlinkSync("nowhere", workspace.path("app/broken"));
  const before = revisionIn(workspace).revision;
  outside.write("prompts/a.txt", "two");
  outside.write("prompts/b.txt", "one");
  assert.notEqual(revisionIn(workspace).revision, before);
});

Deno.test("a copy of a project is the same version, and another function in it is not", () => {
  using workspace = new Workspace({ "app/main.py": "", "app/other.py": "" });
  using copy = new Workspace();
  cpSync(workspace.folder, copy.folder, { recursive: true });
  assert.equal(revisionIn(copy).revision, revisionIn(workspace).revision);
  const others = ["app/main.py", "app/main.py:b", "app/other.py"]
    .map((target) => revisionIn(workspace, target).revision);
  others.push(revisionIn(workspace, "app/main.py", {}, "2").revision);
  assert.equal(new Set(others).size, 4);
});

Deno.test("with no revision, an app is asked by each run under a gate, or when it is too large", () => {
  using workspace = new Workspace({ "app/main.py": "", "app/index.bin": "" });
  const asked = (settings, declared) =>
    revisionIn(workspace, "app/main.py", settings, declared).askedEachRun;
  const gate = { require: "win" };
  assert.deepEqual([asked(), asked(gate), asked(gate, "1")], [false, true, false]);
  Deno.truncateSync(workspace.path("app/index.bin"), 200e6 + 1);
  assert.deepEqual([asked(), asked({}, "1")], [true, false]);
});
