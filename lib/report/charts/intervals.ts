/** Charts of differences with their intervals: a row for each challenger, or for each try. */
import type { Metric } from "../../metrics.ts";
import type { Interval } from "../../stats/verdict.ts";
import type { Try } from "../../store/tries.ts";
import { signed } from "../../text/format.ts";
import { clamped, intervalName, labelOf, metricFormat, summaryFormat } from "../metric_format.ts";
import { COLORS, type Draw, NAME_ROOM, type Plot, rowAxis, versionColor } from "./canvas.ts";
import { distinctLabels, fitLabel } from "./labels.ts";

interface Bar {
  difference?: number | null;
  interval?: Interval | null;
  worstCase?: Interval | null;
  noiseFloor: number | null;
  color: string;
}

/** `bands` are the half-widths of the shaded areas around 0. */
function barsOf(
  Plot: Plot,
  bars: Bar[],
  format: ReturnType<typeof summaryFormat>,
  metric: Metric,
  bands: number[] = [],
) {
  const rows = bars.flatMap(({ difference, interval, worstCase, noiseFloor, color }, row) => {
    if (!interval) return [];
    const [low, high, lowest, highest] = [...interval, ...worstCase ?? interval].map((end) =>
      clamped(metric, end)
    );
    const text = signed(difference, format);
    return { row, difference, text, low, high, lowest, highest, color, noiseFloor };
  });
  if (rows.length === 0) return null;
  const floors = rows.flatMap(({ row, noiseFloor: x }) =>
    x ? [-x, x].map((x) => ({ x, top: row - 0.5, bottom: row + 0.5 })) : []
  );
  const ends = rows.flatMap(({ lowest, highest }) => [-lowest, highest]);
  const reach = 1.1 * Math.max(...ends, ...bands, ...floors.map(({ x }) => x)) || 1;
  const line = { y: "row", stroke: "color" };
  return {
    height: 44 + 30 * bars.length,
    marginRight: 24 + 8 * Math.max(...rows.map(({ text }) => text.length)),
    x: {
      domain: [-reach, reach],
      label: metric.better === "lower" ? "← better · worse →" : "← worse · better →",
    },
    marks: [
      Plot.rect(bands, { x1: (x) => -x, x2: (x) => x, fillOpacity: 0.09 }),
      Plot.ruleX(floors, { x: "x", y1: "top", y2: "bottom", strokeDasharray: "4 4" }),
      Plot.ruleX([0], { strokeOpacity: 0.8 }),
      Plot.ruleY(rows, { ...line, x1: "lowest", x2: "highest", strokeWidth: 1.5 }),
      Plot.ruleY(rows, { ...line, x1: "low", x2: "high", strokeWidth: 6 }),
      Plot.dot(rows, { x: "difference", y: "row", fill: "color", r: 6 }),
      Plot.text(rows, { y: "row", text: "text", frameAnchor: "right", textAnchor: "start", dx: 6 }),
    ],
  };
}

export const difference: Draw = (Plot, { verdict }) => {
  const { comparisons, margin, noiseFloor, order, metrics: [metric] } = verdict;
  const format = metricFormat(verdict);
  const judgeError = verdict.labels?.used ? 0 : metric.floor;
  const bars = comparisons.map((each) => (
    { ...each, noiseFloor, color: versionColor(verdict, each.version) }
  ));
  const drawing = barsOf(Plot, bars, format, metric, [margin ?? 0, judgeError ?? 0]);
  const baseline = distinctLabels(order, NAME_ROOM)[order.indexOf(verdict.baseline)];
  const shaded = [
    margin && `too small to matter (±${format(margin)})`,
    judgeError && `the judge's error (±${format(judgeError)})`,
  ].filter(Boolean).join(", and ");
  const toWin = judgeError ? "past the judge's error" : "on one side of 0";
  return drawing && {
    ...drawing,
    ...rowAxis(comparisons.map(({ version }) => version), order),
    title: `Difference in ${fitLabel(labelOf(verdict.metric), NAME_ROOM)} from ${baseline}`,
    notes: [
      `Bar: the ${intervalName(verdict)}. A win needs all of it ${toWin}.`,
      comparisons.some(({ worstCase }) => worstCase) && "Thin line: missing scores at their worst.",
      shaded && `Shaded: ${shaded}.`,
      noiseFloor && `Dashed: the noise floor (±${format(noiseFloor)}).`,
    ],
  };
};

/** Charts only the tries that have the same deciding metric as the last try. */
export const progress: Draw<Try[]> = (Plot, all) => {
  const { metric, metric: { name } } = all.at(-1)!;
  const tries = all.filter((each) => each.metric.name === name);
  const bars = tries.map(({ versions, noiseFloor }) => (
    { ...versions[1], noiseFloor, color: COLORS[1] }
  ));
  const drawing = barsOf(Plot, bars, summaryFormat(name), metric);
  return drawing && {
    ...drawing,
    ...rowAxis(tries.map(({ number }) => `Try ${number}`)),
    title: `Difference in ${fitLabel(labelOf(name), NAME_ROOM)} from each try's baseline`,
    notes: [
      "Bar: the interval of that try's verdict.",
      tries.some(({ noiseFloor }) => noiseFloor) && "Dashed: the noise floor.",
    ],
  };
};
