/** What it costs to call the user's own function, in each language. */
import { join } from "node:path";
import { RunError } from "../../lib/errors.ts";
import { jsonLines, makeQueries } from "./data.ts";
import { type Bench, measure, timeOnce } from "./measure.ts";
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

export async function functions({ folder, runs, scale }: Bench): Promise<void> {
  const queries = makeQueries(Math.ceil(5000 * scale));
  const calls = 2 * queries.length;
  const timings = [];
  for (const [name, files] of Object.entries(PROJECTS)) {
    const cwd = await Deno.makeTempDir({ dir: folder });
    const version = { function: Object.keys(files)[0] };
    const settings = JSON.stringify({
      ...{ "queries-file": "queries.jsonl", judge: "reference", rounds: 1 },
      versions: { v1: version, v2: version },
    });
    const all = { ...files, "queries.jsonl": jsonLines(queries), "settings.yaml": settings };
    for (const [file, text] of Object.entries(all)) Deno.writeTextFileSync(join(cwd, file), text);
    timings.push(
      await measure(name, runs, async () => {
        const timing = await timeOnce(promptab.command(cwd, ["settings.yaml", "--out", "out"]));
        if (promptab.scored(cwd) !== calls) throw new RunError(`${name} left answers unscored.`);
        Deno.removeSync(join(cwd, "out"), { recursive: true });
        return timing;
      }),
    );
  }
  const [deno, , ...pythons] = timings;
  printSection(
    `${figure(calls)} calls to a trivial function`,
    timings,
    pythons.map(({ name, seconds }) =>
      target(`${name} over ${deno.name}`, seconds / deno.seconds, "at most", 1.5)
    ),
  );
}
