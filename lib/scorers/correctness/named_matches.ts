import { withoutCodeFence } from "../../text/json.ts";
import { finalAnswer, markedAnswer } from "../../text/final_answer.ts";
import { type Term, terms, tokens, words } from "../words.ts";

const YES_OR_NO = /(?<!\p{L})(?:(yes|да|是的?|对)|no|нет|不是|不对|否)(?!\p{L})/iu;
// A capital that stands alone, unless it is the article or the pronoun.
export const OPTION_LETTER =
  /(?<![\p{sc=Latin}\d'’])(?![AI](?: (?!(?:is|and|or|because)\b)[a-z]|['’]))[A-Z](?![\p{sc=Latin}\d])/u;
const OPENERS = "*_`#\"'“‘«「";
const CLOSERS = "*_`\"'”’»」.,;:!?。";
const HAN = /^\p{sc=Han}$/u;
const PLAIN_WORD = /^[a-zа-я]+$/;
const SENTENCE_END = /[.!?] /;
const HAS_HAN = /\p{sc=Han}/u;
/** Characters of fences, quotes and Markdown around an answer that is otherwise exact. */
const MOST_DECORATION = 64;
const SHORT = 60;

/**
 * The share of the ground truth's keywords that the answer has, in any form and with the same
 * polarity. It is 0 if the answer has none of the truth's numbers, or the opposite yes or no.
 */
export function keywordMatch(answer: string, truth: string): number {
  return keywordShare(partFor(truth, answer), truth);
}

/** "The answer is" may stand anywhere in a passage, so it narrows a reply only for a short truth. */
export function partFor(truth: string, answer: string): string {
  if (answer === truth) return answer;
  return (truth.length < SHORT ? markedAnswer(answer)?.text : undefined) ?? finalAnswer(answer);
}

/** Like `keywordMatch`, but on the whole text. Keywords with a stem in `given` do not count. */
export function keywordShare(answer: string, truth: string, given?: Set<string>): number {
  if (isExactly(answer, truth)) return 1;
  const truthWords = words(truth);
  const option = /^[a-z]$/.test(truthWords.join("")) ? truthWords[0] : undefined;
  if (option) return Number(answer.match(OPTION_LETTER)?.[0].toLowerCase() === option);

  const expected = truth.match(YES_OR_NO);
  if (expected?.index === 0) {
    const said = answer.match(YES_OR_NO);
    const agrees = said !== null && !said[1] === !expected[1];
    if (expected[0] === truthWords.join("")) return Number(agrees);
    if (said?.index === 0 && !agrees) return 0;
  }

  const keywords = keywordsOf(terms(tokens(truth)).filter(({ stem }) => !given?.has(stem)));
  const byStem = new Map(keywords.map((term) => [term.stem, term]));
  const wanted = [...byStem.values()];
  if (wanted.length === 0) return Number(containsPhrase(words(answer), truthWords));
  const isSaid = finderIn(answer, byStem);
  const numbers = wanted.filter((term) => term.isSpecific && /^-?\d/.test(term.stem));
  if (numbers.length > 0 && !numbers.some(isSaid)) return 0;
  return wanted.filter(isSaid).length / wanted.length;
}

/** Chinese is matched by pairs of characters, since 北京 is not half of 南京. */
function keywordsOf(all: Term[]): Term[] {
  return all.flatMap((term, i) => {
    if (!HAN.test(term.stem)) return term;
    if (HAN.test(all[i + 1]?.stem)) return { ...term, stem: term.stem + all[i + 1].stem };
    return HAN.test(all[i - 1]?.stem) ? [] : term;
  });
}

/** Returns a test of whether the answer has a keyword. "Fees don't apply" matches "no fees". */
function finderIn(answer: string, wanted: Map<string, Term>): (keyword: Term) => boolean {
  const all = terms(tokens(sentencesThatMayHold([...wanted.keys()], answer)));
  const negative = new Set(all.filter((term) => term.negated).map((term) => term.sentence));
  const [affirmed, denied] = [new Set<string>(), new Set<string>()];
  for (
    const { stem, negated, sentence } of HAS_HAN.test(answer) ? [...all, ...keywordsOf(all)] : all
  ) {
    if (!wanted.has(stem)) continue;
    if (!negated) affirmed.add(stem);
    if (negative.has(sentence)) denied.add(stem);
  }
  return ({ stem, negated }) => (negated ? denied : affirmed).has(stem);
}

/** Drops the sentences that cannot hold any of `stems`, because tokenising is slow. */
export function sentencesThatMayHold(stems: string[], answer: string): string {
  // A number has spellings with nothing in common, and a stemmer changes at most the last letter.
  if (!stems.every((stem) => PLAIN_WORD.test(stem))) return answer;
  const beginnings = stems.map((stem) => stem.slice(0, -1));
  return answer.normalize("NFKC").split(SENTENCE_END).filter((sentence) => {
    const plain = sentence.toLowerCase().replaceAll("ё", "е");
    return beginnings.some((beginning) => plain.includes(beginning));
  }).join(". ");
}

export function containsPhrase(text: string[], phrase: string[]): boolean {
  return phrase.length > 0 && ` ${text.join(" ")} `.includes(` ${phrase.join(" ")} `);
}

/** 1 if the answer, or its final answer, is the ground truth. */
export function exactMatch(answer: string, truth: string): number {
  const final = markedAnswer(answer)?.text ?? answer;
  const parts = final === answer
    ? []
    : [final, final.split("\n", 1)[0], final.split(SENTENCE_END, 1)[0]];
  return Number([answer, ...parts].some((text) => isExactly(text, truth)));
}

/** Whether two texts are equal, whatever their case, spacing, end punctuation or decoration. */
export function isExactly(text: string, truth: string): boolean {
  return text.length < 8 * truth.length + MOST_DECORATION && normalized(text) === normalized(truth);
}

/** Only the ends lose their punctuation: "C++" is not "C", nor "-1" "1". */
function normalized(text: string): string {
  const plain = withoutCodeFence(text).normalize("NFKC").toLowerCase().replaceAll("ё", "е")
    .replace(/^- /, "")
    .replace(/(\d)\s+(?=\d)/g, "$1\0") // "1 2" is not "12"
    .replace(/\s+/g, "");
  let [start, end] = [0, plain.length];
  while (start < end && OPENERS.includes(plain[start])) start++;
  while (start < end && CLOSERS.includes(plain[end - 1])) end--;
  // A text that is all punctuation is compared whole.
  const core = plain.slice(start, end) || plain;
  return core.replace(/^\((.+)\)$|^\[(.+)\]$|^【(.+)】$/, "$1$2$3");
}

/** ROUGE-L F1: the longest common subsequence of words, over the mean length of the two texts. */
export function rougeL(answer: string, truth: string): number {
  const [said, wanted] = [words(partFor(truth, answer)), words(truth)];
  if (wanted.length === 0) return exactMatch(answer, truth);
  return 2 * commonSubsequence(said, wanted) / (said.length + wanted.length);
}

/** The length of the longest common subsequence. One integer's bits hold a row of the table. */
function commonSubsequence(a: string[], b: string[]): number {
  const places = new Map<string, bigint>();
  b.forEach((word, i) => places.set(word, (places.get(word) ?? 0n) | (1n << BigInt(i))));
  const ones = (1n << BigInt(b.length)) - 1n;
  let row = ones;
  for (const word of a) {
    const matched = row & (places.get(word) ?? 0n);
    if (matched) row = ((row + matched) | (row - matched)) & ones;
  }
  return b.length - row.toString(2).replaceAll("0", "").length;
}
