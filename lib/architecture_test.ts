import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";

/** Each may import only from those after it. The files of `lib/` itself come last. */
const FOLDERS = "node cli stages report scorers experiment models store tables stats text runtimes"
  .split(" ");
const DOORS = ["mod.ts", "cli.ts"];

function sourcesIn(folder) {
  return [...Deno.readDirSync(join(import.meta.dirname, folder))].flatMap(
    ({ name, isDirectory }) => {
      if (/^(testing|testdata|node_modules|_test.*|.*_test\.ts)$/.test(name)) return [];
      return isDirectory
        ? sourcesIn(join(folder, name))
        : name.endsWith(".ts")
        ? join(folder, name)
        : [];
    },
  );
}

const IMPORTS = new Map(
  sourcesIn(".").map((file) => {
    const text = Deno.readTextFileSync(join(import.meta.dirname, file));
    const paths = [...text.matchAll(/(?:from |import |import\()"(\.[^"]*\.ts)"/g)];
    return [file, paths.map(([, path]) => relative(".", join(dirname(file), path)))];
  }),
);

function rankOf(file) {
  if (DOORS.includes(file)) return -1;
  if (dirname(file) === ".") return FOLDERS.length;
  const rank = FOLDERS.indexOf(file.split("/")[0]);
  assert.ok(rank >= 0, `${file} is in no known folder`);
  return rank;
}

Deno.test("a folder imports only from those below it, and stats/ from no other", () => {
  for (const [file, imports] of IMPORTS) {
    for (const imported of imports) {
      assert.ok(rankOf(file) <= rankOf(imported), `${file} imports ${imported}`);
      if (file.startsWith("stats/")) assert.match(dirname(imported), /^(\.$|stats)/, file);
    }
  }
});

Deno.test("no files import each other in a cycle, even for their types", () => {
  const cleared = new Set();
  function visit(path) {
    const file = path.at(-1);
    assert.ok(path.indexOf(file) === path.length - 1, path.join(" > "));
    if (cleared.has(file)) return;
    for (const imported of IMPORTS.get(file)) visit([...path, imported]);
    cleared.add(file);
  }
  for (const file of IMPORTS.keys()) visit([file]);
});
