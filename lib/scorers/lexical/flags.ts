/** Flags: fields that say yes or no to their key, such as "parking: false". A null says no. */
import type { Term, Token } from "../words.ts";
import { stemsOf } from "./reading.ts";

const LONGEST_FLAG = 8;
const FLAG_VALUE = /^(?:(true|yes)|false|null|none|no)$/i;
const DENIALS = stemsOf(
  "false null lack neither non off disabled absent missing unavailable unknown unclear unspecified",
);
const CONTRASTS = stemsOf("but while whereas although though however но а 但");
const JOINERS = stemsOf(", and with so that which и");

/** Each flag's value, by the number of its sentence. */
export function flagsOf(all: Token[]): Map<number, boolean> {
  const flags = new Map<number, boolean>();
  for (let end = 0, start = 0, sentence = 0; end <= all.length; end++) {
    if (end < all.length && all[end].role !== "stop") continue;
    const value = end - start <= LONGEST_FLAG && all[end - 2]?.text === ":" &&
      FLAG_VALUE.exec(all[end - 1].text);
    // A key that itself denies, as in "no_smoking: true", is left as plain words.
    if (value && !all.slice(start, end - 1).some(denies)) flags.set(sentence, !!value[1]);
    [start, sentence] = [end + 1, sentence + 1];
  }
  return flags;
}

/**
 * The terms that contradict their flag. `content` holds the terms of `all`. Doubt favours the
 * answer: a negation covers its whole clause for a false flag, but only its phrase for a true one.
 */
export function againstFlags(all: Token[], content: Term[], flagged: Map<string, boolean>): Term[] {
  if (flagged.size === 0) return [];
  const reaches: { term: Term; flag: boolean; reach: { denied: boolean } }[] = [];
  let [clause, phrase, place] = [{ denied: false }, { denied: false }, 0];
  all.forEach((token, i) => {
    const endsClause = token.role === "stop" || CONTRASTS.has(token.stem);
    if (endsClause) clause = { denied: false };
    if (endsClause || JOINERS.has(token.stem)) phrase = { denied: false };
    if (denies(token, i, all)) clause.denied = phrase.denied = true;
    if (token.role !== "content") return;
    const [term, flag] = [content[place++], flagged.get(token.stem)];
    if (flag !== undefined) reaches.push({ term, flag, reach: flag ? phrase : clause });
  });
  return reaches.filter(({ flag, reach }) => flag === reach.denied).map(({ term }) => term);
}

function denies({ role, stem }: Token, i: number, all: Token[]): boolean {
  if (role === "negation" || DENIALS.has(stem)) return true;
  // "Out of stock", but not "4 out of 5".
  return stem === "out" && all[i + 1]?.stem === "of" && !all[i + 2]?.isNumber;
}
