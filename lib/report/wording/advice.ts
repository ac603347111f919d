/** What follows from the verdict: at what cost, and what to do. */
import type { Check, Reason, Verdict } from "../../stats/verdict.ts";
import { counted, formatCount, formatPercent, formatUsd } from "../../text/format.ts";
import { contestants, mainComparison } from "../main_comparison.ts";
import { labelOf, merit, metricFormat, summaryFormat } from "../metric_format.ts";
import {
  failing,
  findings,
  moreWouldSettle,
  RAISE_THE_LIMIT,
  remedyFor,
  shortfallPhrase,
  valuesPhrase,
} from "./checks.ts";

/** Nothing where the cost is unknown. */
export function atWhatCost(verdict: Verdict): string {
  const [first, second] = contestants(verdict);
  const [own, other] = [verdict.versions[first], verdict.versions[second]];
  const plus = verdict.significantlyCheaper ? " The saving is more than chance." : "";
  if (verdict.costBasis === "tokens") {
    const [used, usedByOther] = [own.columns.tokens?.mean, other.columns.tokens?.mean];
    return `Unknown in dollars. ${first} uses ${formatCount(used)} tokens a request, against ` +
      `${formatCount(usedByOther)} for ${second}${relative(used, usedByOther)}.${plus}`;
  }
  if (own.costPer1000 === null || other.costPer1000 === null) return "";
  return `${first} costs ${formatUsd(own.costPer1000)} per 1,000 requests, against ` +
    `${formatUsd(other.costPer1000)} for ${second}` +
    `${relative(own.costPer1000, other.costPer1000)}.${plus}`;
}

/**
 * The median latencies, where they were measured together and a person would notice them.
 * The scorecard has the slow answers.
 */
export function howFast(verdict: Verdict): string {
  const [first, second] = contestants(verdict);
  const [own, other] = [first, second].map((name) => verdict.versions[name].columns.latency_sec);
  const saysNothing = verdict.checks.some(({ version, cause }) =>
    version === mainComparison(verdict).version &&
    (cause === "different_times" || cause === "negligible")
  );
  if (!own || !other || saysNothing || verdict.metric === "latency_sec") return "";
  const seconds = summaryFormat("latency_sec");
  return `The median latency is ${seconds(own.median)} for ${first} and ` +
    `${seconds(other.median)} for ${second}.`;
}

function relative(value: number | undefined, other: number | undefined): string {
  if (!value || !other) return "";
  const ratio = value / other;
  if (Math.abs(ratio - 1) < 0.01) return ": about the same";
  if (ratio >= 2) return `: ${ratio.toFixed(1)} times as much`;
  return `: ${formatPercent(Math.abs(ratio - 1))} ${ratio > 1 ? "more" : "less"}`;
}

/** Where a challenger is clearly better, beside the deciding metric. */
export function otherGains(verdict: Verdict): string {
  const { version, standing } = mainComparison(verdict);
  const gains = verdict.checks.filter((check) =>
    // A winner's gain in a category is its win over again.
    check.version === version && check.gain &&
    !(standing === "better" && check.metric === verdict.metric)
  );
  const wholes = gains.filter(({ kind }) => kind === "metric" || kind === "answering");
  const shown = wholes.length > 0 ? wholes : gains.toSorted((a, b) => b.n - a.n);
  return shown.slice(0, 2).map((check) => `${valuesPhrase(check)}.`).join(" ");
}

