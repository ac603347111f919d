/** Charts of every answer's value. Plot gets summaries only, so a million rows cost little. */
import { quantile } from "../../stats/descriptive.ts";
import { formatPercent } from "../../text/format.ts";
import {
  baselineFirst,
  type ChartInput,
  type Draw,
  type Plot,
  rowAxis,
  scoreName,
  versionColor,
  widened,
} from "./canvas.ts";

/** Outliers closer together than this share of their span are drawn as one. */
const OUTLIER_RESOLUTION = 1 / 100;

/** With 21 bins, each step of 0.05 and each whole number from 1 to 5 is the centre of a bin. */
const BINS = 21;

export interface Box {
  /** The whiskers end at the last values within 1.5 times the box's width of it. */
  low: number;
  q1: number;
  median: number;
  q3: number;
  high: number;
  outliers: number[];
}

/**
 * Tukey's box of at least one value. It reorders the values. Plot's own draws a false whisker where
 * the quartiles are equal, as they often are for scores.
 */
export function boxOf(values: Float64Array): Box {
  const [q1, median, q3] = [0.25, 0.5, 0.75].map((share) => quantile(values, share));
  const reach = 1.5 * (q3 - q1);
  const box: Box = { low: q1, q1, median, q3, high: q3, outliers: [] };
  const beyond: number[] = [];
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (value < q1 - reach || value > q3 + reach) beyond.push(value);
    else [box.low, box.high] = [Math.min(box.low, value), Math.max(box.high, value)];
  }
  const sorted = Float64Array.from(beyond).sort();
  const span = Math.max(box.high, sorted.at(-1)!) - Math.min(box.low, sorted[0]);
  for (const value of sorted) {
    if (value - (box.outliers.at(-1) ?? -Infinity) > span * OUTLIER_RESOLUTION) {
      box.outliers.push(value);
    }
  }
  return box;
}

function boxPlot(Plot: Plot, input: ChartInput, column: string, subject: string, scale = 1) {
  const { verdict, table } = input;
  const order = baselineFirst(verdict);
  const boxes = order.flatMap((name, row) => {
    const values = table.values(name, column);
    if (values.length === 0) return [];
    const mean = verdict.versions[name].columns[column]?.mean;
    return { ...boxOf(values), mean, row, color: versionColor(verdict, name) };
  });
  if (boxes.length === 0) return null;
  const outliers = boxes.flatMap((box) => box.outliers.map((value) => ({ ...box, value })));
  const ends = boxes.flatMap((box) => [box.low, box.high, ...box.outliers]);
  const range = column === verdict.metric ? verdict.range : null;
  const domain = range ?? widened([Math.min(...ends), Math.max(...ends)]);
  const tall = { y1: ({ row }: Row) => row - 0.28, y2: ({ row }: Row) => row + 0.28 };
  const whisker = { y: "row", stroke: "color", strokeWidth: 1.5 };
  return {
    ...rowAxis(order),
    title: `Box plot of ${subject}`,
    height: 44 * order.length,
    x: {
      domain: domain.map((end) => end * scale),
      transform: (value: number) => value * scale,
      grid: true,
      nice: !range,
      inset: 8,
    },
    marks: [
      Plot.ruleY(boxes, { ...whisker, x1: "low", x2: "q1" }),
      Plot.ruleY(boxes, { ...whisker, x1: "q3", x2: "high" }),
      Plot.rect(boxes, { ...tall, x1: "q1", x2: "q3", fill: "color", fillOpacity: 0.35 }),
      Plot.ruleX(boxes, { ...tall, x: "median", stroke: "color", strokeWidth: 3 }),
      Plot.dot(outliers, { x: "value", y: "row", stroke: "color", r: 3.5 }),
      Plot.dot(boxes, { x: "mean", y: "row", symbol: "diamond2", fill: "currentColor", r: 3.5 }),
    ],
  };
}

type Row = { row: number };

export const metricBox: Draw = (Plot, input) =>
  boxPlot(Plot, input, input.verdict.metric, scoreName(input.verdict));

export const costBox: Draw = (Plot, input) => {
  const column = input.verdict.costBasis;
  if (column === "tokens") return boxPlot(Plot, input, column, "tokens per request");
  return column && boxPlot(Plot, input, column, "cost, in USD per 1,000 requests", 1000);
};

export const distribution: Draw = (Plot, { verdict, table }) => {
  const order = baselineFirst(verdict);
  const columns = order.map((name) => table.values(name, verdict.metric));
  if (columns.every((values) => values.length === 0)) return null;
  const [low, high] = verdict.range ?? widened([
    Math.min(...columns.map((values) => values.reduce((a, b) => Math.min(a, b), Infinity))),
    Math.max(...columns.map((values) => values.reduce((a, b) => Math.max(a, b), -Infinity))),
  ]);
  const step = (high - low) / (BINS - 1);
  const bars = columns.flatMap((values, row) => {
    const counts = new Array<number>(BINS).fill(0);
    for (let at = 0; at < values.length; at++) counts[Math.round((values[at] - low) / step)]++;
    return counts.map((count, bin) => ({ row, x: low + bin * step, share: count / values.length }));
  }).filter(({ share }) => share > 0);
  const tallest = Math.max(...bars.map(({ share }) => share));
  type Bar = typeof bars[number];
  // A bar is never too thin to see: rare failures are what this chart is for.
  const top = ({ row, share }: Bar) => row + 0.4 - Math.max(0.025, 0.65 * share / tallest);
  const peaks = bars.filter((bar) =>
    bar === bars.filter(({ row }) => row === bar.row).reduce((a, b) => b.share > a.share ? b : a)
  );
  return {
    ...rowAxis(order),
    title: `Distribution of ${scoreName(verdict)}`,
    height: (order.length > 4 ? 56 : 90) * order.length,
    x: { domain: [low - step / 2, high + step / 2] },
    marks: [
      Plot.ruleY(columns.map((_, row) => row + 0.4), { strokeOpacity: 0.3 }),
      Plot.rect(bars, {
        x1: ({ x }: Bar) => x - step * 0.45,
        x2: ({ x }: Bar) => x + step * 0.45,
        y1: ({ row }: Bar) => row + 0.4,
        y2: top,
        fill: ({ row }: Bar) => versionColor(verdict, order[row]),
      }),
      Plot.text(peaks, { x: "x", y: top, dy: -8, text: ({ share }: Bar) => formatPercent(share) }),
    ],
  };
};
