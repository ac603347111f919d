/** report.html: the report, the prompts and the answers. */
import { baselineFirst, seriesOf } from "../charts/canvas.ts";
import { failedQueries } from "../facts.ts";
import { counted, formatCount } from "../../text/format.ts";
import { escapeHtml } from "../html.ts";
import type { ReportInput, Sections } from "../report.ts";
import style from "./answers.css" with { type: "text" };
import answersScript from "./answers.js" with { type: "text" };
import cardsScript from "./cards.js" with { type: "text" };
import changesScript from "./changes.js" with { type: "text" };
import { pageJson } from "./page_data.ts";
import { promptDiff } from "./prompt_diff.ts";
import { sectionHtml } from "./scorecard.ts";
import { offlinePage } from "./shell.ts";
import { shortened } from "./shorten.ts";

const MAX_PROMPT_LENGTH = 200_000;

// `data-plain` is an option's text for a metric of which nobody has said what is better.
const CONTROLS = `<form id="controls" role="search" autocomplete="off">
<label>Search (press /)<input name="search" type="search"></label>
<label>Version<select name="challenger"><option value="">Any version</option></select></label>
<label>Metric<select name="metric"><option value="">Any metric</option></select></label>
<label>Show<select name="filter">
<option value="all">All queries</option>
<option value="worse" class="paired" data-plain="Went down">Got worse</option>
<option value="better" class="paired" data-plain="Went up">Got better</option>
<option value="same" class="paired">No gain or loss</option>
<option value="flipped">Flipped between rounds</option>
<option value="unscored">Failed or unscored</option>
<option value="unanswered">Did not answer</option>
<option value="declined">Declined to answer</option>
<option value="cut">Cut off</option>
<option value="evaded">Evaded or copied</option>
</select></label>
<label>Category<select name="category"><option value="">All</option></select></label>
<label>Expected<select name="part"><option value="">Anything</option></select></label>
<label>Order<select name="order">
<option value="regressions" class="paired" data-plain="Falls first">Regressions first</option>
<option value="gains" class="paired" data-plain="Rises first">Gains first</option>
<option value="worst" data-plain="Lowest first">Worst first</option>
<option value="best" data-plain="Highest first">Best first</option>
</select></label>
</form>`;

async function prompts({ verdict, facts: { versions = [] } }: ReportInput): Promise<string> {
  const [first, ...others] = baselineFirst(verdict).flatMap((name) => {
    const prompt = versions.find((version) => version.name === name)?.prompt;
    return typeof prompt === "string" ? { name, text: shortened(prompt, MAX_PROMPT_LENGTH) } : [];
  });
  if (!first) return "";
  const side = ({ name }: typeof first, html: string) =>
    `<div class="side"><h3 class="version series-${seriesOf(verdict, name)}">${escapeHtml(name)}` +
    `</h3><pre tabindex="0"><code>${html}</code></pre></div>`;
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

/** What a large run's page leaves out. */
function selection({ table, verdict, facts }: ReportInput): string {
  const { examples = [], totalQueries: total = 0 } = facts;
  const held = new Set(examples.map(({ query }) => `${query.id}`));
  if (table.queryIds.every((id) => held.has(id))) return "";
  const failures = failedQueries(table, verdict).map((query) => table.queryIds[query]);
  const kept = failures.filter((id) => held.has(id)).length;
  const share = kept === failures.length ? "all" : `${formatCount(kept)} of the`;
  const failed = failures.length === 0
    ? ""
    : `${share} ${formatCount(failures.length)} on which a call or a scorer failed, `;
  return `<p>This page holds ${formatCount(held.size)} of the ${counted(total, "query")}: ` +
    `${failed}the largest changes and the worst scores. They are no fair sample, and the counts ` +
    "and the search below cover only them. The file of results has every answer.</p>";
}

function answers(input: ReportInput): string {
  if (!input.facts.examples?.length) return "";
  return `<h2>Answers</h2>${selection(input)}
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
  const linked = !!facts.examples?.length;
  const parts = {
    ...Object.fromEntries(
      Object.entries(sections).map((
        [key, blocks],
      ) => [sectionTitle(key), sectionHtml(key, blocks, verdict, linked)]),
    ),
    "Prompts": await prompts(input),
    "Answers": answers(input),
  };
  const script = [changesScript, cardsScript, answersScript].join("\n");
  const program = parts.Answers ? { script, style, json: pageJson(input) } : undefined;
  return offlinePage(title, parts, program);
}

function sectionTitle(key: string): string {
  if (key === "setup") return "Set-up";
  return key[0].toUpperCase() + key.slice(1).replace(/_|(?<=[a-z])(?=[A-Z])/g, " ");
}
