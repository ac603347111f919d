/** What all charts share: loading Plot, the look, and a safe standalone SVG. */
import type * as PlotModule from "npm:@observablehq/plot@0.6.19";
import type { Table } from "../../stats/table.ts";
import type { Verdict } from "../../stats/verdict.ts";
import { escapeHtml } from "../html.ts";
import { mainComparison } from "../main_comparison.ts";
import { isJudgeCorrected, labelOf } from "../metric_format.ts";
import { distinctLabels, fitLabel, widthOf } from "./labels.ts";

export type Plot = typeof PlotModule;

export interface ChartInput {
  verdict: Verdict;
  table: Table;
}

/** A chart before it is drawn: Plot's options, less those that all charts share. */
export interface Drawing extends Omit<PlotModule.PlotOptions, "title" | "height" | "legend"> {
  title: string;
  /** The height of the area inside the axes. */
  height: number;
  /** Names in the order of their colours. */
  legend?: string[];
  /** Lines of small print below the chart. Falsy entries are left out. */
  notes?: (string | false | 0 | null)[];
}

/** Gives `null` where the data has nothing for the chart to show. */
export type Draw<Input = ChartInput> = (Plot: Plot, input: Input) => Drawing | null;

/** Each colour shows on light and dark pages. The first two suit colour-blind readers. */
export const COLORS = [
  ...["#4c7be0", "#e8832a", "#1fa187", "#d9558f", "#9a6ee0"],
  ...["#b39b14", "#35a7d4", "#dc5048", "#9c7656", "#838c9a"],
];

/** The versions in colour order. Sorting by name keeps the colours if the baseline changes. */
export function byColor({ order }: Verdict): string[] {
  const padded = (name: string) =>
    name.replace(/\d+/g, (digits) => digits.padStart(20, "0")) + name;
  return order.toSorted((a, b) => padded(a) < padded(b) ? -1 : 1);
}

/** The index of a version's colour. */
export function seriesOf(verdict: Verdict, name: string): number {
  return byColor(verdict).indexOf(name) % COLORS.length;
}

export function versionColor(verdict: Verdict, name: string): string {
  return COLORS[seriesOf(verdict, name)];
}

/** The baseline, the challenger that the verdict is about, and then the others. */
export function baselineFirst(verdict: Verdict): string[] {
  return [...new Set([verdict.baseline, mainComparison(verdict).version, ...verdict.order])];
}

// Narrow, so that the text is still legible when a phone scales the chart down.
const WIDTH = 500;
const EDGE = 8;
const LINE = 18;
const FONT_SIZE = 13;
/** The room for a name, in ems. */
export const NAME_ROOM = 16;

/** The metric's name in a chart of scores, which stay the judge's even when labels are used. */
export function scoreName(verdict: Verdict): string {
  const name = fitLabel(labelOf(verdict.metric), NAME_ROOM);
  return isJudgeCorrected(verdict) ? `${name} by the judge` : name;
}

/** A y axis with a row per name; marks give the row's index. Labels are unique across `among`. */
export function rowAxis(names: string[], among = names): Pick<Drawing, "marginLeft" | "y"> {
  const all = distinctLabels(among, NAME_ROOM);
  const labels = names.map((name) => all[among.indexOf(name)]);
  return {
    marginLeft: Math.ceil(EDGE + 10 + FONT_SIZE * Math.max(...labels.map(widthOf))),
    y: {
      domain: [names.length - 0.5, -0.5],
      ticks: names.map((_, at) => at),
      tickFormat: (at: number) => labels[at],
      tickSize: 0,
      tickPadding: 10,
    },
  };
}

/** Widens an extent that has no width, which a scale cannot spread out. */
export function widened([low, high]: number[]): [number, number] {
  const room = high - low > 1e-12 * Math.abs(high) ? 0 : Math.abs(high) / 10 || 1;
  return [low - room, high + room];
}

function text(x: number, y: number, words: string, attributes: string): string {
  return `<text x="${x}" y="${y}" text-anchor="start" ${attributes}>${escapeHtml(words)}</text>`;
}

/** A line of text across the chart. The font shrinks if the text would not fit. */
function line(y: number, words: string, size: number, attributes: string, boldness = 1): string {
  const fitting = Math.floor(10 * (WIDTH - 2 * EDGE) / (boldness * widthOf(words))) / 10;
  return text(EDGE, y, words, `font-size="${Math.min(size, fitting)}" ${attributes}`);
}

/** Plot's own legends are HTML, which cannot go in an SVG file. */
function legendOf(names: string[]): { entries: string[]; lines: number } {
  const labels = distinctLabels(names, NAME_ROOM);
  const width = Math.ceil(32 + FONT_SIZE * Math.max(3, ...labels.map(widthOf)));
  const columns = Math.floor((WIDTH - EDGE) / width);
  const entries = labels.map((name, at) => {
    const [x, y] = [EDGE + (at % columns) * width, 42 + Math.floor(at / columns) * LINE];
    return `<circle cx="${x + 5}" cy="${y - 4}" r="5" fill="${COLORS[at % COLORS.length]}"/>` +
      text(x + 15, y, name, "");
  });
  return { entries, lines: Math.ceil(names.length / columns) };
}

export async function drawSvg<Input>(
  draw: Draw<Input>,
  input: Input,
): Promise<{ description: string; svg: string } | null> {
  const [Plot, { DOMParser }] = await Promise.all([
    import("npm:@observablehq/plot@0.6.19"),
    // The same library in one file, which loads faster.
    import("npm:linkedom@0.18.15/worker"),
  ]);
  const drawing = draw(Plot, input);
  if (!drawing) return null;
  const { title, legend = [], height: inner, x, y, ...options } = drawing;
  const notes = drawing.notes?.flatMap((note) => note || []) ?? [];
  const { entries, lines } = legendOf(legend);
  const marginTop = 38 + LINE * lines;
  const marginBottom = (x?.label ? 52 : 38) + (notes.length && 10 + LINE * notes.length);
  const height = marginTop + inner + marginBottom;
  const ticks = (options.marginLeft ?? 0) > WIDTH / 3 ? 3 : 5;
  const plot = Plot.plot({
    document: new DOMParser().parseFromString("<html></html>", "text/html"),
    width: WIDTH,
    height,
    marginTop,
    marginBottom,
    marginLeft: 64,
    marginRight: 32,
    x: { label: null, labelAnchor: "center", labelArrow: false, labelOffset: 40, ticks, ...x },
    y: { label: null, ...y },
    ...options,
  });
  // A style sheet would need a hole in the page's content security policy.
  plot.querySelector("style")?.remove();
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" ` +
    `viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${escapeHtml(title)}" ` +
    `color="#1b2230" fill="currentColor" text-anchor="middle" font-size="${FONT_SIZE}" ` +
    `font-family="system-ui, 'DejaVu Sans', sans-serif">`,
    `<rect class="backdrop" width="${WIDTH}" height="${height}" rx="6" fill="white"/>`,
    line(20, title, 15, 'font-weight="600"', 1.12),
    ...entries,
    plot.innerHTML,
    ...notes.map((note, at) =>
      line(height - 14 - LINE * (notes.length - 1 - at), note, 12, 'opacity="0.75"')
    ),
    "</svg>\n",
  ];
  return { description: title, svg: svg.join("\n") };
}
