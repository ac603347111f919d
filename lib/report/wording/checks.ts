/** What a check that fails has found, and what would settle it. */
import type { Check, CheckCause, Miss, Verdict } from "../../stats/verdict.ts";
import { counted, formatCount, listed, signed, truncate } from "../../text/format.ts";
import { labelOf, metricFormat } from "../metric_format.ts";
import { checkFormat, checkLabel } from "./scorecard.ts";

/** The scorecard has the others. */
const MOST_NAMED = 3;

export const RAISE_THE_LIMIT = "Run it again with a higher --max-tokens.";

/** A version's checks that do not hold, the broken ones first. */
export function failing({ checks }: Verdict, version: string | null): Check[] {
  return ["broken", "open"].flatMap((status) =>
    checks.filter((check) => check.version === version && check.status === status)
  );
}

/** "answers fewer queries": to follow a version's name. */
export function shortfallPhrase({ kind, metric, part, cause }: Check): string {
  const name = kind === "latency" ? "latency" : labelOf(metric);
  if (cause === "at_least" || cause === "at_most") return `misses your limit on ${name}`;
  if (metric === "answering") return "answers fewer queries";
  if (kind === "latency") return "is much slower";
  if (kind !== "metric") return `is worse on the ${kind} "${truncate(part!, 40)}"`;
  if (part === "unanswerable") return "is worse on the unanswerable queries";
  return metric === "correctness" ? "is correct less often" : `is worse on ${name}`;
}

/** The two versions' values, as a sentence with no full stop. */
export function valuesPhrase(check: Check): string {
  const { kind, metric, part, version, against, value, otherValue } = check;
  const format = checkFormat(check);
  const misses = missesOf(check).map(([why, count]) => `${formatCount(count)} ${MISSES[why].as}`);
  const subject = metric === "answering"
    ? `${version} answers ${format(value)} of the time${
      part ? ` in "${truncate(part, 40)}"` : ""
    }` +
      (misses.length > 0 && !check.gain ? ` (${listed(misses)})` : "")
    : kind === "latency"
    ? `${version}'s slowest 5% of answers take ${format(value)} or more`
    : kind === "field"
    ? `${version}'s accuracy on the ${checkLabel(check)} is ${format(value)}`
    : kind === "metric" && part
    ? `On the ${part} queries, ${version}'s ${labelOf(metric)} is ${format(value)}`
    : `${version}'s ${checkLabel(check)} is ${format(value)}`;
  return `${subject}, against ${format(otherValue)} for ${against}`;
}

function findingOf(check: Check, verdict: Verdict): string {
  const { version, against, status, figure, value } = check;
  const [values, format] = [valuesPhrase(check), checkFormat(check)];
  const name = check.kind === "answering" ? "answering" : checkLabel(check);
  const sentences: Record<CheckCause, string> = {
    worse: `${values}${status === "open" ? ": that may be chance, or real harm" : ""}.`,
    margin: status === "open"
      ? `${values}: a loss beyond your margin of ${format(figure)} is not ruled out.`
      : `${values}: a loss beyond your margin of ${format(figure)}.`,
    at_least: `${values}: you ask for at least ${format(figure)}.`,
    at_most: `${values}: you allow at most ${format(figure)}.`,
    lead: `${values}. With those counted as no gain, the difference is ` +
      `${signed(figure, metricFormat(verdict))}, too little to win.`,
    saving: `${values}, and its saving comes from the queries that it did not answer.`,
    one_word: `Many of ${version}'s answers are a single word, and nothing has checked that ` +
      "they answer the question.",
    cut_off: `${values}, with answers cut off at a token limit that you never set.`,
    unscored: value === null
      ? `${version} has no value for ${name}.`
      : `${version} has many more answers with no ${name} than ${against}.`,
    judge: `By the judge, ${values.replace(/^On/, "on")}, and your labels do not rule that out.`,
    unsettled: `The run stopped before the check on ${name} was settled.`,
    price: `${values}.`,
    negligible: `${values}.`,
    different_times: `${version} and ${against} were not timed together.`,
  };
  return sentences[check.cause!];
}

/** What holds a version back: the first check in full, and the others by name. */
export function findings([first, ...others]: Check[], verdict: Verdict): string {
  const names = others.length > MOST_NAMED
    ? counted(others.length, "more check")
    : listed(others.map(({ name }) => truncate(name, 40)));
  return findingOf(first, verdict) + (names && ` Also not held: ${names}.`);
}

/** What to do about the first of a version's failing `checks`. */
export function remedyFor(checks: Check[], verdict: Verdict, labelling: string): string {
  const [{ kind, cause, status }] = checks;
  if (cause === "cut_off") return RAISE_THE_LIMIT;
  if (cause === "unsettled") return "Run it again, with a larger --budget if that stopped it.";
  if (cause === "different_times") return "Run it again with --fresh.";
  if (cause === "unscored") return "Find out why, and score them.";
  if (cause === "judge") return `Label more answers: ${labelling}.`;
  if (cause === "one_word") {
    return "Read them. If they do, add a ground truth or a model judge, or set answering: off " +
      "under checks.";
  }
  if (kind === "answering" && !cause!.startsWith("at_")) return aboutNonAnswers(checks[0], verdict);
  if (status === "broken") {
    return cause === "worse" && kind !== "latency"
      ? "Read the answers that got worse. If that loss is a fair price, allow it under checks."
      : `Fix that, or change what you ask for under checks.`;
  }
  return `Read the answers that got worse. ${moreWouldSettle(verdict)}`.trim();
}

/** Nothing where no number is known. More queries in the same groups would settle nothing. */
export function moreWouldSettle({ settle, unit, units, queries }: Verdict): string {
  if (!settle?.moreQueries) return "";
  const more = Math.ceil(settle.moreQueries * (unit === "group" ? units / queries : 1));
  return `About ${counted(more, `more ${unit}`)} would settle it, if they score like these.`;
}

const REREAD = "Read those replies, and fix the prompt.";

const MISSES: Record<Miss, { as: string; remedy: string }> = {
  declined: { as: "declined", remedy: REREAD },
  evaded: { as: "off the question", remedy: REREAD },
  copied: { as: "copied from the context", remedy: REREAD },
  empty: { as: "empty", remedy: REREAD },
  cut_off: { as: "cut off", remedy: "Raise --max-tokens, or ask for shorter answers." },
  cut_by_default: { as: "cut off by default", remedy: RAISE_THE_LIMIT },
  failed: { as: "failed", remedy: "Run it again: failed calls are retried." },
};

/** The commonest first. */
function missesOf({ missed = {} }: Check): [Miss, number][] {
  return (Object.entries(missed) as [Miss, number][]).sort((a, b) => b[1] - a[1]);
}

function aboutNonAnswers(check: Check, { versions }: Verdict): string {
  const [[commonest] = ["empty" as const]] = missesOf(check);
  const { answers, failed, columns } = versions[check.version];
  const hasTruths = (columns.correctness?.n ?? 0) >= 0.9 * (answers - failed);
  return commonest === "declined" && !hasTruths
    ? 'If it is right to decline, give those queries the ground truth "I don\'t know", label ' +
      "which answers you prefer, or set answering: off under checks."
    : MISSES[commonest].remedy;
}
