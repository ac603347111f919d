/** Word overlap, the fallback when there is no judge. It cannot read meaning. */
import type { Query } from "../../records.ts";
import { remembered } from "../../text/remembered.ts";
import { terms, tokens, words } from "../words.ts";
import {
  containsPhrase,
  isExactly,
  keywordShare,
  OPTION_LETTER,
  sentencesThatMayHold,
} from "./named_matches.ts";
import { isOption, optionOf, optionsOf } from "./options.ts";
import type { TruthSet } from "./truths.ts";
import { booleanOf, labelKey } from "./values.ts";

/** These scripts join endings or whole words, so a truth may be a part of the answer's word. */
const JOINED = /[\p{sc=Hangul}\p{sc=Thai}]/u;

const SIGNS = /!?\p{Sm}+|\p{Sc}|(?<=\S )[-*/](?= )/gu;

const stemsOf = remembered((text: string) => new Set(terms(tokens(text)).map(({ stem }) => stem)));

/**
 * The share of the truth's keywords in a final answer, or `null` where words cannot tell, as when
 * the answer names several options or labels: to pick one of them would be a guess.
 */
export function wordOverlap(
  answer: string,
  truth: string,
  query: Query,
  set: TruthSet,
): number | null {
  if (isExactly(answer, truth)) return 1;
  // A truth of signs alone, such as brackets, has no word to look for in a sentence.
  if (words(truth).length === 0) return words(answer).length === 0 ? 0 : null;
  const choice = choiceIn(answer, truth, query, set);
  if (choice) return choice.named.length > 1 ? null : Number(choice.named[0] === choice.wanted);
  if (hasOtherSigns(answer, truth)) return 0;
  if (JOINED.test(truth) && answer.includes(truth)) return 1;

  const wanted = stemsOf(truth);
  const asked = stemsOf(sentencesThatMayHold([...wanted], query.question ?? ""));
  // Words from the question earn nothing. If it has them all, as in sorting, the order counts.
  const share = wanted.size > 1 && wanted.isSubsetOf(asked)
    ? Number(containsPhrase(words(answer), words(truth)))
    : keywordShare(answer, truth, wanted.size > 1 ? asked : undefined);
  if (share === 0) return 0;
  // A list of every name would match every query, so divide by the number of truths it holds.
  const [said, given] = [answer.toLowerCase(), `${query.question} ${truth}`.toLowerCase()];
  const others = set.otherTruths.filter((other) => said.includes(other) && !given.includes(other));
  return share / (1 + others.length);
}

/** Whether an operator or a currency of the truth was replaced: "age < 30" is not "age > 30". */
function hasOtherSigns(answer: string, truth: string): boolean {
  const wanted = new Set(truth.match(SIGNS));
  if (wanted.size === 0) return false;
  const given = new Set(answer.match(SIGNS));
  return !wanted.isSubsetOf(given) && !given.isSubsetOf(wanted);
}

/** For a truth that is an option or a label: the right one, and those that the answer names. */
function choiceIn(
  answer: string,
  truth: string,
  query: Query,
  { classes }: TruthSet,
): { wanted: string; named: string[] } | undefined {
  const options = optionsOf(query);
  if (isOption(truth, options)) {
    const letters = new Set(answer.match(new RegExp(OPTION_LETTER, "gu")));
    const offered = [...letters].filter((letter) => options.size === 0 || options.has(letter));
    const byText = (): string[] =>
      namedAmong(answer, [...options.values()]).map((text) => optionOf(text, options)!);
    const wanted = optionOf(truth, options)!;
    if (wanted.includes(",")) return { wanted, named: [offered.sort().join(", ")] };
    return { wanted, named: offered.length > 0 ? offered : byText() };
  }
  // "No" is an ordinary word too, so the first yes or no counts, as for keywords.
  const wanted = classes.size > 0 && booleanOf(truth) === undefined && classes.get(labelKey(truth));
  return wanted ? { wanted, named: namedAmong(answer, [...classes.values()]) } : undefined;
}

/** The names whose keywords an answer has, but not "top up" where it has "top up failed". */
export function namedAmong(answer: string, names: string[]): string[] {
  const said = stemsOf(answer);
  const named = names.filter((name) =>
    stemsOf(name).isSubsetOf(said) && keywordShare(answer, name) === 1
  );
  return named.filter((name) =>
    !named.some((other) =>
      stemsOf(other).size > stemsOf(name).size && stemsOf(name).isSubsetOf(stemsOf(other))
    )
  );
}
