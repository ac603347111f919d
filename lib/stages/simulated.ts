/** Simulated experiments to learn from: the true gain is known, and they call no model. */
import { InputError } from "../errors.ts";
import { metricNamed } from "../metrics.ts";
import type { Row } from "../records.ts";
import { paragraph, table } from "../report/blocks.ts";
import { formatCount, formatPercent, formatScore, listed, signed } from "../text/format.ts";
import { withDisplay } from "../report/notebook.ts";
import { moments, tabulate, total } from "../stats/descriptive.ts";
import { noiseOf } from "../stats/power.ts";
import { seededRandom } from "../stats/random.ts";
import { drawRows, SCENARIOS } from "../stats/scenarios.ts";
import * as simulation from "../stats/simulation.ts";
import { Table } from "../stats/table.ts";
import { asTable } from "../report/notebook_tables.ts";

function asSimulated<T extends object>(rows: T[], header: string[], cells: (row: T) => string[]) {
  const note = paragraph({ strong: "Simulated:" }, " no model was called.");
  return withDisplay(rows, () => [table(header, rows.map(cells)), note]);
}

export interface SimulatedExperiment {
  /** Default: 100. */
  queries?: number;
  /** Default: 1. */
  rounds?: number;
  /** How much better `v2` truly is than `v1`. Default: 0. */
  gain?: number;
  /** The share of `v2`'s answers on which the judge fails. Default: 0. */
  failures?: number;
  /** Makes `v2` reply "I don't know" to everything. */
  refuses?: boolean;
  seed?: number;
}

/** Rows for `decide`, of two versions whose answers are each wholly right or wholly wrong. */
export function simulateRows(options: SimulatedExperiment = {}): Row[] {
  const { queries = 100, rounds = 1, gain = 0, failures = 0, refuses, seed = 1 } = options;
  const random = seededRandom(seed);
  const scenario = { ...SCENARIOS[0], rounds };
  const drawn = Array.from({ length: queries }, (_, id) => drawRows(scenario, id, gain, random));
  return asTable(
    drawn.flat().map(({ score, ...row }) => {
      const isChallenger = row.version === "v2";
      if (isChallenger && refuses) return { ...row, faithfulness: 1, correctness: 0, abstained: 1 };
      const faithfulness = isChallenger && random() < failures ? null : score;
      return { ...row, faithfulness, correctness: score, abstained: 0 };
    }),
  );
}

/** How often each recipe names a false winner, and a true one. `only` names one of the scenarios. */
export function simulate(
  { only, ...options }: simulation.SimulationOptions & { only?: string } = {},
): simulation.SimulationRow[] {
  const all = options.scenarios ?? SCENARIOS;
  const scenarios = all.filter(({ name }) => name === (only ?? name));
  if (scenarios.length === 0) {
    const names = [...new Set(all.map(({ name }) => `"${name}"`))];
    throw new InputError(`There is no scenario "${only}". There are ${listed(names)}.`);
  }
  return asSimulated(
    simulation.scoreRecipes({ ...options, scenarios }),
    ["Scenario", "Queries", "Recipe", "False winners", "True gains found"],
    (row) => [
      row.scenario,
      formatCount(row.queries),
      row.recipe,
      formatPercent(row.falseWinners),
      formatPercent(row.power),
    ],
  );
}

/** What one prompt seems to gain on itself when only its best round is reported. */
export function simulateBestRound(
  { queries = 20, runs = 1000, seed = 1 } = {},
): { rounds: number; apparentGain: number; looksBetter: number }[] {
  const random = seededRandom(seed);
  const rows = [1, 2, 3, 5, 10].map((rounds) => {
    let [gains, wins] = [0, 0];
    for (let run = 0; run < runs; run++) {
      const answers = Array.from({ length: queries }, () => SCENARIOS[0].draw(random));
      const oneRound = () => total(answers.map((answer) => answer(false, 0)!)) / queries;
      const means = Array.from({ length: rounds }, oneRound);
      gains += Math.max(...means) - moments(means).mean;
      wins += Number(Math.max(...means) > oneRound());
    }
    return { rounds, apparentGain: gains / runs, looksBetter: wins / runs };
  });
  return asSimulated(
    rows,
    ["Best of", "Apparent gain", "Beats one round of the same prompt"],
    (row) => [`${row.rounds}`, signed(row.apparentGain), formatPercent(row.looksBetter)],
  );
}

/** One prompt's noise floor and bar on sets of each size, averaged over `runs` experiments. */
export function simulateFloor(
  { sizes = [20, 80, 320], rounds = 3, runs = 100 } = {},
): { queries: number; floor: number; bar: number }[] {
  const rows = sizes.map((queries) => {
    const noises = Array.from(
      { length: runs },
      (_, seed) =>
        noiseOf(Table.from(simulateRows({ queries, rounds, seed }), ["faithfulness"]), {
          metrics: [metricNamed("faithfulness")],
        }),
    );
    const meanOf = (key: "floor" | "bar") =>
      moments(tabulate(runs, (run) => noises[run][key] ?? NaN)).mean;
    return { queries, floor: meanOf("floor"), bar: meanOf("bar") };
  });
  return asSimulated(
    rows,
    ["Queries", "Floor", "Bar"],
    ({ queries, floor, bar }) => [formatCount(queries), formatScore(floor), formatScore(bar)],
  );
}
