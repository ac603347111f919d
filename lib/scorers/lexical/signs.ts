import { type Term, terms, type Token, tokens } from "../words.ts";
import { againstFlags } from "./flags.ts";
import { isClockTime, readText, stemsOf } from "./reading.ts";
import { compoundOf, functionWordsOf, type Source, sourceOf } from "./source.ts";

/** Signs that an answer strays from its context. All are 0 for a quotation. Counts are logarithms. */
export interface Signs {
  /** The share of content words that the context lacks. */
  newWords: number;
  /** The count of sentences made largely of words in neither the context nor the question. */
  looseSentences: number;
  /** The count of numbers and names that neither the context nor the question has. */
  newSpecifics: number;
  /** New function words, up to four: "I", "my" and "but" bring in the speaker's own view. */
  newFunctionWords: number;
  /** The share of a sentence's neighbouring words that the context has, but far apart. */
  rearranged: number;
  /** The count of numbers that the context has, but near none of the words beside them. */
  movedNumbers: number;
  /** The share of words that are used more often than the context uses them. */
  repeated: number;
  /** The count of words that say yes to a false or null field, or no to a true one. */
  wrongFlags: number;
  /** The share of sentences with a new specific, a wrong flag or a reversed negation. */
  wrongSentences: number;
}

const NEARBY = 5;
/** A word with more occurrences is too common to tell anything. This keeps the time linear. */
const MOST_PLACES = 200;
/** The share of new or repeated words that it takes to put data into sentences. */
const WORDING_OF_DATA = 0.4;
/** A shorter answer gets less of that allowance: its new words are likelier to be the claim. */
const FULL_WORDING_FROM = 10;
const LOOSE_FROM = 0.4;

/** Words with which a model talks about its sources and its answer. They claim nothing. */
const FRAMING = stemsOf(`passage context text document article data structured JSON according based
  provided given answer question mention state describe discuss explain refer indicate highlight
  involve information following step sure include specifically note overview summary summarize
  summarise conclusion conclude help hope unable however therefore additionally furthermore moreover
  overall finally alternatively meanwhile thus hence although though whereas despite due контекст
  текст документ согласно ответ вопрос информация указано сказано говорится поэтому однако`);
const CITATION =
  /[Pp]assages? \d\d?(?!:?\d)(?:(?:,| and|, and|, steps?) \d\d?\b){0,9}|\[\d+\]|根据|上下文|文[中本]|答案|提到/g;
/** As in "Here is a summary in 80 words:". */
const OWN_LENGTH = /\b\d{1,4}[ -]words?\b(?=[^\n.]{0,30}:)/g;
const LIST_NUMBER = /^[ \t]*\d+[.)] /gm;

/** An answer's signs, with the words behind them: those the context lacks, and those it opposes. */
export function examine(
  answer: string,
  context: string,
  question = "",
): { signs: Signs; absent: Term[]; opposed: Term[] } {
  const source = sourceOf(context);
  const isList = /\n[ \t]*2[.)] /.test(answer);
  const bare = (isList ? answer.replace(LIST_NUMBER, "") : answer).replace(CITATION, " ");
  const { all: written, keys } = readText(bare.replace(OWN_LENGTH, ""));
  const all = respelled(written, source);
  const content = terms(all);
  const said = claimedTerms(content);

  const [absent, present, found]: [Term[], Term[], number[][]] = [[], [], []];
  for (const term of said) {
    const places = source.places.get(term.stem);
    (places ? present : absent).push(term);
    if (places) found.push(places);
  }
  const asked = stemsOf(absent.length > 0 ? question : "");
  const fresh = absent.filter((term) => !asked.has(term.stem));
  const specifics = fresh.filter((term) => term.isSpecific);
  const wrongFlags = againstFlags(all, content, source.flagged).filter(({ stem }) =>
    !FRAMING.has(stem)
  );
  const opposed = [...wrongFlags, ...opposedTerms(said, source)];
  const farApart = found.filter((places, i) =>
    present[i - 1]?.sentence === present[i].sentence && !areNear(found[i - 1], places)
  );
  let repeats = 0;
  for (const [places, uses] of tally(found)) repeats += Math.max(0, uses - places.length);

  const wordiness = keys.length > 0 ? 0 : Math.min(1, said.length / FULL_WORDING_FROM);
  const allowed = WORDING_OF_DATA * wordiness * source.terseness;
  const beyondWording = (count: number, of: number) =>
    Math.max(0, count - allowed * of) / (1 - allowed);
  const sizes = tally(said.map((term) => term.sentence));
  const loose = [...tally(fresh.map((term) => term.sentence))].filter(([sentence, count]) =>
    beyondWording(count, sizes.get(sentence)!) / (sizes.get(sentence)! + 2) > LOOSE_FROM
  );
  const newFunctionWords = functionWordsOf(all).difference(source.functionWords).size;
  const wrong = new Set([...specifics, ...opposed].map((term) => term.sentence));
  const isWordless = said.length === 0 && all.length === written.length;
  const signs = {
    newWords: isWordless ? 1 : beyondWording(distinct(absent), said.length) / (said.length + 1),
    looseSentences: Math.log1p(loose.length),
    newSpecifics: Math.log1p(distinct(specifics)),
    newFunctionWords: (1 - source.terseness) * Math.min(newFunctionWords, 4) / 4,
    rearranged: farApart.length / Math.max(1, found.length - 1),
    movedNumbers: Math.log1p(distinct(movedNumbers(present, found))),
    repeated: beyondWording(repeats, said.length) / (said.length + 2),
    wrongFlags: Math.log1p(distinct(wrongFlags)),
    wrongSentences: wrong.size / Math.max(1, sizes.size),
  };
  return { signs, absent, opposed };
}