/** The one piece of advice. `labelling` is the command that opens the labelling page. */
export function whatToDo(verdict: Verdict, labelling: string): string {
  const { recommended, baseline, leader, reason, gate } = verdict;
  if (recommended !== null) {
    const action = recommended === baseline ? `Keep ${baseline}.` : `Switch to ${recommended}.`;
    return sentences(action, whyRecommended(verdict), direction(verdict));
  }
  return sentences(`Keep ${baseline} for now.`, whatHoldsBack(), direction(verdict));

  function whatHoldsBack(): string {
    if (verdict.outcome === "win" || (verdict.outcome === "tie" && leader !== null)) {
      return gate!.version === leader || gate!.reason === "no_win"
        ? `${leader} would be the choice, but it fails the gate.`
        : `${leader} would be the choice, but ${gate!.version} fails the gate: run it again ` +
          `without ${gate!.version}.`;
    }
    if (verdict.outcome === "tie") {
      return `None is recommended. ${findings(failing(verdict, baseline), verdict)}`;
    }
    const checks = failing(verdict, leader ?? mainComparison(verdict).version);
    const isBroken = checks[0]?.status === "broken" && !UNSOUND.includes(reason);
    if (!isBroken && !reason.endsWith("_check")) return whatWouldSettle(verdict, labelling);
    const remedy = isBroken && leader === baseline
      ? againstBaseline(verdict)
      : remedyFor(checks, verdict, labelling);
    return sentences(findings(checks, verdict), remedy, safeAlternative(verdict));
  }
}

function sentences(...some: (string | false | undefined)[]): string {
  return some.filter(Boolean).join(" ");
}

/** What few people want more of. A name is no proof, so it only raises the question. */
const FAULTS = /hallucinat|toxic|error|fail|harm|unsafe|violat|wrong|loss|distance|perplex/i;

function direction({ metrics: [{ name, better }] }: Verdict): string | false {
  return better === null && FAULTS.test(name) &&
    `This takes a higher ${name} to be better: if it is not, add --lower-is-better.`;
}

/** Where the baseline leads, and breaks a check. */
function againstBaseline(verdict: Verdict): string {
  return otherMetric(verdict) ??
    `If that matters most, ${
      mainComparison(verdict).version
    } may be the better choice: read its answers.`;
}

function otherMetric(verdict: Verdict): string | undefined {
  const { version } = mainComparison(verdict);
  const gain = verdict.checks.find((check) =>
    check.version === version && check.gain && check.kind === "metric" &&
    check.metric !== verdict.metric
  );
  return gain && `If ${gain.metric} is what you care about, decide by it: --metric ${gain.metric}.`;
}

/** A challenger that only the one held back keeps from being chosen. */
function safeAlternative(verdict: Verdict): string | undefined {
  const { comparisons, leader } = verdict;
  const other = comparisons.find(({ version, standing, cost }) =>
    standing.endsWith("tie") && cost?.cheaper === version && failing(verdict, version).length === 0
  );
  if (!other || leader === null) return;
  return `${other.version} ties and is cheaper: to choose it, run it again without ${leader}.`;
}

const UNSOUND: Reason[] = ["sample_ratio", "blank_rates", "no_look"];

function whyRecommended(verdict: Verdict): string {
  const { recommended, checks, baseline } = verdict;
  const { version, cost } = mainComparison(verdict);
  const failed = checks.filter(({ version, status }) => version !== baseline && status !== "held");
  return {
    winner: recommended === baseline ? aboutTheLoser(verdict) : aboutTheWinner(verdict),
    gain: "In a tie, a clear gain elsewhere counts for more than cost.",
    cheaper: "In a tie, the cheaper version is the better choice.",
    shorter_prompt: "Cost does not tell them apart, and its prompt is shorter.",
    baseline: (cost?.ratio ?? 1) < 0.99 && cost!.cheaper === null
      ? `${version}'s saving may be chance, and nothing else speaks for a change.`
      : "Nothing speaks for a change.",
    checks: failed.length > 0 ? findings(failing(verdict, failed[0].version), verdict) : "",
  }[verdict.recommendedBecause!];
}

/** The most that the main comparison's versions may differ by, if that is within the margin. */
function smallGap(verdict: Verdict): string | false {
  const { interval, worstCase, standing } = mainComparison(verdict);
  const most = Math.max(...(worstCase ?? interval ?? [Infinity]).map(Math.abs));
  return standing !== "open" && most <= (verdict.margin ?? 0) && metricFormat(verdict)(most);
}

