/**
 * What following the advice gains and risks on real edits. Usage: edits.ts DIR [TRIALS]
 *
 * Each CSV file in DIR holds one system under several edits, with the columns query_id, version and
 * score. The difference on the whole file stands as the truth. A file's name up to its first dash is
 * its kind, and each kind gets TRIALS trials, so that the kinds count equally.
 */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readResults } from "../lib/experiment/results.ts";
import { scoreMetric } from "../lib/metrics.ts";
import { decideTable } from "../lib/stats/decide.ts";
import { moments, total } from "../lib/stats/descriptive.ts";
import { seededRandom, shuffled } from "../lib/stats/random.ts";
import { Table } from "../lib/stats/table.ts";
import type { Verdict } from "../lib/stats/verdict.ts";

const [folder, trials = "4000"] = Deno.args;
if (!folder) throw new Error("Usage: deno task bench:edits DIR [TRIALS]");

const QUERIES = 50;
const SERIES_QUERIES = 80;
/** The kinds whose files are successive edits of one prompt. */
const SERIES_KINDS = ["exams", "gsm8k"];

/** A version's score on each query of its file, and their mean. */
interface Version {
  scores: number[];
  truth: number;
}

const POLICIES: Record<string, (verdict: Verdict) => boolean> = {
  "A proven win only": ({ winner }) => winner === "v2",
  "The higher mean": ({ comparisons }) => comparisons[0].difference! > 1e-9,
  "`bet`": ({ bet }) => bet === "v2",
};

const random = seededRandom(1);
const pick = <T>(items: T[]): T => items[Math.floor(random() * items.length)];
const percent = (share: number) => Number.isNaN(share) ? "-" : `${(100 * share).toFixed(1)}%`;

/** Only the queries that every version has a score for are kept. */
async function versionsIn(file: string): Promise<Version[]> {
  const byVersion = new Map<string, Map<string, number>>();
  await readResults(file, { numeric: ["score"] }, ({ query_id, version, score }) => {
    if (typeof score !== "number") return;
    byVersion.getOrInsertComputed(version, () => new Map()).set(query_id, score);
  });
  const all = [...byVersion.values()];
  const ids = [...all[0].keys()].filter((id) => all.every((scores) => scores.has(id)));
  return all.map((byId) => {
    const scores = ids.map((id) => byId.get(id)!);
    return { scores, truth: moments(scores).mean };
  });
}

function drawQueries([{ scores }]: Version[], count: number): number[] {
  return Array.from({ length: count }, () => Math.floor(random() * scores.length));
}

function verdictOn(pair: Version[], queries: number[], earlierTries = 0): Verdict {
  const rows = pair.flatMap(({ scores }, at) =>
    queries.map((query, id) => ({ query_id: `${id}`, version: `v${at + 1}`, score: scores[query] }))
  );
  const metrics = [scoreMetric("score", "match")];
  return decideTable(Table.from(rows, ["score"]), { metrics, earlierTries });
}

/** One edit: its true gain, the chance that was said, and which policies take it. */
function tryEdit(versions: Version[]) {
  const [baseline, challenger] = shuffled(versions, random);
  const verdict = verdictOn([baseline, challenger], drawQueries(versions, QUERIES));
  return {
    gain: challenger.truth - baseline.truth,
    chance: verdict.comparisons[0].chance!,
    taken: Object.values(POLICIES).map((switches) => switches(verdict)),
  };
}

/** Each other version in turn, on the same queries: what each policy gains, and what the best would. */
function trySeries(versions: Version[]) {
  const [first, ...edits] = shuffled(versions, random);
  const queries = drawQueries(versions, SERIES_QUERIES);
  const gains = Object.values(POLICIES).map((switches) => {
    let [baseline, earlierTries] = [first, 0];
    for (const edit of edits) {
      const verdict = verdictOn([baseline, edit], queries, earlierTries);
      earlierTries = verdict.winner === "v2" ? 0 : earlierTries + 1;
      if (switches(verdict)) baseline = edit;
    }
    return baseline.truth - first.truth;
  });
  return { gains, best: Math.max(...versions.map(({ truth }) => truth)) - first.truth };
}

function target(share: number, isMet: boolean): string {
  if (Number.isNaN(share) || isMet) return percent(share);
  Deno.exitCode = 1;
  return `${percent(share)} MISSED`;
}

const kinds = new Map<string, Version[][]>();
for (const name of readdirSync(folder).filter((name) => name.endsWith(".csv")).sort()) {
  kinds.getOrInsert(name.split("-")[0], []).push(await versionsIn(join(folder, name)));
}
const repeat = <T>(count: number, files: Version[][], trial: (versions: Version[]) => T) =>
  Array.from({ length: count }, () => trial(pick(files)));
const edits = [...kinds.values()].flatMap((files) => repeat(Number(trials), files, tryEdit));
const series = [...kinds].filter(([kind]) => SERIES_KINDS.includes(kind))
  .flatMap(([, files]) => repeat(Number(trials) / 4, files, trySeries));

console.log(
  `${edits.length} edits on ${QUERIES} queries; ${series.length} series on ${SERIES_QUERIES}.
The targets of \`bet\` are at least 70%, at most 3.5%, none, and at least 85%.

| Switching on | Gains over 0.05 taken | Losses over 0.02 taken | Gain kept | Over a series |
| --- | --: | --: | --: | --: |`,
);
Object.keys(POLICIES).forEach((name, at) => {
  const shareTaken = (some: typeof edits) => moments(some.map(({ taken }) => +taken[at])).mean;
  const gains = shareTaken(edits.filter(({ gain }) => gain > 0.05));
  const losses = shareTaken(edits.filter(({ gain }) => gain < -0.02));
  const kept = total(edits.map(({ gain, taken }) => taken[at] ? gain : 0)) /
    total(edits.map(({ gain }) => Math.max(0, gain)));
  const inSeries = total(series.map(({ gains }) => gains[at])) /
    total(series.map(({ best }) => best));
  const isFree = name !== "`bet`";
  const cells = [
    target(gains, isFree || gains >= 0.7),
    target(losses, isFree || losses <= 0.035),
    percent(kept),
    target(inSeries, isFree || inSeries >= 0.85),
  ];
  console.log(`| ${name} | ${cells.join(" | ")} |`);
});

console.log(`
The chance said of the version that leads. The target is a gap of at most 5 points.

| Chance | Edits | Said | Really the better |
| --- | --: | --: | --: |`);
const BINS = [0.6, 0.7, 0.8, 0.9, 0.975, 1];
const forLeader = edits.filter(({ gain }) => Math.abs(gain) > 1e-9).map(({ gain, chance }) => (
  { said: Math.max(chance, 1 - chance), isRight: Number(gain > 0 === chance > 0.5) }
));
BINS.slice(1).forEach((high, at) => {
  const some = forLeader.filter(({ said }) => said > BINS[at] && said <= high);
  const said = moments(some.map(({ said }) => said)).mean;
  const real = moments(some.map(({ isRight }) => isRight)).mean;
  const cells = [some.length, percent(said), target(real, Math.abs(real - said) <= 0.05)];
  console.log(`| ${percent(BINS[at])} to ${percent(high)} | ${cells.join(" | ")} |`);
});
