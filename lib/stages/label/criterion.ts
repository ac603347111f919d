/** What a person is asked about an answer, for each kind of metric. */
import { BETTER } from "../../experiment/criteria.ts";
import type { Settings } from "../../experiment/settings.ts";
import type { Metric, Range } from "../../metrics.ts";

/** The metric of a verdict by people's choice between the answers. */
export const PREFERENCE = "preference";

export interface Choice {
  /** The keyboard key that picks this choice. */
  key: string;
  text: string;
  score: number;
}

export interface Criterion {
  metric: Metric & { range: Range };
  /** Labels are stored under this and the user's words, so that `asks` can be reworded. */
  kind: unknown[];
  /** The user's words, which are a template to fill for each query. */
  template?: string;
  /** The question, where the user gave no words. */
  asks?: string;
  choices: Choice[];
  /**
   * What a label is about, beside the query: an answer with the context that it was given, with
   * the ground truth or with both; or a pair of answers.
   */
  about: "context" | "truth" | "both" | "pair";
}

export const SKIP = "skip";

const YES = { key: "y", text: "yes", score: 1 };
const NO = { key: "n", text: "no", score: 0 };
const PARTLY = { key: "p", text: "partly", score: 0.5 };
const SIDES = [
  { key: "a", text: "A", score: 1 },
  { key: "b", text: "B", score: 0 },
  { key: "t", text: "tie", score: 0.5 },
];

/** Whether labels alone could give the deciding metric. Any other name must be a column's. */
export function canBeUnscored({ metric, scorers = {} }: Settings): boolean {
  return !metric ||
    ["faithfulness", "correctness", PREFERENCE, BETTER, ...Object.keys(scorers)].includes(metric);
}

/** `undefined` for a metric that a person cannot score: a measurement, or an unbounded one. */
export function criterionOf(metric: Metric, settings: Settings): Criterion | undefined {
  const { range, method } = metric;
  if (!range || method === "measurement") return undefined;
  return { ...questionFor(metric, range, settings), metric: { ...metric, range } };
}

function questionFor(
  { name, method }: Metric,
  range: Range,
  { scorers, criterion }: Settings,
): Omit<Criterion, "metric"> {
  const { rubric, pairwise } = scorers?.[name] ?? {};
  const isChoice = method === "label" && [PREFERENCE, BETTER].includes(name) && !rubric;
  if (pairwise || method === "pairwise" || isChoice) {
    const asks = "Which answer is better?";
    return { about: "pair", kind: ["pair"], template: pairwise ?? criterion, asks, choices: SIDES };
  }
  if (range[0] === 0 && range[1] === 1) {
    if (rubric) {
      return { about: "both", kind: ["rubric"], template: rubric, choices: [YES, NO, PARTLY] };
    }
    // Under `--judge reference`, faithfulness is a match with the ground truth.
    if (name === "correctness" || (name === "faithfulness" && method === "match")) {
      const asks = "Is this answer correct?";
      return { about: "truth", kind: ["correct"], asks, choices: [YES, NO] };
    }
    if (name === "faithfulness") {
      const asks = "Does the context support everything that this answer states?";
      return { about: "context", kind: ["faithful"], asks, choices: [YES, NO] };
    }
  }
  const asks = `What ${name} does this answer deserve, from ${range[0]} to ${range[1]}?`;
  return { about: "both", kind: ["score", name, range], asks, choices: stepsOver(range) };
}

/** A label as the page and the sheet show it. */
export function wordFor({ choices }: Criterion, score: number | null): string {
  if (score === null) return SKIP;
  return choices.find((choice) => choice.score === score)?.text ?? `${score}`;
}

/** One choice for each whole number if both ends are digits; otherwise five even steps. */
function stepsOver([low, high]: Range): Choice[] {
  const areDigits = [low, high].every((end) => /^\d$/.test(`${end}`));
  const count = areDigits ? high - low + 1 : 5;
  return Array.from({ length: count }, (_, at) => {
    const score = Number((low + at * (high - low) / (count - 1)).toPrecision(12));
    return { key: `${areDigits ? score : at + 1}`, text: `${score}`, score };
  });
}
