/** Charts of each version's mean: against its cost, by round and by category. */
import type { Verdict } from "../../stats/verdict.ts";
import {
  baselineFirst,
  byColor,
  type Draw,
  rowAxis,
  scoreName,
  versionColor,
  widened,
} from "./canvas.ts";

const MAX_CATEGORIES = 12;

/** An axis of means. It spans at least the margin, so that a tiny difference does not look large. */
function meanAxis({ margin, range }: Verdict, points: { mean: number }[]) {
  const means = points.map(({ mean }) => mean);
  const room = (margin ?? 0) / 2;
  const [least, most] = range ?? [-Infinity, Infinity];
  const ends = [Math.min(...means) - room, Math.max(...means) + room];
  const domain = widened([Math.max(least, ends[0]), Math.min(most, ends[1])]);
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
    title: `Mean ${scoreName(verdict)} against cost`,
    legend: byColor(verdict),
    height: 150,
    x: {
      domain: [0, 1.1 * Math.max(...points.map(({ cost }) => cost)) || 1],
      label: inTokens ? "Tokens per request" : "USD per 1,000 requests",
      grid: true,
    },
    y: meanAxis(verdict, points),
    marks: [Plot.dot(points, { x: "cost", y: "mean", r: 7, fill: "color", fillOpacity: 0.75 })],
  };
};

export const rounds: Draw = (Plot, { verdict }) => {
  const points = verdict.order.flatMap((name) => {
    const color = versionColor(verdict, name);
    return verdict.versions[name].noise?.rounds.map((round) => ({ ...round, name, color })) ?? [];
  });
  if (points.length === 0) return null;
  const count = new Set(points.map(({ round }) => round)).size;
  return {
    title: `Mean ${scoreName(verdict)} in each round`,
    legend: byColor(verdict),
    height: 150,
    x: { label: "Round", ticks: Math.min(count - 1, 10), tickFormat: "d", inset: 16 },
    y: meanAxis(verdict, points),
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
      const [mean, y] = [means[name], row + 0.5 * ((at + 0.5) / order.length - 0.5)];
      return mean === null ? [] : { mean, y, color: versionColor(verdict, name) };
    })
  );
  if (points.length === 0) return null;
  const rowHeight = 26 + 3 * Math.min(order.length, 10);
  const cut = shown.length < verdict.categories.length ? ` (the ${shown.length} largest)` : "";
  return {
    ...rowAxis(shown.map(({ category }) => category)),
    title: `Mean ${scoreName(verdict)} in each category${cut}`,
    legend: byColor(verdict),
    height: rowHeight * shown.length,
    x: meanAxis(verdict, points),
    marks: [
      Plot.ruleY(shown.map((_, row) => row), { strokeOpacity: 0.06, strokeWidth: rowHeight - 8 }),
      Plot.dot(points, { x: "mean", y: "y", fill: "color", r: 5 }),
    ],
  };
};
