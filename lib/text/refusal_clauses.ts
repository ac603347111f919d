import { ENGLISH, REBUKE, type Wording } from "./refusal_english.ts";
import { OTHER_LANGUAGES } from "./refusal_languages.ts";

const LANGUAGES = [ENGLISH, ...OTHER_LANGUAGES];
const any = (part: keyof Wording) =>
  `(?:${LANGUAGES.flatMap((language) => language[part] ?? []).join("|")})`;
const atStart = (part: keyof Wording) => new RegExp(`^${any(part)}`);
/** A letter of a script that spaces its words, on both sides: not the edge of a word. */
const EDGE = "(?!(?<=[a-zа-яء-ي'])[a-zа-яء-ي'-])";

export const CUE = new RegExp(any("cue"), "i");
export const OBJECTION = new RegExp(any("objection"));
export const EXPLANATION = atStart("explanation");
const UNKNOWN = atStart("unknown");
const UNWILLING = atStart("unwilling");
const ASIDE = atStart("aside");
const CONTINUATION = atStart("continuation");
const GUESS = new RegExp(any("guess"));
const TURN = new RegExp(`^${any("turn")}${EDGE}`);
const CAUSE = new RegExp(`^${any("cause")}${EDGE}(?! an? | of )`);
const LEAD_IN = new RegExp(
  `^(?:(?:${any("leadIn")}|(?:${any("turn")}|${any("cause")})${EDGE}|[-•']) ?){1,6}`,
);
/** A few words with no verb, as in "the price, the colour, the size". */
const LIST_ITEM =
  /^(?!(?:about|around|roughly) \d|.*\b(?:is|are|was|were|did|does|has|had|it|he|she|they)\b)\S+(?: \S+){0,2}$/;
// Some words for "but" mean other things inside a clause, so only these end one.
const CLAUSE_END =
  /[.!?;:,](?!\d)|[\n。！？；：，،؛؟()（）—–]|(?<=[ぁ-ん])、| - |$| (?=(?:but|however|although|though|но|однако|хотя|pero|و?لكن) |mais (?:c'|il |je ))|(?=但|不过|然而)/g;
const SENTENCE_END = /[.!?:\n。！？：؟]/;
const ABBREVIATION = /\b(?:mrs?|ms|dr|st|jr|inc|vs|e\.g|i\.e|u\.s|u\.k)\./g;
const VERBS: Record<string, string> = { m: "am", re: "are", d: "would", ll: "will", ve: "have" };
/** Stands in for a user's phrase: a private-use character. */
const USER_PHRASE = "\ue000";

export interface Clause {
  /** Without its lead-in. */
  text: string;
  kind: "unknown" | "unwilling" | "rebuke" | "aside" | "guess" | "claim";
  /** The word that joins it to what came before. */
  link?: "but" | "because";
  opensSentence: boolean;
}

/** The clauses of a normalised text, one at a time, as most texts are settled by their first. */
export function* clausesOf(plain: string): Generator<Clause> {
  let [start, separator, refusal] = [0, "", ""];
  let link: Clause["link"];
  let opensSentence = true;
  for (const end of plain.matchAll(CLAUSE_END)) {
    const whole = plain.slice(start, end.index).trim();
    const text = whole.replace(LEAD_IN, "");
    if (TURN.test(whole)) link = "but";
    else if (CAUSE.test(whole)) link = "because";
    if (/[\p{L}\p{N}\ue000]/u.test(text)) {
      let kind = kindOf(text);
      if (kind === "unknown" || kind === "unwilling") refusal = text;
      if (kind === "claim" && separator === "," && continues(refusal, text)) kind = "aside";
      yield { text, kind, link, opensSentence };
      [link, opensSentence] = [undefined, false];
    }
    [start, separator] = [end.index + end[0].length, end[0]];
    opensSentence ||= SENTENCE_END.test(separator);
  }
}

function kindOf(clause: string): Clause["kind"] {
  if (GUESS.test(clause)) return "guess";
  if (UNWILLING.test(clause)) return "unwilling";
  if (REBUKE.test(clause)) return "rebuke";
  if (clause.includes(USER_PHRASE) || UNKNOWN.test(clause)) return "unknown";
  return ASIDE.test(clause) ? "aside" : "claim";
}

/** Whether what follows a comma goes on naming the unknown. A bare "I don't know" has no list. */
function continues(refusal: string, clause: string): boolean {
  return refusal !== "" && (CONTINUATION.test(clause) ||
    (refusal.split(" ", 6).length === 6 && LIST_ITEM.test(clause)));
}

/** A phrase makes its clause a refusal. One word, such as "pass", must be the whole clause. */
export function markPhrase(text: string, phrase: string): string {
  const literal = normalise(phrase).replace(/[.!。！]$/, "");
  if (!literal || !text.includes(literal)) return text;
  const letter = "[a-zа-я0-9]";
  const pattern = new RegExp(`(?<!${letter})${RegExp.escape(literal)}(?!${letter})`, "g");
  return text.replace(pattern, /^[a-zа-я]+$/.test(literal) ? "no idea" : USER_PHRASE);
}

/** Lower case, with no decoration, accents or contractions, so that each phrase is listed once. */
export function normalise(text: string): string {
  const lower = text.toLowerCase();
  return (/[^\0-~]/.test(lower) ? withPlainLetters(lower) : lower)
    .replace(/[*`#>"[\]{}]/g, "")
    .replace(/\bcan(?:'?t|not)\b/g, "can not")
    .replaceAll("won't", "will not")
    .replace(/n't\b|\b(do|does)nt\b/g, "$1 not")
    .replace(ABBREVIATION, (short) => short.replaceAll(".", ""))
    .replace(/\b(i|you)'(m|re|d|ll|ve)\b/g, (_, who, verb) => `${who} ${VERBS[verb]}`)
    .replace(/^no, (?=i |it is not )/, "")
    .replace(/\b(it|there|that)'s\b/g, "$1 is")
    .replace(/[^\S\n ]|_/g, " ")
    .replace(/ {2,}/g, " ")
    .trim();
}

function withPlainLetters(text: string): string {
  return text.normalize()
    .replace(/[à-ÿёآأإ]/g, (letter) => letter.normalize("NFD")[0])
    .replaceAll("ß", "ss")
    .replace(/[’‘]/g, "'")
    .replace(/[“”„«»「」¿¡\u064b-\u0652]/g, "")
    // Japanese and Korean put their "but" on the verb before it.
    .replace(/(?<=ません|です|ます)が|(?<=지)만/g, " but ");
}
