/** What it would take to settle an inconclusive run. */
import { type Contest, type Hurdle, standingOf } from "./contest.ts";
import { costBasisOf, costTest } from "./cost.ts";
import { isLikely } from "./line.ts";
import { decisive, gainOf, statusOf, type Trial } from "./outcome.ts";
import { type Difference, enlarged, FEWEST_UNITS, POWER_Z } from "./padded_t.ts";
import { smallestCount } from "./search.ts";
import { hasLeft, isInterim } from "./setup.ts";
import { triesShare } from "./tries.ts";
import type { Decision, Verdict } from "./verdict.ts";

export function settleOf(trial: Trial, { outcome, reason, leader }: Decision): Verdict["settle"] {
  if (outcome !== "inconclusive") return null;
  const { table, units, contests, options: { look, ongoing } } = trial;
  const promising = leader !== null
    ? leader !== trial.baseline
    : contests.some((contest) => isPromising(trial, contest));
  if (trial.invalid) return { moreQueries: null, rerun: reason === "blank_rates", promising };
  const queries = table.queryIds.length;
  if (reason === "no_look" || (reason === "open_check" && look?.stopped === "budget")) {
    const moreQueries = Math.ceil(
      (look!.plannedUnits - units.count) * (queries / units.count || 1),
    );
    return { moreQueries, rerun: false, promising };
  }
  if (reason === "open_check") {
    const needs = trial.checks.filter(({ version, status }) =>
      version === leader && status === "open"
    )
      .map(({ moreQueries }) => moreQueries ?? NaN);
    return { moreQueries: Math.max(...needs) || null, rerun: false, promising };
  }

  // To look again with more queries is a further try.
  const gainShare = triesShare(trial, ongoing || isInterim(trial) ? 0 : 1);
  const racing = contests.filter(({ version }) => !hasLeft(trial, version));
  const needed = queriesUntil(
    trial,
    racing,
    (larger) =>
      decisive(larger.map((each) => standingOf(each.cases, trial, { ...each, gainShare }))),
  );
  const helps = !["overlap", "different_times", "too_few_labels", "labels_disagree"].includes(
    reason,
  );
  const moreQueries = needed !== null && helps ? needed - queries : null;
  return { moreQueries, rerun: rerunMaySettle(trial), promising };
}

/** Whether a challenger is likely to be better, or else cheaper and not likely to be worse. */
function isPromising(trial: Trial, contest: Contest): boolean {
  const { version, observed, standing } = contest;
  if (standing !== "open" || statusOf(trial, version) === "broken") return false;
  const [gain, basis] = [gainOf(trial, contest), costBasisOf(trial)];
  if (observed.n < FEWEST_UNITS || isLikely(gain, observed)) return true;
  return basis !== null && costTest(trial, basis, version)!.cheaper === version &&
    -gain < (trial.margin ?? 0);
}

/** The fresh queries on which a lead like this one would win, as a first try, 4 times in 5. */
export function freshQueriesFor(trial: Trial, contest: Contest): number | null {
  const level = { ...contest.level, alpha: trial.overallAlpha, slack: POWER_Z };
  const queries = trial.table.queryIds.length;
  return smallestCount(0, (count) => {
    const cases = contest.cases.map((each) => enlarged(each, count / queries));
    return standingOf(cases, trial, { ...contest, level, gainShare: 1 }) === "better";
  });
}

/** Whether scoring the missing rows would decide it, were they like the others. */
function rerunMaySettle(trial: Trial): boolean {
  const { contests } = trial;
  if (contests.every(({ worstCases }) => worstCases.length === 0)) return false;
  const complete = contests.map(({ observed, worstCases }) => (worstCases[0] ?? observed).n);
  if (complete.some((n) => n < FEWEST_UNITS)) return false;
  // With so few scores, nothing says that it would not.
  if (contests.some(({ observed }) => observed.n < FEWEST_UNITS)) return true;
  return decisive(contests.map((contest, index) => {
    const whole = enlarged(contest.observed, complete[index] / contest.observed.n);
    return standingOf([whole], trial, contest);
  }));
}

/** The queries in all that would be `enough` 4 times in 5, were the observed differences real. */
export function queriesUntil(
  { table, challengers, overallAlpha }: Trial,
  contests: Contest[],
  enough: (larger: (Hurdle & { cases: Difference[] })[]) => boolean,
): number | null {
  if (contests.some(({ observed }) => observed.n === 0)) return null;
  const queries = table.queryIds.length;
  const planned = { alpha: overallAlpha / challengers.length, slack: POWER_Z };
  return smallestCount(queries, (count) =>
    enough(contests.map((contest) => ({
      ...contest,
      level: { ...contest.level, ...planned },
      cases: contest.cases.map((each) => enlarged(each, count / queries)),
    }))));
}
