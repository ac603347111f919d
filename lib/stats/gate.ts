/** `--require`: whether a change may go in. Earlier tries never loosen it. */
import { type Contest, gainsOf, type Hurdle, unseenLoss } from "./contest.ts";
import { orNull } from "./descriptive.ts";
import { isHarm } from "./line.ts";
import { statusOf, type Trial } from "./outcome.ts";
import { type Difference, FEWEST_UNITS } from "./padded_t.ts";
import { TOLERANCE } from "./scale.ts";
import { queriesUntil } from "./settle.ts";
import type { Decision, Doubt, Gate } from "./verdict.ts";

/** With these, the figures do not mean what they seem to. */
const MISLEADING: (Doubt | null)[] = ["cut_off", "overlap", "different_times", "too_few_labels"];

export function gateOf(trial: Trial, { winner }: Decision): Gate | null {
  const { baseline, checks, options: { require, look } } = trial;
  if (!require) return null;
  const margin = (trial.margin ?? 0) + TOLERANCE;
  const lossOf = ({ cases, level }: Hurdle & { cases: Difference[] }) =>
    cases[0].n < FEWEST_UNITS ? Infinity : Math.max(0, -gainsOf(cases, trial, level)[0]);
  const contests = trial.contests.toSorted((a, b) =>
    Math.round((lossOf(b) - lossOf(a)) / TOLERANCE) || 0
  );
  const loss = lossOf(contests[0]);
  const gate = (reason: Gate["reason"], { version } = contests[0]): Gate => ({
    ...{ require, passed: reason === "passed", reason, version },
    possibleLoss: orNull(Math.max(...contests.map((each) => lossOf(each) + unseenLoss(each)))),
    ...{ queriesNeeded: null, marginNeeded: null },
  });
  const failing = (reason: Gate["reason"], fails: (contest: Contest) => boolean) => {
    const contest = contests.find(fails);
    return contest && gate(reason, contest);
  };
  if (trial.invalid) return gate("invalid_data");
  if (require === "win" && winner !== null && winner !== baseline) return gate("passed");

  const harm = failing("regression", (contest) => hasRegressed(trial, contest)) ??
    failing("broken_check", ({ version }) => statusOf(trial, version) === "broken");
  if (require === "win") return harm ?? gate("no_win");
  const isCutOff = ({ version }: Contest) =>
    checks.some((check) => check.version === version && check.cause === "cut_off");
  const unclear = harm ??
    failing("in_doubt", ({ doubt }) => doubt === "labels_disagree") ??
    failing("in_doubt", (each) => MISLEADING.includes(each.doubt) && !(lossOf(each) <= margin)) ??
    failing("open_check", isCutOff);
  if (unclear) return unclear;

  const isTestable = loss < Infinity && look?.number !== 0;
  if (require === "not-worse") return gate(isTestable ? "passed" : "too_small");
  if (isTestable && loss <= margin) {
    return failing("in_doubt", ({ doubt }) => doubt === "overlap" || doubt === "different_times") ??
      failing("open_check", ({ version }) => statusOf(trial, version) === "open") ?? gate("passed");
  }
  return failing("in_doubt", (each) => each.doubt === "judge_floor" && lossOf(each) > margin) ?? {
    ...gate("too_small"),
    queriesNeeded: queriesUntil(trial, contests, (all) => all.every((c) => lossOf(c) <= margin)),
    marginNeeded: orNull(loss),
  };
}

/** Whether the scored rows, or those that the design leaves aside, show a loss that matters. */
export function hasRegressed({ margin }: Trial, contest: Contest): boolean {
  const { evidence, observed, worstCases, cases, rest, level, floor, doubt } = contest;
  if (doubt === "different_times" || doubt === "too_few_labels") return false;
  const line = { metric: { ...evidence.metric, floor } };
  const shows = (estimate: Difference) => isHarm(line, estimate, level, 1, margin ?? 0);
  const ifUncut = cases.slice(1 + worstCases.length);
  return [observed, ...ifUncut].every(shows) || (rest !== null && shows(rest));
}
