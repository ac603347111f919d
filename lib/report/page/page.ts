/** report.html: the report, the prompts and the answers. */
import { baselineFirst, seriesOf } from "../charts/canvas.ts";
import { failedQueries } from "../facts.ts";
import { counted, formatCount } from "../../text/format.ts";
import { escapeHtml } from "../html.ts";
import type { ReportInput, Sections } from "../report.ts";
import style from "./answers.css" with { type: "text" };
import answersScript from "./answers.js" with { type: "text" };
import cardsScript from "./cards.js" with { type: "text" };
import { pageJson } from "./page_data.ts";
import { sidesHtml } from "./pieces.ts";
import { sectionHtml } from "./scorecard.ts";
import { offlinePage } from "./shell.ts";
import { shortened } from "./shorten.ts";

const MAX_PROMPT_LENGTH = 200_000;

/** answers.js fills in the options. */
const CONTROLS = `<form id="controls" class="muted" role="search" autocomplete="off">
<label>Search (press /)<input name="search" type="search"></label>
<label>Version<select name="challenger"></select></label>
<label>Metric<select name="metric"></select></label>
<label>Show<select name="filter"></select></label>
<label>Category<select name="category"></select></label>
<label>Subset<select name="part"></select></label>
<label>Order<select name="order"></select></label>
</form>`;

function prompts({ verdict, facts: { versions = [] } }: ReportInput): string {
  const [first, ...others] = baselineFirst(verdict).flatMap((title) => {
    const prompt = versions.find(({ name }) => name === title)?.prompt;
    if (typeof prompt !== "string") return [];
    return { title, text: shortened(prompt, MAX_PROMPT_LENGTH), series: seriesOf(verdict, title) };
  });
  if (!first) return "";
  const changed = others.filter(({ text }) => text !== first.text);
  const pairs = changed.length > 0 ? changed.map((other) => [first, other]) : [[first]];
  const same = others.filter((other) => !changed.includes(other))
    .map(({ title }) => `<p>${escapeHtml(`${title} has the same prompt as ${first.title}.`)}</p>`);
  return ["<h2>Prompts</h2>", ...pairs.map((pair) => sidesHtml(pair, "prompts")), ...same]
    .join("\n");
}

/** A paragraph that says which queries a large run's page leaves out. */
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
<p id="count" class="muted" role="status"></p>
<div id="queries"></div>
<button id="more" type="button" hidden>Show more</button>`;
}

export function toPage(title: string, sections: Sections, input: ReportInput): Iterable<string> {
  const hasAnswers = Boolean(input.facts.examples?.length);
  // The "worst" section is left out, as the page's list of answers starts with those queries.
  const shown = Object.entries(sections).filter(([key]) => key !== "worst")
    .map(([key, blocks]) => [key, sectionHtml(key, blocks, input.verdict, hasAnswers)]);
  const parts = { ...Object.fromEntries(shown), prompts: prompts(input), answers: answers(input) };
  const program = { script: cardsScript + answersScript, style, json: pageJson(input) };
  return offlinePage(title, parts, hasAnswers ? program : {});
}
