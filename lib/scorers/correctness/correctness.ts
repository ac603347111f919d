/** Correctness as a cascade: code scores what it can prove, and a judge or word overlap the rest. */
import { type Query, truthsOf } from "../../records.ts";
import { quoted } from "../../text/format.ts";
import { isRefusal, refusalIn } from "../../text/refusals.ts";
import { judgeCorrectness } from "../judges/correctness.ts";
import type { AskJudge, Sample, Score } from "../scorer.ts";
import { asJson, jsonMatch } from "./json_match.ts";
import { exactMatch, keywordMatch, partFor, rougeL } from "./named_matches.ts";
import { optionOf, optionsOf } from "./options.ts";
import { namedAmong, wordOverlap } from "./overlap.ts";
import { givenValue, prove } from "./proof.ts";
import { finalTruths, surveyTruths, type TruthSet } from "./truths.ts";
import { booleanOf, labelKey } from "./values.ts";

/** How one set of queries is scored against its ground truths. */
export interface Correctness {
  /** Returns a promise only when it has to call the judge. */
  score(sample: Sample, ask: AskJudge): Score | Promise<Score>;
  /** Whether a judge reads what code cannot prove. */
  asksJudge: boolean;
  /** Whether this answer would cost a call. */
  needsJudge(sample: Sample): boolean;
  /** Whether a text gives one of the set's labels or options, so that "unknown" is no refusal. */
  isChoice(text: string, query: Query): boolean;
  /** The keys that a score's `details` may have. */
  details: string[];
  /** How the answers are compared, for the plan and the report. */
  description: string;
}

const TEXT_MATCHES = { keywords: keywordMatch, exact: exactMatch, rouge: rougeL };
type MatchName = "auto" | "offline" | "json" | keyof typeof TEXT_MATCHES;

const NO_CLASS = "(none)";
const NO_TRUTH: Score = { value: null, applies: false, reason: "no ground truth" };
const WORDS_CANNOT_TELL: Score = {
  value: null,
  reason:
    'words cannot tell which answer it gives. Ask for a last line "Answer: …", or name a --judge-model',
};

