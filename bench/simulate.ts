/**
 * Prints the error rates of `decide`, on experiments whose truth is known.
 * Usage: simulate.ts [RUNS] [recipes|plan|checks|tries|race|labels ...]
 */
import { metricNamed } from "../lib/metrics.ts";
import { smallestVisibleGain, variationOf } from "../lib/stats/power.ts";
import { seededRandom } from "../lib/stats/random.ts";
import { drawRows, SCENARIOS } from "../lib/stats/scenarios.ts";
import { scoreRecipes, type SimulationRow } from "../lib/stats/simulation.ts";
import { Table } from "../lib/stats/table.ts";
import { CHANGES, meets, sharesChosen, type Target } from "../lib/testing/simulated_advice.ts";
import { labelling, race, rewordings, topUps } from "../lib/testing/simulated_series.ts";

const runs = Number(Deno.args[0] ?? 2000);
const percent = (share?: number | null) =>
  typeof share === "number" ? `${(100 * share).toFixed(1)}%` : "-";

function printTable(title: string, header: string[], lines: (string | number)[][]): void {
  const rule = header.map((_, index) => index === 0 ? "---" : "--:");
  const table = [header, rule, ...lines].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`### ${title}\n\n${table.join("\n")}\n`);
}

/** The share, and a mark if it misses its target. */
function held(share: number, target: Target): string {
  if (!meets(share, target)) Deno.exitCode = 1;
  return percent(share) + (meets(share, target) ? "" : " MISSED");
}

function recipes(): void {
  const rows = scoreRecipes({ runs });
  const names = [...new Set(rows.map(({ recipe }) => recipe))];
  function printFigure(title: string, figure: (row: SimulationRow) => number | null): void {
    const shown = names.filter((name) =>
      rows.some((row) => row.recipe === name && figure(row) !== null)
    );
    const lines = SCENARIOS.map(({ name, queries }) => {
      const own = rows.filter((row) => row.scenario === name && row.queries === queries);
      const cells = shown.map((recipe) => own.find((row) => row.recipe === recipe));
      return [name, queries, ...cells.map((row) => percent(row && figure(row)))];
    });
    printTable(title, ["Scenario", "Queries", ...shown], lines);
  }
  printFigure("False winners", (row) => row.falseWinners);
  printFigure("Coverage of the interval", (row) => row.coverage);
  printFigure("Power for a gain of 0.10", (row) => row.power);
}

function plan(): void {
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
    const [{ power }] = scoreRecipes({ runs, gain, scenarios: [scenario] });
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
}

function checks(): void {
  const lines = CHANGES.map((change) => {
    const { name, queries, target, betTarget = target } = change;
    const { recommended, bet } = sharesChosen(change, runs);
    return [name, queries, held(recommended, target), held(bet, betTarget)];
  });
  const header = ["The challenger", "Queries", "Recommended", "Bet on"];
  printTable("How often the challenger is chosen", header, lines);
}

function tries(): void {
  const limit = { atMost: 0.055 };
  printTable("False switches between equals", ["", "Counting the tries", "Each as a first try"], [
    ...[80, 400, 2000].map((queries) => [
      `20 rewordings, ${queries} queries`,
      held(rewordings(runs, { queries }), limit),
      percent(rewordings(runs, { queries, counted: false })),
    ]),
    [
      "100 queries, topped up by 50 to 600",
      held(topUps(runs), limit),
      percent(topUps(runs, false)),
    ],
  ]);
  const numbers = [1, 2, 5, 20];
  printTable(
    "Power at a later try",
    ["Queries", "True gain", ...numbers.map((number) => `Try ${number}`)],
    [[80, 0.15], [400, 0.1]].map(([queries, gain]) => [
      queries,
      gain.toFixed(2),
      ...numbers.map((from) => percent(rewordings(runs, { queries, gain, from, to: from }))),
    ]),
  );
}

function races(): void {
  const others = [0, 0, 0, -0.05, -0.1, -0.1, -0.1];
  const [won, unwon] = [0.1, 0].map((gain) => race(runs, [gain, ...others]));
  printTable("A race of eight challengers", ["The best", "Calls", "Named", "By a full run"], [
    [
      "gains 0.10",
      held(won.calls, { atMost: 0.35 }),
      held(won.named, { atLeast: won.namedByFullRun - 0.05 }),
      percent(won.namedByFullRun),
    ],
    [
      "gains nothing",
      held(unwon.calls, { atMost: 0.35 }),
      held(unwon.named, { atMost: 0.05 }),
      percent(unwon.namedByFullRun),
    ],
  ]);
}

function labels(): void {
  printTable(
    "False winners under a biased judge, labelling until it is settled",
    ["Queries", "Look by look", "Looking after every 10"],
    [100, 400].map((queries) => [
      queries,
      ...[undefined, 10].map((step) => held(labelling(runs, queries, step), { atMost: 0.05 })),
    ]),
  );
}

const SECTIONS = { recipes, plan, checks, tries, race: races, labels };
const wanted = Deno.args.slice(1);
console.log(`${runs} experiments a figure.\n`);
for (const [name, print] of Object.entries(SECTIONS)) {
  if (wanted.length === 0 || wanted.includes(name)) print();
}
