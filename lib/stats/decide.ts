/** Puts a verdict together: the claims, the advice, the gate, and the figures that describe them. */
import { advise, defaultDecision, inconclusive, openContests, winnersOf } from "./advice.ts";
import { changesOf } from "./changes.ts";
import { classicCheck } from "./classic.ts";
import { type Contest, possibleLoss } from "./contest.ts";
import { orNull } from "./descriptive.ts";
import { estimateOf } from "./evidence.ts";
import { gateOf, mayHaveRegressed } from "./gate.ts";
import { nextLookOf } from "./labels.ts";
import { restOf } from "./layout.ts";
import { floorRuling } from "./noise_floor.ts";
import { intervalOf, paddedTest, plainTest, significantSign } from "./padded_t.ts";
import { freshQueriesFor, settleOf } from "./settle.ts";
import { leftAt } from "./setup.ts";
import { categoriesOf, summarise } from "./summaries.ts";
import type { Table } from "./table.ts";
import { checksOf, type Trial, trialOf } from "./trial.ts";
import type * as Result from "./verdict.ts";
import type { Decision, Ruling, TrialOptions, Verdict } from "./verdict.ts";

export function decideTable(table: Table, options: TrialOptions): Verdict {
  const trial = trialOf(table, options);
  const { order, baseline } = trial;
  const summaries = order.map((version) => summarise(trial, version));
  const versions = Object.fromEntries(order.map((version, at) => [version, summaries[at]]));
  const comparisons = trial.contests.map((contest, at) => comparisonOf(trial, contest, at));

  const byDefault = defaultDecision(trial);
  const classic = classicCheck(trial);
  const rulings = { classic: classic.ruling, floor: floorRuling(trial, versions) };
  const rule = options.rule ?? "default";
  const advised = rule === "default" ? byDefault : byOtherRule(trial, rulings[rule], byDefault);
  const gate = gateOf(trial, advised);
  // When the gate fails, the advice is never to switch.
  const barred = {
    leader: advised.bet,
    recommended: null,
    recommendedBecause: null,
    bet: baseline,
  };
  const isBarred = gate?.passed === false && advised.bet !== baseline;
  const decision = isBarred ? { ...advised, ...barred } : advised;
  const { recommended, leader } = decision;
  const lucky = openContests(trial).find(({ version }) => version === byDefault.leader);

  return {
    ...decision,
    metric: trial.metric,
    metrics: options.metrics,
    range: trial.range && [...trial.range],
    lowerIsBetter: trial.direction < 0,
    margin: trial.margin,
    confidence: options.confidence ?? 0.95,
    rule,
    design: trial.design,
    baseline,
    order,
    unit: table.queries.hasGroups ? "group" : "query",
    units: trial.units.count,
    queries: table.queryIds.length,
    ongoing: trial.level.ongoing,
    look: options.look ?? null,
    ignoreUnscored: trial.ignoreUnscored,
    noiseFloor: versions[baseline].noise?.floor ?? null,
    versions,
    comparisons,
    defaultDecision: byDefault,
    tie: tieOf(trial, byDefault),
    costBasis: trial.costBasis,
    significantlyCheaper: recommended !== null && comparisons
      .filter(({ version }) => recommended === baseline || recommended === version)
      .every(({ cost }) => cost?.cheaper === recommended),
    settle: settleOf(trial, byDefault),
    tries: {
      number: (options.earlierTries ?? 0) + 1,
      freshQueries: lucky?.doubt === "tries" ? freshQueriesFor(trial, lucky) : null,
    },
    ranking: rankingOf(trial),
    classic: { ...crossCheck(trial, rulings.classic), comparisons: classic.comparisons },
    floor: crossCheck(trial, rulings.floor),
    sampleRatio: trial.sampleRatio,
    unequalRounds: summaries.some(({ rounds }) => rounds !== summaries[0].rounds),
    mix: trial.mix,
    checks: [...trial.checks, ...leader === baseline ? checksOf(trial, baseline) : []],
    labels: labelSummary(trial, byDefault),
    gate,
    categories: categoriesOf(trial),
  };
}

