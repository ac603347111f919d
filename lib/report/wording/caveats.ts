/** What a reader must know before trusting the verdict. Each function gives its sentences, if any. */
import { asksModel } from "../../metrics.ts";
import { LOOKS } from "../../stats/looks.ts";
import type { Verdict, VersionSummary } from "../../stats/verdict.ts";
import type { RunFacts } from "../facts.ts";
import { counted, formatCount, formatPercent, formatScore, listed } from "../../text/format.ts";
import { mainComparison } from "../main_comparison.ts";
import { isUsage, labelOf } from "../metric_format.ts";

type Note = string | false;

/** How many times longer one version's answers must be for a warning. */
const NOTABLE_LENGTH_RATIO = 1.5;

/** "3 of 60 for v1 and 9 of 60 for v2", or "" where no version has any. */
function tallies(verdict: Verdict, count: (version: VersionSummary) => number): string {
  return listed(verdict.order.flatMap((name) => {
    const version = verdict.versions[name];
    if (count(version) === 0) return [];
    return `${formatCount(count(version))} of ${formatCount(version.answers)} for ${name}`;
  }));
}

/** Warns of scores that fell back to word overlap, as no rule applied and there was no judge. */
function overlapWarnings({ metrics, versions }: Verdict, { offline }: RunFacts): string[] {
  return metrics.map(({ name, floor }) => {
    const each = Object.values(versions);
    const words = each.reduce((sum, { scoredBy }) => sum + (scoredBy[name]?.words ?? 0), 0);
    const scored = each.reduce((sum, { columns }) => sum + (columns[name]?.n ?? 0), 0);
    if (!(words > 0)) return "";
    return `With no judge, word overlap gave ${formatPercent(words / scored)} of the ${name} ` +
      `scores, so a difference under ${formatScore(floor)} decides nothing. To have a model read ` +
      `those answers, ${offline ? "drop --match offline" : "add --judge-model NAME"}.`;
  });
}

/** Warns if the versions were not treated alike, or lack scores. */
function gaps(verdict: Verdict): Note[] {
  const { order, versions, labels, metric, rule, look } = verdict;
  const unscored = !labels?.used && tallies(verdict, (version) => version.unscored);
  const leftOut = verdict.metrics[0].method !== "label" &&
    tallies(verdict, (version) => version.notApplicable);
  const treatment = verdict.ignoreUnscored || rule !== "default"
    ? "They are left out."
    : "They do not count as 0: a win or a tie must hold whatever they would have scored.";
  const absent = order.filter((name) => versions[name].absent > 0 && !look?.dropped?.[name])
    .map((name) => `${name} has no row for ${counted(versions[name].absent, "query")}`);
  const rounds = order.map((name) => `${versions[name].rounds} for ${name}`);
  return [
    verdict.mix === "uneven" &&
    "The versions got different mixes of the categories, so their plain means mislead. They are " +
      "compared within each category.",
    verdict.unequalRounds && `The rounds are unequal: ${listed(rounds)}. Every one counts.`,
    unscored && `Answers with no score: ${unscored}. ${treatment}`,
    leftOut && `Answers left out because ${labelOf(metric)} does not apply: ${leftOut}.`,
    absent.length > 0 && `${listed(absent)}.`,
  ];
}

function aboutTheInterval({ range, metric, look, ongoing, unit, checks }: Verdict): Note[] {
  const isInterim = look !== null && look.number > 0 && look.number < LOOKS;
  return [
    range === null &&
    `As ${labelOf(metric)} has no bounds, the interval does not cover extremes that the sample ` +
      "missed. Give a --range to cover them.",
    isInterim &&
    `Judged at look ${look.number} of ${LOOKS}, in a plan of ${
        counted(look.plannedUnits, unit)
      }. ` +
      "The interval allows for looking early, but an early win tends to overstate the gain.",
    isInterim && checks.some(({ kind }) => kind === "must_pass") &&
    "The must_pass queries were asked first, so the figures of an early look leave them out.",
    ongoing && "The interval is widened so that it holds however often this log is analysed.",
  ];
}

function judgeSharesModel(
  { metrics, labels }: Verdict,
  { judge, versions = [] }: RunFacts,
): string {
  if (!asksModel(metrics[0]) || !judge?.model || labels?.used) return "";
  const sharing = versions.filter(({ model }) => model === judge.model).map(({ name }) => name);
  if (sharing.length === 0 || sharing.length === versions.length) return "";
  return `The judge, ${judge.model}, is also the model of ${listed(sharing)} only. Models tend ` +
    "to favour their own answers: confirm with another --judge-model.";
}

function winnerDiffersInLength(verdict: Verdict): string {
  if (verdict.winner === null || verdict.labels?.used || isUsage(verdict.metric)) return "";
  const { version, baseline } = mainComparison(verdict);
  const [winner, loser] = verdict.winner === version ? [version, baseline] : [baseline, version];
  const length = (name: string) => verdict.versions[name].columns.output_chars?.mean;
  const [own, other] = [length(winner), length(loser)];
  if (!own || !other || Math.max(own / other, other / own) < NOTABLE_LENGTH_RATIO) return "";
  return `${winner}'s answers are much ${own > other ? "longer" : "shorter"} than ${loser}'s ` +
    `(${formatCount(own)} characters against ${formatCount(other)}). Length alone can sway a ` +
    "score: read a few answers.";
}

function pairwiseOrders(verdict: Verdict): string[] {
  return verdict.metrics.filter(({ method }) => method === "pairwise").map(({ name: metric }) => {
    const each = verdict.comparisons
      .flatMap(({ version }) => verdict.versions[version].columns[`${metric}_disagreed`] ?? []);
    const pairs = each.reduce((sum, { n }) => sum + n, 0);
    const disagreed = each.reduce((sum, { n, mean }) => sum + n * mean, 0);
    if (pairs === 0) return "";
    return `For ${
      labelOf(metric)
    }, the judge saw each pair in both orders. The two orders disagreed on ` +
      `${formatPercent(disagreed / pairs)} of ${counted(pairs, "pair")}.`;
  });
}

/** All the caveats, the most important first, as the summary shows only a few. */
export function caveats(verdict: Verdict, facts: RunFacts, quoteErrors: boolean): string[] {
  const cutOff = tallies(verdict, (version) => version.cutOff);
  const { errors = [] } = facts;
  const calls = tallies(verdict, (version) => version.failed);
  const failed = calls ? `Calls that failed: ${calls}.` : "Some answers could not be scored.";
  return [
    ...facts.notes ?? [],
    ...quoteErrors ? errors : [errors.length > 0 && `${failed} The report has the errors.`],
    ...verdict.labels?.used ? [] : overlapWarnings(verdict, facts),
    ...gaps(verdict),
    judgeSharesModel(verdict, facts),
    winnerDiffersInLength(verdict),
    cutOff && `Answers cut off at the token limit: ${cutOff}.`,
    ...pairwiseOrders(verdict),
    ...aboutTheInterval(verdict),
  ].filter((note): note is string => Boolean(note));
}
