/** Prints the error rates of `decide` beside the usual recipes. Usage: simulate.ts [RUNS] */
import { metricNamed } from "../lib/metrics.ts";
import { smallestVisibleGain, variationOf } from "../lib/stats/power.ts";
import { seededRandom } from "../lib/stats/random.ts";
import { drawRows, SCENARIOS } from "../lib/stats/scenarios.ts";
import { simulate, type SimulationRow } from "../lib/stats/simulation.ts";
import { Table } from "../lib/stats/table.ts";

const runs = Number(Deno.args[0] ?? 2000);
const rows = simulate({ runs });
const recipes = [...new Set(rows.map(({ recipe }) => recipe))];
const percent = (share?: number | null) =>
  typeof share === "number" ? `${(100 * share).toFixed(1)}%` : "-";

function printTable(title: string, header: string[], lines: (string | number)[][]): void {
  const rule = header.map((_, index) => index === 0 ? "---" : "--:");
  const table = [header, rule, ...lines].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`### ${title}\n\n${table.join("\n")}\n`);
}

function printFigure(title: string, figure: (row: SimulationRow) => number | null): void {
  const shown = recipes.filter((name) =>
    rows.some((row) => row.recipe === name && figure(row) !== null)
  );
  const lines = SCENARIOS.map(({ name, queries }) => {
    const own = rows.filter((row) => row.scenario === name && row.queries === queries);
    const cells = shown.map((recipe) => own.find((row) => row.recipe === recipe));
    return [name, queries, ...cells.map((row) => percent(row && figure(row)))];
  });
  printTable(title, ["Scenario", "Queries", ...shown], lines);
}

console.log(`${runs} experiments a figure.\n`);
printFigure("False winners", (row) => row.falseWinners);
printFigure("Coverage of the interval", (row) => row.coverage);
printFigure("Power for a gain of 0.10", (row) => row.power);

const plans = [
  { queries: 100, rounds: 1 },
  { queries: 200, rounds: 3 },
  { queries: 1000, rounds: 1, split: true },
  { queries: 300, rounds: 1, challengers: 3 },
].map((size) => {
  const scenario = { ...SCENARIOS[0], ...size };
  const random = seededRandom(2);
  const pilot = Array.from(
    { length: 2000 },
    (_, id) => drawRows({ ...SCENARIOS[0], rounds: 2 }, id, 0.1, random),
  );
  const variation = variationOf(Table.from(pilot.flat(), ["score"]), {
    metrics: [metricNamed("score")],
  });
  const design = size.split ? "split" : "paired";
  const gain = smallestVisibleGain(size.queries, { ...size, design, variation })!;
  const [{ power }] = simulate({ runs, gain, scenarios: [scenario] });
  return [
    design,
    size.queries,
    size.rounds,
    size.challengers ?? 1,
    gain.toFixed(3),
    percent(power),
  ];
});
printTable(
  "Power at the gain that plan promises to show 80% of the time",
  ["Design", "Queries", "Rounds", "Challengers", "Smallest visible gain", "Power"],
  plans,
);
