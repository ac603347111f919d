/** What it would take to settle an inconclusive run. */
import { openContests } from "./advice.ts";
import { enlarged } from "./claims.ts";
import { type Contest, standingOf, type Test } from "./contest.ts";
import { POWER_Z } from "./padded_t.ts";
import { smallestCount } from "./search.ts";
import { isInterim, triesShare } from "./setup.ts";
import { checksOf, type Trial } from "./trial.ts";
import type { Decision, Verdict } from "./verdict.ts";

export function settleOf(trial: Trial, decision: Decision): Verdict["settle"] {
  if (decision.outcome !== "inconclusive") return null;
  return { moreQueries: trial.invalid ? null : moreQueries(trial, decision) };
}

function moreQueries(trial: Trial, { reason, leader }: Decision): number | null {
  const { table, units, options: { look, ongoing } } = trial;
  const queries = table.queryIds.length;
  if (reason === "no_look" || (reason === "open_check" && look?.stopped === "budget")) {
    return Math.ceil((look!.plannedUnits - units.count) * (queries / units.count || 1));
  }
  if (reason === "open_check") {
    const open = checksOf(trial, leader!).filter(({ status }) => status === "open");
    return Math.max(...open.map(({ moreQueries }) => moreQueries ?? NaN)) || null;
  }
  const open = openContests(trial);
  const contest = open.find(({ version }) => version === leader) ?? open[0];
  if (!contest || reason === "different_times" || reason === "too_few_labels") return null;
  // To look again with more queries is a further try.
  const share = triesShare(trial, ongoing || isInterim(trial) ? 0 : 1);
  const isDecided = (test: Test) => standingOf(trial, { ...test, triesShare: share }) !== "open";
  const needed = queriesUntil(trial, [contest], isDecided);
  return needed && needed - queries;
}

/** How many fresh queries would confirm a lead like this one, as a first try, with 80% power. */
export function freshQueriesFor(trial: Trial, contest: Contest): number | null {
  const wins = (test: Test) => standingOf(trial, { ...test, triesShare: 1 }) === "better";
  return queriesUntil({ ...trial, challengers: [contest.version] }, [contest], wins, 0);
}

/** The total queries that would be `enough` with 80% power, if the observed differences hold. */
export function queriesUntil(
  { table, challengers, overallAlpha }: Trial,
  contests: Contest[],
  enough: (larger: Test) => boolean,
  moreThan = table.queryIds.length,
): number | null {
  if (contests.some(({ observed }) => observed.n === 0)) return null;
  return smallestCount(moreThan, (count) =>
    contests.every((contest) => {
      const level = { ...contest.level, alpha: overallAlpha / challengers.length, slack: POWER_Z };
      return enough({ ...enlarged(contest, count / table.queryIds.length), level });
    }));
}
