/** What a set of queries can show, and at what cost, before anything is spent. */
import { join } from "node:path";
import { isFile } from "../../experiment/folders.ts";
import type { Settings } from "../../experiment/settings.ts";
import { declared, metricNamed } from "../../metrics.ts";
import { type Block, heading, paragraph, table } from "../../report/blocks.ts";
import { withDisplay } from "../../report/notebook.ts";
import { weightsInOrder } from "../../split.ts";
import { moments } from "../../stats/descriptive.ts";
import {
  type PowerOptions,
  queriesNeeded,
  smallestVisibleGain,
  variationOf,
} from "../../stats/power.ts";
import type { Table } from "../../stats/table.ts";
import { SCORED_CSV } from "../../store/run.ts";
import { counted, formatCount, formatScore, formatUsd } from "../../text/format.ts";
import { importedScores } from "../analyze/analyze.ts";
import { RowSurvey } from "../analyze/survey.ts";
import { shuffledUnits } from "../run/order.ts";
import { planBlocks } from "./announce.ts";
import { type CostEstimate, estimateRun } from "./estimate.ts";
import { decidingName, prepare, type Prepared } from "./prep.ts";

export interface Plan extends CostEstimate {
  metric: string;
  queries: number;
  rounds: number;
  /** The smallest true gain that this set shows 4 times in 5; `null` when it can show none. */
  smallestGain: number | null;
  /** What it takes to show `--gain`, or some usual gains. `queries` is `null` if none would do. */
  needs: { gain: number; queries: number | null; cost: number | null }[];
  /** Whether the spread of scores was measured on a pilot, or assumed. */
  fromPilot: boolean;
}

/** The gains to plan for by default, as shares of the metric's range. */
const USUAL_GAINS = [0.2, 0.1, 0.05, 0.02];

export async function makePlan({ settings: given }: { settings: Settings }): Promise<Plan> {
  const experiment = await prepare(given);
  const { settings, queries, rounds } = experiment;
  const metric = decidingName(experiment);
  const deciding = declared(metricNamed(metric, experiment.scoring.metrics), settings);
  const { range } = deciding;
  const pilot = settings.pilot ? await readPilot(settings.pilot, metric) : undefined;
  const power = powerOptions(experiment, range);
  power.variation = pilot && variationOf(pilot, { metrics: [deciding] });
  const costs = await estimateRun(
    experiment,
    (version) => pilot && (moments(pilot.values(version, "completion_tokens")).mean || undefined),
  );

  const units = shuffledUnits(queries, settings.seed).length;
  const smallestGain = smallestVisibleGain(units, power);

  const usualGains = range ? USUAL_GAINS.map((share) => share * (range[1] - range[0])) : [];
  const needs = (settings.gain ? [settings.gain] : usualGains).map((gain) => {
    const unitsNeeded = queriesNeeded(gain, power);
    const scale = unitsNeeded && unitsNeeded / units;
    const cost = scale && costs.likelyCost && scale * costs.likelyCost;
    return {
      gain,
      queries: unitsNeeded && Math.ceil(unitsNeeded * (queries.length / units)),
      cost,
    };
  });
  const plan = {
    metric,
    queries: queries.length,
    rounds,
    smallestGain,
    needs,
    fromPilot: Boolean(pilot),
    ...costs,
  };
  return withDisplay(plan, () => [...planBlocks(experiment, costs), ...powerBlocks(plan)]);
}

async function readPilot(path: string, metric: string): Promise<Table> {
  const results = await isFile(path) ? path : join(path, SCORED_CSV);
  const survey = new RowSurvey({ metric });
  await importedScores({ results, metric }).eachRow(survey.add);
  return survey.table;
}

function powerOptions(
  { settings, versions, rounds }: Prepared,
  range: PowerOptions["range"],
): PowerOptions {
  const { design, confidence, earlyStop, weights } = settings;
  return {
    design,
    confidence,
    earlyStop,
    rounds,
    range,
    challengers: versions.length - 1,
    weights: design === "split"
      ? weightsInOrder(weights, versions.map(({ name }) => name))
      : undefined,
  };
}

function powerBlocks({ metric, queries, smallestGain, needs, fromPilot }: Plan): Block[] {
  const rows = needs.map(({ gain, queries, cost }) => [
    formatScore(gain),
    queries === null ? "no number would do" : formatCount(queries),
    cost === null ? "unknown" : formatUsd(cost),
  ]);
  return [
    heading("What it can show"),
    paragraph(
      smallestGain === null
        ? `${counted(queries, "query")} are too few to show any gain in ${metric} reliably.`
        : `${counted(queries, "query")} show a true gain of ${
          formatScore(smallestGain)
        } in ${metric}, ` +
          "4 times in 5. A smaller one will often be missed.",
    ),
    ...rows.length > 0
      ? [table(["To show a gain of", "Queries needed", "Estimated cost"], rows)]
      : [],
    paragraph(
      fromPilot
        ? "The spread of scores and the length of answers are those of the pilot."
        : "This assumes the spread of typical right-or-wrong scores. For figures of your own, " +
          "run some 30 queries and pass their folder as --pilot.",
    ),
  ];
}
