/** The commands beyond a plain run, each on a set and on one ten times its size. */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { jsonLines, makeQueries } from "./data.ts";
import { MODEL, PROMPTS } from "./job.ts";
import { type Bench, timeOnce } from "./measure.ts";
import { figure, printTable } from "./tables.ts";
import { promptab } from "./tools.ts";

const JINJA = "{% for line in context.split('. ') %}{{ loop.index }}. {{ line }}\n{% endfor %}";
const SCORES = "out/results_with_metrics.csv";

/** In order: each uses what those before it left in the folder. */
const COMMANDS: Record<string, (run: (challenger: string) => string[]) => string[]> = {
  "A first try": (run) => run(PROMPTS[1]),
  "A second try, with a Jinja loop": (run) => run(JINJA + PROMPTS[1]),
  "`history`": () => ["history", "--out", "out"],
  "`history --compare 1,2`": () => ["history", "--out", "out", "--compare", "1,2"],
  "`label --export`": () => ["label", "--out", "out", "--export", "labels.csv"],
  "`judge --results`":
    () => ["judge", "--results", SCORES, "--judge", "reference", "--out", "judged"],
  "`analyze --results`": () => ["analyze", "--results", SCORES, "--out", "analysed"],
  "With the judge for correctness": (
    run,
  ) => [...run(PROMPTS[1]), "--match", "auto", "--out", "cascade"],
  "With `--criterion`": (
    run,
  ) => [...run(PROMPTS[1]), "--criterion", "Which is clearer?", "--out", "pairwise"],
  "With a picture of 100 kB for each query": (
    run,
  ) => [...run(PROMPTS[1]), "--attach", "scan", "--out", "pictures"],
};

export async function features({ server, folder, scale }: Bench): Promise<void> {
  const sizes = [500, 5000].map((size) => Math.ceil(size * scale));
  const rows = Object.keys(COMMANDS).map((name) => [name]);
  const run = (challenger: string): string[] => [
    ...["--queries-file", "queries.jsonl", "--prompt-v1", PROMPTS[0], "--prompt-v2", challenger],
    ...["--model", MODEL, "--base-url", server.url, "--concurrency", "64", "--rounds", "1"],
    ...["--judge", "reference", "--match", "offline", "--out", "out"],
  ];
  await server.reset();
  for (const size of sizes) {
    const cwd = await Deno.makeTempDir({ dir: folder });
    const queries = makeQueries(size).map((query) => ({ ...query, scan: `${query.id}.gif` }));
    Deno.writeTextFileSync(join(cwd, "queries.jsonl"), jsonLines(queries));
    const picture = new TextEncoder().encode("GIF89a".padEnd(100_000, "."));
    for (const { scan } of queries) {
      Deno.writeFileSync(join(cwd, scan), Buffer.concat([picture, Buffer.from(scan)]));
    }
    for (const [at, args] of Object.values(COMMANDS).entries()) {
      const { seconds, megabytes } = await timeOnce(promptab.command(cwd, args(run)));
      rows[at].push(`${figure(seconds)} s, ${figure(megabytes)} MB`);
    }
  }
  console.log("\n### Other commands");
  printTable(["Command", ...sizes.map((size) => `${figure(size)} queries`)], rows);
}
