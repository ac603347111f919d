import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { Workspace } from "../testing/workspace.ts";
import { Journal } from "./journal.ts";
import { LabelStore } from "./labels.ts";

const entry = (key, label) => ({ key, label, about: null });

Deno.test("the last label under a key stands, whoever gave it, and reading makes no file", () => {
  using workspace = new Workspace();
  const path = workspace.path("new/labels.sqlite");
  const [one, other] = [new LabelStore(path), new LabelStore(path)];
  assert.equal(one.read().size, 0);
  assert.ok(!existsSync(path));
  one.add([entry("a", { score: 1, note: "nul \0 and \ud800" }), entry("b", { score: 0 })]);
  other.add([entry("b", { score: null }), entry("c", { score: 1 })]);
  assert.equal(one.read().size, 3);
  other.add([entry("c", null)]);
  assert.deepEqual([...one.read()], [
    ["a", { score: 1, note: "nul \0 and \ud800" }],
    ["b", { score: null }],
  ]);
  assert.deepEqual([...Deno.readDirSync(workspace.path("new"))].length, 1);
});

Deno.test("labels are stored together or not at all", () => {
  using workspace = new Workspace();
  const store = new LabelStore(workspace.path("labels.sqlite"));
  assert.throws(() => store.add([entry("a", { score: 1 }), entry(null, { score: 1 })]));
  assert.equal(store.read().size, 0);
});

Deno.test("a file that is not ours, or is newer, is refused and left as it is", () => {
  using workspace = new Workspace({ "text.sqlite": "words ".repeat(200) });
  new Journal(workspace.folder)[Symbol.dispose]();
  new LabelStore(workspace.path("newer.sqlite")).add([entry("a", { score: 1 })]);
  {
    using database = new DatabaseSync(workspace.path("newer.sqlite"));
    database.exec("PRAGMA user_version = 99");
  }
  const causes = { text: /is damaged/, journal: /no promptab labels/, newer: /newer promptab/ };
  for (const [name, cause] of Object.entries(causes)) {
    const store = new LabelStore(workspace.path(`${name}.sqlite`));
    const before = Deno.readFileSync(store.path);
    assert.throws(() => store.read(), cause);
    assert.throws(() => store.add([entry("b", { score: 1 })]), cause);
    assert.deepEqual(Deno.readFileSync(store.path), before);
  }
});
