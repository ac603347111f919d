/** The verdict on one screen. */
import type { Verdict } from "../stats/verdict.ts";
import { type Block, list, paragraph, tableOfKnown, type Text } from "./blocks.ts";
import type { RunFacts } from "./facts.ts";
import { counted, formatCount, formatP, formatUsd, listed, signed } from "../text/format.ts";
import {
  differenceInterval,
  floorPhrase,
  intervalName,
  isJudgeCorrected,
  labelOf,
  metricFormat,
} from "./metric_format.ts";
import { whatToDo } from "./wording/advice.ts";
import { caveats } from "./wording/caveats.ts";
import { changesSentence } from "./wording/changes.ts";
import { mustPassSentence } from "./wording/checks.ts";
import { atWhatCost, howFast } from "./wording/expense.ts";
import { gateSentence } from "./wording/gate.ts";
import {
  howMuch,
  howSure,
  rankingSentence,
  restsOn,
  sampleRatioSentence,
  uncheckedTieBreak,
  verdictHeadline,
} from "./wording/outcome.ts";
import { scorecard } from "./wording/scorecard.ts";

/** The first screen shows only this many notes. Whatever could change the advice is a check. */
const MOST_NOTES = 3;

function findings(verdict: Verdict, facts: RunFacts, labelling: string): Text[] {
  const { gate, sampleRatio } = verdict;
  const entries: [string, string | false | null | undefined][] = [
    ["The split", sampleRatio?.mismatch && sampleRatioSentence(verdict)],
    ["How much", howMuch(verdict)],
    ["How sure", howSure(verdict)],
    ["Queries", changesSentence(verdict, facts)],
    ["Must pass", mustPassSentence(verdict)],
    ["Ranking", rankingSentence(verdict)],
    ["Cost", atWhatCost(verdict)],
    ["Speed", howFast(verdict)],
    ["What to do", whatToDo(verdict, labelling)],
    ["Gate", gate && gateSentence(gate, verdict)],
  ];
  return entries.flatMap(([label, text]) => text ? [[{ strong: `${label}:` }, ` ${text}`]] : []);
}

function standings(verdict: Verdict): Block {
  const format = metricFormat(verdict);
  const figures = isJudgeCorrected(verdict)
    ? ["By the judge", "Difference with labels"]
    : [labelOf(verdict.metric), "Difference"];
  const header = ["Version", ...figures, intervalName(verdict), "p", "Per 1,000 requests"];
  const rows = verdict.order.map((name) => {
    const { mean, costPer1000 } = verdict.versions[name];
    const found = verdict.comparisons.find(({ version }) => version === name);
    return [
      found ? name : `${name} (baseline)`,
      format(mean),
      ...found
        ? [
          signed(found.difference, format),
          differenceInterval(verdict, found.interval),
          formatP(found.p),
        ]
        : ["", "", ""],
      formatUsd(costPer1000),
    ];
  });
  return tableOfKnown(header, rows);
}

/** What the verdict is about: the queries, the models and the judge. */
function scope(verdict: Verdict, { versions = [], judge }: RunFacts): string {
  const rounds = Math.max(...verdict.order.map((name) => verdict.versions[name].rounds));
  const { noise } = verdict.versions[verdict.baseline];
  const models = [...new Set(versions.flatMap(({ model }) => model ?? []))];
  return [
    counted(verdict.queries, "query"),
    verdict.unit === "group"
      ? ` in ${counted(verdict.units, "group")}`
      : verdict.units < verdict.queries && ` (${formatCount(verdict.units)} distinct)`,
    verdict.design === "split"
      ? ", split between the versions"
      : verdict.order.some((name) => verdict.versions[name].absent > 0)
      ? ", compared in pairs"
      : ", put to every version",
    rounds > 1 && ` in ${rounds} rounds`,
    ".",
    verdict.tries.number > 1 &&
    ` This is try ${verdict.tries.number} on them, which widens the interval.`,
    models.length > 0 && ` Answered by ${listed(models)}.`,
    judge && ` Scored by ${judge.description}.`,
    judge?.model && ` The judge's model is ${judge.model}.`,
    noise && ` Noise floor: ${floorPhrase(verdict, noise)}.`,
  ].filter(Boolean).join("");
}

/** Adds a metric to the labelling command or library call. Of repeated flags, the last one wins. */
function forMetric(labelling: string, metric: string): string {
  const name = JSON.stringify(metric);
  return labelling.endsWith("()") ? `label({ metric: ${name} })` : `${labelling} --metric ${name}`;
}

/** `allNotes` is for the long report. An app's error may hold a secret, so CI posts none. */
export function summaryBlocks(
  { verdict, facts = { name: "" } }: { verdict: Verdict; facts?: RunFacts },
  { allNotes = false, quoteErrors = true } = {},
): Block[] {
  const notes = caveats(verdict, facts, quoteErrors);
  const shown = allNotes ? notes : notes.slice(0, MOST_NOTES);
  const more = shown.length < notes.length
    ? ` (the report has ${notes.length - shown.length} more)`
    : "";
  const labelling = facts.labelCommand ?? "promptab label --out FOLDER";
  const basis = restsOn(verdict);
  const other = uncheckedTieBreak(verdict);
  const toCheck = (verdict.labels?.used && !other) || !facts.labelCommand
    ? []
    : [" To check it: ", { code: other ? forMetric(labelling, other) : labelling }];
  return [
    verdictHeadline(verdict),
    list(findings(verdict, facts, labelling)),
    ...scorecard(verdict),
    standings(verdict),
    paragraph(scope(verdict, facts)),
    ...notes.length > 0 ? [paragraph({ strong: "Keep in mind" }, more), list(shown)] : [],
    ...basis ? [paragraph(basis, ...toCheck)] : [],
  ];
}
