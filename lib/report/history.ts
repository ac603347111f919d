/** The result of `history`, and its report. */
import { type InputPart, mainText } from "../experiment/input.ts";
import type { TriedVersion, Try } from "../store/tries.ts";
import {
  counted,
  formatCount,
  formatInterval,
  formatUsd,
  listed,
  oneLine,
  signed,
  truncate,
  UNKNOWN,
} from "../text/format.ts";
import { type Block, heading, list, paragraph, table, type Text } from "./blocks.ts";
import { escapeHtml, toHtml } from "./html.ts";
import { clamped, summaryFormat } from "./metric_format.ts";
import { inputHtml, sidesHtml } from "./page/pieces.ts";
import { offlinePage } from "./page/shell.ts";

/** A query that an edit took from wrong to right, or back. Each pair is before, then after. */
export interface Flip {
  id: string;
  question: string | null;
  input: InputPart[];
  answers: (string | null)[];
  /** The metric that moved, or `answering`. */
  metric: string;
  scores: number[];
}

export interface Flips {
  /** The unedited queries that both sides answered. Where labels decide, only those labelled. */
  compared: number;
  fixed: Flip[];
  broke: Flip[];
}

/** A version compared with the most similar one among its baseline and earlier tries. */
export interface Edit extends Flips {
  version: TriedVersion;
  from: { try: number; version: TriedVersion };
  /** A short description of the edit; empty if nothing differs. */
  edit: string;
}

/** A try, with the edit of the challenger that its verdict is about. */
export interface HistoryStep extends Omit<Try, "comparisonIds" | "queries">, Edit {
  queries: number;
  /** The number of queries that no earlier try of the series had. */
  newQueries: number;
  otherEdits: Edit[];
}

export interface History {
  name: string;
  /** The path of the history's HTML page. */
  page: string;
  tries: HistoryStep[];
}

const FLIPS_ON_THE_PAGE = 100;

/** Whether a try's verdict rests on people's labels. */
export function isByLabels({ labelsOf, metric }: Pick<Try, "labelsOf" | "metric">): boolean {
  return labelsOf !== undefined || metric.method === "label";
}

function outcomeOf({ outcome, recommended, bet, versions: [baseline] }: HistoryStep): string {
  if (recommended === null) return bet && bet !== baseline.name ? `bet on ${bet}` : outcome;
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
  const rows = tries.flatMap((step) => {
    const { number, metric, paid, versions: [baseline, ...challengers] } = step;
    const format = summaryFormat(metric.name);
    const basis = [isMixed && metric.name, isByLabels(step) && "your labels"].filter(Boolean);
    return challengers.map((version, at) => [
      [number, challengers.length > 1 && version.name, basis[0] && `(${basis.join(", ")})`]
        .filter(Boolean).join(" "),
      ...[version.baselineMean ?? baseline.mean, version.mean].map(format),
      signed(version.difference, format),
      formatInterval(version.interval, (end) => signed(clamped(metric, end!), format)),
      checksOf(version),
      ...at === 0 ? [outcomeOf(step), paid === null ? "unknown" : formatUsd(paid)] : ["", ""],
    ]);
  });
  const figures = ["Baseline", "Challenger", "Difference", "Interval"];
  return table(["Try", ...figures, "Checks", "Outcome", "Paid"], rows);
}

function firstWords({ id, input }: Flip): string {
  return oneLine(truncate(mainText(input) ?? id, 50));
}

/** Such as "fixed 3". The metrics that moved are named, unless only the deciding metric did. */
function flipsPhrase(verb: string, flips: Flip[], { metric }: HistoryStep): string {
  if (flips.length === 0) return `${verb} none`;
  const more = flips.length > 1 ? " and others" : "";
  const moved = [...new Set(flips.map((flip) => flip.metric))];
  const on = moved.join() === metric.name ? "" : ` on ${listed(moved)}`;
  return `${verb} ${formatCount(flips.length)}${on} ("${firstWords(flips[0])}"${more})`;
}

