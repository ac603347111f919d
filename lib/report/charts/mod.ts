/** The charts. Each shows as an image in a notebook, and is `null` with nothing to show. */
import type { Try } from "../../store/tries.ts";
import { type Chart, paragraph } from "../blocks.ts";
import { withDisplay } from "../notebook.ts";
import { type ChartInput, type Draw, drawSvg } from "./canvas.ts";
import { difference, progress } from "./intervals.ts";
import { categories, qualityCost, rounds } from "./means.ts";
import { costBox, distribution, metricBox } from "./spread.ts";

export type { ChartInput };

type ChartMaker<Input = ChartInput> = (input: Input) => Promise<Chart | null>;

function maker<Input>(name: string, draw: Draw<Input>): ChartMaker<Input> {
  return async (input) => {
    const drawn = await drawSvg(draw, input);
    if (!drawn) return null;
    const chart: Chart = { type: "chart", name, ...drawn };
    return withDisplay(chart, () => [paragraph(`Chart: ${chart.description}`)], () => [chart]);
  };
}

/** Each challenger's difference with its interval, against the margin and the noise floor. */
export const differenceChart: ChartMaker = maker("difference", difference);
/** Box plots of the deciding metric. */
export const metricBoxChart: ChartMaker = maker("metric_box", metricBox);
/** Box plots of cost, or of tokens where the price is unknown. */
export const costBoxChart: ChartMaker = maker("cost_box", costBox);
/** Histograms of the deciding metric. */
export const distributionChart: ChartMaker = maker("distribution", distribution);
/** Each version's mean against its cost. */
export const qualityCostChart: ChartMaker = maker("quality_cost", qualityCost);
/** Each version's mean, round by round. */
export const roundsChart: ChartMaker = maker("rounds", rounds);
/** Each version's mean in the largest categories. */
export const categoriesChart: ChartMaker = maker("categories", categories);
/** The difference that each try of a series found. */
export const progressChart: ChartMaker<Try[]> = maker("progress", progress);

const MAKERS = {
  difference: differenceChart,
  metric_box: metricBoxChart,
  cost_box: costBoxChart,
  distribution: distributionChart,
  quality_cost: qualityCostChart,
  rounds: roundsChart,
  categories: categoriesChart,
};

export type Charts = Record<keyof typeof MAKERS, Chart | null>;

export const CHART_NAMES: string[] = Object.keys(MAKERS);

export async function drawCharts(input: ChartInput): Promise<Charts> {
  const drawn = Object.entries(MAKERS).map(async ([name, make]) => [name, await make(input)]);
  return Object.fromEntries(await Promise.all(drawn));
}
