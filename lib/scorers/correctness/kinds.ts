/** What each ground truth is, which the whole set helps to tell. */
import { type Query, truthsOf } from "../../records.ts";
import { markedAnswers } from "../../text/final_answer.ts";
import { asMoment, type Moment } from "./dates.ts";
import { asJson } from "./json_match.ts";
import { labelKey, polarityOf } from "./labels.ts";
import { plainNotation } from "./notation.ts";
import { lettersOf, optionsOf, type OptionTexts } from "./options.ts";
import { asQuantity, type Quantity } from "./quantities.ts";
import { isFormula, isSequence } from "./sequences.ts";

export type Truth =
  & { text: string }
  & (
    | { kind: "option"; letters: string[]; options: OptionTexts }
    | { kind: "number"; quantity: Quantity }
    | { kind: "date"; moment: Moment }
    | { kind: "JSON"; json: object }
    | { kind: "label" | "ordered list" | "formula" | "text" }
  );

/** What a set's truths have in common. */
export interface Survey {
  /** The number of queries of each kind, among those that were read. */
  kinds: Map<Truth["kind"], number>;
  /** The labels, by their keys. */
  classes: Map<string, string>;
  /** Whether the truths are a few whole numbers, such as a rating's. */
  isScale: boolean;
}

/** The names that tools give to the field around a plain truth. */
const WRAPPER = /^(?:answer|output|text|response|content|reference|expected\w*|ground_truth)$/i;
/** "I don't know" is never a label, though "unknown" may be. */
const FIRST_PERSON = /\bknow\b|\bi\b|знаю|知道/;
const MOST_CLASSES = 200;
const MOST_STEPS = 5;
/** Of a larger set, this many queries show the kinds. */
const MOST_READ = 20_000;

/** A query's truths, each without its working or its wrapper. */
export function finalTruths(query: Query): string[] {
  return truthsOf(query).map((truth) => {
    const json = asJson(truth);
    if (json) return WRAPPER.test(Object.keys(json).join()) ? soleValue(json) ?? truth : truth;
    const [marked] = truth.length > 8 ? markedAnswers(truth) : [];
    const isFinal = marked?.by === "enclosure" ||
      (marked && /^[^\n]{1,30}$/.test(marked.text) && truth.length > marked.text.length + 30);
    return isFinal && marked.text || truth;
  });
}

/** The text or number of an object that has no other. */
export function soleValue(json: object): string | undefined {
  const values = Array.isArray(json) ? [] : Object.values(json);
  return values.length === 1 && typeof values[0] !== "object" ? String(values[0]) : undefined;
}

/** Where a letter is among the truths, the others are its text, and it speaks for them. */
export function kindsOf(texts: string[], query: Query, classes: Map<string, string>): Truth[] {
  const options = optionsOf(query);
  const truths = texts.map((text) => kindOf(text, query.question, options, classes));
  const last = truths.at(-1);
  const isPair = texts.length === 2 && last?.kind === "option" &&
    options.get(last.letters[0]) === texts[0];
  return isPair ? [last] : truths;
}

function kindOf(
  text: string,
  question: string | undefined,
  options: OptionTexts,
  classes: Map<string, string>,
): Truth {
  const json = asJson(text);
  if (json) return { kind: "JSON", text, json };
  const plain = plainNotation(text).trim();
  const letters = lettersOf(plain, options);
  if (letters) return { kind: "option", text, letters, options };
  if (classes.size > 0 && classes.has(labelKey(text))) return { kind: "label", text };
  const moment = asMoment(plain);
  if (moment) return { kind: "date", text, moment };
  const quantity = asQuantity(plain, question);
  if (quantity) return { kind: "number", text, quantity };
  if (isSequence(text, question)) return { kind: "ordered list", text };
  if (isFormula(text)) return { kind: "formula", text };
  return { kind: polarityOf(labelKey(text)) === undefined ? "text" : "label", text };
}

/** Labels are at least two truths that recur and are not refusals. */
export function survey(queries: Query[], isRefusal: (truth: string) => boolean): Survey {
  const kinds: Survey["kinds"] = new Map();
  const add = (kind: Truth["kind"], count = 1) => kinds.set(kind, (kinds.get(kind) ?? 0) + count);
  const spellings = new Map<string, { text: string; count: number }>();
  const numbers = new Set<string>();
  const [seen, none] = [new Set<string>(), new Map<string, string>()];
  for (const query of spreadOver(queries)) {
    // Results hold a query once for each of its answers.
    if (query.id !== undefined && seen.size === seen.add(query.id).size) continue;
    const texts = finalTruths(query);
    if (texts.length === 0 || query.__assertions?.length) continue;
    const [{ kind, text }] = kindsOf(texts.slice(0, 2), query, none);
    if (kind === "number" && numbers.size <= MOST_STEPS) numbers.add(text);
    const mayBeLabel = kind === "label" ||
      (kind === "text" && texts.length === 1 && text.length < 60);
    if (mayBeLabel) {
      spellings.getOrInsertComputed(labelKey(text), () => ({ text, count: 0 })).count++;
    } else add(kind);
  }

  const candidates = [...spellings].filter(([key]) => !FIRST_PERSON.test(key));
  const total = (some: typeof candidates) => some.reduce((sum, [, { count }]) => sum + count, 0);
  // Labels recur, or are written as identifiers. Answers to open questions seldom do either.
  const recurring = candidates.filter(([, { text, count }]) => count > 1 || /^\w+_\w+$/.test(text));
  const areLabels = candidates.length <= MOST_CLASSES &&
    total(recurring) >= 0.6 * (total(candidates) + (kinds.get("text") ?? 0)) &&
    candidates.filter(([, { text }]) => !isRefusal(text)).length > 1;
  const classes = new Map(
    candidates.filter(([key]) => areLabels || polarityOf(key) !== undefined)
      .map(([key, { text }]) => [key, text]),
  );
  for (const [key, { count }] of spellings) add(classes.has(key) ? "label" : "text", count);
  const isScale = kinds.size === 1 && numbers.size > 1 && numbers.size <= MOST_STEPS &&
    kinds.get("number")! >= 3 * numbers.size && [...numbers].every((text) => /^\d$/.test(text));
  if (queries.length > MOST_READ) {
    // What is rare must still be known: a JSON truth has a metric, and a class is an answer.
    const isClassifier = areLabels && kinds.size === 1;
    const met = new Set<unknown>();
    for (const query of queries) {
      const truth = [query.ground_truth ?? ""].flat()[0];
      if (!kinds.has("JSON") && asJson(truth) && asJson(finalTruths(query)[0])) add("JSON");
      if (!isClassifier || classes.size >= MOST_CLASSES || met.size === met.add(truth).size) {
        continue;
      }
      if (truth && !FIRST_PERSON.test(labelKey(truth))) classes.getOrInsert(labelKey(truth), truth);
    }
  }
  return { kinds, classes, isScale };
}

/** Steps of the golden ratio fall in with no period that a file may have. */
function spreadOver(queries: Query[]): Query[] {
  if (queries.length <= MOST_READ) return queries;
  const placeOf = (i: number) => Math.floor(i * (Math.sqrt(5) - 1) / 2 % 1 * queries.length);
  return Array.from({ length: MOST_READ }, (_, i) => queries[placeOf(i)]);
}
