import stringWidth from "npm:string-width@9.0.0";
import wrapAnsi from "npm:wrap-ansi@11.0.0";
import { type Block, numericColumns, renderText, type TableBlock, type Text } from "./blocks.ts";
import { oneLine, plainText } from "../text/format.ts";

export interface TerminalOptions {
  /** Whether to use bold and colour. Off by default. */
  color?: boolean;
  /** Where sentences wrap; 100 by default. */
  width?: number;
}

const STYLES = { strong: "1", good: "1;32", bad: "1;31", warning: "1;33", neutral: "1;36" };

/** A word longer than the line, such as a path, stays whole. */
function wrap(text: string, width: number): string[] {
  return wrapAnsi(text, width).split("\n");
}

function alignedRows(block: TableBlock): string[] {
  const numeric = numericColumns(block);
  const rows = [block.header, ...block.rows].map((row) => row.map((c) => oneLine(plainText(c))));
  const widths = block.header.map((_, at) =>
    rows.reduce((widest, row) => Math.max(widest, stringWidth(row[at])), 0)
  );
  return rows.map((row) =>
    row.map((cell, at) => {
      const padding = " ".repeat(widths[at] - stringWidth(cell));
      return numeric[at] ? padding + cell : cell + padding;
    }).join("  ").trimEnd()
  );
}

/** Text for a terminal or a log, with no final newline. Charts are left out. */
export function toTerminal(
  blocks: Block[],
  { color = false, width = 100 }: TerminalOptions = {},
): string {
  const styled = (text: string, style: keyof typeof STYLES = "strong") =>
    color ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  const plain = (text: string) => oneLine(plainText(text));
  const inline = (text: Text) =>
    renderText(text, { plain, code: plain, strong: (words) => styled(plain(words)) });

  function lines(block: Block): string[] {
    switch (block.type) {
      case "heading":
        return [styled(plain(block.text))];
      case "headline":
        return wrap(styled(plain(block.text), block.tone), width);
      case "paragraph":
        return wrap(inline(block.text), width);
      case "list":
        return block.items.map((item) => `- ${wrap(inline(item), width - 2).join("\n  ")}`);
      case "code":
        return plainText(block.text).trimEnd().split("\n").map((line) => `  ${line}`);
      case "table": {
        const [header, ...rows] = alignedRows(block);
        return header ? [styled(header), ...rows] : rows;
      }
      case "chart":
        return [];
    }
  }
  return blocks.map((block) => lines(block).join("\n")).filter(Boolean).join("\n\n");
}
