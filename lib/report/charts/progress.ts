/** The chart of a series: each try's challenger against its baseline and the noise floor. */
import type { Try } from "../../store/tries.ts";
import type { Chart } from "../blocks.ts";
import { colorOf, type Drawing, drawSvg, type Plot, spread } from "./canvas.ts";
import { fitLabel } from "./labels.ts";

type Tried = Pick<Try, "number" | "metric" | "versions" | "noiseFloor">;

const MOST_TICKS = 12;

function progress(Plot: Plot, tries: Tried[]): Drawing | null {
  const { metric } = tries.at(-1)!;
  const [least, most] = metric.range ?? [-Infinity, Infinity];
  const points = tries.filter((each) => each.metric.name === metric.name).flatMap((each) => {
    const { mean, baselineMean, difference, interval } = each.versions[1];
    const baseline = baselineMean ?? each.versions[0].mean;
    if (baseline === null || mean === null || !interval) return [];
    const [low, high] = interval.map((end) =>
      Math.min(most, Math.max(least, mean + end - difference!))
    );
    return { x: each.number, baseline, mean, low, high, floor: each.noiseFloor ?? 0 };
  });
  if (points.length === 0) return null;
  const numbers = points.map(({ x }) => x);
  const ends = points.flatMap((
    { low, high, baseline, floor },
  ) => [low, high, baseline - floor, baseline + floor]);
  const across = { x1: ({ x }: { x: number }) => x - 0.5, x2: ({ x }: { x: number }) => x + 0.5 };
  return {
    title: `${fitLabel(metric.name, 30)}, try by try${
      metric.better === "lower" ? " (lower is better)" : ""
    }`,
    height: 220,
    legend: ["baseline", "challenger"],
    x: {
      label: "Try",
      domain: [numbers[0] - 0.5, numbers.at(-1)! + 0.5],
      ticks: numbers.filter((_, at) => at % Math.ceil(numbers.length / MOST_TICKS) === 0),
      tickFormat: "d",
    },
    y: { domain: spread([Math.min(...ends), Math.max(...ends)]), nice: true, grid: true, ticks: 5 },
    notes: [
      "Bar: the interval. A gain is shown only where it clears the baseline.",
      points.some(({ floor }) => floor > 0)
        ? "Shaded: the baseline's noise floor."
        : "The noise floor is 0, or unknown with one round.",
    ],
    marks: [
      Plot.rect(points, {
        ...across,
        y1: ({ baseline, floor }) => baseline - floor,
        y2: ({ baseline, floor }) => baseline + floor,
        fill: colorOf(0),
        fillOpacity: 0.2,
      }),
      Plot.ruleY(points, { ...across, y: "baseline", stroke: colorOf(0), strokeWidth: 2 }),
      Plot.ruleX(points, { x: "x", y1: "low", y2: "high", stroke: colorOf(1), strokeWidth: 3 }),
      Plot.dot(points, { x: "x", y: "mean", fill: colorOf(1), r: 5 }),
    ],
  };
}

export async function progressChart(tries: Tried[]): Promise<Chart | null> {
  const drawn = await drawSvg(progress, tries);
  return drawn && { type: "chart", name: "progress", description: drawn.title, svg: drawn.svg };
}
