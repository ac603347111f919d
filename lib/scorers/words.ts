import { stemmer as stemEnglish } from "npm:@orama/stemmers@3.1.18/english";
import { stemmer as stemRussian } from "npm:@orama/stemmers@3.1.18/russian";
import { canonicalNumber, NUMBER } from "./numbers.ts";

/** What a token does in a sentence. */
export type Role = "content" | "function" | "negation" | "pause" | "stop";

/** A token, with the properties that do not depend on its position. */
export interface Token {
  text: string;
  /** The stem that all its inflections and spellings share. */
  stem: string;
  role: Role;
  isNumber: boolean;
  isCapitalised: boolean;
}

const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}]";
// Intl.Segmenter is far slower, so a character of a script without spaces stands for a word.
const WORD = `${NUMBER}|${UNSPACED}|[[\\p{L}\\p{M}]--${UNSPACED}]+`;
const WORDS = new RegExp(WORD, "gv");
// The first alternative changes no match. It is a fast path for most English words.
const WORDS_AND_MARKS = new RegExp(`[A-Za-z]+(?= )|[.!?。\\n,;:]|${WORD}`, "gv");
const CONTRACTED_NOT = /n ?['’] ?t\b|[Cc]annot\b/g;
const LONGEST_STEMMED = 40;
const TOKENS_KEPT = 100_000;

const list = (text: string) => text.split(/\s+/);
const NEGATIONS = new Set(list("not no never none nor without не нет ни без никогда 不 没 未 无"));
// As in "not Paris but Lyon" and "no more than 30".
const ENDS_NEGATION = new Set(list("but than но а"));
// "S", "ca" and the like are what is left of contractions.
const FUNCTION_WORDS = new Set([
  ...list(`a an the and or but if then than so as of in on at to for from by with about into over
    under up down out off is are was were be been being am do does did have has had will would can
    could may might shall should must it its this that these those there here he she they him her
    them his their theirs you your who whom whose which what when where why how also too very just
    such some any each both other more most own same s t d ll m re ve while because through during
    between i me my we us our yes ca wo`),
  ...list(`и а но или если то чем как в во на к ко с со у о об от до из за по для при про над под
    через между это этот эта эти этого этой тот та те он она оно они его ее их ему ей им я мне меня
    мы нас вы вам вас ваш быть был была было были будет есть является кто что где когда почему
    который которая которое которые также тоже очень же ли бы уже так да`),
  ..."的了是在和与及或也都就而被把对从于为以之其这那个我你您他她它们有吗呢",
]);

/** The words and numbers of a text, in lower case. In Chinese, each character is one. */
export function words(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().match(WORDS) ?? [];
}

const known = new Map<string, Token>();

/** A text's words, numbers and punctuation. "Isn't" is read as "is not". */
export function tokens(text: string): Token[] {
  if (known.size > TOKENS_KEPT) known.clear();
  const plain = text.normalize("NFKC").replaceAll("−", "-").replace(CONTRACTED_NOT, " not");
  return (plain.match(WORDS_AND_MARKS) ?? []).map((text) =>
    known.getOrInsertComputed(text, describe)
  );
}

function describe(text: string): Token {
  const word = text.toLowerCase().replaceAll("ё", "е");
  const number = canonicalNumber(word);
  const role = roleOf(word);
  return {
    text,
    stem: number ?? (role === "content" ? stem(word) : word),
    role,
    // "One" is more often a pronoun or an article.
    isNumber: number !== undefined && (number !== "1" || word === "1"),
    isCapitalised: /^\p{Lu}/u.test(text),
  };
}

function roleOf(word: string): Role {
  if (".!?。\n".includes(word)) return "stop";
  if (",;:".includes(word)) return "pause";
  if (NEGATIONS.has(word)) return "negation";
  return FUNCTION_WORDS.has(word) ? "function" : "content";
}

function stem(word: string): string {
  if (word.length > LONGEST_STEMMED) return word;
  // Twice, since one pass cuts "Ростов" to "рост" but "Ростове" only to "ростов".
  return /[а-я]/.test(word) ? stemRussian(stemRussian(word)) : stemEnglish(word);
}

/** A content word, with the properties that depend on its position. */
export interface Term {
  text: string;
  stem: string;
  negated: boolean;
  /** Whether it is a number or a name: no paraphrase changes those. */
  isSpecific: boolean;
  /** The number of its sentence. */
  sentence: number;
}

/** The content words among `all`. A negation applies to the next one in its clause. */
export function terms(all: Token[]): Term[] {
  const found: Term[] = [];
  let [sentence, negated, opensClause] = [0, false, true];
  for (const { text, stem, role, isNumber, isCapitalised } of all) {
    if (role === "content") {
      const isSpecific = isNumber || (isCapitalised && !opensClause);
      found.push({ text, stem, negated, isSpecific, sentence });
    }
    if (role === "stop") sentence++;
    if (role !== "function" || ENDS_NEGATION.has(stem)) negated = role === "negation";
    opensClause = role === "stop" || stem === ":";
  }
  return found;
}
