import { type Query, truthsOf } from "../../records.ts";
import { isRefusal } from "../../text/refusals.ts";
import type { Sample, Score } from "../scorer.ts";
import { jsonMatch } from "./json_match.ts";
import { exactMatch, keywordMatch, rougeL } from "./named_matches.ts";

/** How one set of queries is scored against its ground truths. */
export interface Correctness {
  score(sample: Sample): Score;
  /** The metric `valid_json`; absent unless some ground truth is JSON. */
  validJson?(sample: Sample): Score;
  /** The keys that its scores' `details` may have. */
  details: string[];
  /** How the answers are compared, for the plan and the report. */
  description: string;
}

type Match = (answer: string, truth: string) => Score;

const MATCHES = {
  auto: (answer, truth) => ({ value: keywordMatch(answer, truth) }),
  keywords: (answer, truth) => ({ value: keywordMatch(answer, truth) }),
  exact: (answer, truth) => ({ value: exactMatch(answer, truth) }),
  rouge: (answer, truth) => ({ value: rougeL(answer, truth) }),
  json: jsonMatch,
} satisfies Record<string, Match>;

export function correctnessFor(
  _queries: Query[],
  options: { match: keyof typeof MATCHES; abstentions?: string[] },
): Correctness {
  const match: Match = MATCHES[options.match];
  // JSON is compared by its fields, whatever they say.
  const refuses = (text: string) =>
    !(match === jsonMatch && text.includes("{")) && isRefusal(text, options.abstentions);

  function score({ query, answer, declines }: Sample): Score {
    const truths = truthsOf(query);
    if (truths.length === 0) return { value: null, applies: false, reason: "no ground truth" };
    const answers = truths.filter((truth) => !refuses(truth));
    if (declines || refuses(answer)) {
      return answers.length < truths.length
        ? { value: 1, reason: "refused, as the ground truth does" }
        : { value: 0, reason: "refused a question that has an answer" };
    }
    if (answers.length === 0) {
      return { value: 0, reason: "answered where the ground truth refuses" };
    }
    return answers.map((truth) => match(answer, truth))
      .reduce((best, next) => (next.value ?? -1) > (best.value ?? -1) ? next : best);
  }
  return { score, details: [], description: options.match };
}