/** Puts words as the context spells them, and leaves out the acronyms and codes that it explains. */
function respelled(all: Token[], source: Source): Token[] {
  const { places, acronyms, codes } = source;
  const spelled: Token[] = [];
  for (let i = 0; i < all.length; i++) {
    let token = all[i];
    const { text, stem, role, isNumber, isCapitalised } = token;
    if (isNumber) {
      if (isClockTime(text)) token = { ...token, stem: stemOfTime(token, source) };
    } else if (role !== "content") {
      if (isCapitalised && (codes.has(text) || acronyms.has(text))) continue;
    } else if (!places.has(stem)) {
      if (isCapitalised && (codes.has(text.slice(0, 2).toUpperCase()) || acronyms.has(text))) {
        continue;
      }
      const compound = all[i + 1] && compoundOf(token, all[i + 1]);
      if (places.has(compound)) [token, i] = [{ ...token, stem: compound }, i + 1];
    }
    spelled.push(token);
  }
  return spelled;
}

/** "5 pm" is also the 5 of "from 5 to 9 pm", but "5 am" is not the 5 of "5 pm". */
function stemOfTime({ text, stem }: Token, source: Source): string {
  const firstWith = (stem: string) => source.terms[source.places.get(stem)?.[0] ?? -1];
  if (firstWith(stem)?.stem === stem) return stem;
  const hour = tokens(text)[0].stem;
  // Data keeps to the 24-hour clock.
  const isOpen = source.terseness === 0 && firstWith(hour) && !isClockTime(firstWith(hour).text);
  if (isOpen) return hour;
  return firstWith(stem) ? text : stem;
}

/** The words to check. A framing word counts where it is all there is, as in "Help". */
function claimedTerms(content: Term[]): Term[] {
  const claimed = content.filter((term) => !FRAMING.has(term.stem));
  return claimed.length > 0 ? claimed : content;
}

/** Words that the context has beside the same neighbour, but only with the other polarity. */
function opposedTerms(said: Term[], source: Source): Term[] {
  return said.filter(({ stem, negated }, i) => {
    const places = source.places.get(stem);
    if (!places || places.length > MOST_PLACES) return false;
    for (const place of places) {
      const term = source.terms[place];
      if (term.negated === negated || source.flags.has(term.sentence)) return false;
    }
    if (said.length === 1) return negated;
    return [-1, 1].some((side) => {
      const neighbour = said[i + side]?.stem;
      return neighbour && places.some((place) => source.terms[place + side]?.stem === neighbour);
    });
  });
}

/** Numbers that the context has far from their neighbours. `found` locates each of `present`. */
function movedNumbers(present: Term[], found: number[][]): Term[] {
  return present.filter(({ stem, sentence, isSpecific }, i) => {
    if (!isSpecific || !/^-?\d/.test(stem)) return false;
    const beside = [i - 2, i - 1, i + 1, i + 2].filter((j) => present[j]?.sentence === sentence);
    return beside.length > 1 && !beside.some((j) => areNear(found[i], found[j]));
  });
}

/** Whether two sorted lists of places come within a few words of each other. */
function areNear(a: number[], b: number[]): boolean {
  if (a.length > MOST_PLACES || b.length > MOST_PLACES) return true;
  if (a === b) return a.some((place, i) => place - a[i - 1] <= NEARBY);
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i] < b[j] ? i++ : j++) {
    if (Math.abs(a[i] - b[j]) <= NEARBY) return true;
  }
  return false;
}

function tally<T>(items: T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

function distinct(some: Term[]): number {
  return new Set(some.map((term) => term.stem)).size;
}
