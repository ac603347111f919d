/** What `history` finds, and how it reads. */
import type { TriedVersion, Try } from "../store/tries.ts";
import {
  counted,
  formatCount,
  formatInterval,
  formatScore,
  formatUsd,
  listed,
  oneLine,
  signed,
  truncate,
  UNKNOWN,
} from "../text/format.ts";
import { type Block, heading, list, paragraph, table, type Text } from "./blocks.ts";
import { toHtml } from "./html.ts";
import { possible } from "./metric_format.ts";
import { promptDiff } from "./page/prompt_diff.ts";
import { offlinePage } from "./page/shell.ts";

/** A query that an edit took from wrong to right, or back. Each pair is before, then after. */
export interface Flip {
  id: string;
  question: string | null;
  answers: [string | null, string | null];
  /** The metric that moved, or `answering`. */
  metric: string;
  scores: [number, number];
}

/** A try, and the edit that it tested. */
export interface HistoryStep
  extends Omit<Try, "id" | "chances" | "checked" | "queries" | "scoresOf"> {
  queries: number;
  /** What its challenger was made from: the challenger of the try before, or its own baseline. */
  from: { try: number; version: TriedVersion };
  edit: string;
  fixed: Flip[];
  broke: Flip[];
}

export interface History {
  name: string;
  /** The path of its page. */
  page: string;
  tries: HistoryStep[];
}

const FLIPS_ON_THE_PAGE = 100;

function outcomeOf({ outcome, recommended, versions: [baseline] }: HistoryStep): string {
  if (recommended === null) return outcome;
  return `${outcome}: ${recommended === baseline.name ? "keep" : "switch to"} ${recommended}`;
}

function checksOf({ checks = [] }: TriedVersion): string {
  const withStatus = (status: string): string[] => {
    const names = checks.filter((check) => check.status === status).map(({ name }) => name);
    return names.length > 0 ? [`${truncate(listed(names), 40)} ${status}`] : [];
  };
  return ["broken", "open"].flatMap(withStatus).join("; ") ||
    (checks.length > 0 ? "held" : UNKNOWN);
}

function triesTable(tries: HistoryStep[]): Block {
  const isMixed = new Set(tries.map(({ metric }) => metric.name)).size > 1;
  const header = [
    "Try",
    "Baseline",
    "Challenger",
    "Difference",
    "Interval",
    "Checks",
    "Outcome",
    "Paid",
  ];
  return table(
    header,
    tries.flatMap((step) => {
      const [baseline, ...challengers] = step.versions;
      return challengers.map((version, at) => [
        `${step.number}${challengers.length === 1 ? "" : ` ${version.name}`}${
          isMixed ? ` (${step.metric.name})` : ""
        }`,
        formatScore(baseline.mean),
        formatScore(version.mean),
        signed(version.difference),
        formatInterval(version.interval, (end) => signed(possible(step.metric, end!))),
        checksOf(version),
        ...at === 0 ? [outcomeOf(step), formatUsd(step.paid)] : ["", ""],
      ]);
    }),
  );
}

function flipsPhrase(verb: string, flips: Flip[]): string {
  if (flips.length === 0) return `${verb} none`;
  const [{ id, question }] = flips;
  const first = oneLine(truncate(question ?? id, 50));
  return `${verb} ${formatCount(flips.length)} ("${first}"${
    flips.length > 1 ? " and others" : ""
  })`;
}

function editSentence({ number, from, edit, fixed, broke, queries }: HistoryStep): Text {
  const against = from.try === number ? "its baseline" : `try ${from.try}`;
  return [
    { strong: `Try ${number}` },
    `, on ${counted(queries, "query")}, against ${against}: ${edit || "no change"}. ` +
    `It ${flipsPhrase("fixed", fixed)} and ${flipsPhrase("broke", broke)}.`,
  ];
}

function title({ name, tries }: History): string {
  const metrics = new Set(tries.map(({ metric }) => metric.name));
  return `History of ${name}: ${listed([...metrics])}`;
}

export function historyBlocks(history: History, chart?: Block | null): Block[] {
  const { tries } = history;
  return [
    heading(title(history)),
    triesTable(tries),
    ...chart ? [chart] : [],
    list(tries.map(editSentence)),
  ];
}

function flipsBlocks(verb: string, flips: Flip[]): Block[] {
  if (flips.length === 0) return [];
  const short = (text: string | null): string => oneLine(truncate(text ?? UNKNOWN, 300));
  const shown = flips.slice(0, FLIPS_ON_THE_PAGE);
  return [
    paragraph(
      { strong: `${verb} ${counted(flips.length, "query")}` },
      shown.length < flips.length ? ` (the first ${shown.length} are shown)` : "",
    ),
    table(
      ["Id", "Question", "Before", "After", "Score"],
      shown.map(({ id, question, answers, metric, scores }) => [
        short(id),
        short(question),
        ...answers.map(short),
        `${metric} ${formatInterval(scores)}`,
      ]),
    ),
  ];
}

async function stepHtml(step: HistoryStep): Promise<string> {
  const [before, after] = [step.from.version.prompt, step.versions[1].prompt];
  const sides = before && after && before !== after ? await promptDiff(before, after) : [];
  return [
    toHtml([
      heading(`Try ${step.number}, ${step.at.slice(0, 16).replace("T", " ")} UTC`, 3),
      paragraph(...editSentence(step)),
    ]),
    `<div class="sides">${
      sides.map((html) => `<div class="side"><pre tabindex="0"><code>${html}</code></pre></div>`)
        .join("")
    }</div>`,
    toHtml([...flipsBlocks("Broke", step.broke), ...flipsBlocks("Fixed", step.fixed)]),
  ].join("\n");
}

export async function historyPage(
  history: History,
  chart: Block | null,
): Promise<Iterable<string>> {
  const steps = await Promise.all(history.tries.toReversed().map(stepHtml));
  return offlinePage(title(history), {
    Progress: toHtml([...chart ? [chart] : [], triesTable(history.tries)]),
    Edits: [toHtml([heading("Edits, the latest first")]), ...steps].join("\n"),
  });
}
