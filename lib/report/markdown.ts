import { type Block, type Chart, numericColumns, renderText, type Text } from "./blocks.ts";
import { oneLine, plainText } from "../text/format.ts";

const WORD_JOINER = "\u2060";

/** Text that GitHub shows as it is: no markup, link, mention, emoji or formula. */
function escape(text: string): string {
  return oneLine(plainText(text))
    .replace(/[\\`*[\]>|~$&#]|<(?! )|(?<![\p{L}\d])_|_(?![\p{L}\d])|:(?=\/)|(?<=www)\./giu, "\\$&")
    // Mentions, references and emoji are found after parsing, so a backslash does not stop them.
    .replace(/@|#(?=\d)|\bGH-(?=\d)|:(?=[\w+-]{1,40}:)/gi, `$&${WORD_JOINER}`);
}

/** More backticks than any run of them in the text. */
function fenceFor(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  const pad = fence.length > 1 ? " " : "";
  return fence + pad + oneLine(plainText(text)) + pad + fence;
}

function line(text: Text): string {
  const strong = (words: string) => `**${escape(words).trim()}**`;
  return renderText(text, { plain: escape, strong, code: codeSpan }).trim()
    // At the start of a line, these would begin a list or a rule.
    .replace(/^[-+=]|(?<=^\d{1,9})[.)](?= |$)/, "\\$&");
}

function render(block: Block, chartFile: (chart: Chart) => string): string {
  switch (block.type) {
    case "heading":
      return `${"#".repeat(block.level)} ${line(block.text)}`;
    case "headline":
      return `### ${line(block.text)}`;
    case "paragraph":
      return line(block.text);
    case "list":
      return block.items.map((item) => `- ${line(item)}`).join("\n");
    case "code": {
      const fence = fenceFor(block.text, 3);
      return `${fence}${block.language}\n${plainText(block.text).trimEnd()}\n${fence}`;
    }
    case "table":
      return [
        block.header.map(escape),
        numericColumns(block).map((numeric) => numeric ? "--:" : "---"),
        ...block.rows.map((row) => row.map(escape)),
      ].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
    case "chart":
      return `![${escape(block.description)}](${chartFile(block)})`;
  }
}

/** GitHub's Markdown. A chart is a link to a file beside the text. */
export function toMarkdown(
  blocks: Block[],
  chartFile: (chart: Chart) => string = (chart) => `${chart.name}.svg`,
): string {
  return blocks.map((block) => render(block, chartFile)).join("\n\n") + "\n";
}