function comparisonOf(trial: Trial, contest: Contest, at: number): Result.Comparison {
  const { baseline, metric, units, scores } = trial;
  const { version, observed, stressed, gain, lead, standing, doubt } = contest;
  const share = gain > 0 && !standing.endsWith("tie") ? contest.triesShare : 1;
  const level = { ...contest.level, alpha: contest.level.alpha * share };
  const result = paddedTest(observed, level);
  const worstCases = stressed.flatMap(([stress, each]) => stress === "missing_scores" ? each : []);
  const rest = trial.overlaps &&
    restOf(trial, [units.means(baseline, scores), units.means(version, scores)], !!trial.range);
  // A stress can remove a lead, but is no evidence for the other version, so 0.5 is the least.
  const ofLeader = Math.max(0.5, lead.chance);
  return {
    version,
    baseline,
    metric,
    ...result,
    means: [orNull(observed.means[0]), orNull(observed.means[0] + observed.difference)],
    alpha: level.alpha,
    chance: doubt === "different_times" ? null : orNull(gain < 0 ? 1 - ofLeader : ofLeader),
    possibleLoss: orNull(possibleLoss(trial, contest, 1)),
    standing,
    doubt,
    stresses: lead.stresses,
    rest: rest ? paddedTest(rest, contest.level) : null,
    plain: plainTest(observed, level.alpha),
    worstCase: worstCases.length > 0 && result.interval
      ? intervalOf([observed, ...worstCases], level)
      : null,
    blankRates: trial.blankRates[at],
    cost: costOf(trial, contest),
    changes: changesOf(trial, version),
  };
}

function costOf({ baseline, level }: Trial, { version, cost }: Contest): Result.Comparison["cost"] {
  if (!cost) return null;
  const result = paddedTest(cost.observed, { ...level, width: 0 });
  const [before, after] = cost.observed.means;
  const cheaper = [version, null, baseline][significantSign(result) + 1];
  return { ...result, ratio: orNull(after / before), cheaper };
}

/** The other rules ignore pairs, categories and labels, so a pick that those reject is refused. */
function byOtherRule(trial: Trial, ruling: Ruling, byDefault: Decision): Decision {
  const decision = advise(trial, ruling);
  const contest = trial.contests.find(({ version }) => version === decision.recommended);
  const isRejected = contest &&
    (mayHaveRegressed(trial, contest) || contest.doubt === "labels_disagree" ||
      (trial.evidence.labels?.used && byDefault.recommended !== contest.version));
  return isRejected ? inconclusive(trial, "rules_disagree", contest.version) : decision;
}

/** What a usual recipe concludes by itself, with no checks. */
function crossCheck(trial: Trial, ruling: Ruling): Result.CrossCheck {
  const [winner = null] = winnersOf(trial, ruling);
  const outcome = winner ? "win" : ruling.standings.includes("open") ? "inconclusive" : "tie";
  return { outcome, reason: ruling.reasons[outcome], winner };
}

function tieOf(trial: Trial, { outcome, reason, bet }: Decision): Verdict["tie"] {
  if (outcome !== "tie") return null;
  const losses = trial.contests.filter(({ version }) => bet === trial.baseline || bet === version)
    .map((contest) => possibleLoss(trial, contest, bet === trial.baseline ? -1 : 1));
  return { proven: reason === "within_margin", possibleLoss: Math.max(...losses) };
}

/** Ranks the challengers by how long they stayed in the run, and then by their gain. */
function rankingOf(trial: Trial): Result.Place[] {
  const stayed = ({ version }: Contest) => leftAt(trial, version) ?? Number.MAX_VALUE;
  const gainOf = ({ gain }: Contest) => orNull(gain) ?? -Number.MAX_VALUE;
  const ranked = trial.contests.toSorted((a, b) => stayed(b) - stayed(a) || gainOf(b) - gainOf(a));
  const fromFirst = { ...trial, baseline: ranked[0].version };
  return ranked.map(({ version, level, judgeFloor }, place) => {
    const gap = place > 0 && paddedTest(estimateOf(fromFirst, version, trial.evidence), level);
    const behind = gap && significantSign(gap) === -trial.direction &&
      Math.abs(gap.difference!) > judgeFloor;
    return { version, leftAt: leftAt(trial, version), behind };
  });
}

function labelSummary(trial: Trial, { outcome, reason, leader }: Decision): Result.Labels | null {
  const { evidence, contests, metric } = trial;
  if (!evidence.labels) return null;
  const { count, picked, used, withWaiting } = evidence.labels;
  const nextLook = nextLookOf(evidence.labels);
  // More labels would not close a check that is about something else.
  const wouldHelp = leader !== null &&
    checksOf(trial, leader).some((check) => check.status !== "held" && check.metric === metric);
  const isProven = contests.some(({ standing }) => standing !== "open");
  const isDecided = !wouldHelp &&
    (reason.endsWith("_check") ? isProven : outcome !== "inconclusive");
  const differences = contests.map(({ version, observed }) => {
    const judged = evidence.metric.method !== "label" &&
      estimateOf(trial, version, { ...evidence, labels: null });
    const corrected = used ? orNull(observed.difference) : null;
    return [version, { judge: judged ? orNull(judged.difference) : null, corrected }];
  });
  return {
    metric,
    queries: count,
    waiting: (withWaiting?.count ?? count) - count,
    used,
    picked,
    nextLook,
    settled: used && (isDecided || nextLook === null),
    differences: Object.fromEntries(differences),
  };
}
