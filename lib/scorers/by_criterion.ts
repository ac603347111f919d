/** The scorers that ask the judge a question in the user's words, filled in for each query. */
import { criterionFor } from "../experiment/criteria.ts";
import { scoreMetric } from "../metrics.ts";
import type { Query } from "../records.ts";
import { rubricScore } from "./judges/llm.ts";
import { pairwiseScore } from "./judges/pairwise.ts";
import type { Scorer } from "./scorer.ts";

export function rubricScorer(name: string, rubric: string, showsSteps?: boolean): Scorer {
  return {
    metric: scoreMetric(name, "rubric"),
    whyNot: whereBlank(rubric),
    score: (sample, ask) =>
      rubricScore(criterionFor(rubric, sample.query)!, sample, ask, showsSteps),
  };
}

export function pairwiseScorer(name: string, criterion: string): Scorer {
  return {
    metric: scoreMetric(name, "pairwise"),
    details: ["disagreed"],
    whyNot: whereBlank(criterion),
    score: (sample, ask) => pairwiseScore(criterionFor(criterion, sample.query)!, sample, ask),
  };
}

function whereBlank(criterion: string): Scorer["whyNot"] {
  return (query: Query) => criterionFor(criterion, query) === undefined ? "no criteria" : undefined;
}
