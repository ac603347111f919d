import { type Term, terms, type Token, tokens } from "../words.ts";
import { flagsOf } from "./flags.ts";
import { isClockTime, readText } from "./reading.ts";

/** What the judge looks up in a context. */
export interface Source {
  terms: Term[];
  /** Where each stem stands among `terms`, under each of its spellings. */
  places: Map<string, number[]>;
  functionWords: Set<string>;
  /** The value of each sentence that is a flag, by the sentence's number. */
  flags: Map<number, boolean>;
  /** The flag value of each stem that occurs only in flags, all with the same value. */
  flagged: Map<string, boolean>;
  /** Fields' values such as "CA", which an answer may spell out. */
  codes: Set<string>;
  /** "UN" for "United Nations", and the like. */
  acronyms: Set<string>;
  /** How much of the context is data and not prose, from 0 to 1. */
  terseness: number;
}

const CONTEXTS_KEPT = 16;
const TERMS_PER_KEY_IN_DATA = 10;
const HYPHENATED = /-(?<=(\p{L}+)-)(\p{L}+)/gu;
const CODE = /: ?["']([A-Z]{2})["']/g;

const sources = new Map<string, Source>();

/** Every version and round of a query shares its context, so the last few are kept. */
export function sourceOf(context: string): Source {
  let source = sources.get(context);
  if (source) return source;
  if (sources.size === CONTEXTS_KEPT) sources.delete(sources.keys().next().value!);
  sources.set(context, source = index(context));
  return source;
}

function index(context: string): Source {
  const { all, keys } = readText(context);
  const content = terms(all);
  const places = new Map<string, number[]>();
  content.forEach(({ stem }, place) => places.getOrInsert(stem, []).push(place));
  const flags = flagsOf(all);
  const flagged = new Map<string, boolean>();
  const flagAt = (place: number) => flags.get(content[place].sentence);
  for (const [stem, each] of flags.size > 0 ? places : []) {
    const flag = flagAt(each[0]);
    if (flag !== undefined && each.every((place) => flagAt(place) === flag)) {
      flagged.set(stem, flag);
    }
  }
  for (const [spelling, stem] of otherSpellings(context, keys, all)) {
    if (places.has(spelling) || !places.has(stem)) continue;
    places.set(spelling, places.get(stem)!);
    if (flagged.has(stem)) flagged.set(spelling, flagged.get(stem)!);
  }
  return {
    terms: content,
    places,
    functionWords: functionWordsOf(all),
    flags,
    flagged,
    codes: new Set(keys.length > 0 ? context.matchAll(CODE).map(([, code]) => code) : []),
    acronyms: acronymsOf(all),
    terseness: Math.min(1, TERMS_PER_KEY_IN_DATA * keys.length / (content.length + 1)),
  };
}

/** "Takeout" for "take-out" or a key's "TakeOut", "5" for "5 pm", and "19:18" for "19:18:59". */
function otherSpellings(context: string, keys: string[], all: Token[]): [string, string][] {
  const found: [spelling: string, stem: string][] = [];
  const join = (parts: Token[]) => {
    for (let i = 1; i < parts.length; i++) {
      const named = parts[i - 1].role === "content" ? parts[i - 1] : parts[i];
      found.push([compoundOf(parts[i - 1], parts[i]), named.stem]);
    }
  };
  for (const key of new Set(keys)) {
    const parts = tokens(key);
    const [whole] = tokens(key.replaceAll(" ", ""));
    const named = parts.findLast(({ role }) => role === "content");
    if (whole && named) found.push([whole.stem, named.stem]);
    join(parts);
  }
  for (const [, first, second] of context.matchAll(HYPHENATED)) join(tokens(`${first} ${second}`));
  for (const { text, stem, isNumber } of all) {
    if (!isNumber) continue;
    if (isClockTime(text)) found.push([tokens(text)[0].stem, stem]);
    else if (/^\d+:\d\d:\d\d$/.test(stem)) found.push([tokens(stem.slice(0, -3))[0].stem, stem]);
  }
  return found;
}

/** The stem that two words have when written as one. */
export function compoundOf(first: Token, second: Token): string {
  return first.text.toLowerCase() + second.stem;
}

function acronymsOf(all: Token[]): Set<string> {
  const acronyms = new Set<string>();
  let letters = "";
  for (const { text, stem, role, isCapitalised } of all) {
    if (role === "content" && isCapitalised) letters += text[0];
    else if (letters && stem !== "of") {
      if (letters.length > 1) acronyms.add(letters);
      letters = "";
    }
  }
  return letters.length > 1 ? acronyms.add(letters) : acronyms;
}

/** The stems of the function words and negations among `all`. */
export function functionWordsOf(all: Token[]): Set<string> {
  const found = new Set<string>();
  for (const { role, stem } of all) if (role === "function" || role === "negation") found.add(stem);
  return found;
}
