/** The top of the page: the advice, and the scorecard with each line linked to its answers. */
import type { Check, Verdict } from "../../stats/verdict.ts";
import { type Block, list, type TableBlock, type Text } from "../blocks.ts";
import { renderTable, toHtml } from "../html.ts";
import { mainComparison } from "../main_comparison.ts";
import { isJudgeCorrected } from "../metric_format.ts";
import { scorecardLines } from "../wording/scorecard.ts";
import { measureOf } from "./measures.ts";

/** The findings shown before the scorecard, and those right after it. The rest come last. */
const ADVICE = ["What to do:", "Gate:"];
const QUERIES = ["Queries:", "Must pass:"];

function toneOf({ status, cause, gain }: Check): string {
  if (status !== "held") return status === "open" ? "warning" : "bad";
  return gain || cause === null || cause === "negligible" ? "good" : "neutral";
}

/** The settings of the page's controls that show the answers behind a check. */
export function viewOf(check: Check, verdict: Verdict): Record<string, string> {
  const { kind, part, version, value, cause, gain } = check;
  const rows: Partial<Record<Check["kind"], object | false>> = {
    category: { category: part },
    class: { part: `class: ${part}` },
    metric: part !== null && { part },
    must_pass: { part: "must_pass" },
  };
  const view = { challenger: version, metric: measureOf(check, verdict), ...rows[kind] };
  if (cause === "missing_scores") return { ...view, filter: "unscored" };
  if (cause === "cut_off") return { ...view, filter: "cut" };
  if (cause === "one_word") return { ...view, metric: "output_chars", order: "worst" };
  if (kind === "answering" && !gain && (value ?? 1) < 1) return { ...view, filter: "unanswered" };
  if (verdict.design === "split" || kind === "latency" || cause?.startsWith("at_")) {
    return { ...view, order: "worst" };
  }
  if (gain) return { ...view, filter: "better", order: "gains" };
  return cause === "worse" && kind !== "must_pass" ? { ...view, filter: "worse" } : view;
}

function isScorecard(block: Block): block is TableBlock {
  return block.type === "table" && block.header[0] === "Check";
}

function titleOf(item: Text): string {
  const [label] = [item].flat();
  return typeof label === "object" && "strong" in label ? label.strong : "";
}

function linkTo(view: Record<string, string>): string {
  return `#answers?${new URLSearchParams(view)}`;
}

/** Links to the queries that the verdict counts as worse, and as better. */
function changeLinks(verdict: Verdict): string {
  const { version: challenger, changes: [changes] } = mainComparison(verdict);
  const metric = verdict.metric + (isJudgeCorrected(verdict) ? "_label" : "");
  const links = (["worse", "better"] as const).filter((way) => changes?.[way]).map((filter) => {
    const href = linkTo({
      challenger,
      metric,
      filter,
      ...filter === "better" && { order: "gains" },
    });
    return `<a href="${href.replaceAll("&", "&amp;")}">Read those that got ${filter}</a>`;
  });
  return links.length > 0 ? `<p class="links">${links.join(" · ")}</p>` : "";
}

/** One section of the report. It has links if the page holds answers. */
export function sectionHtml(key: string, blocks: Block[], verdict: Verdict, linked: boolean) {
  const html = (block: Block) => {
    if (!isScorecard(block)) return toHtml([block]);
    const lines = scorecardLines(verdict, { all: key !== "verdict" }).map(({ check }) => ({
      tone: toneOf(check),
      href: linked ? linkTo(viewOf(check, verdict)) : undefined,
    }));
    return `<div class="scorecard">${renderTable(block, lines)}</div>`;
  };
  const [headline, findings, ...rest] = blocks;
  if (key !== "verdict" || findings.type !== "list") return blocks.map(html).join("\n");
  const { advice, queries, reasons } = Object.groupBy(findings.items, (item) => {
    const title = titleOf(item);
    return ADVICE.includes(title) ? "advice" : QUERIES.includes(title) ? "queries" : "reasons";
  });
  const box = (classes: string, items?: Text[], more = "") =>
    items ? `<div class="${classes}">${toHtml([list(items)])}${more}</div>` : "";
  return [
    html(headline),
    box("findings advice", advice),
    ...rest.filter(isScorecard).map(html),
    box("findings", queries, linked ? changeLinks(verdict) : ""),
    box("findings", reasons),
    ...rest.filter((block) => !isScorecard(block)).map(html),
  ].join("\n");
}
