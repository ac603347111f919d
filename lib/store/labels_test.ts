import assert from "node:assert/strict";
import { Workspace } from "../testing/workspace.ts";
import { addLabelLines, labelsIn, readLabelLines, stampAfter } from "./labels.ts";
import { readSqliteLabels } from "./labels_sqlite.ts";

const TARGET = {
  criterion: ["correct"],
  query: { question: "Why?" },
  answers: ["So."],
  order: [],
};
const line = (id, year, score) => ({ id, at: `${year}-01-01T00:00:00.000Z`, score, ...TARGET });

Deno.test("labels are in the order of their times, once each, less those taken back", async () => {
  using workspace = new Workspace();
  const path = workspace.path("new/labels.jsonl");
  const odd = { ...line("b", 2021, null), note: "nul \0, \ud800 and\na line" };
  addLabelLines(path, [line("c", 2999, 1), odd, line("a", 2020, 0), odd]);
  const lines = await readLabelLines([path]);
  assert.deepEqual(labelsIn(lines), [line("a", 2020, 0), odd, line("c", 2999, 1)]);
  addLabelLines(path, [{ ...stampAfter(lines), undoes: "b" }, {
    ...TARGET,
    ...stampAfter(lines),
    score: 0.5,
  }]);
  assert.deepEqual(labelsIn(await readLabelLines([path])).map(({ score }) => score), [0, 1, 0.5]);
  assert.equal(workspace.read("new/.gitattributes"), "*labels.jsonl merge=union\n");
});

Deno.test("a file is read and added to as an editor or a failed merge leaves it", async () => {
  const [a, b] = [line("a", 2020, 0), line("b", 2021, 1)].map((each) => JSON.stringify(each));
  using workspace = new Workspace({
    "labels.jsonl": ["\uFEFF<<<<<<< HEAD", a, "=======", "", ">>>>>>> theirs", b].join("\r\n"),
    ".gitattributes": "*.png binary",
  });
  addLabelLines(workspace.path("labels.jsonl"), [line("c", 2022, 1)]);
  assert.equal((await readLabelLines([workspace.path("labels.jsonl")])).length, 3);
  assert.equal(workspace.read(".gitattributes"), "*.png binary\n*labels.jsonl merge=union\n");
});

Deno.test("a line that is damaged, not ours or newer is refused by its number", async () => {
  using workspace = new Workspace();
  const path = workspace.path("labels.jsonl");
  const good = JSON.stringify(line("a", 2020, 0));
  const causes = [
    [good.slice(0, 40), /line 2 is damaged/],
    ['{"question": "Why?"}', /line 2 is damaged, or is no promptab label/],
    ['{"format": 3}', /line 2 was written by a newer promptab/],
  ];
  for (const [text, cause] of causes) {
    workspace.write("labels.jsonl", `${good}\n${text}\n`);
    await assert.rejects(readLabelLines([path]), cause);
  }
  assert.throws(() => readSqliteLabels(path), /cannot be read as promptab labels/);
});
