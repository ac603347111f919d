import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import { saved } from "./_test_files.ts";
import { writeAtomically } from "./write.ts";

const temporaries = (path) =>
  [...Deno.readDirSync(dirname(path))].filter(({ name }) => name.startsWith(`.${basename(path)}`));

function* failingWith(error) {
  yield "x".repeat(100_000);
  throw error;
}

Deno.test("text, bytes and lines are written whole, in a new folder too", async () => {
  const path = join(dirname(saved("a", "")), "new", "out.txt");
  const lines = Array.from({ length: 20_000 }, (_, i) => `строка ${i}\n`);
  for (const content of [lines, lines.join(""), new TextEncoder().encode(lines.join(""))]) {
    await writeAtomically(path, content);
    assert.equal(await Deno.readTextFile(path), lines.join(""));
    await Deno.remove(path);
  }
});

Deno.test("a failure leaves the old file and nothing else", async () => {
  const path = saved("kept.txt", "old");
  await assert.rejects(writeAtomically(path, failingWith(new TypeError("bug"))), TypeError);
  assert.equal(await Deno.readTextFile(path), "old");
  assert.deepEqual(temporaries(path), []);
});

Deno.test("a full disk is named as such", { ignore: Deno.build.os !== "linux" }, async () => {
  const diskFull = await Deno.writeTextFile("/dev/full", "x").catch((error) => error);
  await assert.rejects(writeAtomically(saved("full.txt", ""), failingWith(diskFull)), {
    name: "RunError",
    message: /full.txt: the disk is full/,
  });
});

Deno.test("the next write removes what a killed one left", async () => {
  const path = saved("killed.txt", "old");
  const script = `import { writeAtomically } from "${import.meta.resolve("./write.ts")}";
    await writeAtomically(${JSON.stringify(path)}, function* () {
      yield "x".repeat(100000);
      Deno.kill(Deno.pid, "SIGKILL");
    }());`;
  await new Deno.Command(Deno.execPath(), { args: ["eval", script] }).output();
  assert.equal(await Deno.readTextFile(path), "old");
  assert.equal(temporaries(path).length, 1);
  await writeAtomically(path, "new");
  assert.deepEqual(temporaries(path), []);
});

Deno.test("writers of one file do not disturb each other", async () => {
  const path = saved("raced.txt", "");
  const contents = [..."abcdef"].map((letter, i) => Array(1 + 5 * i).fill(letter.repeat(70_000)));
  await Promise.all(contents.map((content) => writeAtomically(path, content)));
  assert.ok(contents.map((pieces) => pieces.join("")).includes(await Deno.readTextFile(path)));
});
