/** How often the advice is to switch, on made-up changes whose worth is known. */
import { scoreMetric } from "../metrics.ts";
import type { Row } from "../records.ts";
import { decide, type DecideOptions } from "../stages/analyze/decide.ts";
import { normal, type Random, seededRandom } from "../stats/random.ts";
import { stopEarly } from "./early_stop.ts";

type Cells = Partial<Row>;

/** Draws one query: the baseline's cells, then the challenger's. */
type Draw = (random: Random, query: number) => [Cells, Cells];

/** The share of runs may be at most, or must be at least, this. */
export type Target = { atMost: number } | { atLeast: number };

export interface Change {
  name: string;
  queries: number;
  draw: Draw;
  target: Target;
  /** The same for `bet`. Default: `target`. */
  betTarget?: Target;
  /** With a gate, a run counts when it passes. */
  options?: DecideOptions;
  earlyStop?: boolean;
}

interface Traits {
  /** The share of queries that it refuses at random. */
  refuses?: number;
  moreFaithful?: boolean;
  losesCorrectness?: number;
  refusesUnanswerable?: boolean;
  unlabelled?: boolean;
}

/**
 * Four queries in five are answerable, and the baseline gets 60% of those right. For a fifth of
 * the queries, the challenger's answer is drawn anew.
 */
function questions(traits: Traits): Draw {
  const { refuses = 0, moreFaithful, losesCorrectness = 0, refusesUnanswerable } = traits;
  return (random) => {
    const answerable = Number(random() < 0.8);
    const answer = () => ({
      faithfulness: Math.min(1, Math.max(0, 0.6 + 0.25 * normal(random))),
      correctness: Number(answerable === 1 && random() < 0.6),
      cost: 1 + 0.2 * random(),
    });
    const before = { ...answer(), answerable, abstained: 0 };
    const after = { ...before, ...random() < 0.2 && answer() };
    if (moreFaithful) after.faithfulness += (1 - after.faithfulness) * 0.62;
    if (random() < losesCorrectness / 0.6) after.correctness = 0;
    if (random() < refuses || (refusesUnanswerable && !answerable)) {
      Object.assign(after, {
        faithfulness: 1,
        correctness: 1 - answerable,
        abstained: 1,
        cost: 0.8,
      });
    }
    const shown = ({ correctness, answerable, ...cells }: Cells) =>
      traits.unlabelled ? cells : { ...cells, correctness, answerable };
    return [shown(before), shown(after)];
  };
}

/** `draw`, with further cells for the baseline (side 0) and the challenger. */
function adding(draw: Draw, more: (side: number, query: number, random: Random) => Cells): Draw {
  return (random, query) =>
    draw(random, query).map((cells, side) => ({ ...cells, ...more(side, query, random) })) as never;
}

const inCategories = (draw: Draw) => adding(draw, (_, query) => ({ category: `c${query % 10}` }));

/** One query in 20 is fraud. The challenger raises fewer false alarms, and finds `recall` of it. */
function classifier(recall: number): Draw {
  return (random, query) => {
    const expected = query % 20 === 0 ? "fraud" : "fine";
    return (expected === "fraud" ? [0.95, recall] : [0.8, 0.97]).map((chance) => {
      const given = (random() < chance) === (expected === "fraud") ? "fraud" : "fine";
      const correctness = Number(given === expected);
      return { correctness, correctness_expected: expected, correctness_given: given };
    }) as never;
  };
}

function cheaperModel(validJson: number, slowShare: number): Draw {
  return adding(questions({}), (side, _, random) => ({
    cost: side ? 0.3 : 1,
    valid_json: Number(random() < (side ? validJson : 0.99)),
    latency_sec: Math.exp(0.3 * normal(random)) * (side && random() < slowShare ? 9 : 1),
  }));
}

