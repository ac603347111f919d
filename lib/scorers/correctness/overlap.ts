/** Stands in for a judge: how many of the truth's words an answer has. It cannot read meaning. */
import { remembered } from "../../text/remembered.ts";
import { terms, tokens, words } from "../words.ts";
import { containsPhrase, isExactly, keywordShare, partFor } from "./named_matches.ts";

const stemsOf = remembered((text: string) => new Set(terms(tokens(text)).map(({ stem }) => stem)));

/**
 * The share of the truth's keywords in the answer. To repeat the question earns nothing, and an
 * answer that holds other queries' truths too, its `rivals`, shares its score with them.
 */
export function wordOverlap(
  reply: string,
  truth: string,
  question: string,
  rivals: string[],
): number {
  const answer = partFor(truth, reply);
  if (isExactly(answer, truth)) return 1;
  const [wanted, asked] = [stemsOf(truth), stemsOf(question)];
  // Where the question has all of the truth's words, as in sorting, only their order tells.
  const share = wanted.size > 1 && wanted.isSubsetOf(asked)
    ? Number(containsPhrase(words(answer), words(truth)))
    : keywordShare(answer, truth, wanted.size > 1 ? asked : undefined);
  if (share === 0 || rivals.length === 0) return share;
  const said = stemsOf(answer);
  const named = rivals.map(stemsOf).filter((stems) =>
    stems.isSubsetOf(said) && !stems.isSubsetOf(wanted) && !stems.isSubsetOf(asked)
  );
  return share / (1 + named.length);
}
