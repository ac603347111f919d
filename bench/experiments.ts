/**
 * Checks the statistics on public experiments. Usage: experiments.ts DIR [SHUFFLES]
 *
 * DIR holds CSV files with the columns query_id, version, round and score, and
 * experiments-index.csv lies beside it. Files named aa-* hold one prompt against itself.
 */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { readResults } from "../lib/experiment/results.ts";
import type { Row } from "../lib/records.ts";
import { metricNamed } from "../lib/metrics.ts";
import { decideTable } from "../lib/stats/decide.ts";
import { moments, quantile } from "../lib/stats/descriptive.ts";
import { variationOf } from "../lib/stats/power.ts";
import { type Random, seededRandom, shuffled } from "../lib/stats/random.ts";
import { Table } from "../lib/stats/table.ts";
import { stopEarly } from "../lib/testing/early_stop.ts";

const [folder, shuffles = "200"] = Deno.args;
if (!folder) throw new Error("Usage: deno task bench:experiments DIR [SHUFFLES]");
const options = { metrics: [metricNamed("score")] };

async function rowsOf(file: string, numeric: string[]): Promise<Row[]> {
  const rows: Row[] = [];
  await readResults(file, { numeric }, (row) => rows.push(row));
  return rows;
}

function stopShuffled(rows: Row[], random: Random): { winner: string | null; share: number } {
  const queries = shuffled(Map.groupBy(rows, (row) => row.query_id).values(), random);
  const { verdict, calls } = stopEarly(queries, options);
  return { winner: verdict.winner, share: calls };
}

const experiments = [];
for (const name of readdirSync(folder).filter((name) => name.endsWith(".csv")).sort()) {
  const rows = await rowsOf(join(folder, name), ["score"]);
  experiments.push({ name, rows, verdict: decideTable(Table.from(rows, ["score"]), options) });
}
const same = experiments.filter(({ name }) => name.startsWith("aa-"));
const real = experiments.filter(({ name }) => !name.startsWith("aa-"));

const index = await rowsOf(join(folder, "..", "experiments-index.csv"), ["mean_v1", "mean_v2"]);
const bbh = real.filter(({ name }) => name.startsWith("bbh-"));
const matching = bbh.filter(({ name, verdict }) => {
  const listed = index.find((row) => basename(String(row.file)) === name)!;
  return ["v1", "v2"].every((version) =>
    Math.abs(verdict.versions[version].mean! - Number(listed[`mean_${version}`])) <= 0.00005
  );
});

const random = seededRandom(1);
const stops = real.flatMap(({ rows, verdict: full }) =>
  Array.from(
    { length: Number(shuffles) },
    () => ({ ...stopShuffled(rows, random), full: full.winner }),
  )
);
const calls = moments(stops.map(({ share }) => share)).mean;
const agreement = stops.filter(({ winner, full }) => winner === full).length / stops.length;
const opposite = stops.filter(({ winner, full }) => winner && full && winner !== full).length;
const falseWinners = same.filter(({ verdict }) => verdict.winner).length;
const floorWinners = same.filter(({ verdict }) => verdict.floor.winner).length;
const plainWins = real.filter(({ verdict }) => verdict.comparisons[0].plain.p! < 0.05);
const kept = plainWins.filter(({ verdict }) => verdict.winner).length;

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const checks: [string, string, boolean][] = [
  ["Winners between a prompt and itself", `${falseWinners} of ${same.length}`, falseWinners === 0],
  ["The same, by the noise floor rule", `${floorWinners} of ${same.length}`, true],
  [
    "BBH means as in the index",
    `${matching.length} of ${bbh.length}`,
    matching.length === bbh.length,
  ],
  ["The plain t test's wins that the pad keeps", `${kept} of ${plainWins.length}`, true],
  [`Early stop: calls used, over ${real.length} experiments`, percent(calls), calls <= 0.55],
  ["Early stop: the full run's winner, or none", percent(agreement), agreement >= 0.93],
  ["Early stop: the opposite winner", `${opposite} of ${stops.length}`, opposite === 0],
];
console.log("| Check | Result |\n| --- | --: |");
for (const [name, result, met] of checks) {
  console.log(`| ${name} | ${result}${met ? "" : " MISSED"} |`);
}

// One round cannot tell the rounds' wobble from the rest, so that is measured where there are two.
const variationsOf = (some: typeof real) =>
  some.map(({ rows }) => variationOf(Table.from(rows, ["score"]), options));
const medianOf = (values: number[]) => quantile(Float64Array.from(values), 0.5).toFixed(3);
const variations = variationsOf(real);
const wobbles = variationsOf(experiments).map((each) => each.betweenRounds).filter(Boolean);
console.log(
  `\nMedian variances of one round: of a score ${
    medianOf(variations.map((each) => each.betweenUnits + each.betweenRounds))
  }, of a difference ${
    medianOf(variations.map((each) => each.ofDifference + 2 * each.betweenRounds))
  }, between rounds ${medianOf(wobbles)}.`,
);
if (checks.some(([, , met]) => !met)) Deno.exit(1);
