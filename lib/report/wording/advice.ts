/** What to do about the verdict. */
import { POLICY } from "../../stats/policy.ts";
import type { Verdict } from "../../stats/verdict.ts";
import { counted, formatCount, formatPercent } from "../../text/format.ts";
import { mainComparison } from "../main_comparison.ts";
import { clamped, labelOf, merit, metricFormat } from "../metric_format.ts";
import {
  brokenCheck,
  failing,
  findings,
  moreQueries,
  remedyFor,
  shortfallPhrase,
  valuesPhrase,
} from "./checks.ts";
import { likelyOutcome } from "./outcome.ts";
import { remedyOf, sentences } from "./reasons.ts";

/** Metric names that suggest lower is better. A name is no proof, so it only prompts a warning. */
const FAULTS = /hallucinat|toxic|error|fail|harm|unsafe|violat|wrong|loss|distance|perplex/i;

/** The one piece of advice. `labelling` is the command that opens the labelling page. */
export function whatToDo(verdict: Verdict, labelling: string): string {
  const { recommended, bet, baseline, metrics: [{ name, better }] } = verdict;
  const advice = recommended !== null
    ? sentences(
      `${bet === baseline ? "Keep" : "Switch to"} ${bet}.`,
      aboutTheChoice(verdict, labelling),
    )
    : bet === baseline
    ? sentences(`Keep ${baseline} for now.`, whatHoldsBack(verdict, labelling))
    : sentences(aboutTheBet(verdict), whatWouldSettle(verdict, labelling));
  return sentences(
    advice,
    bet !== baseline && passedOver(verdict),
    better === null && FAULTS.test(name) &&
      `This takes a higher ${name} to be better: if it is not, add --lower-is-better.`,
  );
}

/** The drawbacks of the chosen version, and the details behind the headline's reason for it. */
function aboutTheChoice(verdict: Verdict, labelling: string): string {
  const { checks, metrics, winner, margin, recommendedBecause: because } = verdict;
  const { version, cost, interval, worstCase } = mainComparison(verdict);
  const own = checks.filter((check) => check.version === version);
  const faults = failing(verdict);
  const slow = own.find(({ cause }) => cause === "price");
  const most = Math.max(...(worstCase ?? interval ?? [Infinity]).map(Math.abs));
  const isLoserCheaper = winner && cost?.cheaper && cost.cheaper !== winner;
  return sentences(
    because === "gain" && `${valuesPhrase(own.find(({ gain }) => gain)!)}.`,
    because === "checks" && sentences(findings(faults), remedyFor(faults[0], verdict, labelling)),
    because === "baseline" && (cost?.ratio ?? 1) * POLICY.sameCost < 1 &&
      `${version}'s saving may be chance.`,
    slow && `It has a price: ${valuesPhrase(slow)}.`,
    isLoserCheaper && most <= (margin ?? 0) && failing(verdict, version).length === 0 &&
      `${cost.cheaper} is cheaper, and loses at most ${metricFormat(verdict)(most)}: ` +
        `${winner === version ? "weigh that first" : "if that is harmless, say so with --margin"}.`,
    winner === version && metrics.every(({ method }) => method === "measurement") &&
      `Only ${labelOf(verdict.metric)} was measured: read some of its answers first.`,
  );
}

function aboutTheBet(verdict: Verdict): string {
  const { possibleLoss } = mainComparison(verdict);
  const isLaterTry = verdict.tries.number > 1;
  return sentences(
    `If you must choose today, ship ${verdict.bet}.`,
    !!possibleLoss &&
      `A wrong bet could lose up to ${metricFormat(verdict)(clamped(verdict, possibleLoss))}` +
        // The interval above it is wider, as it allows for the earlier tries.
        (isLaterTry ? `, at ${formatPercent(verdict.confidence)} confidence.` : "."),
    isLaterTry &&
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
  if (!reason.endsWith("_check") && !brokenCheck(verdict)) {
    const isInNoise = leader === version && Math.abs(difference!) <= (verdict.noiseFloor ?? 0);
    const noBet = isInNoise && `${version}'s lead is within the noise floor.`;
    return sentences(noBet, whatWouldSettle(verdict, labelling));
  }
  const checks = failing(verdict, reason.endsWith("_check") ? leader : version);
  const remedy = checks[0].version === baseline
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

/** A sentence on a challenger that scores better than the chosen one, but fails a check. */
function passedOver(verdict: Verdict): string | false {
  const { comparisons, ranking: [{ version: first }] } = verdict;
  const [fault] = failing(verdict, first);
  const best = comparisons.find(({ version }) => version === first)!;
  const isBetter = merit(verdict, best.difference! - mainComparison(verdict).difference!) > 0;
  return fault && isBetter && `${first} scores better, but ${shortfallPhrase(fault)}.`;
}

function whatWouldSettle(verdict: Verdict, labelling: string): string {
  const { reason, margin, labels, tries, leader, unit, versions } = verdict;
  const { version, cost, stresses } = mainComparison(verdict);
  const remedy = remedyOf(reason, labelling);
  // More queries can make a lead large enough to survive a stress, but do not remove its cause.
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
      ? remedyOf("missing_scores")!
      : moreQueries(verdict) || `Add ${unit === "group" ? "groups" : "queries"}.`;
  }
  const noTie = margin === null && "To allow a tie, give the largest harmless loss with --margin.";
  const isLikelyWorse = likelyOutcome(verdict) === "worse";
  if (isLead || (cost?.cheaper === version && margin !== null && !isLikelyWorse)) {
    return moreQueries(verdict) || remedyOf(stresses[0], labelling) ||
      sentences("At this difference, no number of queries would settle it.", noTie);
  }
  const outlook = isLikelyWorse
    ? `${version} is likely worse: try another change.`
    : `There is little sign that ${version} is better: try another change before you add queries.`;
  return otherMetric(verdict) ?? sentences(outlook, noTie);
}
