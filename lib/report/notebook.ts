/** How values show when they end a notebook's cell, or are logged. */
import { Buffer } from "node:buffer";
import { setTimeout as delay } from "node:timers/promises";
import { speltAsOptions } from "../experiment/spelling.ts";
import { type Block, type Chart, paragraph, type Span, table, type Text } from "./blocks.ts";
import { fitsPng, toPng } from "./charts/png.ts";
import { formatCount, formatScore, oneLine, truncate } from "../text/format.ts";
import { failureBlocks } from "./failures.ts";
import { toHtml } from "./html.ts";
import { toTerminal } from "./terminal.ts";

const KERNEL_DRAIN_MS = 25;

type MimeBundle = Record<string, string>;

/** Rewrites CLI flags as library options. Tables and code hold users' text, so are left alone. */
function inNotebookWords(block: Block): Block {
  const respelt = (text: Text): Text =>
    [text].flat().flatMap((span): Span[] =>
      typeof span === "string"
        ? speltAsOptions(span).split(/`(\w+)`/).map((part, at) => at % 2 ? { code: part } : part)
        : [span]
    );
  if (block.type === "list") return { ...block, items: block.items.map(respelt) };
  return block.type === "paragraph" ? { ...block, text: respelt(block.text) } : block;
}

/** One notebook output, of blocks that are not charts. */
export function toMimeBundle(given: Block[]): MimeBundle {
  const blocks = given.map(inNotebookWords);
  // JupyterLab's own style sheet overrides the attribute, and GitHub drops the style.
  const html = toHtml(blocks).replace(/<t[dh] align="left"/g, '$& style="text-align:left"');
  return {
    // The classes keep MathJax 2 and 3 from reading users' text as formulas.
    "text/html": `<div class="tex2jax_ignore mathjax_ignore">${html}</div>`,
    "text/plain": toTerminal(blocks),
  };
}

async function imageBundle({ svg, description }: Chart): Promise<MimeBundle> {
  const png = fitsPng(svg) && await toPng(svg);
  const image: MimeBundle = png
    ? { "image/png": Buffer.from(png).toString("base64") }
    : { "image/svg+xml": svg };
  return { ...image, "text/plain": description };
}

/** Each chart is an output of its own: an untrusted notebook drops images that are within HTML. */
async function display(blocks: Block[]): Promise<MimeBundle> {
  const runs: Block[][] = [];
  blocks.forEach((block, at) => {
    if (at === 0 || block.type === "chart" || blocks[at - 1].type === "chart") runs.push([]);
    runs.at(-1)!.push(block);
  });
  const bundle = (run: Block[] = []) =>
    run[0]?.type === "chart" ? imageBundle(run[0]) : toMimeBundle(run);
  for (const run of runs.slice(0, -1)) {
    await Deno.jupyter.broadcast("display_data", { data: await bundle(run), metadata: {} });
    // Deno's kernel ends a cell without waiting for queued outputs, which clients then drop.
    await delay(KERNEL_DRAIN_MS);
  }
  return bundle(runs.at(-1));
}

/**
 * Gives a value a display in notebooks, and a readable form in `console.log`. Neither shows in its
 * keys or its JSON. `notebookBlocks` may add what takes time, such as charts.
 */
export function withDisplay<T extends object>(
  value: T,
  blocks: () => Block[],
  notebookBlocks: () => Block[] | Promise<Block[]> = blocks,
): T {
  return Object.defineProperties(value, {
    [Symbol.for("Jupyter.display")]: {
      configurable: true,
      value: async () => display(await notebookBlocks()),
    },
    [Symbol.for("Deno.customInspect")]: { configurable: true, value: () => toTerminal(blocks()) },
  });
}

const CELL_LENGTH = 100;

function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") return Number.isInteger(value) ? `${value}` : formatScore(value);
  return oneLine(truncate(typeof value === "string" ? value : JSON.stringify(value), CELL_LENGTH));
}

export interface TableOptions {
  /** Default: every column that has a value. */
  columns?: string[];
  /** The most rows to show. Default: 10. */
  limit?: number;
}

/** The first records as a table, followed by the failures in `source`, the rows they came from. */
export function recordsTable(
  records: readonly object[],
  { columns, limit = 10 }: TableOptions = {},
  source: readonly object[] = records,
): Block[] {
  if (records.length === 0) return [paragraph("No rows.")];
  const shown = records.slice(0, limit) as Record<string, unknown>[];
  const header = columns ?? [...new Set(shown.flatMap(Object.keys))]
    .filter((column) => shown.some((record) => cellText(record[column]) !== ""));
  const blocks = [table(header, shown.map((record) => header.map((c) => cellText(record[c]))))];
  if (shown.length < records.length) {
    blocks.push(paragraph(`The first ${shown.length} of ${formatCount(records.length)} rows.`));
  }
  return [...blocks, ...failureBlocks(source)];
}
