/** What every page shares: one file, with its style and its script, that loads nothing. */
import { createHash } from "node:crypto";
import { COLORS } from "../charts/canvas.ts";
import { escapeHtml } from "../html.ts";
import piecesStyle from "./pieces.css" with { type: "text" };
import { piecesScript } from "./pieces.ts";
import printStyle from "./print.css" with { type: "text" };
import baseStyle from "./style.css" with { type: "text" };
import verdictStyle from "./verdict.css" with { type: "text" };

/** A page's own script and style, and the chunks of the JSON that it reads from `#data`. */
export interface Program {
  script?: string;
  style?: string;
  json?: Iterable<string>;
  /** Whether the page may call the server that it came from. */
  isServed?: boolean;
}

/** Browsers hash an element's text after turning CRLF, as a Windows checkout has, into LF. */
function hashSource(source: string): string {
  const hash = createHash("sha256").update(source.replaceAll("\r\n", "\n")).digest("base64");
  return `'sha256-${hash}'`;
}

/** A whole page, in pieces. `body` is HTML. */
export function* wholePage(title: string, body: string, program: Program): Iterable<string> {
  const style = baseStyle + piecesStyle + verdictStyle + (program.style ?? "") + printStyle +
    COLORS.map((color, at) => `.series-${at} { --series: ${color}; }\n`).join("");
  const script = piecesScript() + (program.script ?? "");
  // The page's pictures and PDFs are blobs that its script makes.
  const policy = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data: blob:; " +
    `frame-src blob:; object-src blob:; style-src ${hashSource(style)}; ` +
    `script-src ${hashSource(script)}${program.isServed ? "; connect-src 'self'" : ""}`;
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript><p>Showing the prompts and the answers needs JavaScript.</p></noscript>
${body}
<script id="data" type="application/json">`;
  // Escaping "<" stops any text in the JSON from closing the script element.
  for (const piece of program.json ?? []) yield piece.replaceAll("<", "\\u003c");
  yield `</script>\n<script type="module">${script}</script>\n</body>\n</html>\n`;
}

/** A page of sections with links to them. `sections` holds HTML by its id, or "" for none. */
export function offlinePage(
  title: string,
  sections: Record<string, string>,
  program: Program = {},
): Iterable<string> {
  const ids = Object.keys(sections).filter((id) => sections[id]);
  const body = `<header><nav aria-label="Sections"><strong>promptab</strong>
${ids.map((id) => `<a href="#${id}">${id}</a>`).join("\n")}
</nav></header>
<main>
<h1>${escapeHtml(title)}</h1>
${ids.map((id) => `<section id="${id}" tabindex="-1">\n${sections[id]}\n</section>`).join("\n")}
</main>`;
  return wholePage(title, body, program);
}
