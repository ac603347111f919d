/** report.html: the report, the prompts and the answers. */
import { COLORS } from "../charts/canvas.ts";
import type { RunFacts } from "../facts.ts";
import { counted, formatCount, truncate } from "../../text/format.ts";
import { escapeHtml, toHtml } from "../html.ts";
import type { ReportInput, Sections } from "../report.ts";
import script from "./answers.js" with { type: "text" };
import { pageJson } from "./page_data.ts";
import { promptDiff } from "./prompt_diff.ts";
import { offlinePage } from "./shell.ts";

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

export async function toPage(
  title: string,
  sections: Sections,
  input: ReportInput,
): Promise<Iterable<string>> {
  const { verdict, facts } = input;
  const { examples = [] } = facts;
  const parts = {
    ...Object.fromEntries(
      Object.entries(sections).map(([key, blocks]) => [sectionTitle(key), toHtml(blocks)]),
    ),
    "Prompts": await prompts(facts),
    "Answers": answers(input),
  };
  const program = examples.length > 0 ? { script, json: pageJson(verdict, examples) } : undefined;
  return offlinePage(title, parts, program);
}

function sectionTitle(key: string): string {
  if (key === "setup") return "Set-up";
  return key[0].toUpperCase() + key.slice(1).replace(/_|(?<=[a-z])(?=[A-Z])/g, " ");
}
