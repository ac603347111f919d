/** `--match auto`: finds the final answer, and compares it as what the truth is. */
import type { Query } from "../../records.ts";
import { markedAnswers } from "../../text/final_answer.ts";
import { oneLine } from "../../text/format.ts";
import type { Score } from "../scorer.ts";
import { choose, type Claim, statedIn } from "./choose.ts";
import { CONCLUDES } from "./cues.ts";
import { dateReader } from "./dates.ts";
import { readFreeText } from "./free_text.ts";
import { jsonOrCallsMatch } from "./json_match.ts";
import type { Survey, Truth } from "./kinds.ts";
import { labelKey, labelReader, phrasesIn, polarityOf } from "./labels.ts";
import type { Reader } from "./mentions.ts";
import { keywordShare } from "./named_matches.ts";
import { optionReader } from "./options.ts";
import { restated, reworded } from "./paraphrases.ts";
import { quantityReader } from "./quantities.ts";
import { readFormula, readSequence } from "./sequences.ts";

export const NO_CLASS = "(none)";
const QUOTED = 60;

/** Scores the answers to one set. */
export class AutoMatch {
  readonly #survey: Survey;
  readonly #classes: Map<string, string>;
  readonly #labels: Reader<string>;
  /** An open question's number is a fact among others, and not the end of a calculation. */
  readonly #asksFacts: boolean;

  constructor(survey: Survey) {
    this.#survey = survey;
    this.#classes = withBothSides(survey.classes);
    this.#labels = labelReader(this.#classes);
    const count = (kind: Truth["kind"]) => survey.kinds.get(kind) ?? 0;
    this.#asksFacts = count("text") > count("number") + count("date") + count("formula");
  }

  score(answer: string, truth: Truth, query: Query, others: string[]): Score {
    switch (truth.kind) {
      case "JSON":
        return jsonOrCallsMatch(answer, truth.json);
      case "option": {
        const claim = choose(answer, optionReader(truth.options, truth.letters))[0] ??
          reworded(answer, truth.options);
        const given = new Set(claim?.values);
        const isRight = given.symmetricDifference(new Set(truth.letters)).size === 0;
        return scored(isRight, claim, "option", truth.letters.join(", "));
      }
      case "label":
        return this.#label(answer, truth.text, query.question);
      case "number": {
        const reply = this.#survey.isScale ? answer.replace(/(?<=\d) ?\/ ?\d+/g, "") : answer;
        const reader = quantityReader(query.question);
        const { claim, isRight } = this.#value(reply, reader, truth.quantity, truth, query);
        const score = scored(isRight, claim, "number", truth.text);
        if (!this.#survey.isScale) return score;
        const given = claim?.values.length === 1 ? claim.values[0].readings[0] : NO_CLASS;
        return { ...score, details: { given: String(given) } };
      }
      case "date": {
        const { claim, isRight } = this.#value(answer, dateReader, truth.moment, truth, query);
        // A time may be given as "8", and a date in a language whose months are not known here.
        if (!claim && keywordShare(answer, truth.text) === 1) break;
        const year = !claim && this.#asksFacts && truth.moment[0].match(/^\d{4}/)?.[0];
        if (year && keywordShare(answer, year) === 1) {
          return { ...scored(true, { text: year }, "year", truth.text), value: 0.5 };
        }
        return scored(isRight, claim, "date", truth.text);
      }
      case "ordered list":
      case "formula": {
        const read = truth.kind === "formula" ? readFormula : readSequence;
        const { taken, right } = read(answer, truth.text);
        return scored(
          right || answer === truth.text,
          taken ? { text: taken } : undefined,
          truth.kind,
          truth.text,
        );
      }
    }
    const { taken, value, how } = readFreeText(answer, truth.text, query.question, others);
    return { value, reason: `took ${quoted(taken)}, compared ${how} with ${quoted(truth.text)}` };
  }

  /** The class that an answer gives, as the set spells it. */
  classOf(answer: string): string | undefined {
    const [claim] = this.#survey.classes.size > 0 ? choose(answer, this.#labels) : [];
    return claim?.values.length === 1 ? this.#classes.get(claim.values[0]) : undefined;
  }

  #label(answer: string, truth: string, question = ""): Score {
    const key = labelKey(truth);
    const classes = this.#classes.has(key) ? this.#classes : withBothSides(new Map([[key, truth]]));
    const reader = classes === this.#classes ? this.#labels : labelReader(classes);
    const side = polarityOf(key);
    const claim = choose(answer, reader)[0] ??
      (side === undefined ? undefined : restated(answer, question, classes));
    // A label in another form, as in "В Париже" or "a question about billing", is found by its words.
    if (
      !claim && side === undefined && !/[a-z]_[a-z]/.test(answer) &&
      phrasesIn(answer, [[key, key]]).length === 0
    ) {
      const { taken, value } = readFreeText(answer, truth);
      if (value === 1 && keywordShare(taken, truth) === 1) {
        return {
          ...scored(true, { text: taken }, "label", truth),
          details: { given: classes.get(key)! },
        };
      }
    }
    const given = claim?.values.length === 1 ? claim.values[0] : undefined;
    const isRight = given === key ||
      (given !== undefined && side !== undefined && polarityOf(given) === side);
    const details = { given: given === undefined ? NO_CLASS : classes.get(isRight ? key : given)! };
    return { ...scored(isRight, claim, "label", truth), details };
  }

  #value<T>(
    answer: string,
    reader: Reader<T>,
    wanted: T,
    truth: Truth,
    query: Query,
  ): { claim?: Claim<T>; isRight: boolean } {
    const mayBeFact = this.#asksFacts || query.context || /\d ?\p{L}/u.test(truth.text) ||
      /^when\b/i.test(query.question ?? "");
    const isFact = mayBeFact && !answer.includes("=") && markedAnswers(answer).length === 0 &&
      !CONCLUDES.test(answer.slice(-100));
    const claims = isFact ? statedIn(answer, reader) : choose(answer, reader);
    const right = claims.find(({ values }) => values.every((value) => reader.same(value, wanted)));
    return { claim: right ?? claims[0], isRight: right !== undefined };
  }
}

/** A set in which every truth is "yes" can still be answered with "no". */
function withBothSides(classes: Map<string, string>): Map<string, string> {
  const sides = new Set([...classes.keys()].map(polarityOf));
  if (sides.has(true) === sides.has(false)) return classes;
  const missing = sides.has(true)
    ? classes.has("true") ? "false" : "no"
    : classes.has("false")
    ? "true"
    : "yes";
  return new Map([...classes, [missing, missing]]);
}

function scored(
  isRight: boolean,
  claim: { text: string; values?: unknown[] } | undefined,
  kind: string,
  truth: string,
): Score {
  if (!claim) return { value: 0, reason: `found no ${kind} to compare with ${quoted(truth)}` };
  const how = !isRight && (claim.values?.length ?? 1) > 1
    ? `as several ${kind}s`
    : `as ${/^o/.test(kind) ? "an" : "a"} ${kind}`;
  const reason = `took ${quoted(claim.text)}, compared ${how} with ${quoted(truth)}`;
  return { value: Number(isRight), reason };
}

export function quoted(text: string): string {
  const line = oneLine(text.slice(0, 2 * QUOTED)).trim();
  return `"${(line.length > QUOTED ? line.slice(0, QUOTED - 1) + "…" : line).toWellFormed()}"`;
}
