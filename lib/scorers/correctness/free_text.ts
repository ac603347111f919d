/** A truth in words: a name or a phrase, or else a passage, of which an answer has a share. */
import { finalAnswer, firstStatement, markedAnswers } from "../../text/final_answer.ts";
import { terms, type Token, tokens, words } from "../words.ts";
import { choose } from "./choose.ts";
import { ENGLISH_WORDS, MAYBE, OR } from "./cues.ts";
import { labelKey, labelReader } from "./labels.ts";
import { isExactly, keywordShare } from "./named_matches.ts";
import { folded, plainNotation, unaccented } from "./notation.ts";

const PASSAGE =
  /\S\s+(?:\S{1,40}\s+){5}\S|[\p{sc=Han}\p{scx=Hira}\p{scx=Kana}]{13}|\p{sc=Thai}{30}/u;
/** Scripts that join words, endings or particles, so that a name is found as a part of a word. */
const JOINED =
  /[\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Arab}\p{sc=Hebr}]/u;
/** What an answer may leave out of a name. */
const OPTIONAL =
  /(?<![\p{L}'])(?:l[ae]s?|el|los|il|d[aeiou]s?|del|de[mnr]|die|une?|eine?|v[ao]n|et|und|approximately|around)\s|,? Jr\.?$| \([^()]+\)$/giu;
/** "Vitamin C" is not vitamin A, nor "C" C++. */
const EXACT_PART = /(?<=[a-z] )[A-Z]$|\w[+#]{1,2}(?!\w)/g;
/** After a name, as in "Henry VIII", but not an initial, as in "John V. Smith". */
const ROMAN =
  /[IVX](?<=(?:[A-Z][a-z]{1,12} |\bWW).)[IVX]{0,4}\b(?!'|(?<= .)\. (?!The|It|S?[Hh]e)[A-Z])/g;
const ROMANS = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX".split(" ");
const TITLE =
  /^(?:mrs?|ms|dr|sir|king|queen|president|general|captain|saint|st|mount|mt|actor|actress)$/i;
const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
const ORDINAL = new RegExp(`\\b(?:${ORDINALS.join("|")})\\b|(?:st|nd|rd|th)\\b(?<=\\d..)`, "gi");
const OFFERS = new RegExp(OR, "iu");
const GUESSES = new RegExp(MAYBE, "giu");
const BARE_LIST = /^(?:[^\s,]+(?: [^\s,]+)?, ){3,}[^\s,]+(?: [^\s,]+)?$/;
const COMPARES =
  /\b((?:old|young|earli|lat|larg|bigg|small|long|short|high|low|tall)e(?:r|st)|first|last|more|fewer)\b[^,:]*[,:] (?:the )?([^,:?]+) or (?:the )?([^,:?]+)\?/;
const CONCLUSION = /(?:^|[.\n] ?)(?:so|therefore|thus|hence|in conclusion),? ([^\n]+)$/i;

/** `others` are the query's further truths, which an answer may offer beside this one. */
export function readFreeText(
  reply: string,
  truth: string,
  question = "",
  others: string[] = [],
): { taken: string; value: number; how: string } {
  if (truth.length > 100 || PASSAGE.test(truth)) {
    const taken = reply === truth ? reply : finalAnswer(reply);
    return { taken, value: keywordShare(plain(taken), plain(truth)), how: "by keywords" };
  }
  const taken = shortAnswer(reply, truth);
  if (isExactly(taken, truth) || reply === truth) return { taken, value: 1, how: "as text" };
  const rival = rivalPreferred(taken, truth, question);
  if (rival) return { taken: rival, value: 0, how: "as text" };
  const value = nameShare(taken, truth, question);
  const isOpen = value > 0 && hedges(taken, truth) &&
    !others.some((other) => nameShare(other, truth) === 0 && nameShare(taken, other) === 1);
  return isOpen ? { taken, value: 0, how: "as several guesses" } : { taken, value, how: "as text" };
}

function plain(text: string): string {
  return unaccented(plainNotation(text)).replace(/\b([A-Z])\.(?=[A-Z]\.)/g, "$1")
    .replace(ROMAN, (numeral) => String(ROMANS.indexOf(numeral) + 1 || numeral))
    .replace(ORDINAL, (word) => String(ORDINALS.indexOf(word.toLowerCase()) + 1 || ""));
}

function shortAnswer(reply: string, truth: string): string {
  const [marked] = markedAnswers(reply);
  if (!marked) {
    const conclusion = reply.trimEnd().slice(-200).match(CONCLUSION)?.[1];
    // Where a name is wanted, "So it was a success" concludes something else.
    const [, said] = conclusion?.match(/\b(?:is|was|be) ([^.,]{1,30})\.?$/) ?? [];
    const isAnswer = said && (/[\p{Lu}\d]/u.test(said) || !/\p{Lu}/u.test(truth));
    return isAnswer || conclusion?.includes("**") ? conclusion! : reply;
  }
  const first = firstStatement(marked.text);
  // "Answer:" may open a paragraph or a list, and "the answer is yes" only leads to the facts.
  const leadsOn = /:\W{0,4}$|^(?:yes|no|not|that|it depends)\b|^(?:[-•] |1$)/i.test(first) ||
    first.split(" ", 12).length === 12;
  return marked.by === "enclosure" || leadsOn ? marked.text : first;
}

/** To "Who is older, Ann or Bo?" a reply names both. Gives the wrong one, if it calls that older. */
function rivalPreferred(reply: string, truth: string, question: string): string | undefined {
  const [, comparative, ...pair] = question.slice(-200).match(COMPARES) ?? [];
  const rivals = pair.filter((name) => keywordShare(name, truth) < 1);
  if (rivals.length !== 1) return undefined;
  const names = new Map([rivals[0], truth].map((name) => [labelKey(name), name]));
  const verdicts = reply.split(/\.\s|\n/).filter((sentence) => sentence.includes(comparative));
  const [claim] = choose(verdicts.join("\n"), labelReader(names));
  return claim?.values.join() === labelKey(rivals[0]) ? rivals[0] : undefined;
}

/** "USA" for the United States of America. */
function isShortFor(name: string, text: string): boolean {
  const initials = name.replace(/^the /i, "").match(/\b[A-Z](?=[a-z])|\b\d\b/g)?.join("") ?? "";
  return initials.length > 1 && !/\b(?!the\b|of\b|and\b)[a-z]/.test(name) &&
    text.match(/\b[A-Z][A-Z\d]+\b/g)?.some((word) =>
        word === initials || word === initials + "A"
      ) === true;
}

/** 1 for all of a name's words, or most, or a surname; 0.5 for another half of them; or else 0. */
function nameShare(reply: string, name: string, question = ""): number {
  const [answer, truth] = [plain(reply), plain(name)];
  if (JOINED.test(truth)) {
    const text = folded(answer).replace(/[\s・]/g, "");
    return Number(folded(truth).split(/[\s・]+/).every((word) => text.includes(word)));
  }
  const marks = truth.match(EXACT_PART);
  const parts = marks && answer.split(/[^\w+#]+/);
  if (marks?.some((mark) => !parts!.includes(mark))) return 0;
  const core = truth.replace(OPTIONAL, "") || truth;
  if (isInflected(core, answer, question)) return 1;
  if (isShortFor(core, answer) && !isShortFor(core, plain(question))) return 1;
  const share = keywordShare(answer, core);
  if (share === 1 || share === 0) return share;
  if (/\p{sc=Han}/u.test(truth)) return Number(share > 0.7);

  const [wanted, said] = [tokens(core), tokens(answer)];
  const [stems, asked] = [said, tokens(question)].map((all) =>
    new Set(all.map(({ stem }) => stem))
  );
  const found = terms(wanted).filter(({ stem }) => stems.has(stem));
  const lacks = ({ text, stem }: Token) =>
    /^\d/.test(text) && !said.some((other) => other.stem.endsWith(stem));
  if (wanted.some(lacks)) return 0;
  // Any answer may repeat the question's words, and a 2 is no half of "William II".
  const isNumbered = name.search(ROMAN) >= 0;
  if (found.every(({ stem }) => asked.has(stem) || (isNumbered && /^\d/.test(stem)))) return 0;
  if (wanted.some((_, i) => isReplaced(wanted, i, said, stems))) return 0;
  // All is there, so the rest was negated: "not George Eliot".
  if (found.length === terms(wanted).length && found.every((term) => !term.negated)) return 0;
  if (terms(wanted).every(({ stem }) => stems.has(stem) || asked.has(stem))) return 1;
  // Of "Surrey, United Kingdom" or "the Pittsburgh area", the first name says the most.
  const names = tokens(core.split(", ", 1)[0]).filter((word) =>
    word.isCapitalised && word.role === "content"
  );
  const hasNames = names.length > 0 && names.every(({ stem }) => stems.has(stem));
  if (share < 0.5) return hasNames ? 0.5 : 0;
  const last = wanted.at(-1)!;
  return share > 0.5 || (last.isCapitalised && stems.has(last.stem)) ? 1 : 0.5;
}

/** Forms such as "w Warszawie", in languages for which there is no stemmer. */
function isInflected(name: string, answer: string, question: string): boolean {
  const both = `${question} ${answer}`.trim();
  if (!/^[a-z]{6,}$/i.test(name) || !both.includes(" ") || ENGLISH_WORDS.test(both)) return false;
  const root = name.toLowerCase().replace(/[aeiouy]$/, "");
  return words(answer).some((word) =>
    word.startsWith(root) && word.length <= root.length + 3 && word !== name.toLowerCase()
  );
}

/** A word may be left out, but not replaced: "Adams" is John Adams, and "Samuel Adams" is not. */
function isReplaced(wanted: Token[], at: number, said: Token[], stems: Set<string>): boolean {
  const word = wanted[at];
  if (word.role !== "content" || stems.has(word.stem)) return false;
  // In a long answer, a common word has many neighbours that replace nothing.
  const isRival = (other?: Token) =>
    other?.role === "content" && !TITLE.test(other.text) && !other.text.startsWith(word.text) &&
    !word.text.startsWith(other.text) && !wanted.some(({ stem }) => stem === other.stem) &&
    (word.isNumber ? other.isNumber : word.isCapitalised ? other.isCapitalised : said.length < 12);
  return [-1, 1].some((side) => {
    const step = wanted[at + side]?.role === "function" ? 2 * side : side;
    const anchor = wanted[at + step];
    const places = said.flatMap(({ stem }, i) => stem === anchor?.stem ? i : []);
    return anchor?.role === "content" && places.length > 0 &&
      places.every((i) => isRival(said[i - step]));
  });
}

/** Whether the truth is offered only as one of several guesses. */
function hedges(answer: string, truth: string): boolean {
  const first = firstStatement(answer);
  if (first.length > 400 || OFFERS.test(truth) || truth.includes(",")) return false;
  const guesses = first.match(GUESSES)?.length ?? 0;
  const isBrief = words(first).length <= words(truth).length + 6;
  // In a long sentence, an "or" far from the truth is about something else.
  const at = Math.max(0, folded(first).indexOf(folded(truth)));
  const reach = /\p{sc=Han}/u.test(truth) ? 4 : 24;
  const near = isBrief ? first : first.slice(Math.max(0, at - reach), at + truth.length + reach);
  const isOpen = guesses > 1 || BARE_LIST.test(first) ||
    ((guesses > 0 || isBrief) && OFFERS.test(near.replace(/\([^()]*\)|\bO\b/g, "")));
  return isOpen && nameShare(answer.slice(first.length), truth) === 0;
}