function editSentence(step: HistoryStep, found: Edit): string {
  const { version, from, edit, compared, fixed, broke } = found;
  const isNamesake = from.version.name === version.name;
  const source = from.try === step.number
    ? "its baseline"
    : `${isNamesake ? "" : `${from.version.name} of `}try ${from.try}`;
  if (!edit) return `${version.name} is the same as ${isNamesake ? "in " : ""}${source}.`;
  const change = `${version.name} against ${source}: ${edit}.`;
  const kind = isByLabels(step) ? "labelled query" : "unchanged query";
  if (compared === 0) return `${change} They share no ${kind}.`;
  const subject = compared < step.queries ? `On ${counted(compared, kind)} it` : "It";
  const effects = [flipsPhrase("fixed", fixed, step), flipsPhrase("broke", broke, step)];
  return `${change} ${subject} ${effects.join(" and ")}.`;
}

function stepSentences(step: HistoryStep, at: number): Text {
  const { number, queries, newQueries, otherEdits } = step;
  const news = at === 0 || newQueries === 0 ? "" : `, ${formatCount(newQueries)} of them new`;
  const edits = [step, ...otherEdits].map((edit) => editSentence(step, edit)).join(" ");
  return [{ strong: `Try ${number}` }, `, on ${counted(queries, "query")}${news}. ${edits}`];
}

function title({ name, tries }: History): string {
  const metrics = new Set(tries.map(({ metric }) => metric.name));
  return `History of ${name}: ${listed([...metrics])}`;
}

export function historyBlocks(history: History, chart?: Block | null): Block[] {
  const { tries } = history;
  return [heading(title(history)), triesTable(tries), chart ?? [], list(tries.map(stepSentences))]
    .flat();
}

function flipsHtml(verb: string, flips: Flip[]): string[] {
  if (flips.length === 0) return [];
  const shown = flips.slice(0, FLIPS_ON_THE_PAGE);
  const count = paragraph(
    { strong: `${verb} ${counted(flips.length, "query")}` },
    shown.length < flips.length ? ` (the first ${shown.length} are shown)` : "",
  );
  return [toHtml([count]), ...shown.map(flipHtml)];
}

function flipHtml(flip: Flip): string {
  const { id, input, answers, metric, scores } = flip;
  const sides = ["Before", "After"].map((when, at) => (
    { title: `${when}: ${metric} ${summaryFormat(metric)(scores[at])}`, text: answers[at] }
  ));
  return `<details><summary>${escapeHtml(`${id}: ${firstWords(flip)}`)}</summary>` +
    `${inputHtml(input)}${sidesHtml(sides, "answers")}</details>`;
}

function editHtml(step: HistoryStep, edit: Edit): string[] {
  const { from, version } = edit;
  const prompts = [
    { title: `${from.version.name} of try ${from.try}`, text: from.version.prompt },
    { title: `${version.name} of try ${step.number}`, text: version.prompt },
  ];
  const differ = prompts.every(({ text }) => text) && prompts[0].text !== prompts[1].text;
  return [
    toHtml([paragraph(editSentence(step, edit))]),
    differ ? sidesHtml(prompts, "prompts") : "",
    ...flipsHtml("Broke", edit.broke),
    ...flipsHtml("Fixed", edit.fixed),
  ];
}

export function historyPage(history: History, chart: Block | null): Iterable<string> {
  const steps = history.tries.toReversed().flatMap((step) => [
    toHtml([heading(`Try ${step.number}, ${step.at.slice(0, 16).replace("T", " ")} UTC`, 3)]),
    ...[step, ...step.otherEdits].flatMap((edit) => editHtml(step, edit)),
  ]);
  return offlinePage(title(history), {
    progress: toHtml([...chart ? [chart] : [], triesTable(history.tries)]),
    edits: [toHtml([heading("Edits, the latest first")]), ...steps].join("\n"),
  });
}
