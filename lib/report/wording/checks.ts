/** What a check that fails has found, and what would settle it. */
import type { Check, Miss, Verdict } from "../../stats/verdict.ts";
import { counted, formatCount, listed, truncate } from "../../text/format.ts";
import { mainComparison } from "../main_comparison.ts";
import { labelOf, listFirst } from "../metric_format.ts";
import { clauseOf, remedyOf, sentences, UNSOUND } from "./reasons.ts";
import { checkFormat, checkLabel } from "./scorecard.ts";

const MISSES: Record<Miss, string> = {
  declined: "declined",
  evaded: "off the question",
  copied: "copied from the context",
  empty: "empty",
  cut_off: "cut off",
  cut_by_default: "cut off by default",
  failed: "failed",
};

/** A version's checks that do not hold, the broken ones first. By default, every version's. */
export function failing({ checks }: Verdict, version?: string | null): Check[] {
  const own = checks.filter((check) => version === undefined || check.version === version);
  return ["broken", "open"].flatMap((status) => own.filter((check) => check.status === status));
}

/** The main challenger's first broken check, which matters more than an open deciding metric. */
export function brokenCheck(verdict: Verdict): Check | undefined {
  if (UNSOUND.includes(verdict.reason)) return;
  return failing(verdict, mainComparison(verdict).version).find(({ status }) =>
    status === "broken"
  );
}

/** A phrase such as "answers fewer queries", to follow a version's name. */
export function shortfallPhrase({ kind, metric, part, cause, queries, status }: Check): string {
  if (status === "open") return "has a check still open";
  const name = kind === "latency" ? "latency" : labelOf(metric);
  if (queries) return `fails ${counted(queries.broken.length, "query")} that must pass`;
  if (cause === "at_least" || cause === "at_most") return `misses your limit on ${name}`;
  if (metric === "answering") return "answers fewer queries";
  if (kind === "latency") return "is much slower";
  if (kind !== "metric") return `is worse on the ${kind} "${truncate(part!, 40)}"`;
  if (part === "unanswerable") return "is worse on the unanswerable queries";
  return metric === "correctness" ? "is correct less often" : `is worse on ${name}`;
}

/** The two versions' values, as a sentence with no full stop. */
export function valuesPhrase(check: Check): string {
  const { kind, metric, part, version, against } = check;
  const [value, otherValue] = [check.value, check.otherValue].map(checkFormat(check));
  const misses = missesOf(check).map(([why, count]) => `${formatCount(count)} ${MISSES[why]}`);
  const why = misses.length > 0 && !check.gain ? ` (${listed(misses)})` : "";
  const subjects: Partial<Record<Check["kind"], string>> = {
    answering: `${version} answers ${value} of the time${why}`,
    latency: `${version}'s slowest 5% of answers take ${value} or more`,
    must_pass: `${version} passes ${value} of the queries that must pass`,
    metric: `${part ? `On the ${part} queries, ` : ""}${version}'s ${labelOf(metric)} is ${value}`,
  };
  const subject = subjects[kind] ?? `For ${checkLabel(check)}, ${version} has ${value}`;
  return `${subject}, against ${otherValue} for ${against}`;
}

/** Describes the failing checks: the first in full, and the others by name. */
export function findings([first, ...others]: Check[]): string {
  const { cause, status, value, version } = first;
  const figure = checkFormat(first)(first.figure);
  const notes: Partial<Record<string, string | false>> = {
    worse: status === "open" && "that is likely real harm, though not proven",
    margin: `a loss beyond your margin of ${figure}${status === "open" ? " is not ruled out" : ""}`,
    at_least: `you ask for at least ${figure}`,
    at_most: `you allow at most ${figure}`,
  };
  const note = notes[cause!] ?? clauseOf(cause!);
  // A check that an early stop left unsettled has found nothing to fix.
  const names = listFirst(
    others.filter(({ cause }) => cause !== "unsettled").map(({ name }) => name),
    3,
  );
  return sentences(
    value === null
      ? `${version} has no value for ${checkLabel(first)}.`
      : `${valuesPhrase(first)}${note ? `: ${note}` : ""}.`,
    names && `Also not held: ${names}.`,
  );
}

/** What to do about a check that fails. */
export function remedyFor(check: Check, verdict: Verdict, labelling: string): string {
  const { kind, cause, status } = check;
  const remedy = remedyOf(cause!, labelling);
  if (remedy) return remedy;
  if (kind === "must_pass") return "Fix those, or take their marks off.";
  if (kind === "answering" && !cause!.startsWith("at_")) return aboutNonAnswers(check, verdict);
  if (status === "open") return sentences("Read the answers that got worse.", moreQueries(verdict));
  const allowance = kind === "metric" ? "allow it" : "give categories a margin";
  return cause === "worse" && kind !== "latency"
    ? `Read the answers that got worse. If that loss is a fair price, ${allowance} under checks.`
    : "Fix that, or change what you ask for under checks.";
}

/** Says how much more data is needed, if known. Grouped data needs more groups, not queries. */
export function moreQueries({ settle, unit, units, queries }: Verdict): string {
  if (!settle?.moreQueries) return "";
  const more = Math.ceil(settle.moreQueries * (unit === "group" ? units / queries : 1));
  return `About ${counted(more, `more ${unit}`)} would settle it, if they score like these.`;
}

/** Names the marked queries that fail, or that have no score. */
export function mustPassSentence({ checks }: Verdict): string {
  const named = (lead: string, ids: string[]) => ids.length > 0 && `${lead} ${listFirst(ids, 10)}.`;
  return sentences(...checks.flatMap(({ version, against, queries }) =>
    queries
      ? [
        named(`${version} breaks`, queries.broken),
        named("A score is missing for", queries.open),
        named(`Both ${against} and ${version} fail`, queries.bothFail),
        named(`In some rounds, though not in most, ${version} fails`, queries.unsteady),
      ]
      : []
  ));
}

/** The reasons for a version's non-answers with their counts, the commonest first. */
function missesOf({ missed = {} }: Check): [Miss, number][] {
  return (Object.entries(missed) as [Miss, number][]).sort((a, b) => b[1] - a[1]);
}

function aboutNonAnswers(check: Check, { versions }: Verdict): string {
  const [[commonest] = []] = missesOf(check);
  if (commonest === "failed") return "Run it again: failed calls are retried.";
  if (commonest?.startsWith("cut_")) return remedyOf("cut_off")!;
  const reread = remedyOf("non_answers")!;
  if (commonest !== "declined") return reread;
  return versions[check.version].columns.answerable
    ? `${reread} If declining is a fair price, give answering a margin under checks.`
    : 'If it is right to decline, give those queries the ground truth "I don\'t know", label ' +
      "which answers you prefer, or set answering: off under checks.";
}
