/** Charts of the verdict's own figures. */
import type { Verdict } from "../../stats/verdict.ts";
import { signed } from "../../text/format.ts";
import { intervalName, labelOf, metricFormat } from "../metric_format.ts";
import {
  baselineFirst,
  byColor,
  type Draw,
  NAME_ROOM,
  rowAxis,
  spread,
  versionColor,
} from "./canvas.ts";
import { distinctLabels, fitLabel } from "./labels.ts";

const MAX_CATEGORIES = 12;

const metricName = ({ metric }: Verdict) => fitLabel(labelOf(metric), NAME_ROOM);

export const difference: Draw = (Plot, { verdict }) => {
  const { comparisons, margin, noiseFloor, order } = verdict;
  const format = metricFormat(verdict);
  const rows = comparisons.flatMap(({ version, difference, interval, worstCase }, row) => {
    if (difference === null || interval === null) return [];
    const [[low, high], [lowest, highest]] = [interval, worstCase ?? interval];
    return { row, difference, low, high, lowest, highest, color: versionColor(verdict, version) };
  });
  if (rows.length === 0) return null;
  const ends = rows.flatMap(({ lowest, highest }) => [-lowest, highest]);
  const reach = Math.max(...ends, margin ?? 0, noiseFloor ?? 0) || 1;
  const baseline = distinctLabels(order, NAME_ROOM)[order.indexOf(verdict.baseline)];
  const sides = verdict.lowerIsBetter ? ["better", "worse"] : ["worse", "better"];
  const judgeError = verdict.labels?.used ? 0 : verdict.metrics[0].floor;
  const toWin = judgeError ? `past ±${format(judgeError)}, the judge's error` : "on one side of 0";
  const line = { y: "row", stroke: "color" };
  return {
    ...rowAxis(comparisons.map(({ version }) => version), order),
    title: `Difference in ${metricName(verdict)} from ${baseline}`,
    height: 44 + 30 * comparisons.length,
    marginRight: 24 + 8 * Math.max(...rows.map((row) => signed(row.difference, format).length)),
    x: { domain: [-1.1 * reach, 1.1 * reach], label: `← ${sides.join("  ·  ")} →` },
    notes: [
      `Bar: the ${intervalName(verdict)}. A win needs all of it ${toWin}.`,
      comparisons.some(({ worstCase }) => worstCase) && "Thin line: missing scores at their worst.",
      margin !== null && `Shaded: too small to matter (±${format(margin)}).`,
      noiseFloor !== null && `Dashed: the noise floor (±${format(noiseFloor)}).`,
    ].filter((note) => note !== false),
    marks: [
      margin ? Plot.rect([0], { x1: -margin, x2: margin, fillOpacity: 0.1 }) : null,
      Plot.ruleX(noiseFloor ? [-noiseFloor, noiseFloor] : [], {
        strokeDasharray: "4 4",
        strokeOpacity: 0.6,
      }),
      Plot.ruleX([0], { strokeOpacity: 0.8 }),
      Plot.ruleY(rows, { ...line, x1: "lowest", x2: "highest", strokeWidth: 1.5 }),
      Plot.ruleY(rows, { ...line, x1: "low", x2: "high", strokeWidth: 6 }),
      Plot.dot(rows, { x: "difference", y: "row", fill: "color", r: 6 }),
      Plot.text(rows, {
        y: "row",
        frameAnchor: "right",
        textAnchor: "start",
        dx: 6,
        fontWeight: 600,
        text: ({ difference }) => signed(difference, format),
      }),
    ],
  };
};

/** An axis of means. It spans at least the margin, so that a trifle does not look like a gulf. */
function meanAxis({ margin, range }: Verdict, means: number[]) {
  const room = (margin ?? 0) / 2;
  const [least, most] = range ?? [-Infinity, Infinity];
  const ends = [Math.min(...means) - room, Math.max(...means) + room];
  const domain = spread([Math.max(least, ends[0]), Math.min(most, ends[1])]);
  return { domain, nice: true, grid: true, ticks: 5, inset: 8 };
}

export const qualityCost: Draw = (Plot, { verdict }) => {
  const inTokens = verdict.costBasis === "tokens";
  const points = verdict.order.flatMap((name) => {
    const { mean, costPer1000, columns } = verdict.versions[name];
    const cost = inTokens ? columns.tokens?.mean ?? null : costPer1000;
    return mean === null || cost === null ? [] : { mean, cost, color: versionColor(verdict, name) };
  });
  if (points.length < 2) return null;
  return {
    title: `Mean ${metricName(verdict)} against cost`,
    legend: byColor(verdict),
    height: 150,
    x: {
      domain: [0, 1.1 * Math.max(...points.map(({ cost }) => cost)) || 1],
      label: inTokens ? "Tokens per request" : "USD per 1,000 requests",
      grid: true,
    },
    y: meanAxis(verdict, points.map(({ mean }) => mean)),
    marks: [
      Plot.dot(points, {
        x: "cost",
        y: "mean",
        r: 7,
        fill: "color",
        fillOpacity: 0.7,
        stroke: "color",
      }),
    ],
  };
};

export const rounds: Draw = (Plot, { verdict }) => {
  const points = verdict.order.flatMap((name) =>
    verdict.versions[name].noise?.rounds.map((round) => ({
      ...round,
      name,
      color: versionColor(verdict, name),
    })) ??
      []
  );
  if (points.length === 0) return null;
  const count = new Set(points.map(({ round }) => round)).size;
  return {
    title: `Mean ${metricName(verdict)} in each round`,
    legend: byColor(verdict),
    height: 150,
    x: { label: "Round", ticks: Math.min(count - 1, 10), tickFormat: "d", inset: 16 },
    y: meanAxis(verdict, points.map(({ mean }) => mean)),
    marks: [
      Plot.line(points, { x: "round", y: "mean", z: "name", stroke: "color", strokeWidth: 2 }),
      Plot.dot(points, { x: "round", y: "mean", fill: "color", r: count > 20 ? 2 : 4 }),
    ],
  };
};

export const categories: Draw = (Plot, { verdict }) => {
  const order = baselineFirst(verdict);
  const shown = verdict.categories.toSorted((a, b) => b.queries - a.queries)
    .slice(0, MAX_CATEGORIES);
  const points = shown.flatMap(({ means }, row) =>
    order.flatMap((name, at) => {
      // Each version is a little off the row's centre, so that equal means both show.
      const y = row + 0.5 * ((at + 0.5) / order.length - 0.5);
      return means[name] === null
        ? []
        : { mean: means[name], y, color: versionColor(verdict, name) };
    })
  );
  if (points.length === 0) return null;
  const rowHeight = 26 + 3 * Math.min(order.length, 10);
  const cut = shown.length < verdict.categories.length ? ` (the ${shown.length} largest)` : "";
  return {
    ...rowAxis(shown.map(({ category }) => category)),
    title: `Mean ${metricName(verdict)} by category${cut}`,
    legend: byColor(verdict),
    height: rowHeight * shown.length,
    x: meanAxis(verdict, points.map(({ mean }) => mean)),
    marks: [
      Plot.ruleY(shown.map((_, row) => row), { strokeOpacity: 0.06, strokeWidth: rowHeight - 8 }),
      Plot.dot(points, { x: "mean", y: "y", fill: "color", r: 5 }),
    ],
  };
};
