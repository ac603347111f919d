/**
 * A report is one list of blocks, rendered as Markdown, HTML, terminal text or notebook output.
 * Every string in a block is plain text: each renderer escapes it for its own medium.
 */
import { UNKNOWN } from "../text/format.ts";

export type Span = string | { strong: string } | { code: string };

/** Running text: a string, or several spans that are joined without spaces. */
export type Text = string | Span[];

export type Tone = "good" | "bad" | "warning" | "neutral";

export interface Chart {
  type: "chart";
  /** Tells the charts of a report apart, and names their files. */
  name: string;
  /** What the chart shows, for a reader who cannot see it. */
  description: string;
  svg: string;
}

export interface TableBlock {
  type: "table";
  header: string[];
  rows: string[][];
}

export type Block =
  | { type: "heading"; text: string; level: 1 | 2 | 3 }
  | { type: "headline"; text: string; tone: Tone }
  | { type: "paragraph"; text: Text }
  | { type: "list"; items: Text[] }
  | { type: "code"; text: string; language: string }
  | TableBlock
  | Chart;

export function heading(text: string, level: 1 | 2 | 3 = 2): Block {
  return { type: "heading", text, level };
}

/** A report's main finding, coloured where the medium allows. */
export function headline(text: string, tone: Tone = "neutral"): Block {
  return { type: "headline", text, tone };
}

export function paragraph(...text: Span[]): Block {
  return { type: "paragraph", text };
}

export function list(items: Text[]): Block {
  return { type: "list", items };
}

/** Columns of numbers are aligned to the right. A header of blank cells is not shown. */
export function table(header: string[], rows: string[][]): Block {
  return { type: "table", header, rows };
}

/** A table that leaves out each column whose cells are all unknown. */
export function tableOfKnown(header: string[], rows: string[][]): Block {
  const known = (_: string, at: number) => rows.some((row) => row[at] !== UNKNOWN);
  return table(header.filter(known), rows.map((row) => row.filter(known)));
}

export function code(text: string, language = ""): Block {
  return { type: "code", text, language };
}

/** Renders each kind of span with its own function, and joins them. */
export function renderText(
  text: Text,
  render: Record<"plain" | "strong" | "code", (text: string) => string>,
): string {
  return [text].flat().map((span) => {
    if (typeof span === "string") return render.plain(span);
    return "strong" in span ? render.strong(span.strong) : render.code(span.code);
  }).join("");
}

const NUMBER_OR_BLANK =
  /^(?:[<>] )?[-+−±]?\$?\d[\d,.e+-]*(?:%| m?s)?(?: to .*| \(.*)?$|^(?:–|unknown|)$/;

/** For each column, whether it holds numbers. The first column labels the rows. */
export function numericColumns({ header, rows }: TableBlock): boolean[] {
  return header.map((_, at) => at > 0 && rows.every((row) => NUMBER_OR_BLANK.test(row[at])));
}
