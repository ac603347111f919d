/** Each scorer, reader and display, and the library, timed at two sizes within this process. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { RunError } from "../../lib/errors.ts";
import { workbook } from "../../lib/tables/_test_files.ts";
import { csvLines } from "../../lib/tables/csv.ts";
import { readQueries } from "../../lib/experiment/queries.ts";
import { judge, prep, runAbTest } from "../../lib/mod.ts";
import { drawCharts } from "../../lib/report/charts/mod.ts";
import { withDefaults } from "../../lib/experiment/experiment.ts";
import type { Settings } from "../../lib/experiment/settings.ts";
import { chooseScoring } from "../../lib/scorers/scoring.ts";
import type { AskJudge, Sample } from "../../lib/scorers/scorer.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { type BenchQuery, jsonLines, type Language, makeQueries, prose } from "./data.ts";
import { MODEL, PROMPTS } from "./job.ts";
import { type Bench, median } from "./measure.ts";
import { figure, printTable } from "./tables.ts";

/** The large input is this many times the small one. */
const GROWTH = 16;

interface Shape {
  language: Language;
  contextChars: number;
  versions?: number;
}

const BY_LANGUAGE: Record<string, Shape> = {
  English: { language: "en", contextChars: 1000 },
  Russian: { language: "ru", contextChars: 1000 },
  Chinese: { language: "zh", contextChars: 1000 },
};
const SHAPES = {
  ...BY_LANGUAGE,
  "long contexts": { language: "en", contextChars: 20_000 } as Shape,
};

/** Times by the name of what was timed. */
type Times = Record<string, number>;

async function milliseconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/**
 * Prints the median of `time` at both sizes, after a warm-up. It gives a time for each unit of its
 * input, so a growth over 1 is worse than linear, and one under 1 shows a fixed cost.
 */
async function compareSizes(
  { runs }: Bench,
  title: string,
  shapes: Record<string, Shape>,
  time: (shape: Shape, size: number) => Promise<Times>,
): Promise<void> {
  const rows: string[][] = [];
  for (const [input, shape] of Object.entries(shapes)) {
    const names = Object.keys(await time(shape, 1.5));
    const pairs: Times[][] = [];
    while (pairs.length < runs) pairs.push([await time(shape, 1), await time(shape, GROWTH)]);
    for (const name of names) {
      const [small, large] = [0, 1].map((at) => median(pairs.map((pair) => pair[at][name])));
      const growth = large / small;
      const mark = growth > 2 ? "**" : "";
      rows.push([name, input, figure(small), figure(large), mark + figure(growth) + mark]);
    }
  }
  console.log("\n### %s", title);
  const byName = [...Map.groupBy(rows, ([name]) => name).values()].flat();
  printTable(["Part", "Input", "Small", `${GROWTH} times larger`, "Growth"], byName);
}

const SCORERS: Record<string, Settings> = {
  "judge lexical": { judge: "lexical" },
  "judge llm": { judge: "llm" },
  "judge claims": { judge: "claims" },
  "judge reference": { judge: "reference", match: "offline" },
  rubric: { scorers: { polite: { rubric: "Is the reply polite?" } } },
  pairwise: { scorers: { preferred: { pairwise: "Which reply helps more?" } } },
  "match keywords": { match: "keywords" },
  "match exact": { match: "exact" },
  "match rouge": { match: "rouge" },
  "match json": { match: "json" },
};

const sentencesOf = (text: string) => [...new Set(text.split(/(?<=\. |。)/).map((s) => s.trim()))];

/** A judge that replies at once, in whatever form is asked for. */
function scriptedJudge({ answer }: Sample): AskJudge {
  const reason = "The context says so.";
  const statements = sentencesOf(answer);
  const verdicts = statements.map(() => ({ reason, supported: true }));
  const fields = { reason, score: 0.5, winner: "A", statements, verdicts };
  return ({ schema, read }) => {
    const reply = Object.entries(fields).filter(([key]) => key in (schema.properties as object));
    return Promise.resolve(read(JSON.stringify(Object.fromEntries(reply))));
  };
}

/** The context, the answer and the ground truth all grow with `size`. */
async function timeScorers({ language, contextChars }: Shape, size: number): Promise<Times> {
  const random = seededRandom(size * 2);
  const samples = makeQueries(Math.ceil(320 / size), language, contextChars * size).map((query) => {
    const { context } = query;
    const answer = context.slice(0, 200 * size) + prose(language, 100 * size, random);
    const ground_truth = context.slice(150 * size, 250 * size);
    return { query: { ...query, ground_truth }, context, answer, rival: ground_truth };
  });
  const asJson = (text: string) => JSON.stringify({ ...sentencesOf(text) });
  const jsonSamples = samples.map(({ query, answer }) => ({
    query: { ...query, ground_truth: asJson(query.ground_truth) },
    answer: asJson(answer),
  }));

  const times: Times = {};
  for (const [name, options] of Object.entries(SCORERS)) {
    const cases = (options.match === "json" ? jsonSamples : samples)
      .map((sample) => ({ sample, ask: scriptedJudge(sample) }));
    const settings = await withDefaults({ baseUrl: "http://localhost", ...options });
    const { scorers } = await chooseScoring(settings, cases.map(({ sample }) => sample.query));
    const metric = options.judge
      ? "faithfulness"
      : options.match
      ? "correctness"
      : Object.keys(options.scorers!)[0];
    const scorer = scorers.find((each) => each.metric.name === metric)!;
    times[name] = 1000 / (cases.length * size) * await milliseconds(async () => {
      for (const { sample, ask } of cases) {
        const { value, reason } = await scorer.score(sample, ask);
        if (value === null) throw new RunError(`${name} gave no score: ${reason}.`);
      }
    });
  }
  return times;
}

