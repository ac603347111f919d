/** What it costs to call the user's own function, in each language. */
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { RunError } from "../../lib/errors.ts";
import { PACKAGE_ROOT } from "../../lib/experiment/folders.ts";
import { jsonLines, makeQueries } from "./data.ts";
import { outputOf } from "./install.ts";
import { type Bench, type Command, measure, type Measured, timeOnce } from "./measure.ts";
import { figure, printSection, target } from "./tables.ts";
import { promptab } from "./tools.ts";

const TYPESCRIPT = "export default (query: { question: string }) => query.question;";
const PYTHON = 'def answer(query): return query["question"]';

/** The function's file comes first. */
const PROJECTS: Record<string, Record<string, string>> = {
  "TypeScript on Deno": { "app.ts": TYPESCRIPT },
  "TypeScript on Node": { "app.ts": TYPESCRIPT, "package.json": "{}" },
  "Python": { "app.py": PYTHON },
  "Python, async": { "app.py": `async ${PYTHON}` },
};

/** The same test of a closure, for the library at this path. */
function closureTest(library: string): string {
  return `import { runAbTest } from "${pathToFileURL(join(PACKAGE_ROOT, library))}";
    const echo = { function: (query) => query.question };
    await runAbTest("settings.yaml", { versions: { v1: echo, v2: echo }, out: "out" });`;
}

export async function functions(bench: Bench): Promise<void> {
  await calling(bench);
  await hashing(bench);
}

async function calling({ folder, runs, scale }: Bench): Promise<void> {
  const queries = makeQueries(Math.ceil(5000 * scale));
  const calls = 2 * queries.length;

  async function time(
    name: string,
    files: Record<string, string>,
    command: (cwd: string) => Command,
  ): Promise<Measured> {
    const cwd = await Deno.makeTempDir({ dir: folder });
    const version = { function: Object.keys(files)[0] };
    const settings = JSON.stringify({
      "queries-file": "queries.jsonl",
      judge: "reference",
      rounds: 1,
      versions: { v1: version, v2: version },
    });
    const all = { ...files, "queries.jsonl": jsonLines(queries), "settings.yaml": settings };
    for (const [file, text] of Object.entries(all)) Deno.writeTextFileSync(join(cwd, file), text);
    return await measure(name, runs, async () => {
      const timing = await timeOnce(command(cwd));
      if (promptab.scored(cwd) !== calls) throw new RunError(`${name} left answers unscored.`);
      Deno.removeSync(join(cwd, "out"), { recursive: true });
      return timing;
    });
  }

  const inFiles = [];
  for (const [name, files] of Object.entries(PROJECTS)) {
    inFiles.push(
      await time(name, files, (cwd) => promptab.command(cwd, ["settings.yaml", "--out", "out"])),
    );
  }
  const onDeno = await time(
    "A closure on Deno",
    { "test.mjs": closureTest("lib/mod.ts") },
    (cwd) => ({ argv: [Deno.execPath(), "run", "-A", "test.mjs"], cwd }),
  );
  const PATH = [dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter);
  const onNode = await time(
    "A closure on Node",
    { "test.mjs": closureTest("lib/node/index.js") },
    (cwd) => ({ argv: ["node", "test.mjs"], cwd, env: { PATH } }),
  );

  const ratio = (slow: Measured, fast: Measured, most: number) =>
    target(`${slow.name} over ${fast.name}`, slow.seconds / fast.seconds, "at most", most);
  const [deno, , ...pythons] = inFiles;
  printSection(
    `${figure(calls)} calls to a trivial function`,
    [...inFiles, onDeno, onNode],
    [...pythons.map((python) => ratio(python, deno, 1.5)), ratio(onNode, onDeno, 1.3)],
  );
}

/** What it costs to see whether an app has changed, in the largest project that is hashed. */
async function hashing({ folder, runs, scale }: Bench): Promise<void> {
  const count = Math.ceil(19_990 * scale);
  const timings = [];
  for (
    const [name, files] of [["One file", 0], [`${figure(count)} files of 10 kB`, count]] as const
  ) {
    const cwd = await Deno.makeTempDir({ dir: folder });
    await outputOf("git", "init", "--quiet", cwd);
    for (let at = 0; at < files; at++) {
      const parent = join(cwd, "src", `${at % 1000}`);
      Deno.mkdirSync(parent, { recursive: true });
      Deno.writeTextFileSync(join(parent, `${at}.py`), `${at}`.padEnd(10_000));
    }
    const version = { function: "app.py" };
    const settings = { queries: makeQueries(1), versions: { v1: version, v2: version } };
    Deno.writeTextFileSync(join(cwd, "app.py"), PYTHON);
    Deno.writeTextFileSync(join(cwd, "settings.yaml"), JSON.stringify(settings));
    const command = promptab.command(cwd, ["run", "settings.yaml", "--judge", "reference"]);
    timings.push(await measure(name, runs, () => timeOnce(command)));
  }
  const added = timings[1].seconds - timings[0].seconds;
  printSection("A run of an app", timings, [
    target("What the files add", added, "at most", 2, " s"),
  ]);
}
