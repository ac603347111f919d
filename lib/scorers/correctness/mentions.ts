/** Values at their places in a reply, and the sentences that hold them. */
import { plainNotation } from "./notation.ts";

/** A value at its place in a text. */
export interface Mention<T> {
  value: T;
  start: number;
  end: number;
  /** It may be there in passing, as a number that the question gave. */
  weak?: boolean;
  /** It is in the unit that the question asks for. */
  asked?: boolean;
}

/** Finds one kind of value. */
export interface Reader<T> {
  find(text: string): Mention<T>[];
  same(a: T, b: T): boolean;
  /** Whether a reply works toward it through others, as it does to a number. */
  computed?: boolean;
  /** What "not" makes of a value, if it makes another. */
  opposite?(value: T): T | undefined;
}

const LIST_MARK = /^[\s*_#>•-]*(?:step \d{1,2}\b[:.]?|\d{1,2}[.)](?=[ *]+\S))/i;
const SENTENCE_END =
  /(?<=[.!?](?<!\b[A-Za-z]\.|\d\.(?= \p{L}+ \d{4})|\b[A-Z][a-z]{2,3}\.(?= \d))) +|(?<=[。！？]|\.(?= Wait| Actually))/u;
/** A first line that stands apart from a list is not one of its items. */
const LEADS_LIST = /^[^\n]+\n\n[^\n]+\n[^\n]/;
const VERDICT = /\. (?=So|Therefore|Thus|Hence)/;
/** A reply's answer stands near one of its ends. */
const MOST_SENTENCES = 400;

/** The sentences, but a line that goes through one of the candidates stays whole. */
export function sentencesOf<T>(
  text: string,
  reader: Reader<T>,
): { sentence: string; listed: boolean }[] {
  const ends = <E>(all: E[]) => all.toSpliced(MOST_SENTENCES / 2, all.length - MOST_SENTENCES);
  const written = ends(text.split("\n")).map(plainNotation);
  // One line alone is no list: "18. She sells nine" begins with its answer.
  const isNumbered = written.filter((line) => LIST_MARK.test(line)).length > 1;
  const lines = written.map((line) => isNumbered ? line.replace(LIST_MARK, "") : line)
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const heads = lines.map((line) => {
    const head = lines.length > 1 && !reader.computed && reader.find(line.slice(0, 64))[0];
    return head && /^[\s*_#>•(-]*(?:option )?\(?$/i.test(line.slice(0, head.start)) &&
        !/^ \p{Ll}/u.test(line.slice(head.end))
      ? head
      : undefined;
  });
  if (heads[1] && heads[2] && LEADS_LIST.test(text)) heads[0] = undefined;
  const isList = new Set(heads.filter(Boolean).map((head) => head!.value)).size > 1;
  const seen = new Set<T>();
  return ends(lines.flatMap((line, i): { sentence: string; listed: boolean }[] => {
    const head = heads[i];
    // A candidate that heads a second line has been picked out of the list.
    if (isList && head && !seen.has(head.value) && seen.add(head.value)) {
      const [item, ...verdict] = i === lines.length - 1 ? line.split(VERDICT) : [line];
      return [item, ...verdict].map((sentence, at) => ({ sentence, listed: at === 0 }));
    }
    return line.split(SENTENCE_END).map((sentence) => ({ sentence, listed: false }));
  }));
}
