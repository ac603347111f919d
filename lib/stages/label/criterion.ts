/** What a person is asked about an answer, for each kind of metric. */
import type { Settings } from "../../experiment/settings.ts";
import type { Metric, Range } from "../../metrics.ts";

/** The metric of a verdict by people's choice between the answers. */
export const PREFERENCE = "preference";

export interface Choice {
  /** The key that gives it. */
  key: string;
  text: string;
  score: number;
}

export interface Criterion {
  metric: Metric & { range: Range };
  /** Labels are stored under this, and not under our wording, which may improve. */
  identity: unknown[];
  asks: string;
  choices: Choice[];
  /**
   * What a label is about, beside the query: an answer and the context that it was given, an answer
   * and the ground truth, an answer and both, or two answers.
   */
  weighs: "context" | "truth" | "both" | "pair";
}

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
    ["faithfulness", "correctness", PREFERENCE, ...Object.keys(scorers)].includes(metric);
}

/** None for what a person cannot score: a measurement, or a number with no bounds. */
export function criterionOf(metric: Metric, { scorers }: Settings): Criterion | undefined {
  const { name, range, method } = metric;
  if (!range || method === "measurement") return undefined;
  const of = (
    weighs: Criterion["weighs"],
    identity: unknown[],
    asks: string,
    choices: Choice[],
  ) => (
    { metric: { ...metric, range }, weighs, identity, asks, choices }
  );
  const { rubric, pairwise } = scorers?.[name] ?? {};
  if (pairwise) return of("pair", ["pair", pairwise], pairwise, SIDES);
  if (method === "pairwise" || (method === "label" && name === PREFERENCE && !rubric)) {
    return of("pair", ["pair"], "Which answer is better?", SIDES);
  }
  if (range[0] === 0 && range[1] === 1) {
    if (rubric) return of("both", ["rubric", rubric], rubric, [YES, NO, PARTLY]);
    // Under `--judge reference`, faithfulness is a match with the ground truth.
    if (name === "correctness" || (name === "faithfulness" && method === "match")) {
      return of("truth", ["correct"], "Is this answer correct?", [YES, NO]);
    }
    if (name === "faithfulness") {
      const asks = "Does the context support everything that this answer states?";
      return of("context", ["faithful"], asks, [YES, NO]);
    }
  }
  const asks = `What ${name} does this answer deserve, from ${range[0]} to ${range[1]}?`;
  return of("both", ["score", name, range], asks, stepsOver(range));
}

/** Each whole number where a digit can stand for it; otherwise five even steps. */
function stepsOver([low, high]: Range): Choice[] {
  const areDigits = [low, high].every((end) => /^\d$/.test(`${end}`));
  const count = areDigits ? high - low + 1 : 5;
  return Array.from({ length: count }, (_, at) => {
    const score = Number((low + at * (high - low) / (count - 1)).toPrecision(12));
    return { key: `${areDigits ? score : at + 1}`, text: `${score}`, score };
  });
}
