/** `--require`: a gate is a set of claims. Earlier tries never loosen it. */
import { blindSpot, type Claim, isProven, noWorse } from "./claims.ts";
import { type Contest, isUntestable, possibleLoss, type Test } from "./contest.ts";
import { orNull } from "./descriptive.ts";
import { doubtsTheData } from "./policy.ts";
import { TOLERANCE } from "./scale.ts";
import { queriesUntil } from "./settle.ts";
import { checksOf, statusOf, type Trial } from "./trial.ts";
import type { Decision, Doubt, Gate } from "./verdict.ts";

export function gateOf(trial: Trial, decision: Decision): Gate | null {
  const { baseline, direction, options: { require, look, incomplete } } = trial;
  if (!require) return null;
  const lossOf = (test: Test) => possibleLoss(trial, test, 1);
  const contests = trial.contests
    .toSorted((a, b) => Math.round((lossOf(b) - lossOf(a)) / TOLERANCE) || 0);
  const loss = lossOf(contests[0]);
  const gate = (reason: Gate["reason"], { version } = contests[0]): Gate => ({
    require,
    passed: reason === "passed",
    reason,
    version,
    doubt: null,
    possibleLoss: orNull(loss),
    queriesNeeded: null,
    marginNeeded: null,
  });
  const failing = (reason: Gate["reason"], fails: (contest: Contest) => boolean) => {
    const contest = contests.find(fails);
    return contest && gate(reason, contest);
  };
  const doubting = (doubtOf: (contest: Contest) => Doubt | null | undefined) => {
    const contest = contests.find(doubtOf);
    return contest && { ...gate("in_doubt", contest), doubt: doubtOf(contest)! };
  };

  const passed = () => gate(incomplete ? "incomplete" : "passed");

  if (trial.invalid) return gate("invalid_data");
  const hasEarnedIt = decision.recommended !== baseline &&
    (decision.recommendedBecause === "winner" || decision.recommendedBecause === "gain");
  if (require === "win" && hasEarnedIt) return passed();
  const harm = failing("regression", (contest) => hasRegressed(trial, contest)) ??
    failing("broken_check", ({ version }) => statusOf(trial, version) === "broken");
  if (require === "win") return harm ?? gate("no_win");

  const unableToLook = harm ??
    doubting((each) => isUntestable(each) ? each.doubt : blindSpot(each, harmIn(trial, each))) ??
    failing(
      "open_check",
      ({ version }) => checksOf(trial, version).some(({ cause }) => doubtsTheData(cause)),
    );
  if (unableToLook) return unableToLook;
  const hasEnough = loss < Infinity && look?.number !== 0;
  if (require === "not-worse") return hasEnough ? passed() : gate("too_small");

  const isNoWorse = (test: Test) =>
    isProven(test, noWorse(direction, test.level, trial.margin ?? 0));
  if (hasEnough && contests.every(isNoWorse)) {
    return failing("open_check", ({ version }) => statusOf(trial, version) === "open") ??
      passed();
  }
  const queriesNeeded = queriesUntil(trial, contests, isNoWorse);
  // Where no number of queries would help, a stress is what stands in the way.
  const stressed = queriesNeeded === null &&
    doubting((each) => isNoWorse(each) ? null : each.lead.loweredBy);
  const marginNeeded = Math.max(...contests.map((each) => lossOf({ ...each, judgeFloor: 0 })));
  return stressed || { ...gate("too_small"), queriesNeeded, marginNeeded: orNull(marginNeeded) };
}

function harmIn({ direction, margin }: Trial, { level, judgeFloor }: Test): Claim {
  return { kind: "harm", sign: -direction, level, matters: Math.max(margin ?? 0, judgeFloor) };
}

/** Whether the deciding metric has a proven loss that matters. */
function hasRegressed(trial: Trial, contest: Contest): boolean {
  return !isUntestable(contest) && isProven(contest, harmIn(trial, contest));
}

/** Whether there is a proven loss, or the labels or the queries left out of the test show one. */
export function mayHaveRegressed(trial: Trial, contest: Contest): boolean {
  return hasRegressed(trial, contest) ||
    ["labels_disagree", "overlap"].includes(blindSpot(contest, harmIn(trial, contest))!);
}
