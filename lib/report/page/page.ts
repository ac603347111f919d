/** report.html: one file that loads nothing from anywhere. */
import { createHash } from "node:crypto";
import { COLORS } from "../charts/canvas.ts";
import type { RunFacts } from "../facts.ts";
import { counted, formatCount, truncate } from "../../text/format.ts";
import { escapeHtml, toHtml } from "../html.ts";
import type { ReportInput, Sections } from "../report.ts";
import script from "./answers.js" with { type: "text" };
import { pageJson } from "./page_data.ts";
import { promptDiff } from "./prompt_diff.ts";
import baseStyle from "./style.css" with { type: "text" };

const MAX_PROMPT_LENGTH = 200_000;

const CONTROLS = `<form id="controls" role="search">
<label>Search (press /)<input name="search" type="search" autocomplete="off"></label>
<label>Show<select name="filter">
<option value="all">All queries</option>
<option value="worse" class="paired">Got worse</option>
<option value="better" class="paired">Got better</option>
<option value="same" class="paired">Unchanged</option>
<option value="flipped">Flipped between rounds</option>
<option value="unscored">Failed or unscored</option>
<option value="declined">Declined to answer</option>
<option value="cut">Cut off</option>
</select></label>
<label>Category<select name="category"><option value="">All</option></select></label>
<label>Challenger<select name="challenger"></select></label>
<label>Order<select name="order">
<option value="regressions" class="paired">Regressions first</option>
<option value="gains" class="paired">Gains first</option>
<option value="worst">Worst first</option>
</select></label>
</form>`;

async function prompts({ versions = [] }: RunFacts): Promise<string> {
  const [first, ...others] = versions.flatMap(({ name, prompt }, at) =>
    typeof prompt === "string" ? { name, at, text: truncate(prompt, MAX_PROMPT_LENGTH) } : []
  );
  if (!first) return "";
  const side = ({ name, at }: typeof first, html: string) =>
    `<div class="side"><h3 class="version series-${at % COLORS.length}">${escapeHtml(name)}</h3>` +
    `<pre tabindex="0"><code>${html}</code></pre></div>`;
  const changed = others.filter(({ text }) => text !== first.text);
  const pairs = await Promise.all(changed.map(async (other) => {
    const [before, after] = await promptDiff(first.text, other.text);
    return side(first, before) + side(other, after);
  }));
  if (pairs.length === 0) pairs.push(side(first, escapeHtml(first.text)));
  const same = others.filter((other) => !changed.includes(other))
    .map(({ name }) => `<p>${escapeHtml(`${name} has the same prompt as ${first.name}.`)}</p>`);
  return ["<h2>Prompts</h2>", ...pairs.map((pair) => `<div class="sides">${pair}</div>`), ...same]
    .join("\n");
}

function answers({ facts: { examples = [], totalQueries = 0 } }: ReportInput): string {
  if (examples.length === 0) return "";
  const selection = examples.length < totalQueries
    ? `<p>These are the most telling ${formatCount(examples.length)} of ` +
      `${counted(totalQueries, "query")}: the largest changes and the worst scores, and so not a ` +
      "fair sample.</p>"
    : "";
  return `<h2>Answers</h2>${selection}
${CONTROLS}
<p id="count" role="status"></p>
<noscript><p>Showing the answers needs JavaScript.</p></noscript>
<div id="queries"></div>
<button id="more" type="button" hidden>Show more</button>`;
}

function* answerScripts({ verdict, facts: { examples = [] } }: ReportInput): Iterable<string> {
  if (examples.length === 0) return;
  yield '<script id="data" type="application/json">';
  // With no "<" in it, no answer can close the element that holds it.
  for (const piece of pageJson(verdict, examples)) yield piece.replaceAll("<", "\\u003c");
  yield `</script>\n<script type="module">${script}</script>\n`;
}

/** Browsers hash an element's text after turning CRLF, as a Windows checkout has, into LF. */
function hashSource(source: string): string {
  const hash = createHash("sha256").update(source.replaceAll("\r\n", "\n")).digest("base64");
  return `'sha256-${hash}'`;
}

export async function toPage(
  title: string,
  sections: Sections,
  input: ReportInput,
): Promise<Iterable<string>> {
  const parts = Object.entries({
    "Verdict": toHtml(sections.verdict),
    "Scores": toHtml(sections.scores),
    "Rounds": toHtml(sections.rounds),
    "Categories": toHtml(sections.categories),
    "Tests": toHtml(sections.tests),
    "Set-up": toHtml(sections.setup),
    "Prompts": await prompts(input.facts),
    "Answers": answers(input),
  }).filter(([, html]) => html).map(([name, html]) => ({ name, html, id: name.toLowerCase() }));
  const style = baseStyle +
    COLORS.map((color, at) => `.series-${at} { --series: ${color}; }\n`).join("");
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; ` +
    `style-src ${hashSource(style)}; script-src ${hashSource(script)}`;
  const opening = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${style}</style>
</head>
<body>
<header><nav aria-label="Sections"><strong>promptab</strong>
${parts.map(({ id, name }) => `<a href="#${id}">${name}</a>`).join("\n")}
</nav></header>
<main>
<h1>${escapeHtml(title)}</h1>
${parts.map(({ id, html }) => `<section id="${id}">\n${html}\n</section>`).join("\n")}
</main>
`;
  return [[opening], answerScripts(input), ["</body>\n</html>\n"]].values().flatMap((part) => part);
}