export function correctnessFor(
  queries: Query[],
  { match, abstentions }: { match: MatchName; abstentions?: string[] },
  hasJudge = false,
): Correctness {
  const set = surveyTruths(queries, (truth) => isRefusal(truth, abstentions));
  const isCascade = match === "auto" || match === "offline";
  const asksJudge = hasJudge && match === "auto";
  const hasJson = match === "json" || (isCascade && set.kinds.has("JSON"));
  const hasClasses = match !== "json" && set.classes.size > 0;

  function isChoice(text: string, query: Query): boolean {
    const given = givenValue(text);
    return set.classes.has(labelKey(given)) || optionOf(given, optionsOf(query)) !== undefined;
  }

  function declines(text: string, query: Query): boolean {
    return isRefusal(text, abstentions) && !isChoice(text, query);
  }

  /** A refusal is right only where a ground truth is one. */
  function scoreRefusal(truths: string[], query: Query): Score {
    return truths.some((truth) => declines(truth, query))
      ? { value: 1, reason: "refused, as the ground truth does" }
      : { value: 0, reason: "refused a question that has an answer" };
  }

  function byCode({ query, answer }: Sample, truths: string[]): Score | undefined {
    if (!answer.trim()) return { value: 0, reason: "the answer is empty" };
    const proven = prove(answer, truths, query, set.classes);
    if (proven || !refusalIn(answer, abstentions)?.isBare || isChoice(answer, query)) return proven;
    // One word, such as "N/A", may be a way to write a truth such as "None".
    const score = scoreRefusal(truths, query);
    return score.value === 0 && /^[\w/]+$/.test(labelKey(givenValue(answer))) ? undefined : score;
  }

  /** Word overlap, or the match that the user named. */
  function byWords({ query, answer }: Sample, truths: string[]): Score {
    // JSON is compared by its fields, whatever they say.
    const isJson = hasJson && answer.includes("{");
    const answers = truths.filter((truth) => asJson(truth) || !declines(truth, query));
    const best = (text: string): Score =>
      answers.map((truth) => compareWords(text, truth, query))
        .sort((a, b) => (b.value ?? -1) - (a.value ?? -1))[0] ??
        { value: 0, reason: "answered where the ground truth refuses" };
    if (isJson || !declines(answer, query)) return best(answer);
    // A disclaimer opens as a refusal does, and the answer follows it.
    const afterwards = best(refusalIn(answer, abstentions)!.rest);
    return afterwards.value! >= 0.5 ? afterwards : scoreRefusal(truths, query);
  }

  function compareWords(answer: string, truth: string, query: Query): Score {
    if (match === "json") return jsonMatch(answer, truth);
    const taken = partFor(truth, answer);
    const value = isCascade
      ? wordOverlap(taken, truth, query, set)
      : TEXT_MATCHES[match](answer, truth);
    if (value === null) return WORDS_CANNOT_TELL;
    const how = isCascade ? "word overlap" : match;
    return { value, reason: `took ${quoted(taken)}, compared with ${quoted(truth)} (${how})` };
  }

  /** Adds the details: what gave the score, and the data for the per-class and per-field checks. */
  function withDetails(score: Score, by: string, { answer }: Sample, [truth]: string[]): Score {
    const details = { ...score.details };
    if (isCascade) details.by = by;
    const expected = hasClasses && score.value !== null && set.classes.get(labelKey(truth));
    if (expected) {
      details.expected = expected;
      details.given = score.value === 1 ? expected : otherClassIn(answer, expected, set);
    } else if (hasJson && !details.fields && score.value !== 1 && asJson(truth)) {
      details.fields = jsonMatch("", truth).details!.fields;
    }
    return { ...score, details };
  }

  function score(sample: Sample, ask: AskJudge): Score | Promise<Score> {
    const truths = match === "json" ? truthsOf(sample.query) : finalTruths(sample.query);
    if (truths.length === 0) return NO_TRUTH;
    const proven = isCascade && byCode(sample, truths);
    if (proven) return withDetails(proven, "code", sample, truths);
    if (!asksJudge) return withDetails(byWords(sample, truths), "words", sample, truths);
    return judgeCorrectness(sample, truths, ask)
      .then((judged) => withDetails(judged, "judge", sample, truths));
  }

  return {
    score,
    asksJudge,
    needsJudge: (sample) => asksJudge && !byCode(sample, finalTruths(sample.query)),
    isChoice,
    details: [
      ...isCascade ? ["by"] : [],
      ...hasClasses ? ["expected", "given"] : [],
      ...hasJson ? ["fields"] : [],
    ],
    description: isCascade ? describe(set, asksJudge) : match,
  };
}

/** The class that a wrong answer equals, or the only one that it mentions; else `NO_CLASS`. */
function otherClassIn(answer: string, expected: string, { classes }: TruthSet): string {
  const [given, names] = [givenValue(answer), [...classes.values()]];
  const isSame = (name: string): boolean =>
    (booleanOf(name) ?? labelKey(name)) === (booleanOf(given) ?? labelKey(given));
  const named = names.some(isSame) ? names.filter(isSame) : namedAmong(given, names);
  return named.length === 1 && named[0] !== expected ? named[0] : NO_CLASS;
}

/** Such as "options 80%, labels 20%: by code where it is sure, else by the judge". */
function describe({ kinds }: TruthSet, asksJudge: boolean): string {
  if (kinds.size === 0) return "the queries' assertions";
  const total = kinds.values().reduce((sum, count) => sum + count, 0);
  const named = [...kinds].sort((a, b) => b[1] - a[1]).map(([kind, count]) =>
    kinds.size > 1 ? `${kind} ${Math.max(1, Math.round(100 * count / total))}%` : kind
  );
  const rest = asksJudge ? "the judge" : "word overlap";
  return `${named.join(", ")}: by code where it is sure, else by ${rest}`;
}
