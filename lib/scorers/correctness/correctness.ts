import { type Query, truthsOf } from "../../records.ts";
import { firstStatement, markedAnswers } from "../../text/final_answer.ts";
import { parseJson } from "../../text/json.ts";
import { isRefusal } from "../../text/refusals.ts";
import { remembered } from "../../text/remembered.ts";
import type { Sample, Score } from "../scorer.ts";
import { AutoMatch, NO_CLASS, quoted } from "./auto_match.ts";
import { answerJson, asJson, jsonMatch } from "./json_match.ts";
import { finalTruths, kindsOf, soleValue, type Survey, survey } from "./kinds.ts";
import { labelKey } from "./labels.ts";
import { exactMatch, keywordMatch, rougeL } from "./named_matches.ts";
import { optionsOf } from "./options.ts";

/** How one set of queries is scored against its ground truths. */
export interface Correctness {
  score(sample: Sample): Score;
  /** The metric `valid_json`; absent unless some ground truth is JSON. */
  validJson?(sample: Sample): Score;
  /** Whether a text gives one of the set's labels or options, so that "unknown" is no refusal. */
  isAnswer(text: string): boolean;
  /** The keys that its scores' `details` may have. */
  details: string[];
  /** How the answers are compared, for the plan and the report. */
  description: string;
}

const TEXT_MATCHES = { keywords: keywordMatch, exact: exactMatch, rouge: rougeL };
type MatchName = "auto" | "offline" | "json" | keyof typeof TEXT_MATCHES;

export function correctnessFor(
  queries: Query[],
  { match: named, abstentions }: { match: MatchName; abstentions?: string[] },
): Correctness {
  const match = named === "offline" ? "auto" : named;
  const declines = (text: string) => isRefusal(text, abstentions);
  const set = survey(queries, declines);
  const auto = new AutoMatch(set);
  const hasJson = match === "json" || (match === "auto" && set.kinds.has("JSON"));
  // A few yes-or-no questions among open ones do not make a classifier.
  const labels = set.kinds.get("label") ?? 0;
  const hasClasses = match !== "json" && (set.isScale || labels > (set.kinds.get("text") ?? 0));
  const details = [...hasClasses ? ["expected", "given"] : [], ...hasJson ? ["fields"] : []];

  let options: Set<string> | undefined;
  function isAnswer(text: string): boolean {
    const key = labelKey(firstStatement(markedAnswers(text)[0]?.text ?? text.trim()).slice(0, 200));
    if (set.classes.has(key) && key.length > text.length / 2) return true;
    const named = auto.classOf(text);
    if (named !== undefined && (labelKey(named) === key || declines(named))) return true;
    if (!set.kinds.has("option")) return false;
    options ??= new Set(
      queries.values().flatMap((query) => optionsOf(query).values()).map(labelKey),
    );
    return options.has(key) || options.has(key.replace(/^\(?[a-z][.):]\** /, ""));
  }

  function compare(answer: string, texts: string[], query: Query): Score[] {
    if (match === "json") return texts.map((truth) => jsonMatch(answer, truth));
    // A list of plain values is read as several truths, and an answer that is a list meets them all.
    const list = texts.length > 1 ? asJson(answer) : undefined;
    if (match === "auto" && Array.isArray(list) && list.length > 1 && !asJson(texts[0])) {
      const items = list.map((item) => typeof item === "object" ? null : String(item));
      return [jsonMatch(JSON.stringify(items), JSON.stringify(texts))];
    }
    // An object of one text is that text, unless the answer is JSON too.
    const truths = texts.map((truth) => {
      const value = soleValue(asJson(truth) ?? []);
      return value === undefined || answer.includes("{") ? truth : value;
    });
    if (match === "auto") {
      return kindsOf(truths, query, set.classes).map((truth, i) => {
        const score = auto.score(answer, truth, query, truths);
        const fields = truths[i] !== texts[i] &&
          { [Object.keys(asJson(texts[i])!)[0]]: score.value };
        return fields ? { ...score, details: { fields: JSON.stringify(fields) } } : score;
      });
    }
    const taken = quoted(markedAnswers(answer)[0]?.text ?? answer);
    return truths.map((truth) => ({
      value: TEXT_MATCHES[match](answer, truth),
      reason: `took ${taken}, compared with ${quoted(truth)} (${match})`,
      details: { given: (hasClasses && auto.classOf(answer)) || NO_CLASS },
    }));
  }

  function rate({ query, answer, declines: seenToDecline }: Sample, truths: string[]): Score {
    // JSON is compared by its fields, whatever they say.
    const isJson = hasJson && truths.some(asJson);
    const refuses = (text: string, isKnown = false) =>
      !(isJson && text.includes("{")) && (isKnown || declines(text)) && !isAnswer(text);
    if (refuses(answer, seenToDecline)) {
      if (truths.some(declines)) return { value: 1, reason: "refused, as the ground truth does" };
      const { details } = isJson ? compare("{}", truths, query)[0] : {};
      return { value: 0, reason: "refused a question that has an answer", details };
    }
    const answers = truths.filter((truth) => !refuses(truth));
    if (answers.length === 0) {
      return { value: 0, reason: "answered where the ground truth refuses" };
    }
    return compare(answer, answers, query)
      .reduce((best, next) => (next.value ?? -1) > (best.value ?? -1) ? next : best);
  }

  function score(sample: Sample): Score {
    const { query } = sample;
    const truths = match === "json" ? truthsOf(query) : finalTruths(query);
    if (truths.length === 0) return { value: null, applies: false, reason: "no ground truth" };
    const { details: found, ...rated } = rate(sample, truths);
    const expected = hasClasses && (set.isScale ? truths[0] : set.classes.get(labelKey(truths[0])));
    if (expected) return { ...rated, details: { expected, given: found?.given ?? NO_CLASS } };
    return hasJson && found?.fields ? { ...rated, details: { fields: found.fields } } : rated;
  }

  const description = queries.some((query) => query.__assertions?.length)
    ? "the file's assertions"
    : match === "auto"
    ? describe(set)
    : match;
  // Under `--judge reference`, two metrics ask for one sample's score.
  return { score: remembered(score), ...hasJson && { validJson }, isAnswer, details, description };
}

function validJson({ query, answer }: Sample): Score {
  if (!truthsOf(query).some(asJson)) {
    return { value: null, applies: false, reason: "the ground truth is not JSON" };
  }
  if (parseJson(answer) instanceof Object) return { value: 1 };
  const isWrapped = answerJson(answer) instanceof Object;
  return {
    value: 0,
    reason: isWrapped ? "the JSON has text or a fence around it" : "no valid JSON",
  };
}

/** Such as "auto: numbers" or "auto: options 80%, labels 20%". */
function describe({ kinds }: Survey): string {
  const total = kinds.values().reduce((sum, count) => sum + count, 0);
  const named = [...kinds].sort((a, b) => b[1] - a[1]).map(([kind, count]) => {
    const name = kind === "text" ? "free text" : kind === "JSON" ? kind : `${kind}s`;
    return kinds.size > 1 ? `${name} ${Math.max(1, Math.round(100 * count / total))}%` : name;
  });
  return named.length > 0 ? `auto: ${named.join(", ")}` : "auto";
}
