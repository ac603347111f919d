import { examine, type Signs } from "./signs.ts";
import type { Sample, Score } from "../scorer.ts";
import type { Term } from "../words.ts";

/** The weight of each sign. `bench/lexical.ts` fits and cross-validates all but the last. */
export const WEIGHTS: Signs = {
  newWords: 2.13,
  looseSentences: 0.33,
  newSpecifics: 0.76,
  newFunctionWords: 0.54,
  rearranged: 0.64,
  movedNumbers: 0.28,
  repeated: 1.74,
  wrongFlags: 1.6,
  // Set, not fitted: one wrong negation must fail a one-sentence answer, and the data has too few.
  wrongSentences: 1.1,
};

/** A lead up to this size may be the judge's own error. `bench/labelled.ts` tests it. */
export const LEXICAL_FLOOR = 0.2;

const BARE_YES_OR_NO = /^[\s*]*(?:yes|no|да|нет|是的?|不是|否)[\s*.!。]*$/i;
const WORDS_NAMED = 5;

/** Faithfulness with no model: 1 for a quotation, and under 0.5 for what looks unsupported. */
export function lexicalFaithfulness({ answer, context = "", query }: Sample): Score {
  if (BARE_YES_OR_NO.test(answer)) {
    return { value: null, reason: "a bare yes or no has no words to check" };
  }
  const { signs, absent, opposed } = examine(answer, context, query.question);
  const value = scoreOf(signs, WEIGHTS);
  if (opposed.length > 0) return { value, reason: `negated on one side only: ${named(opposed)}` };
  return absent.length > 0 ? { value, reason: `not in the context: ${named(absent)}` } : { value };
}

/** The score is 0.5 where the weighted signs add up to 1, and stays near 1 for a slight paraphrase. */
export function scoreOf(signs: Signs, weights: Signs): number {
  let doubt = 0;
  for (const name in weights) doubt += weights[name as keyof Signs] * signs[name as keyof Signs];
  return 1 / (1 + doubt ** 3);
}

function named(terms: Term[]): string {
  const specificsFirst = [...terms.filter((term) => term.isSpecific), ...terms];
  return [...new Set(specificsFirst.map((term) => term.text))].slice(0, WORDS_NAMED).join(", ");
}