const harm = (name: string, queries: number, draw: Draw, atMost: number): Change => (
  { name, queries, draw, target: { atMost } }
);
const good = (name: string, queries: number, draw: Draw, atLeast: number): Change => (
  { name, queries, draw, target: { atLeast } }
);
const faithful = (traits?: Traits) => questions({ moreFaithful: true, ...traits });

/** On 60 queries such a loss often looks like chance, so a bet is given 10 points more room. */
function lessCorrect(name: string, loss: number, atMost: number): Change {
  const change = harm(name, 60, faithful({ losesCorrectness: loss }), atMost);
  return { ...change, betTarget: { atMost: atMost + 0.1 } };
}

export const CHANGES: Change[] = [
  harm("refuses 10% at random", 120, questions({ refuses: 0.1 }), 0.03),
  harm("the same, with no ground truth", 120, questions({ refuses: 0.1, unlabelled: true }), 0.03),
  harm("refuses 20%", 60, questions({ refuses: 0.2 }), 0.03),
  harm("refuses 30%", 60, questions({ refuses: 0.3 }), 0.03),
  lessCorrect("is more faithful, and loses 0.10 of correctness", 0.1, 0.3),
  lessCorrect("the same, losing 0.15", 0.15, 0.15),
  {
    ...harm("the same, stopping early", 400, faithful({ losesCorrectness: 0.15 }), 0.05),
    earlyStop: true,
  },
  harm(
    "is more faithful, but fails in one category of ten",
    200,
    adding(inCategories(faithful()), (side, q) => side && q % 10 === 0 ? { faithfulness: 0 } : {}),
    0.03,
  ),
  harm("is right more often, but finds 27% of a rare class", 300, classifier(0.27), 0.15),
  harm("is cheaper, with 75% valid JSON", 200, cheaperModel(0.75, 0), 0.03),
  harm(
    "is cheaper, but a tenth of its answers take 9 times as long",
    200,
    cheaperModel(0.99, 0.1),
    0.03,
  ),
  good("is more faithful, and as correct", 60, faithful(), 0.85),
  good("the same, and refuses the unanswerable", 60, faithful({ refusesUnanswerable: true }), 0.85),
  good("the same, in ten categories", 200, inCategories(faithful()), 0.85),
  good("is right more often, and finds a rare class as often", 300, classifier(0.95), 0.85),
  good("is cheaper, and otherwise the same", 200, cheaperModel(0.99, 0), 0.75),
  {
    ...good(
      "is the same prompt: passes `not-worse`",
      80,
      inCategories(cheaperModel(0.99, 0)),
      0.95,
    ),
    options: { require: "not-worse" },
  },
];

/** The shares of `runs` experiments in which the challenger is recommended, and is the bet. */
export function sharesChosen(change: Change, runs: number): Record<"recommended" | "bet", number> {
  const { queries, draw, options, earlyStop } = change;
  const random = seededRandom(1);
  const metrics = ["faithfulness", "correctness"].map((name) => scoreMetric(name, "column"));
  const verdicts = Array.from({ length: runs }, () => {
    const drawn = Array.from({ length: queries }, (_, query) => rowsOf(query, draw(random, query)));
    return earlyStop ? stopEarly(drawn, { metrics }).verdict : decide(drawn.flat(), options);
  });
  const shareAs = (field: "recommended" | "bet") =>
    verdicts.filter((verdict) => verdict.gate?.passed ?? verdict[field] === "v2").length / runs;
  return { recommended: shareAs("recommended"), bet: shareAs("bet") };
}

export function rowsOf(query: number, versions: Cells[]): Row[] {
  return versions.map((cells, at) => ({ query_id: `${query}`, version: `v${at + 1}`, ...cells }));
}

export function shareOf(runs: number, happens: () => boolean): number {
  return Array.from({ length: runs }, happens).filter(Boolean).length / runs;
}

export function meets(share: number, target: Target): boolean {
  return "atMost" in target ? share <= target.atMost : share >= target.atLeast;
}
