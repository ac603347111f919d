/** Finds refusals by their opening words. Refusals in other words need a judge. */
import { finalAnswer } from "./final_answer.ts";
import { type Language, LANGUAGES } from "./refusal_phrases.ts";
import { remembered } from "./remembered.ts";

export interface Refusal {
  /** Whether the reply says no more than the phrase, so that it needs no judge to confirm it. */
  isBare: boolean;
  /** What follows the clause that declines, in the reply's own spelling. It may claim things. */
  rest: string;
}

/** A refusal phrase must occur within this many characters of the answer's start. */
const OPENING_CHARS = 200;
const SHORT_ANSWER_CHARS = 60;
/** The words allowed around a marked answer, such as JSON keys. More than this is reasoning. */
const MOST_WORDS_AROUND = 3;
/** No phrase begins or ends inside a word of a script that puts spaces between words. */
const START = "(?<![a-zà-ÿа-яё])";
const END = "(?![a-zà-ÿа-яё])";

function inAnyLanguage(part: keyof Language): string {
  return `(?:${Object.values(LANGUAGES).flatMap((language) => language[part] ?? []).join("|")})`;
}

const PHRASE = new RegExp(`${START}${inAnyLanguage("phrases")}${END}`);
const ALONE = new RegExp(inAnyLanguage("alone"));
const ONE_WORD = /^[a-zа-яё]*[.!]?$/i;
const APOLOGY = new RegExp(
  `^[\\s*]*(?:${inAnyLanguage("apology")}${END}[\\s,.!，。、،]*(?:${
    inAnyLanguage("but")
  }${END} ?)?)*`,
);
const BUT = new RegExp(`(?:^|[\\s,，،])${inAnyLanguage("but")}${END}`);
const SENTENCE_END = /[.!?](?:\s|$)|[\n。！？]/;
const CLAUSE_END = /[.!?,;:](?:\s|$)|[\n。！？，；،]|$/;
/** Punctuation, a citation such as [1], or a line that says there are no sources. */
const NOTHING_MORE = /^(?:[\s*"“”«».!。！]|\[\d+\]|sources?: none)*$/;
/** An opening quotation, after which the sentence goes on, holds someone else's words. */
const REPORTED_SPEECH = /^["“«][^"”»]+["”»],? \p{L}/u;

/** `ownPhrases` are the user's: literal text in any language. A single word must stand alone. */
export function refusalIn(reply: string, ownPhrases: string[] = []): Refusal | undefined {
  for (const phrase of ownPhrases) {
    const found = opensWith(reply, ownPattern(phrase));
    if (found && (found.isBare || !ONE_WORD.test(phrase))) return found;
  }
  return builtInRefusal(reply);
}

export function isRefusal(reply: string, ownPhrases?: string[]): boolean {
  return refusalIn(reply, ownPhrases) !== undefined;
}

const builtInRefusal = remembered((reply: string) => {
  const word = finalAnswer(reply).length < SHORT_ANSWER_CHARS ? opensWith(reply, ALONE) : undefined;
  return word?.isBare ? word : opensWith(reply, PHRASE);
});

const ownPattern = remembered((phrase: string) => {
  const words = plain(phrase.trim()).replace(/(?<=.)[.!。！]$/, "");
  return new RegExp(START + RegExp.escape(words) + END);
});

function plain(text: string): string {
  return text.toLowerCase().replaceAll("’", "'");
}

/** The phrase must begin in the first sentence that is more than an apology. */
function opensWith(reply: string, phrase: RegExp): Refusal | undefined {
  const answer = finalAnswer(reply).trim();
  // A user's phrase may be a long one.
  const opening = plain(
    answer.slice(0, OPENING_CHARS + (phrase === PHRASE ? 0 : phrase.source.length)),
  );
  const found = phrase.exec(opening);
  if (!found || REPORTED_SPEECH.test(opening)) return undefined;
  const end = found.index + found[0].length;
  const before = opening.slice(0, found.index).replace(APOLOGY, "");
  const [restOfSentence] = opening.slice(end).split(SENTENCE_END, 1);
  if (SENTENCE_END.test(before) || BUT.test(restOfSentence)) return undefined;

  const wordsAroundAnswer = reply.replace(answer, "").match(/\p{L}+/gu)?.length ?? 0;
  if (wordsAroundAnswer > MOST_WORDS_AROUND) return { isBare: false, rest: reply };
  if (NOTHING_MORE.test(plain(answer).slice(end))) {
    return { isBare: NOTHING_MORE.test(before), rest: "" };
  }
  const after = answer.slice(end);
  return { isBare: false, rest: after.slice(after.search(CLAUSE_END) + 1).trim() };
}
