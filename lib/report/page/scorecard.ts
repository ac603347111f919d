/** The advice and the scorecard on the page: first of all, and each line a link to its answers. */
import type { Check, Verdict } from "../../stats/verdict.ts";
import { type Block, list, type TableBlock, type Text } from "../blocks.ts";
import { renderTable, toHtml } from "../html.ts";
import { scorecardLines } from "../wording/scorecard.ts";
import { measureOf } from "./measures.ts";

/** The findings that say what to do. The others say why. */
const ADVICE = ["What to do:", "Gate:"];

const TONES = { held: "good", open: "warning", broken: "bad" };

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

function isAdvice(item: Text): boolean {
  const [label] = [item].flat();
  return typeof label === "object" && "strong" in label && ADVICE.includes(label.strong);
}

/** One section of the report. Its scorecard has links if the page holds answers. */
export function sectionHtml(key: string, blocks: Block[], verdict: Verdict, linked: boolean) {
  const html = (block: Block) => {
    if (!isScorecard(block)) return toHtml([block]);
    const lines = scorecardLines(verdict, { all: key !== "verdict" }).map(({ check }) => ({
      tone: TONES[check.status],
      href: linked ? `#answers?${new URLSearchParams(viewOf(check, verdict))}` : undefined,
    }));
    return `<div class="scorecard">${renderTable(block, lines)}</div>`;
  };
  const [headline, findings, ...rest] = blocks;
  if (key !== "verdict" || findings.type !== "list") return blocks.map(html).join("\n");
  const [advice, reasons] = [true, false]
    .map((wanted) => toHtml([list(findings.items.filter((item) => isAdvice(item) === wanted))]));
  return [
    html(headline),
    `<div class="findings advice">${advice}</div>`,
    ...rest.filter(isScorecard).map(html),
    `<div class="findings">${reasons}</div>`,
    ...rest.filter((block) => !isScorecard(block)).map(html),
  ].join("\n");
}
