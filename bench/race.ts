/**
 * Races the systems of labelled sets, each in turn being the baseline. Usage: race.ts DIR [SHUFFLES]
 *
 * DIR holds JSON Lines with the fields query_id, version and label. Sets of two versions are skipped.
 */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { readResults } from "../lib/experiment/results.ts";
import { scoreMetric } from "../lib/metrics.ts";
import type { Row } from "../lib/records.ts";
import { decideTable } from "../lib/stats/decide.ts";
import { moments } from "../lib/stats/descriptive.ts";
import { seededRandom, shuffled } from "../lib/stats/random.ts";
import { Table } from "../lib/stats/table.ts";
import { stopEarly } from "../lib/testing/early_stop.ts";

const [folder, shuffles = "50"] = Deno.args;
if (!folder) throw new Error("Usage: deno run -A bench/race.ts DIR [SHUFFLES]");
const metrics = [scoreMetric("score", "column")];
const random = seededRandom(1);
const percent = (shares: (number | boolean)[]) =>
  shares.length > 0 ? `${(100 * moments(shares.map(Number)).mean).toFixed(1)}%` : "-";

console.log("| Set | Systems | Queries | Calls | A winner found | The same one | A wrong one |");
console.log("| --- | --: | --: | --: | --: | --: | --: |");
for (const file of readdirSync(folder).filter((name) => name.endsWith(".jsonl")).sort()) {
  const rows: Row[] = [];
  await readResults(
    join(folder, file),
    { numeric: ["label"] },
    ({ query_id, version, label }) => rows.push({ query_id, version, score: label }),
  );
  const versions = [...new Set(rows.map(({ version }) => version))];
  const queries = [...Map.groupBy(rows, (row) => row.query_id).values()]
    .filter(({ length }) => length === versions.length);
  if (versions.length < 3 || queries.length === 0) continue;

  const races = versions.flatMap((baseline) => {
    const full = decideTable(Table.from(queries.flat(), ["score"]), { metrics, baseline });
    return Array.from({ length: Number(shuffles) }, () => {
      const { verdict, calls } = stopEarly(shuffled(queries, random), { metrics, baseline });
      const switchTo = [full, verdict].map(({ winner }) => winner === baseline ? null : winner);
      const isWrong = switchTo[1] !== null &&
        full.versions[switchTo[1]].mean! <= full.versions[baseline].mean!;
      return { calls, byFullRun: switchTo[0], byRace: switchTo[1], isWrong };
    });
  });
  const winnable = races.filter(({ byFullRun }) => byFullRun !== null);
  const cells = [
    basename(file, ".jsonl"),
    versions.length,
    queries.length,
    percent(races.map(({ calls }) => calls)),
    percent(winnable.map(({ byRace }) => byRace !== null)),
    percent(winnable.map(({ byRace, byFullRun }) => byRace === byFullRun)),
    percent(races.map(({ isWrong }) => isWrong)),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
