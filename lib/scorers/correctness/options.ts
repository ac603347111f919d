/** The options of a multiple-choice question, by letter or by text. */
import type { Query } from "../../records.ts";
import type { Mention, Reader } from "./mentions.ts";
import { labelKey, phrasesIn } from "./labels.ts";
import { plainNotation } from "./notation.ts";

/** Each option's text, by its capital letter. */
export type OptionTexts = Map<string, string>;

const LISTED = /(?<=^|\s)(?:\(([A-Za-zА-Е])\)|([A-Za-zА-Е])[.):])[ \t]/g;
const LETTER =
  /(?<![\p{sc=Latin}\p{sc=Cyrillic}\d'°/.-])[A-Za-zА-Е](?![\p{sc=Latin}\p{sc=Cyrillic}\d'+#]|[.-]\w)/gu;
/** Letters that are also words, and what follows them when they are not. */
const WORDS = "AIEOYАВ";
const AS_OPTION =
  /^(?! [\p{Ll}\d])|^ (?:is|and|or|because|since|as|seems|fits|would|ist|est|es)\b/u;
const letterAt = (index: number) => String.fromCharCode(65 + index);

/** From a column of choices, from columns A, B and so on, or else from the question's text. */
export function optionsOf(query: Query): OptionTexts {
  const column = query.choices ?? query.options ?? query.endings;
  const list = (column as { text?: unknown } | undefined)?.text ?? column;
  if (Array.isArray(list)) {
    const own = (text: unknown, i: number) =>
      String(text).replace(new RegExp(`^\\(?${letterAt(i)}[.)] ?`), "");
    return new Map(list.slice(0, 26).map((text, i) => [letterAt(i), own(text, i)]));
  }
  const record = (typeof column === "object" && column || query) as Record<string, unknown>;
  const options: OptionTexts = new Map();
  while (record[letterAt(options.size)] != null) {
    options.set(letterAt(options.size), String(record[letterAt(options.size)]));
  }
  return options.size > 1
    ? options
    : listedIn(typeof column === "string" ? column : query.question);
}

/** The last run of "(A) …", "B. …" and so on. */
function listedIn(question = ""): OptionTexts {
  let [run, found]: RegExpExecArray[][] = [[], []];
  const letterOf = (mark: RegExpExecArray) => (mark[1] ?? mark[2]).toUpperCase();
  for (const mark of question.matchAll(LISTED)) {
    const last = run.at(-1);
    if ("AА".includes(letterOf(mark))) run = [mark];
    else if (last && letterOf(mark).charCodeAt(0) === letterOf(last).charCodeAt(0) + 1) {
      run.push(mark);
    }
    if (run.length > 1) found = run;
  }
  return new Map(found.map((mark, i) => [
    letterOf(mark),
    question.slice(mark.index + mark[0].length, found[i + 1]?.index).split("\n", 1)[0].trim()
      .replace(/[,;?]$/, ""),
  ]));
}

/** The letters that a truth names: "B", "(B)", "B. iron", "A, C", or an option's text. */
export function lettersOf(truth: string, options: OptionTexts): string[] | undefined {
  const [, letter, text] = truth.match(/^\(?([A-Za-zА-Е])(?:[.)]|[.):] (.+))?$/) ?? [];
  const capital = letter?.toUpperCase();
  if (letter && (options.size > 0 ? options.has(capital) : !text || /^.?.\)/.test(truth))) {
    return [capital];
  }
  if (options.size === 0) return undefined;
  const key = labelKey(truth);
  for (const [letter, text] of options) if (labelKey(text) === key) return [letter];
  const several = /^[A-Z](?:[, ]{0,2}[A-Z]){1,9}$/.test(truth) ? truth.match(/[A-Z]/g)! : [];
  if (several.length > 0 && several.every((letter) => options.has(letter))) return several;
}

export function optionReader(options: OptionTexts, wanted: string[]): Reader<string> {
  const isOption = (letter: string) =>
    options.size > 0 ? options.has(letter) : /[A-JА-Г]/.test(letter) || wanted.includes(letter);
  let keys: [string, string][] | undefined;

  function isMeant(letter: string, before: string, after: string): boolean {
    if (letter !== letter.toUpperCase()) {
      return /^\W*$/.test(before) ? /^(?:[.):*]|$)/.test(after) : /(?:\(|option )$/i.test(before);
    }
    if (/\b(?:vitamin|plan|type|point|person|statement) $/i.test(before)) return false;
    // Inside a sentence, only "I" is written as a capital.
    const mayBeWord = letter === "I" || (WORDS.includes(letter) && !/[\p{L},] $/u.test(before));
    return !mayBeWord || (AS_OPTION.test(after) && !(letter === "I" && after.startsWith(" would")));
  }

  function find(text: string): Mention<string>[] {
    const letters = [...text.matchAll(LETTER)].filter(({ 0: letter, index }) =>
      isOption(letter.toUpperCase()) &&
      isMeant(letter, text.slice(Math.max(0, index - 12), index), text.slice(index + 1, index + 12))
    ).map(({ 0: letter, index }) => ({
      value: letter.toUpperCase(),
      start: index,
      end: index + 1,
    }));
    if (letters.length === 1 && text.length < 8) return letters;
    keys ??= [...options].map(([letter, text]) => [labelKey(plainNotation(text)), letter]);
    const texts = phrasesIn(text, keys);
    // A letter inside an option's text, as in "Both A and B", is a part of that text.
    let next = 0;
    const own = letters.filter(({ start }) => {
      while (texts[next]?.end <= start) next++;
      return !(texts[next]?.start <= start && texts[next].end - texts[next].start > 1);
    });
    return own.length > 0 ? own : texts.map((mention) => ({ ...mention, weak: true }));
  }
  return { find, same: (a, b) => a === b };
}
