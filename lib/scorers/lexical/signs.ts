import { type Term, terms, type Token, tokens } from "../words.ts";

/** Signs that an answer strays from its context. All are 0 for a quotation. */
export interface Signs {
  /** The share of content words that the context lacks. */
  newWords: number;
  /** The same share in the worst sentence, the question's words apart; 1 with a new specific. */
  worstSentence: number;
  /** Numbers and names that neither the context nor the question has, on a log scale. */
  newSpecifics: number;
  /** New function words, up to four: "I", "my" and "but" bring in the speaker's own view. */
  newFunctionWords: number;
  /** The share of neighbouring words that the context has, but far apart. */
  rearranged: number;
  /** Words used more often than the context uses them. */
  repeated: number;
  /** The share of sentences with a new specific, or a negation that differs from the context's. */
  wrongSentences: number;
}

/** A context, indexed. */
interface Source {
  terms: Term[];
  /** Where each stem stands among `terms`. */
  places: Map<string, number[]>;
  functionWords: Set<string>;
}

const NEARBY = 3;
const CONTEXTS_KEPT = 16;

/** Words with which a model talks about its sources and its answer. They claim nothing. */
const FRAMING = new Set(
  tokens(`passage context text document according based provided given answer question mention
    state information following step sure however therefore additionally include specifically note
    summary conclusion help hope контекст текст документ согласно ответ вопрос информация указано
    сказано говорится поэтому однако`).map((token) => token.stem),
);
const CITATION = /[Pp]assages? \d(?:(?:,| and|, and) \d)*|\[\d+\]|根据|上下文|文[中本]|答案|提到/g;
const LIST_NUMBER = /^[ \t]*\d+[.)] /gm;

/** An answer's signs, with the words behind them: those the context lacks, and those it opposes. */
export function examine(
  answer: string,
  context: string,
  question = "",
): { signs: Signs; absent: Term[]; opposed: Term[] } {
  const source = sourceOf(context);
  const isList = /\n[ \t]*2[.)] /.test(answer);
  const all = tokens((isList ? answer.replace(LIST_NUMBER, "") : answer).replace(CITATION, " "));
  const said = claimedTerms(all);
  const asked = new Set(tokens(question).map((token) => token.stem));

  const absent = said.filter((term) => !source.places.has(term.stem));
  const fresh = absent.filter((term) => !asked.has(term.stem));
  const specifics = fresh.filter((term) => term.isSpecific);
  const opposed = opposedTerms(said, source);
  const found = said.map((term) => source.places.get(term.stem)).filter((places) => !!places);
  const farApart = found.filter((places, i) => i > 0 && !areNear(found[i - 1], places));
  let repeats = 0;
  for (const [places, uses] of tally(found)) repeats += Math.max(0, uses - places.length);

  const sizes = tally(said.map((term) => term.sentence));
  let worstSentence = specifics.length > 0 ? 1 : 0;
  for (const [sentence, count] of tally(fresh.map((term) => term.sentence))) {
    worstSentence = Math.max(worstSentence, count / (sizes.get(sentence)! + 2));
  }
  const wrong = new Set([...specifics, ...opposed].map((term) => term.sentence));
  const signs = {
    newWords: said.length > 0 ? distinct(absent) / (said.length + 1) : 1,
    worstSentence,
    newSpecifics: Math.log1p(distinct(specifics)),
    newFunctionWords: Math.min(functionWordsOf(all).difference(source.functionWords).size, 4) / 4,
    rearranged: farApart.length / Math.max(1, found.length - 1),
    repeated: Math.log1p(repeats / Math.sqrt(said.length + 2)),
    wrongSentences: wrong.size / Math.max(1, sizes.size),
  };
  return { signs, absent, opposed };
}

/** The words to check. A framing word counts where it is all there is, as in "Help". */
function claimedTerms(all: Token[]): Term[] {
  const content = terms(all);
  const claimed = content.filter((term) => !FRAMING.has(term.stem));
  return claimed.length > 0 ? claimed : content;
}

/** Words that the context has beside the same neighbour, but only with the other polarity. */
function opposedTerms(said: Term[], source: Source): Term[] {
  return said.filter(({ stem, negated }, i) => {
    const places = source.places.get(stem);
    if (!places || places.some((place) => source.terms[place].negated === negated)) return false;
    if (said.length === 1) return negated;
    return [-1, 1].some((side) => {
      const neighbour = said[i + side]?.stem;
      return neighbour && places.some((place) => source.terms[place + side]?.stem === neighbour);
    });
  });
}

/** Whether two sorted lists of places come within a few words of each other. */
function areNear(a: number[], b: number[]): boolean {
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

function functionWordsOf(all: Token[]): Set<string> {
  const found = new Set<string>();
  for (const { role, stem } of all) if (role === "function" || role === "negation") found.add(stem);
  return found;
}

const sources = new Map<string, Source>();

/** Every version and round of a query shares its context, so the last few are kept. */
function sourceOf(context: string): Source {
  const kept = sources.get(context);
  if (kept) return kept;
  const all = tokens(context);
  const source: Source = {
    terms: terms(all),
    places: new Map(),
    functionWords: functionWordsOf(all),
  };
  source.terms.forEach(({ stem }, place) => {
    const places = source.places.get(stem);
    if (places) places.push(place);
    else source.places.set(stem, [place]);
  });
  if (sources.size === CONTEXTS_KEPT) sources.delete(sources.keys().next().value!);
  sources.set(context, source);
  return source;
}
