/** The report of `calibrate`: how well a judge agrees with labels. */
import type { Agreement, Estimate } from "../scorers/agreement.ts";
import { type Block, heading, headline, paragraph, table } from "./blocks.ts";
import {
  counted,
  formatCount,
  formatInterval,
  formatPercent,
  formatScore,
  oneLine,
  truncate,
} from "../text/format.ts";

/** A gap between two rank correlations that is worth a warning. */
const NOTABLE_LENGTH_BIAS = 0.15;

/** What the labels 0 and 1 are called. */
type Words = [no: string, yes: string];

const WORDS = new Map<string, Words>([
  ["faithfulness", ["unfaithful", "faithful"]],
  ["correctness", ["wrong", "correct"]],
]);

function opening({ auc }: Agreement, [no, yes]: Words): Block[] {
  if (auc.value === null) {
    return [
      headline("Agreement cannot be measured", "warning"),
      paragraph(`It needs scored answers with both labels, ${yes} and ${no}.`),
    ];
  }
  const [low, high] = auc.interval ?? [0, 1];
  const meaning = paragraph(
    `Given one ${yes} and one ${no} answer, the judge scores the ${yes} one higher `,
    `${formatPercent(auc.value)} of the time, counting a tie as half. A coin would get 50%.`,
  );
  const figure = `AUC ${formatScore(auc.value)}`;
  if (low > 0.5) return [headline(`The judge does better than chance: ${figure}`), meaning];
  const finding = high < 0.5 ? "does worse than chance" : "is not shown to beat chance";
  return [headline(`The judge ${finding}: ${figure}`, "bad"), meaning];
}

function measures(agreement: Agreement, [, yes]: Words): Block[] {
  const { answers, unscored, faithful, threshold, confidence } = agreement;
  const row = (name: string, { value, interval }: Estimate, chance: number) => [
    name,
    formatScore(value),
    formatInterval(interval),
    formatScore(chance),
  ];
  return [
    table(["Measure", "Value", `${formatPercent(confidence)} interval`, "By chance"], [
      row("AUC", agreement.auc, 0.5),
      row("Balanced accuracy", agreement.balancedAccuracy, 0.5),
      row("Cohen's kappa", agreement.kappa, 0),
    ]),
    paragraph(
      `Of ${counted(answers - unscored, "scored answer")}, the labels call `,
      `${formatCount(faithful)} ${yes}. `,
      unscored > 0 ? `Left out for lack of a score: ${counted(unscored, "answer")}. ` : "",
      `Balanced accuracy and kappa read a score of ${
        threshold === 1 ? "1, and no less," : `${formatScore(threshold)} or more`
      } as ${yes}.`,
    ),
  ];
}

function lengthBias({ lengthBias: { judge, labels }, lengthBands }: Agreement): Block[] {
  if (judge === null || labels === null) return [];
  const finding = Math.abs(judge - labels) < NOTABLE_LENGTH_BIAS
    ? "The judge treats length much as the labels do."
    : `The judge favours ${judge > labels ? "long" : "short"} answers more than the labels do.`;
  return [
    heading("Bias toward length"),
    paragraph(
      `${finding} The rank correlation with an answer's length is ${formatScore(judge)} for its `,
      `scores and ${formatScore(labels)} for the labels.`,
    ),
    table(
      ["Characters", "Answers", "AUC"],
      lengthBands.map(({ minChars, maxChars, answers, auc }) => [
        formatInterval([minChars, maxChars], formatCount),
        formatCount(answers),
        formatScore(auc),
      ]),
    ),
  ];
}

function disagreements({ disagreements }: Agreement, words: Words): Block[] {
  if (disagreements.length === 0) return [];
  const short = (text = "") => oneLine(truncate(text, 60));
  return [
    heading("Worst disagreements"),
    table(
      ["Id", "Label", "Score", "Answer", "Judge's reason"],
      disagreements.map(({ id, label, score, answer, reason }) => [
        short(id),
        words[label],
        formatScore(score),
        short(answer),
        short(reason),
      ]),
    ),
  ];
}

export function calibrationBlocks(agreement: Agreement, metric = "faithfulness"): Block[] {
  const words = WORDS.get(metric) ?? ["low-rated", "high-rated"];
  return [opening, measures, lengthBias, disagreements].flatMap((section) =>
    section(agreement, words)
  );
}
