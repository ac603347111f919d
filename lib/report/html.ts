import { type Block, numericColumns, renderText, type TableBlock, type Text } from "./blocks.ts";
import { plainText } from "../text/format.ts";

/** Safe as the text of an element or of a quoted attribute, in HTML and in SVG. */
export function escapeHtml(text: string): string {
  return plainText(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * Notebooks typeset what stands between two dollar signs, unless a tag comes between them. A flag
 * gets a tag too, by which a page keeps it on one line.
 */
function plain(text: string): string {
  return escapeHtml(text).replace(/\$|--[a-z][a-z-]{1,20}/g, "<span>$&</span>");
}

function inline(text: Text): string {
  return renderText(text, {
    plain,
    strong: (words) => `<strong>${plain(words)}</strong>`,
    code: (words) => `<code>${escapeHtml(words)}</code>`,
  });
}

/** `marks` gives each row a class, and may make its first cell a link. */
export function renderTable(
  block: TableBlock,
  marks: { tone: string; href?: string }[] = [],
): string {
  const numeric = numericColumns(block);
  const row = (cells: string[], tag: string, { tone, href }: Partial<typeof marks[0]> = {}) => {
    const inner = cells.map(plain).map((html, at) =>
      `<${tag} align="${numeric[at] ? "right" : "left"}">` +
      `${at === 0 && href ? `<a href="${escapeHtml(href)}">${html}</a>` : html}</${tag}>`
    );
    return `<tr${tone ? ` class="${tone}"` : ""}>${inner.join("")}</tr>`;
  };
  const head = block.header.some(Boolean) ? `<thead>${row(block.header, "th")}</thead>` : "";
  const body = block.rows.map((cells, at) => row(cells, "td", marks[at])).join("\n");
  // A wide table scrolls, and the keyboard must be able to scroll it.
  return `<div class="table" tabindex="0"><table>${head}<tbody>\n${body}\n</tbody></table></div>`;
}

function render(block: Block): string {
  switch (block.type) {
    case "heading":
      return `<h${block.level}>${plain(block.text)}</h${block.level}>`;
    case "headline":
      return `<p class="headline ${block.tone}"><strong>${plain(block.text)}</strong></p>`;
    case "paragraph":
      return `<p>${inline(block.text)}</p>`;
    case "list":
      return `<ul>${block.items.map((item) => `<li>${inline(item)}</li>`).join("\n")}</ul>`;
    case "code":
      return `<pre><code>${escapeHtml(block.text.trimEnd())}</code></pre>`;
    case "table":
      return renderTable(block);
    case "chart":
      return `<figure>${block.svg}</figure>`;
  }
}

/** A fragment with no script and no style, which takes the look of the page around it. */
export function toHtml(blocks: Block[]): string {
  return blocks.map(render).join("\n");
}