function aboutTheWinner(verdict: Verdict): string {
  const { checks, comparisons, metrics, ranking: [{ version: first }] } = verdict;
  const { version, cost, difference } = mainComparison(verdict);
  const slow = checks.find((check) => check.version === version && check.cause === "price");
  const gap = (cost?.ratio ?? 1) >= 2 && smallGap(verdict);
  const fault: Check | undefined = failing(verdict, first)[0];
  const ofFirst = comparisons.find((each) => each.version === first)!.difference;
  return sentences(
    fault && merit(verdict, ofFirst! - difference!) > 0 &&
      `${first} scores better, but ${
        fault.status === "open" ? "has a check still open" : shortfallPhrase(fault)
      }.`,
    slow && `It has a price: ${valuesPhrase(slow)}.`,
    gap &&
      `It gains at most ${gap}, for ${cost!.ratio!.toFixed(1)} times the cost: weigh that first.`,
    metrics.every(({ method }) => method === "measurement") &&
      `Only ${labelOf(verdict.metric)} was measured: read some of its answers first.`,
  );
}

function aboutTheLoser(verdict: Verdict): string {
  const { version, cost } = mainComparison(verdict);
  const gap = cost?.cheaper === version && failing(verdict, version).length === 0 &&
    smallGap(verdict);
  return gap
    ? `${version} is cheaper, and loses at most ${gap}: if that is harmless, say so with --margin.`
    : "";
}

const REMEDIES: Partial<Record<Reason, string>> = {
  sample_ratio: "Check the routing and the logging, or give the intended shares with --weights.",
  blank_rates: "Score the same share of each version's answers.",
  no_look: "Run it again, with a larger --budget if that stopped it.",
  rules_disagree: "Leave out --rule, and follow the default test.",
  floor_unknown: "Run it again with --rounds 3.",
  cut_off: RAISE_THE_LIMIT,
  overlap: "Put the same queries to both versions.",
  different_times: "Run it again with --fresh, so that the versions are timed together.",
};

function whatWouldSettle(verdict: Verdict, labelling: string): string {
  const { reason, settle, margin, labels, tries } = verdict;
  const remedy = REMEDIES[reason];
  if (remedy) return remedy;
  if (reason === "too_few_labels" || reason === "labels_disagree") {
    return `Label 20 queries or more, at random: ${labelling}.`;
  }
  if (reason === "judge_floor") {
    return `Settle it with your own labels (${labelling}), or use a model as the judge.`;
  }
  if (labels?.used && labels.nextLook !== null) {
    return `Label more queries: the next look is at ${formatCount(labels.nextLook)}.`;
  }
  if (reason === "tries" && tries.freshQueries) {
    return `To confirm the lead, run it on about ${counted(tries.freshQueries, "query")} that ` +
      "no earlier try has seen.";
  }
  if (!settle) return "Add queries.";
  const rerun = "Run it again: scoring the missing answers could settle it.";
  if (!settle.promising && !settle.rerun && reason !== "missing_scores") {
    return noSignOfGain(verdict);
  }
  if (settle.moreQueries) {
    const more = moreWouldSettle(verdict);
    return settle.rerun ? `${rerun} Or: ${more.toLowerCase()}` : more;
  }
  if (settle.rerun) return rerun;
  if (reason === "too_few") return verdict.unit === "group" ? "Add groups." : "Add queries.";
  return "At this difference, no number of queries would settle it." +
    (margin === null ? " To allow a tie, give the largest harmless loss with --margin." : "");
}

function noSignOfGain(verdict: Verdict): string {
  const { version, cost } = mainComparison(verdict);
  const hasNoMargin = verdict.margin === null;
  return otherMetric(verdict) ?? sentences(
    hasNoMargin && cost?.cheaper === version
      ? `${version} is cheaper.`
      : `There is little sign that ${version} is better: try another change before you add queries.`,
    hasNoMargin && "To allow a tie, give the largest harmless loss with --margin.",
  );
}
