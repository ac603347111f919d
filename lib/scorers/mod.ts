import type { Query } from "../records.ts";
import { correctnessFor } from "./correctness/correctness.ts";
import { faithfulnessBy } from "./faithfulness.ts";
import { rubricScore } from "./judges/llm.ts";
import { pairwiseScore } from "./judges/pairwise.ts";
import type { Sample, Scorer } from "./scorer.ts";
import { functionScore, type ScorerFunction } from "./user_function.ts";

export type { ScorerFunction };

/** A metric of the user's own. */
export type NamedScorer =
  | { rubric: string }
  | { pairwise: string }
  | { function: ScorerFunction; range?: [number, number] | null; lowerIsBetter?: boolean };

/** Which metrics an experiment has. */
export interface ScorerOptions {
  /** How faithfulness is scored; `null` for none. */
  judge: "llm" | "claims" | "lexical" | "reference" | null;
  /** How correctness is scored; `null` for none. */
  match: "auto" | "keywords" | "exact" | "rouge" | "json" | null;
  /** Further phrases that count as a refusal. */
  abstentions?: string[];
  scorers?: Record<string, NamedScorer>;
}

type Method = Pick<Scorer, "score"> & Partial<Scorer>;

/** An experiment's scorers: faithfulness, correctness, then the user's own. */
export function buildScorers(options: ScorerOptions, queries: Query[] = []): Scorer[] {
  const { judge, match, abstentions = [], scorers = {} } = options;
  const byTruth = {
    score: correctnessFor(queries, { match: match ?? "keywords", abstentions }).score,
  };
  const methods: [string, Method][] = [];
  if (judge === "reference") methods.push(["faithfulness", byTruth]);
  else if (judge) methods.push(["faithfulness", { score: faithfulnessBy(judge, abstentions) }]);
  if (match) methods.push(["correctness", byTruth]);
  for (const [name, scorer] of Object.entries(scorers)) methods.push([name, named(scorer)]);
  return methods.map(([name, method]) => ({
    name,
    range: [0, 1],
    lowerIsBetter: false,
    ...method,
  }));
}

function named(scorer: NamedScorer): Method {
  if ("rubric" in scorer) {
    return { score: (sample, ask) => rubricScore(scorer.rubric, sample, ask) };
  }
  if ("pairwise" in scorer) {
    const score: Scorer["score"] = (sample, ask) => pairwiseScore(scorer.pairwise, sample, ask);
    return { pairwise: true, score };
  }
  const { range = [0, 1], lowerIsBetter = false } = scorer;
  const score = (sample: Sample) => functionScore(scorer.function, range, sample);
  return { range, lowerIsBetter, score };
}