const grid = (queries: BenchQuery[]) => [Object.keys(queries[0]), ...queries.map(Object.values)];

const WRITERS: Record<string, (queries: BenchQuery[]) => string | Uint8Array> = {
  csv: (queries) => [...csvLines(Object.keys(queries[0]), queries)].join(""),
  tsv: (queries) => grid(queries).map((row) => `${row.join("\t")}\n`).join(""),
  json: (queries) => JSON.stringify(queries, null, 2),
  jsonl: jsonLines,
  yaml: (queries) =>
    queries.map((query) => Object.entries(query).map(([key, text]) => `${key}: "${text}"`))
      .map((fields) => `- ${fields.join("\n  ")}\n`).join(""),
  xlsx: (queries) => workbook({ queries: grid(queries) }),
};

async function timeReaders(folder: string, shape: Shape, size: number): Promise<Times> {
  // The large Chinese file stays just within the limit for YAML.
  const count = Math.round(160_000 / shape.contextChars * size);
  const queries = makeQueries(count, shape.language, shape.contextChars);
  const times: Times = {};
  for (const [format, write] of Object.entries(WRITERS)) {
    const path = join(folder, `queries.${format}`);
    await writeFile(path, write(queries));
    times[format] = 1000 / count * await milliseconds(async () => {
      const { length } = (await readQueries(path)).queries;
      if (length !== count) {
        throw new RunError(`${length} of ${count} rows were read from ${path}.`);
      }
    });
  }
  return times;
}

/** Makes a value's notebook outputs, with no kernel to send them to. */
async function display(value: object | null): Promise<void> {
  Object.assign(Deno, { jupyter: { broadcast() {} } });
  try {
    if (value) await Reflect.get(value, Symbol.for("Jupyter.display"))();
  } finally {
    Object.assign(Deno, { jupyter: undefined });
  }
}

async function timeLibrary({ server, folder }: Bench, shape: Shape, size: number): Promise<Times> {
  const { language, contextChars, versions = 2 } = shape;
  const queries = makeQueries(Math.round(100 / versions * size), language, contextChars);
  const prompts = Array.from({ length: versions }, (_, at) => `Style ${at}. ${PROMPTS[at % 2]}`);
  const options = {
    queries,
    versions: Object.fromEntries(prompts.map((prompt, at) => [`v${at + 1}`, { prompt }])),
    ...{ model: MODEL, baseUrl: server.url, concurrency: 64, rounds: 1, quiet: true },
    judge: "lexical" as const,
    out: await Deno.makeTempDir({ dir: folder }),
  };
  const calls = queries.length * versions;
  const times: Times = {};
  async function time<T>(name: string, work: () => Promise<T>): Promise<T> {
    let result!: T;
    times[name] = 1000 / calls * await milliseconds(async () => result = await work());
    return result;
  }

  await server.reset();
  const analysis = await time("runAbTest", () => runAbTest(options));
  const experiment = await prep(options);
  const rows = await judge(experiment);
  const { answers } = await server.reset();
  if (answers !== calls) throw new RunError(`The library made ${answers} calls, not ${calls}.`);
  const shown = { plan: experiment, queries: experiment.queries, rows, verdict: analysis };
  for (const [name, value] of Object.entries(shown)) {
    await time(`display of the ${name}`, () => display(value));
  }
  await time("display of every chart", async () => {
    for (const chart of Object.values(await drawCharts(analysis))) await display(chart);
  });
  return times;
}

export async function parts(bench: Bench): Promise<void> {
  await compareSizes(
    bench,
    "Scorers: µs for 1,000 characters of context, 300 of answer and 100 of ground truth",
    BY_LANGUAGE,
    timeScorers,
  );
  await compareSizes(
    bench,
    "Readers: µs a row, from 160 rows (8 with long contexts, of 20,000 characters)",
    SHAPES,
    (shape, size) => timeReaders(bench.folder, shape, size),
  );
  await compareSizes(
    bench,
    "The library with the lexical judge, and notebook displays: µs an answer, from 100 answers",
    { ...SHAPES, "10 versions": { ...BY_LANGUAGE.English, versions: 10 } },
    (shape, size) => timeLibrary(bench, shape, size),
  );
}
