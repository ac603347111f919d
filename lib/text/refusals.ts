import {
  ASIDE,
  CONTINUATION,
  GUESS,
  LEAD_IN,
  LIST_ITEM,
  NEGATIVE,
  REFUSAL,
} from "./refusal_phrases.ts";
import { finalAnswer } from "./final_answer.ts";

// The group makes `split` keep each separator.
const CLAUSE_END =
  /([.!?;:,](?!\d)|[\n。！？；：，()（）—–]| - |(?<= )(?=(?:but|however|although|though|но|однако|хотя) )|(?=但|不过|然而))/;
const LONG = 200;
const FIRST_SENTENCE = /^.*?(?:[\n。]|[^\s.]{4}[.!] )/;
const ABBREVIATION = /\b(?:mrs?|ms|dr|st|jr|inc|vs|e\.g|i\.e|u\.s|u\.k)\./g;
/** Stands in for a user's phrase: a private-use character. */
const USER_PHRASE = "\ue000";

/** Each scorer asks about the same answer, and every answer to a query about the same truth. */
const recent = new Map<string, boolean>();
const TEXTS_KEPT = 32;

/**
 * Whether an answer declines to answer, in English, Russian or Chinese. After a thinking step, its
 * final "Answer:" line decides. `extraPhrases` are literal text, in any language.
 */
export function isRefusal(text: string, extraPhrases: string[] = []): boolean {
  if (extraPhrases.length > 0) return onlyRefuses(finalAnswer(text), extraPhrases);
  if (!NEGATIVE.test(text)) return false;
  if (recent.size > TEXTS_KEPT) recent.clear();
  return recent.getOrInsertComputed(text, () => onlyRefuses(finalAnswer(text)));
}

/** Whether a query has an answer: some ground truth of it is not a refusal. */
export function isAnswerable(truths: string | string[], extraPhrases: string[] = []): boolean {
  return ![truths].flat().every((truth) => isRefusal(String(truth), extraPhrases));
}

/**
 * Whether a text refuses and claims nothing: one clause declines, and the others only apologise,
 * name what is missing or send the reader elsewhere. So a hedge does not excuse an invention.
 */
export function onlyRefuses(text: string, extraPhrases: string[] = []): boolean {
  // Most answers claim something in their first sentence, which spares reading a long one whole.
  const opening = text.length > LONG && extraPhrases.length === 0 && text.match(FIRST_SENTENCE);
  if (opening && gist(normalise(opening[0])) === "claims") return false;
  return gist(extraPhrases.reduce(markPhrase, normalise(text))) === "refuses";
}

function gist(plain: string): "claims" | "refuses" | "neither" {
  const pieces = plain.split(CLAUSE_END);
  let refusal: string | undefined;
  for (let i = 0; i < pieces.length; i += 2) {
    const clause = pieces[i].trim().replace(LEAD_IN, "");
    const declines = clause.includes(USER_PHRASE) || REFUSAL.test(clause);
    if (GUESS.test(clause)) return "claims";
    if (declines) refusal = clause;
    else if (/[\p{L}\p{N}]/u.test(clause) && !ASIDE.test(clause)) {
      if (!refusal || pieces[i - 1] !== "," || !continues(refusal, clause)) return "claims";
    }
  }
  return refusal ? "refuses" : "neither";
}

/** Whether what follows a comma goes on naming the unknown. A bare "I don't know" has no list. */
function continues(refusal: string, clause: string): boolean {
  return CONTINUATION.test(clause) ||
    (refusal.split(" ", 6).length === 6 && LIST_ITEM.test(clause));
}

/** A phrase makes its clause a refusal. One word, such as "pass", must be the whole clause. */
function markPhrase(text: string, phrase: string): string {
  const literal = normalise(phrase).replace(/[.!。！]$/, "");
  if (!literal || !text.includes(literal)) return text;
  const letter = "[a-zа-я0-9]";
  const pattern = new RegExp(`(?<!${letter})${RegExp.escape(literal)}(?!${letter})`, "g");
  return text.replace(pattern, /^[a-zа-я]+$/.test(literal) ? "no idea" : USER_PHRASE);
}

/** Lower case, with no decoration and no contractions, so that each phrase is listed once. */
function normalise(text: string): string {
  return text.toLowerCase()
    .replace(/[’‘]/g, "'")
    .replaceAll("ё", "е")
    .replace(/[*`#>"“”«»「」[\]{}]/g, "")
    .replace(/\bcan(?:'t|not)\b/g, "can not")
    .replace(/n't\b|\b(do|does)nt\b/g, "$1 not")
    .replace(ABBREVIATION, (short) => short.replaceAll(".", ""))
    .replace(/\bi'm\b/g, "i am")
    .replace(/\b(it|there|that)'s\b/g, "$1 is")
    .replace(/[^\S\n ]|_/g, " ")
    .replace(/ {2,}/g, " ")
    .trim();
}
