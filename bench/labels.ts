/**
 * Holds verdicts on a few labels to the verdict on all of them. Usage: labels.ts DIR [TRIALS]
 *
 * DIR is as for labelled.ts. A trial takes one pair of a set's versions, with scores that need no model,
 * and reveals the labels of some queries at random.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decide, judge, type Row, type Verdict } from "../lib/mod.ts";
import { seededRandom, shuffled } from "../lib/stats/random.ts";

const SIZES = [20, 40, 80, 150];
const MOST = SIZES.at(-1)!;
/** How often the judge that is built to favour a version gives it full marks, whatever it says. */
const FAVOUR = 0.3;

/** One query: the judge's scores and the labels, of the baseline and then the challenger. */
type Pair = { scores: number[]; labels: number[] };

const [folder, trialsGiven = "1000"] = Deno.args;
if (!folder) throw new Error("Usage: deno task bench:labels DIR [TRIALS]");
const trials = Number(trialsGiven);
const random = seededRandom(1);
const scratch = Deno.makeTempDirSync();
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (flags: boolean[]) => `${(100 * mean(flags.map(Number))).toFixed(1)}%`;

/** For each two versions, the queries that both answered. The judge does not see the labels. */
async function experimentsIn(all: Row[]): Promise<Pair[][]> {
  const metric = all[0].ground_truth ? "correctness" : "faithfulness";
  const rows: Row[] = [];
  for (const [task, some] of Map.groupBy(all, (row) => row.task)) {
    const scored = await judge({
      results: some.map(({ label: _label, task: _task, ...row }) => row),
      ...metric === "faithfulness" ? { judge: "lexical" } : { match: "offline" },
      out: Deno.makeTempDirSync({ dir: scratch }),
      quiet: true,
    });
    some.forEach(({ query_id, version, label }, at) =>
      rows.push({ query_id: `${task} ${query_id}`, version, label, score: scored[at][metric] })
    );
  }
  const queries = [...Map.groupBy(rows, (row) => row.query_id).values()];
  const versions = [...new Set(rows.map(({ version }) => version))];
  return versions.flatMap((a, at) => versions.slice(at + 1).map((b) => [a, b])).map((two) =>
    queries.map((rows) => two.map((name) => rows.find(({ version }) => version === name)))
      .filter((both) => both.every((row) => typeof row?.score === "number"))
      .map((both) => ({
        scores: both.map((row) => row!.score as number),
        labels: both.map((row) => row!.label as number),
      }))
  );
}

/** The verdict with the first `count` queries labelled. */
function verdictOn(pairs: Pair[], count: number, labelsInLooks = false): Verdict {
  const rows = pairs.flatMap(({ scores, labels }, at) =>
    [0, 1].map((side) => ({
      query_id: `${at}`,
      version: `v${side + 1}`,
      score: scores[side],
      score_label: at < count ? labels[side] : null,
    }))
  );
  return decide(rows, { metric: "score", labelsInLooks });
}

/** As on the page: labels until a look settles it, or the next would take over `MOST`. */
function verdictOnceSettled(pairs: Pair[]): Verdict {
  for (let count = SIZES[0];;) {
    const verdict = verdictOn(pairs, count, true);
    const { settled, nextLook } = verdict.labels!;
    if (settled || !nextLook || nextLook > MOST) return verdict;
    count = nextLook;
  }
}

/** Runs the trials, each on the next experiment's queries in a new order. */
function overTrials<T>(experiments: Pair[][], trial: (pairs: Pair[]) => T): T[] {
  return Array.from(
    { length: trials },
    (_, at) => trial(shuffled(experiments[at % experiments.length], random)),
  );
}

function against(pairs: Pair[], { comparisons: [{ interval }], winner }: Verdict) {
  const truth = mean(pairs.map(({ labels: [a, b] }) => b - a));
  return {
    holds: interval![0] <= truth + 1e-9 && truth - 1e-9 <= interval![1],
    isWrong: winner === (truth > 0 ? "v1" : "v2") && truth !== 0,
  };
}

/** Two equal versions, made by swapping each query's answers at random, and a judge that likes v2. */
function favoured(pairs: Pair[]): Pair[] {
  return pairs.map(({ scores, labels }) => {
    const [a, b] = shuffled([0, 1], random);
    return {
      labels: [labels[a], labels[b]],
      scores: [scores[a], random() < FAVOUR ? 1 : scores[b]],
    };
  });
}

/** How many labels used alone would give an interval as narrow as one label with the judge does. */
function worth(experiments: Pair[][], scoresOf = (pair: Pair) => pair.scores): string {
  const squaredWidth = ({ comparisons: [{ interval }] }: Verdict) =>
    (interval![1] - interval![0]) ** 2;
  const widths = overTrials(experiments, (pairs) => {
    const alone = pairs.slice(0, MOST).map(({ labels }) => ({ scores: labels, labels }));
    const judged = pairs.map((pair) => ({ ...pair, scores: scoresOf(pair) }));
    return [verdictOn(alone, 0), verdictOn(judged, MOST)].map(squaredWidth);
  });
  return (mean(widths.map(([alone]) => alone)) / mean(widths.map(([, both]) => both))).toFixed(2);
}

const table: Record<string, string>[] = [];
for (const file of readdirSync(folder).filter((file) => file.endsWith(".jsonl")).sort()) {
  const rows: Row[] = readFileSync(join(folder, file), "utf8").trim().split("\n")
    .map((line) => JSON.parse(line));
  if (!rows[0].ground_truth && !rows[0].context) continue;
  const experiments = await experimentsIn(rows);
  if (experiments.length === 0) continue;
  const fewest = Math.min(...experiments.map(({ length }) => length));
  const fixed = SIZES.map((size) =>
    size < fewest ? overTrials(experiments, (pairs) => against(pairs, verdictOn(pairs, size))) : []
  );
  const stopped = overTrials(experiments, (pairs) => against(pairs, verdictOnceSettled(pairs)));
  const coverage = (results: typeof stopped) =>
    results.length > 0 ? percent(results.map(({ holds }) => holds)) : "";
  const falseWinners = (verdictOf: (pairs: Pair[]) => Verdict) =>
    percent(overTrials(experiments, (pairs) => verdictOf(favoured(pairs)).winner !== null));
  table.push({
    "": file.replace(/\.jsonl$/, ""),
    "Coverage, the judge alone": coverage(
      experiments.map((all) => against(all, verdictOn(all, 0))),
    ),
    ...Object.fromEntries(
      SIZES.map((size, at) => [`Coverage, ${size} labelled`, coverage(fixed[at])]),
    ),
    "Coverage, stopping once settled": coverage(stopped),
    "Wrong winners": percent([...fixed.flat(), ...stopped].map(({ isWrong }) => isWrong)),
    "Favouritism, the judge alone": falseWinners((pairs) => verdictOn(pairs, 0)),
    "Favouritism, 40 labelled": falseWinners((pairs) => verdictOn(pairs, 40)),
    "Favouritism, stopping once settled": falseWinners(verdictOnceSettled),
    [`A label's worth at ${MOST}`]: fewest > MOST ? worth(experiments) : "",
    "Its worth with a judge that guesses": fewest > MOST
      ? worth(experiments, () => [random(), random()])
      : "",
  });
}
Deno.removeSync(scratch, { recursive: true });

const lines = Object.keys(table[0]).map((name) => [name, ...table.map((set) => set[name])]);
lines.splice(1, 0, lines[0].map((_, at) => at === 0 ? "---" : "--:"));
console.log(lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
