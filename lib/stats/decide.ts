import { classicCheck } from "./classic.ts";
import { comparisonOf, type Contest, gainsOf, unseenLoss } from "./contest.ts";
import { costBasisOf, costTest } from "./cost.ts";
import { crossCheck } from "./cross_check.ts";
import { orNull } from "./descriptive.ts";
import { estimateOf } from "./evidence.ts";
import { gateOf, hasRegressed } from "./gate.ts";
import { nextLookOf } from "./labels.ts";
import { floorRuling } from "./noise_floor.ts";
import {
  conclude,
  contestsOf,
  defaultDecision,
  failsOutright,
  gainOf,
  inconclusive,
  mostPromising,
  type Trial,
  trialOf,
} from "./outcome.ts";
import { paddedTest, significantSign } from "./padded_t.ts";
import { freshQueriesFor, settleOf } from "./settle.ts";
import { categoriesOf, summarise } from "./summaries.ts";
import type { Table } from "./table.ts";
import type { Decision, Labels, Place, TrialOptions, Verdict } from "./verdict.ts";

/** The verdict on a table of scores. `docs/statistics.md` has the method. */
export function decideTable(table: Table, options: TrialOptions): Verdict {
  const trial = trialOf(table, options);
  const { order, baseline, units } = trial;
  const summaries = order.map((version) => summarise(trial, version));
  const versions = Object.fromEntries(order.map((version, index) => [version, summaries[index]]));
  const costBasis = costBasisOf(trial);
  const comparisons = trial.contests.map((contest) => ({
    ...comparisonOf(contest, trial),
    cost: costBasis && costTest(trial, costBasis, contest.version),
  }));

  const byDefault = defaultDecision(trial);
  const classic = classicCheck(trial, costBasis);
  const rulings = { classic: classic.ruling, floor: floorRuling(trial, versions) };
  const rule = options.rule ?? "default";
  const concluded = rule === "default"
    ? byDefault
    : heldToEvidence(trial, conclude(trial, rulings[rule]), byDefault);
  const gate = gateOf(trial, concluded);
  const isBarred = gate?.passed === false && (concluded.recommended ?? baseline) !== baseline;
  const decision = isBarred
    ? { ...concluded, leader: concluded.recommended, recommended: null, recommendedBecause: null }
    : concluded;
  const { recommended } = decision;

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
    units: units.count,
    queries: table.queryIds.length,
    ongoing: trial.level.ongoing,
    look: options.look ?? null,
    ignoreUnscored: trial.ignoreUnscored,
    noiseFloor: versions[baseline].noise?.floor ?? null,
    versions,
    comparisons,
    defaultDecision: byDefault,
    tie: tieOf(trial, byDefault),
    costBasis,
    significantlyCheaper: recommended !== null && comparisons
      .filter(({ version }) => recommended === baseline || recommended === version)
      .every(({ cost }) => cost?.cheaper === recommended),
    settle: settleOf(trial, byDefault),
    tries: {
      number: (options.earlierTries ?? 0) + 1,
      freshQueries: byDefault.reason === "tries"
        ? freshQueriesFor(trial, mostPromising(trial)!)
        : null,
    },
    ranking: rankingOf(trial),
    classic: {
      ...crossCheck(trial, rulings.classic, byDefault, classic.comparisons),
      comparisons: classic.comparisons,
    },
    floor: crossCheck(trial, rulings.floor, byDefault),
    sampleRatio: trial.sampleRatio,
    unequalRounds: summaries.some(({ rounds }) => rounds !== summaries[0].rounds),
    mix: trial.mix,
    checks: trial.checks.filter((check) =>
      check.version !== baseline || decision.leader === baseline || failsOutright(check)
    ),
    labels: labelSummary(trial, byDefault),
    gate,
    categories: categoriesOf(trial),
  };
}

/** The other rules see neither pairs, categories nor labels, and may not pick what those reject. */
function heldToEvidence(trial: Trial, decision: Decision, byDefault: Decision): Decision {
  const { recommended: leader } = decision;
  const contest = trial.contests.find(({ version }) => version === leader);
  if (!contest) return decision;
  const isRejected = hasRegressed(trial, contest) || contest.doubt === "labels_disagree" ||
    (contest.evidence.labelled && byDefault.recommended !== leader);
  return isRejected ? { ...inconclusive("rules_disagree"), leader } : decision;
}

function tieOf(trial: Trial, { outcome, reason, recommended }: Decision): Verdict["tie"] {
  if (outcome !== "tie") return null;
  const kept = recommended ?? trial.baseline;
  const losses = contestsOf(trial, kept).map((contest) => {
    const [least, most] = gainsOf(contest.cases, trial, contest.level);
    return (contest.version === kept ? -least : most) + unseenLoss(contest);
  });
  return { proven: reason === "within_margin", possibleLoss: Math.max(0, ...losses) };
}

/** Those that stayed in the longest come first, and among them the largest gain. */
function rankingOf(trial: Trial): Place[] {
  const dropped = new Map(Object.entries(trial.options.look?.dropped ?? {}));
  const stayed = ({ version }: Contest) => dropped.get(version) ?? Number.MAX_VALUE;
  const gain = (contest: Contest) => orNull(gainOf(trial, contest)) ?? -Number.MAX_VALUE;
  const ranked = trial.contests.toSorted((a, b) => stayed(b) - stayed(a) || gain(b) - gain(a));
  const fromFirst = { ...trial, baseline: ranked[0].version };
  return ranked.map(({ version, evidence, level, floor }, place) => {
    const gap = place > 0 && paddedTest(estimateOf(fromFirst, version, evidence), level);
    const behind = gap && significantSign(gap) === -trial.direction &&
      Math.abs(gap.difference!) > floor;
    return { version, leftAt: dropped.get(version) ?? null, behind };
  });
}

function labelSummary(trial: Trial, { outcome, reason, leader }: Decision): Labels | null {
  const { labelled, contests, checks, metric } = trial;
  if (!labelled) return null;
  const { count, picked, used } = labelled;
  const nextLook = nextLookOf(labelled);
  // More labels would not close a check that is about something else.
  const helpful = checks.some((check) =>
    check.version === leader && check.status !== "held" && check.metric === metric
  );
  const isDecided = (outcome !== "inconclusive" || reason === "open_check") && !helpful;
  const differences = contests.map(({ version, evidence, observed }) => {
    const judged = evidence.metric.method !== "label" &&
      estimateOf(trial, version, { ...evidence, labelled: null });
    const corrected = used ? orNull(observed.difference) : null;
    return [version, { judge: judged ? orNull(judged.difference) : null, corrected }];
  });
  return {
    ...{ metric, queries: count, used, picked, nextLook },
    settled: used && (isDecided || nextLook === null),
    differences: Object.fromEntries(differences),
  };
}
