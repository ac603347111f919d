import { classicCheck } from "./classic.ts";
import { comparisonOf, gainsOf } from "./contest.ts";
import { costBasisOf, costTest } from "./cost.ts";
import { crossCheck } from "./cross_check.ts";
import { floorRuling } from "./noise_floor.ts";
import { conclude, contestsOf, defaultDecision, type Trial, trialOf } from "./outcome.ts";
import { gateOf, settleOf } from "./settle.ts";
import { categoriesOf, cutOffRatesDiffer, summarise } from "./summaries.ts";
import type { Table } from "./table.ts";
import type { Decision, TrialOptions, Verdict } from "./verdict.ts";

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
  const decision = rule === "default" ? byDefault : conclude(trial, rulings[rule]);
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
    unit: units.grouped ? "group" : "query",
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
    classic: {
      ...crossCheck(trial, rulings.classic, byDefault, classic.comparisons),
      comparisons: classic.comparisons,
    },
    floor: crossCheck(trial, rulings.floor, byDefault),
    sampleRatio: trial.sampleRatio,
    unequalRounds: summaries.some(({ rounds }) => rounds !== summaries[0].rounds),
    cutOffRatesDiffer: cutOffRatesDiffer(summaries),
    checks: [],
    labels: null,
    gate: gateOf(trial, decision),
    categories: categoriesOf(trial),
  };
}

function tieOf(trial: Trial, { outcome, reason, recommended }: Decision): Verdict["tie"] {
  if (outcome !== "tie") return null;
  const kept = recommended ?? trial.baseline;
  const losses = contestsOf(trial, kept).map(({ cases, version }) => {
    const [least, most] = gainsOf(cases, trial, trial.level);
    return version === kept ? -least : most;
  });
  return { proven: reason === "within_margin", possibleLoss: Math.max(0, ...losses) };
}
