/** What all charts share: loading Plot, the look, and a safe standalone SVG. */
import stringWidth from "npm:string-width@9.0.0";
import type * as PlotModule from "npm:@observablehq/plot@0.6.19";
import type { Table } from "../../stats/table.ts";
import type { Verdict } from "../../stats/verdict.ts";
import { oneLine, plainText, truncate } from "../../text/format.ts";
import { escapeHtml } from "../html.ts";

export type Plot = typeof PlotModule;

export interface ChartInput {
  verdict: Verdict;
  table: Table;
}

/** A chart before it is drawn: Plot's options, less those that all charts share. */
export interface Drawing extends Omit<PlotModule.PlotOptions, "title" | "height" | "legend"> {
  title: string;
  /** Of the area inside the axes. */
  height: number;
  /** Names in the order of their colours. */
  legend?: string[];
  /** Lines of small print below the chart. */
  notes?: string[];
}

/** Gives `null` where the data has nothing for the chart to show. */
export type Draw = (Plot: Plot, input: ChartInput) => Drawing | null;

/** Each reads on white and on a dark page. The first two stay distinct to the colour-blind. */
export const COLORS = [
  "#4c7be0",
  "#e8832a",
  "#1fa187",
  "#d9558f",
  "#9a6ee0",
  "#b39b14",
  "#35a7d4",
  "#dc5048",
  "#9c7656",
  "#838c9a",
];

export const colorOf = (index: number): string => COLORS[index % COLORS.length];

// Narrow, so that the text is still legible when a phone scales the chart down.
const WIDTH = 500;
const LINE = 18;
const LETTER = 7.6;
const LEGEND_COLUMNS = 3;

/** A user's text as a label of at most about `columns` letters' width. */
export function label(text: string, columns = 18): string {
  const clean = oneLine(plainText(truncate(text, columns)));
  return stringWidth(clean) > columns ? truncate(clean, columns / 2) : clean;
}

/** An axis with a row for each name. Marks go by index, as two cut labels can be the same. */
export function rowAxis(names: string[]): Pick<Drawing, "marginLeft" | "y"> {
  const labels = names.map((name) => label(name));
  return {
    marginLeft: 22 + LETTER * Math.max(...labels.map((text) => stringWidth(text))),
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
export function spread([low, high]: number[]): [number, number] {
  const room = high - low > 1e-12 * Math.abs(high) ? 0 : Math.abs(high) / 10 || 1;
  return [low - room, high + room];
}

async function loadTools() {
  const [Plot, { DOMParser }] = await Promise.all([
    import("npm:@observablehq/plot@0.6.19"),
    // The same library in one file, which loads faster.
    import("npm:linkedom@0.18.15/worker"),
  ]);
  return { Plot, document: new DOMParser().parseFromString("<html></html>", "text/html") };
}

let tools: ReturnType<typeof loadTools> | undefined;

function text(x: number, y: number, words: string, attributes: string): string {
  return `<text x="${x}" y="${y}" text-anchor="start" ${attributes}>${escapeHtml(words)}</text>`;
}

/** Plot's own legends are HTML, which cannot go in an SVG file. */
function legendEntry(name: string, at: number): string {
  const x = 8 + (at % LEGEND_COLUMNS) * 164;
  const y = 42 + Math.floor(at / LEGEND_COLUMNS) * LINE;
  return `<circle cx="${x + 5}" cy="${y - 4}" r="5" fill="${colorOf(at)}"/>` +
    text(x + 15, y, label(name), "");
}

export async function drawSvg(
  draw: Draw,
  input: ChartInput,
): Promise<{ title: string; svg: string } | null> {
  const { Plot, document } = await (tools ??= loadTools());
  const drawing = draw(Plot, input);
  if (!drawing) return null;
  const { title, legend = [], notes = [], height: inner, x, y, ...options } = drawing;
  const marginTop = 38 + LINE * Math.ceil(legend.length / LEGEND_COLUMNS);
  const marginBottom = (x?.label ? 52 : 38) + (notes.length && 10 + LINE * notes.length);
  const height = marginTop + inner + marginBottom;
  const plot = Plot.plot({
    document,
    width: WIDTH,
    height,
    marginTop,
    marginBottom,
    marginLeft: 64,
    marginRight: 32,
    x: { label: null, labelAnchor: "center", labelArrow: false, labelOffset: 40, ticks: 5, ...x },
    y: { label: null, ...y },
    ...options,
  });
  // A style sheet would need a hole in the page's content security policy.
  plot.querySelector("style")?.remove();
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" ` +
    `viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${escapeHtml(title)}" ` +
    `color="#1b2230" fill="currentColor" text-anchor="middle" font-size="13" ` +
    `font-family="system-ui, 'DejaVu Sans', sans-serif">`,
    `<rect class="backdrop" width="${WIDTH}" height="${height}" rx="6" fill="white"/>`,
    text(8, 20, title, 'font-size="15" font-weight="600"'),
    ...legend.map(legendEntry),
    plot.innerHTML,
    ...notes.map((note, at) =>
      text(8, height - 14 - LINE * (notes.length - 1 - at), note, 'font-size="12" opacity="0.75"')
    ),
    "</svg>\n",
  ];
  return { title, svg: svg.join("\n") };
}
