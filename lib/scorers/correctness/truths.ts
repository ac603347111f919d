/** Classifies a query set's ground truths, before any answer is seen. */
import { type Query, truthsOf } from "../../records.ts";
import { total } from "../../stats/descriptive.ts";
import { markedAnswer } from "../../text/final_answer.ts";
import { remembered } from "../../text/remembered.ts";
import { asJson } from "./json_match.ts";
import { isOption, optionsOf } from "./options.ts";
import { booleanOf, dateOf, labelKey, quantityOf } from "./values.ts";

export type Kind = "options" | "labels" | "numbers" | "dates" | "JSON" | "free text";

export interface TruthSet {
  /** The number of queries of each kind, among those that were read. */
  kinds: Map<Kind, number>;
  /** Each class or rating step as it is spelt, by its `labelKey`. Empty for other sets. */
  classes: Map<string, string>;
  /** A sample of the free-text truths, in lower case, to catch an answer that lists many. */
  otherTruths: string[];
}

/** The names that tools give to the field around a plain truth. */
const WRAPPER = /^(?:answer|output|text|response|content|reference|expected\w*|ground_truth)$/i;
/** Marks a worked solution. Other markers, such as "Category:", may be one field of several. */
const WORKED = /\\boxed|^####|answer/im;
/** "I don't know" is never a class, though "unknown" may be. */
const FIRST_PERSON = /\bknow\b|\bi\b|знаю|知道/;
const LONGEST_VALUE = 60;
const MOST_CLASSES = 200;
const MOST_RATING_STEPS = 5;
const MOST_OTHER_TRUTHS = 16;
/** A set is a classifier's when this share of its truths recur. */
const RECURRING = 0.6;
/** The size of the sample from which a larger set's kinds are counted. */
const MOST_READ = 2000;

/** A query's truths, each without its working or its wrapper. */
export function finalTruths(query: Query): string[] {
  return truthsOf(query).map((truth) => {
    const json = asJson(truth);
    if (json) {
      const [value] = Object.values(json);
      const isWrapped = WRAPPER.test(Object.keys(json).join()) && typeof value !== "object";
      return isWrapped ? String(value) : truth;
    }
    const marked = WORKED.test(truth) ? markedAnswer(truth) : undefined;
    const isShort = marked?.isCertain && /^.{1,30}$/.test(marked.text);
    return marked && (isShort || truth.split("\\boxed").length === 2) && marked.text || truth;
  });
}

/** The kind of a query's truths. Only the whole set reveals labels, so here they are free text. */
function kindOf(truths: string[], query: Query): Kind {
  const truth = truths.at(-1)!;
  if (asJson(truth)) return "JSON";
  if (isOption(truth, optionsOf(query))) return "options";
  if (truth.length > LONGEST_VALUE) return "free text";
  if (quantityOf(truth)) return "numbers";
  if (dateOf(truth)) return "dates";
  return booleanOf(truth) === undefined ? "free text" : "labels";
}

export function surveyTruths(all: Query[], isRefusal: (truth: string) => boolean): TruthSet {
  // Results hold a query once for each of its answers.
  const queries = [...new Map(all.map((query) => [query.id ?? query, query])).values()]
    .filter((query) => query.ground_truth);
  const kinds: TruthSet["kinds"] = new Map();
  const add = (kind: Kind, count = 1): unknown => kinds.set(kind, (kinds.get(kind) ?? 0) + count);
  const texts = new Set<string>();
  for (const query of spreadOver(queries)) {
    const truths = finalTruths(query);
    if (truths.length === 0) continue;
    const kind = kindOf(truths, query);
    add(kind);
    // A short word is found inside many longer ones.
    const isDistinct = kind === "free text" && !/^\w{0,3}$/.test(truths[0]);
    if (isDistinct && texts.size < MOST_OTHER_TRUTHS) texts.add(truths[0].toLowerCase());
  }
  // Even one JSON truth gives the set a metric.
  const isJson = (query: Query): boolean =>
    /^\s*[{[`]/.test(String(query.ground_truth)) && finalTruths(query).some(asJson);
  if (!kinds.has("JSON") && queries.some(isJson)) add("JSON");

  const classes = classesAmong(queries, kinds, isRefusal);
  if (classes.size > 0 && kinds.has("free text")) {
    add("labels", kinds.get("free text"));
    kinds.delete("free text");
  }
  return { kinds, classes, otherTruths: [...texts] };
}

/** Samples at steps of the golden ratio, which cannot align with a period in the file. */
function spreadOver(queries: Query[]): Query[] {
  if (queries.length <= MOST_READ) return queries;
  const placeOf = (i: number): number =>
    Math.floor(i * (Math.sqrt(5) - 1) / 2 % 1 * queries.length);
  return Array.from({ length: MOST_READ }, (_, i) => queries[placeOf(i)]);
}

/** Classes recur, or are written as identifiers. Answers to open questions seldom do either. */
function classesAmong(
  queries: Query[],
  kinds: TruthSet["kinds"],
  isRefusal: (truth: string) => boolean,
): Map<string, string> {
  const none = new Map<string, string>();
  const tally = new Map<string, { spelling: string; count: number }>();
  const spellingOf = remembered((ground_truth: string) =>
    finalTruths({ id: "", ground_truth })[0] ?? ""
  );
  const keyOf = remembered(labelKey);
  for (const { ground_truth: truth } of queries) {
    const spelling = typeof truth === "string" ? spellingOf(truth) : "";
    if (!spelling || spelling.length > LONGEST_VALUE) continue;
    tally.getOrInsert(keyOf(spelling), { spelling, count: 0 }).count++;
    if (tally.size > MOST_CLASSES) return none;
  }
  const found = [...tally].filter(([key]) => !FIRST_PERSON.test(key));
  const recurring = found.filter(([, { spelling, count }]) =>
    count > 1 || /^\w+_\w+$/.test(spelling)
  );
  const inWords = (kinds.get("labels") ?? 0) + (kinds.get("free text") ?? 0);
  const areLabels = inWords > total([...kinds.values()]) / 2 &&
    total(recurring.map(([, { count }]) => count)) >= RECURRING * queries.length;
  const isRating = kinds.size === 1 && found.length <= MOST_RATING_STEPS &&
    queries.length >= 3 * found.length && found.every(([key]) => /^\d$/.test(key));
  const answers = found.filter(([, { spelling }]) => !isRefusal(spelling));
  if (!(areLabels || isRating) || answers.length < 2) return none;
  return new Map(found.map(([key, { spelling }]) => [key, spelling]));
}
