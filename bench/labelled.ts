/**
 * Holds the default scores to the labels of real answers. Usage: labelled.ts DIR [--misses] [NAME…]
 *
 * DIR holds JSON Lines files with query_id, version, answer and label (0 or 1). The label is
 * correctness in a file with `ground_truth`, faithfulness in one with `context`, and else whether
 * the answer refuses. Each `task` of a file is an experiment of its own. NAMEs choose among the files.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decide, judge, type Options, type Row } from "../lib/mod.ts";
import { correctnessFor } from "../lib/scorers/correctness/correctness.ts";

type Metric = "correctness" | "faithfulness" | "abstained";
/** The winner by our scores and by the labels, and whether the labels put ours behind. */
type Pair = { name: string; ours: string | null; theirs: string | null; isBehind: boolean };

const [folder, ...names] = Deno.args.filter((arg) => arg !== "--misses");
if (!folder) throw new Error("Usage: deno task bench:labelled DIR [--misses] [NAME…]");
const showsMisses = Deno.args.includes("--misses");
const scratch = Deno.makeTempDirSync();
let runs = 0;
const common = (): Options => ({ out: join(scratch, String(runs++)), quiet: true });

/** The labels stay behind, as the product must not see them. */
async function scored(rows: Row[], metric: Metric): Promise<Row[]> {
  const results = rows.map(({ label: _label, task: _task, ...row }) =>
    metric === "abstained" ? { ...row, ground_truth: "unused" } : row
  );
  const options: Options = metric === "faithfulness" ? { judge: "lexical" } : {};
  return [...await judge({ results, ...options, ...common() })];
}

function pairsOf(name: string, rows: Row[], scores: Row[], metric: Metric): Pair[] {
  const versions = [...new Set(rows.map((row) => row.version))];
  const pairs: Pair[] = [];
  for (const pair of versions.flatMap((a, i) => versions.slice(i + 1).map((b) => [a, b]))) {
    const inPair = (row: Row) => pair.includes(row.version);
    const results = scores.filter(inPair);
    const ours = decide(results, { metric });
    const labels = rows.filter(inPair)
      .map(({ query_id, version, label }) => ({ query_id, version, label }));
    const theirs = decide(labels, { metric: "label" });
    const meanOf = (version: string) => theirs.versions[version].mean!;
    pairs.push({
      name: `${name}: ${pair.join(", ")}`,
      ours: ours.winner,
      theirs: theirs.winner,
      isBehind: pair.some((other) => ours.winner && meanOf(ours.winner) < meanOf(other)),
    });
  }
  return pairs;
}

/** CPU seconds to score 10,000 answers like those of the version that writes the most. */
function secondsFor(rows: Row[]): number {
  const lengthOf = (some: Row[]) => some.reduce((sum, row) => sum + row.answer!.length, 0);
  const [longest] = [...Map.groupBy(rows, (row) => row.version).values()]
    .sort((a, b) => lengthOf(b) - lengthOf(a));
  const samples = Array.from({ length: 10_000 }, (_, i) => {
    const { question, ground_truth, answer } = longest[i % longest.length];
    const query = { id: String(i), question: question ?? undefined, ground_truth: ground_truth! };
    return { query, answer: answer! };
  });
  const before = process.cpuUsage();
  samples.forEach(correctnessFor(samples.map(({ query }) => query), { match: "auto" }).score);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const share = (part: number, whole: number) =>
  `${(100 * part / whole).toFixed(1)}% (${part} of ${whole})`;
const table: [string, string][] = [];
const pairs = { correctness: [] as Pair[], faithfulness: [] as Pair[] };
const refusals: { label: unknown; found: boolean }[] = [];
const times: typeof table = [];

for (const file of readdirSync(folder).filter((file) => file.endsWith(".jsonl")).sort()) {
  const name = file.replace(/\.jsonl$/, "");
  if (names.length > 0 && !names.some((part) => name.includes(part))) continue;
  const all: Row[] = readFileSync(join(folder, file), "utf8").trim().split("\n")
    .map((line) => JSON.parse(line));
  const metric = all[0].ground_truth
    ? "correctness"
    : all[0].context
    ? "faithfulness"
    : "abstained";
  let agreed = 0;
  for (const [task, rows] of Map.groupBy(all, (row) => String(row.task ?? name))) {
    const scores = await scored(rows, metric);
    rows.forEach(({ label, query_id, version, ground_truth, answer }, i) => {
      const found = Number(scores[i][metric]) >= 0.5;
      if (metric === "abstained") refusals.push({ label, found });
      if (Number(found) === label) agreed++;
      else if (showsMisses) {
        const reason = scores[i][`${metric}_reason`];
        console.log(JSON.stringify({ query_id, version, label, ground_truth, answer, reason }));
      }
    });
    if (metric !== "abstained") pairs[metric].push(...pairsOf(task, rows, scores, metric));
  }
  if (metric !== "correctness") continue;
  table.push([`Answers scored as labelled: ${name}`, share(agreed, all.length)]);
  times.push([
    `10,000 answers of the wordiest version: ${name}`,
    `${secondsFor(all).toFixed(2)} s`,
  ]);
}
Deno.removeSync(scratch, { recursive: true });

const wrong = (some: Pair[]) => some.filter((pair) => pair.isBehind).length;
const agreeing = (some: Pair[]) => some.filter(({ ours, theirs }) => ours === theirs).length;
const { correctness, faithfulness } = pairs;
if (correctness.length > 0) {
  table.push(
    [
      "Correctness: pairs with the labels' verdict",
      share(agreeing(correctness), correctness.length),
    ],
    ["Correctness: wrong winners", `${wrong(correctness)} of ${correctness.length}`],
  );
}
if (faithfulness.length > 0) {
  const won = faithfulness.filter(({ theirs }) => theirs);
  table.push(
    ["`lexical`: wrong winners", `${wrong(faithfulness)} of ${faithfulness.length}`],
    ["`lexical`: people's winners found", `${agreeing(won)} of ${won.length}`],
  );
}
for (const [label, title] of [[1, "Refusals found"], [0, "Refusals: false alarms"]] as const) {
  const some = refusals.filter((row) => row.label === label);
  if (some.length) table.push([title, share(some.filter((row) => row.found).length, some.length)]);
}
table.push(...times);

if (showsMisses) {
  for (const pair of [...correctness, ...faithfulness]) {
    if (pair.ours !== pair.theirs) console.log(JSON.stringify(pair));
  }
}
console.log("| With default settings | Result |\n| --- | --: |");
for (const [name, result] of table) console.log(`| ${name} | ${result} |`);
