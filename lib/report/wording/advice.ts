/** What follows from the verdict: at what cost, and what to do. */
import { POLICY } from "../../stats/policy.ts";
import type { Verdict } from "../../stats/verdict.ts";
import { counted, formatCount, formatPercent, formatUsd } from "../../text/format.ts";
import { contestants, mainComparison } from "../main_comparison.ts";
import { labelOf, merit, metricFormat, possible, summaryFormat } from "../metric_format.ts";
import {
  failing,
  findings,
  moreQueries,
  remedyFor,
  shortfallPhrase,
  valuesPhrase,
} from "./checks.ts";
import { remedyOf, sentences, UNSOUND } from "./reasons.ts";

export function atWhatCost(verdict: Verdict): string {
  const [first, second] = contestants(verdict);
  const inTokens = verdict.costBasis === "tokens";
  const [own, other] = [first, second].map((name) => verdict.versions[name])
    .map(({ columns, costPer1000 }) => inTokens ? columns.tokens?.mean : costPer1000);
  if (own == null || other == null) return "Unknown.";
  const comparison = inTokens
    ? `Unknown in dollars. ${first} uses ${formatCount(own)} tokens a request, against ${
      formatCount(other)
    }`
    : `${first} costs ${formatUsd(own)} per 1,000 requests, against ${formatUsd(other)}`;
  return sentences(
    `${comparison} for ${second}${relative(own, other)}.`,
    verdict.significantlyCheaper && "The saving is more than chance.",
  );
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

function relative(value: number, other: number): string {
  if (!value || !other) return "";
  const ratio = value / other;
  if (Math.abs(ratio - 1) < 0.01) return ": about the same";
  if (ratio >= 2) return `: ${ratio.toFixed(1)} times as much`;
  return `: ${formatPercent(Math.abs(ratio - 1))} ${ratio > 1 ? "more" : "less"}`;
}

/** What few people want more of. A name is no proof, so it only raises the question. */
const FAULTS = /hallucinat|toxic|error|fail|harm|unsafe|violat|wrong|loss|distance|perplex/i;

/** The one piece of advice. `labelling` is the command that opens the labelling page. */
export function whatToDo(verdict: Verdict, labelling: string): string {
  const { bet, baseline, metrics: [{ name, better }] } = verdict;
  return sentences(
    ...actionAndReasons(verdict, labelling),
    bet !== baseline && passedOver(verdict),
    better === null && FAULTS.test(name) &&
      `This takes a higher ${name} to be better: if it is not, add --lower-is-better.`,
  );
}

function actionAndReasons(verdict: Verdict, labelling: string): string[] {
  const { recommended, bet, baseline } = verdict;
  if (recommended === baseline) return [`Keep ${baseline}.`, whyRecommended(verdict)];
  if (recommended !== null) return [`Switch to ${recommended}.`, whyRecommended(verdict)];
  if (bet === baseline) return [`Keep ${baseline} for now.`, whatHoldsBack(verdict, labelling)];
  const action = `If you must choose today, ship ${bet}.`;
  return [action, theRisk(verdict), whatWouldSettle(verdict, labelling)];
}

function theRisk(verdict: Verdict): string {
  const { possibleLoss } = mainComparison(verdict);
  return sentences(
    !!possibleLoss &&
      `A wrong bet could lose up to ${metricFormat(verdict)(possible(verdict, possibleLoss))}.`,
    verdict.tries.number > 1 &&
      `This is try ${verdict.tries.number}, and between equal prompts one try in six looks likely ` +
        "to be better: do not count it as a win.",
  );
}

function whatHoldsBack(verdict: Verdict, labelling: string): string {
  const { outcome, reason, leader, baseline, gate, defaultDecision } = verdict;
  const { version, difference } = mainComparison(verdict);
  const isChosen = outcome === "win" || outcome === "tie" || defaultDecision.bet === leader;
  if (gate?.passed === false && isChosen && leader !== baseline) {
    const choice = `${leader} would be the ${outcome === "inconclusive" ? "better bet" : "choice"}`;
    return gate.version === leader || gate.reason === "no_win"
      ? sentences(`${choice}, but it fails the gate.`, moreQueries(verdict))
      : `${choice}, but ${gate.version} fails the gate: run it again without ${gate.version}.`;
  }
  const checks = failing(verdict, leader ?? version);
  const isBroken = checks[0]?.status === "broken" && !UNSOUND.includes(reason);
  if (!reason.endsWith("_check") && !isBroken) {
    const isInNoise = leader === version && Math.abs(difference!) <= (verdict.noiseFloor ?? 0);
    const noBet = isInNoise && `${version}'s lead is within the noise floor.`;
    return sentences(noBet, whatWouldSettle(verdict, labelling));
  }
  const remedy = leader === baseline
    ? otherMetric(verdict) ?? `If that matters most, read ${checks[0].against}'s answers.`
    : remedyFor(checks[0], verdict, labelling);
  return sentences(findings(checks), remedy);
}

function otherMetric(verdict: Verdict): string | undefined {
  const { version } = mainComparison(verdict);
  const gain = verdict.checks.find((check) =>
    check.version === version && check.gain && check.kind === "metric" &&
    check.metric !== verdict.metric
  );
  return gain && `If ${gain.metric} is what you care about, decide by it: --metric ${gain.metric}.`;
}

function whyRecommended(verdict: Verdict): string {
  const { checks, recommendedBecause } = verdict;
  const { version, cost } = mainComparison(verdict);
  switch (recommendedBecause) {
    case "winner":
      return aboutTheWin(verdict);
    case "gain":
      return "In a tie, a clear gain elsewhere counts for more than cost. " +
        `${valuesPhrase(checks.find((check) => check.version === version && check.gain)!)}.`;
    case "cheaper":
      return "In a tie, the cheaper version is the better choice.";
    case "shorter_prompt":
      return "Cost does not tell them apart, and its prompt is shorter.";
    case "checks":
      return findings(failing(verdict, checks.find(({ status }) => status !== "held")!.version));
    default:
      return (cost?.ratio ?? 1) * POLICY.sameCost < 1
        ? `${version}'s saving may be chance, and nothing else speaks for a change.`
        : "Nothing speaks for a change.";
  }
}

/** A challenger that scores better than the chosen one, but does not hold its checks. */
function passedOver(verdict: Verdict): string | false {
  const { comparisons, ranking: [{ version: first }] } = verdict;
  const [fault] = failing(verdict, first);
  const best = comparisons.find(({ version }) => version === first)!;
  if (!fault || !(merit(verdict, best.difference! - mainComparison(verdict).difference!) > 0)) {
    return false;
  }
  const why = fault.status === "open" ? "has a check still open" : shortfallPhrase(fault);
  return `${first} scores better, but ${why}.`;
}

/** What a win is bought with, where that may outweigh it. */
function aboutTheWin(verdict: Verdict): string {
  const { checks, metrics, winner, margin } = verdict;
  const { version, cost, interval, worstCase } = mainComparison(verdict);
  const most = Math.max(...(worstCase ?? interval ?? [Infinity]).map(Math.abs));
  const smallGap = most <= (margin ?? 0) && metricFormat(verdict)(most);
  if (winner !== version) {
    return smallGap && cost?.cheaper === version && failing(verdict, version).length === 0
      ? `${version} is cheaper, and loses at most ${smallGap}: if that is harmless, say so with ` +
        "--margin."
      : "";
  }
  const slow = checks.find((check) => check.version === version && check.cause === "price");
  const ratio = cost?.ratio ?? 1;
  return sentences(
    slow && `It has a price: ${valuesPhrase(slow)}.`,
    smallGap && ratio >= 2 &&
      `It gains at most ${smallGap}, for ${ratio.toFixed(1)} times the cost: weigh that first.`,
    metrics.every(({ method }) => method === "measurement") &&
      `Only ${labelOf(verdict.metric)} was measured: read some of its answers first.`,
  );
}

function whatWouldSettle(verdict: Verdict, labelling: string): string {
  const { reason, margin, labels, tries, leader, unit, versions } = verdict;
  const { version, chance, cost } = mainComparison(verdict);
  const remedy = remedyOf(reason, labelling);
  // More queries can lift a lead clear of a stress, but they do not remove the stress.
  const isLead = leader !== null && leader !== verdict.baseline;
  const orMore = isLead && reason !== "labels_disagree" && moreQueries(verdict);
  if (remedy) return sentences(remedy, orMore && `Or: ${orMore.toLowerCase()}`);
  if (labels?.used && labels.nextLook !== null) {
    return `Label more queries: the next look is at ${formatCount(labels.nextLook)}.`;
  }
  if (tries.freshQueries) {
    return `To confirm the lead, run it on about ${counted(tries.freshQueries, "query")} that ` +
      "no earlier try has seen.";
  }
  if (reason === "too_few") {
    return Object.values(versions).some(({ unscored }) => unscored > 0)
      ? remedyOf("missing_scores", labelling)!
      : moreQueries(verdict) || `Add ${unit === "group" ? "groups" : "queries"}.`;
  }
  const noTie = margin === null && "To allow a tie, give the largest harmless loss with --margin.";
  const isLikelyWorse = chance !== null && 1 - chance >= POLICY.likely;
  const isCheaper = cost?.cheaper === version;
  if (isLead || (isCheaper && margin !== null && !isLikelyWorse)) {
    return moreQueries(verdict) ||
      sentences("At this difference, no number of queries would settle it.", noTie);
  }
  const outlook = isLikelyWorse
    ? `${version} is likely worse: try another change.`
    : isCheaper
    ? `${version} is cheaper.`
    : `There is little sign that ${version} is better: try another change before you add queries.`;
  return otherMetric(verdict) ?? sentences(outlook, noTie);
}
