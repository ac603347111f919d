/** Scores an answer only where code can be sure. It never looks for a value inside a sentence. */
import type { Query } from "../../records.ts";
import { structureOf } from "../../tables/literals.ts";
import { markedAnswer } from "../../text/final_answer.ts";
import { quoted } from "../../text/format.ts";
import { withoutCodeFence } from "../../text/json.ts";
import type { Score } from "../scorer.ts";
import { asJson, proveJson } from "./json_match.ts";
import { isOption, optionOf, optionsOf } from "./options.ts";
import { booleanOf, dateOf, labelKey, quantityOf, type Sameness, sameQuantity } from "./values.ts";

interface Comparison {
  same: Sameness;
  /** The kind of value, for the score's reason. */
  as: string;
}

/** A longer text is no option, label, number or date. */
const LONGEST_VALUE = 300;

/** The final answer if it is marked beyond doubt, and otherwise the whole reply. */
export function givenValue(reply: string): string {
  const marked = markedAnswer(reply);
  return marked?.isCertain ? marked.text : reply.trim();
}

/**
 * A score where the answer, marked or bare, equals a truth, or is plainly another value of the
 * same kind as each. `classes` holds a classifier's labels by their keys.
 */
export function prove(
  reply: string,
  truths: string[],
  query: Query,
  classes: Map<string, string>,
): Score | undefined {
  if (truths.some(asJson)) {
    return bestOf(truths.map((truth) => asJson(truth) && proveJson(reply, asJson(truth)!)));
  }
  const given = givenValue(reply);
  const scored = ({ same, as }: Comparison, truth: string): Score | undefined =>
    same === undefined ? undefined : {
      value: Number(same),
      reason: `took ${quoted(given)}, compared as ${as} with ${quoted(truth)}`,
    };
  // The truths may be an option's text and letter, and that text may be another option's letter.
  const letter = truths.length === 2 ? truths[1] : undefined;
  if (letter?.length === 1 && optionsOf(query).get(letter) === truths[0]) {
    return scored(compareOptions(given, letter, query), letter);
  }
  const spellings = spellingsOf(reply.trim(), given);
  const equal = truths.find((truth) => spellings.includes(truth));
  if (equal) return scored({ same: true, as: "text" }, equal);
  if (given.length > LONGEST_VALUE) return undefined;

  // A list of texts in the query file is read as several truths, though it may be one answer.
  const list = structureOf(given);
  if (Array.isArray(list)) {
    const same = JSON.stringify(list) === JSON.stringify(truths) || undefined;
    return scored({ same, as: "a list" }, truths.join(", "));
  }
  return bestOf(truths.map((truth) => scored(compare(given, truth, query, classes), truth)));
}

/** One matching truth is enough. A lower score is certain only if it is for every truth. */
function bestOf(scores: (Score | undefined)[]): Score | undefined {
  const right = scores.find((score) => score?.value === 1);
  if (right || scores.includes(undefined)) return right;
  return scores.reduce((best, next) => next!.value! > best!.value! ? next : best);
}

/** The texts to compare with a truth: with no code fence and, if marked, no bold or full stop. */
function spellingsOf(reply: string, given: string): string[] {
  if (given === reply) return [reply, withoutCodeFence(reply)];
  const unstopped = given.replace(/[.。]$/, "");
  return [reply, withoutCodeFence(given), unstopped, unstopped.replace(/^\*\*(.+)\*\*$/, "$1")];
}

function compare(
  given: string,
  truth: string,
  query: Query,
  classes: Map<string, string>,
): Comparison {
  const both = <T>(read: (text: string) => T | undefined): [T, T] | undefined => {
    const wanted = read(truth);
    const said = wanted === undefined ? undefined : read(given);
    return said === undefined ? undefined : [said, wanted!];
  };
  const booleans = both(booleanOf);
  if (booleans) return { same: booleans[0] === booleans[1], as: "a yes or no" };
  const labels = classes.size > 0 && both((text) => classes.get(labelKey(text)));
  if (labels) return { same: labels[0] === labels[1], as: "a label" };
  const numbers = both(quantityOf);
  if (numbers) return { same: sameQuantity(...numbers), as: "a number" };
  const dates = both(dateOf);
  if (dates) return { same: dates[0] === dates[1], as: "a date" };
  return compareOptions(given, truth, query);
}

function compareOptions(given: string, truth: string, query: Query): Comparison {
  const options = optionsOf(query);
  const wanted = isOption(truth, options) && optionOf(truth, options);
  const said = wanted && optionOf(given, options);
  return { same: said ? said === wanted : undefined, as: "an option" };
}
