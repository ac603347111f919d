/** The options of a multiple-choice question, by letter or by text. */
import type { Query } from "../../records.ts";
import { labelKey, undecorated } from "./values.ts";

/** Each option's text, by its capital letter. */
export type OptionTexts = Map<string, string>;

const LISTED = /(?<=^|\s)(?:\(([A-Za-zА-Е])\)|([A-Za-zА-Е])[.):])[ \t]/g;
const LETTER = /^(?:option )?\(?([a-zа-е])(?:\)|[.):]\** (.+))?$/i;
const LETTERS = /^[A-Z](?:(?:, ?| and )[A-Z])+$/;

const letterAt = (index: number): string => String.fromCharCode(65 + index);

/** Reads the options from a column of choices, from columns A, B…, or from the question. */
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

/** The option that a whole text names: "B", "(b)", "B. iron" or "iron". Several give "A, C". */
export function optionOf(text: string, options: OptionTexts): string | undefined {
  const plain = undecorated(text);
  const [, written, ownText] = plain.match(LETTER) ?? [];
  const letter = written?.toUpperCase();
  const key = labelKey(ownText ?? plain);
  const byText = [...options.keys()].filter((letter) => labelKey(options.get(letter)!) === key);
  if (ownText) return byText.includes(letter) ? letter : undefined;
  // Where the options' texts are letters too, a letter may mean either.
  if (letter && (options.size === 0 || options.has(letter))) {
    return byText.every((other) => other === letter) ? letter : undefined;
  }
  if (byText.length > 0) return byText.length === 1 ? byText[0] : undefined;
  const several = LETTERS.test(plain) ? plain.match(/[A-Z]/g)! : [];
  return several.length > 0 && several.every((letter) => options.has(letter))
    ? several.sort().join(", ")
    : undefined;
}

/** Whether a truth is an option. With none listed, a bare lower-case letter is a plain value. */
export function isOption(truth: string, options: OptionTexts): boolean {
  return options.size > 0
    ? optionOf(truth, options) !== undefined
    : /^(?:[A-Z]|\([A-Za-z]\))$/.test(truth);
}
