/** Interim analyses ("looks"): whether a run can stop, and which challengers can be dropped. */
import { defaultDecision } from "./advice.ts";
import type { Contest } from "./contest.ts";
import { normalBound, normalCdf } from "./distributions.ts";
import { gateOf } from "./gate.ts";
import { lookLevels, LOOKS } from "./looks.ts";
import { POLICY } from "./policy.ts";
import { isDropped } from "./setup.ts";
import type { Table } from "./table.ts";
import { statusOf, type Trial, trialOf } from "./trial.ts";
import type { Look, TrialOptions } from "./verdict.ts";

export { lookLevels, lookSizes } from "./looks.ts";

/**
 * Takes one of `lookSizes`' looks at the rows so far; `at.dropped` is the previous look's. It gives
 * the look back with `stopped` set to the reason to stop, or to `null` to go on (and at the last
 * look). Store it, and pass it to `decide` with the same rows. Only the default rule can stop a run.
 */
export function takeLook(table: Table, options: TrialOptions, at: Omit<Look, "stopped">): Look {
  const { number, plannedUnits, dropped } = at;
  const look: Look = { number, plannedUnits, stopped: null, ...dropped && { dropped } };
  if (number === LOOKS) return look;
  const trial = trialOf(table, { ...options, look });
  if (trial.invalid) return look;
  const decision = defaultDecision(trial);
  if (decision.outcome === "win") return { ...look, stopped: "win" };
  // A no-regression gate may still pass when a win is out of reach, so the run goes on.
  const gate = options.require === "no-regression" && gateOf(trial, decision);
  if (gate && ["too_small", "open_check"].includes(gate.reason)) return look;

  const racing = trial.contests.filter(({ version }) => !isDropped(trial, version));
  const chance = (contest: Contest, way: 1 | -1) => chanceAtTheEnd(trial, contest, way);
  const futile = trial.contests.length > 1 ? POLICY.futileInRace : POLICY.futile;
  const isOut = (contest: Contest, below: number) =>
    statusOf(trial, contest.version) === "broken" || chance(contest, 1) < below;
  if (decision.outcome === "tradeoff" && racing.every((each) => isOut(each, futile))) {
    return { ...look, stopped: "tradeoff" };
  }

  // The baseline wins only by beating every challenger.
  const canLoseAll = trial.contests.every((each) =>
    each.standing === "worse" || !isDropped(trial, each.version)
  );
  const isHopeless = (contest: Contest) =>
    contest.standing === "worse" ||
    chance(contest, 1) + (canLoseAll ? chance(contest, -1) : 0) < futile;
  const isOnlyWaiting = decision.reason === "open_check" &&
    racing.some(({ version, standing }) => version === decision.leader && standing !== "open");
  if (!isOnlyWaiting && racing.every(isHopeless)) return { ...look, stopped: "futility" };

  const best = Math.max(...racing.map((each) => isOut(each, futile) ? 0 : chance(each, 1)));
  const leaving = racing.filter((each) => isOut(each, Math.max(futile, POLICY.dropAt * best)));
  if (leaving.length === 0 || leaving.length === racing.length) return look;
  const left = Object.fromEntries(leaving.map(({ version }) => [version, number]));
  return { ...look, dropped: { ...dropped, ...left } };
}

/** The predictive chance of a significant gain (`way` 1) or loss at the last look. */
function chanceAtTheEnd(trial: Trial, contest: Contest, way: 1 | -1): number {
  const { n, variance } = contest.observed;
  if (n < POLICY.fewestUnits) return 1;
  const { shareSeen, level: { padFactor, width } } = trial;
  const lastLevel = lookLevels(trial.overallAlpha / trial.contests.length)[LOOKS - 1];
  const lastBound = normalBound(lastLevel * (way > 0 ? contest.triesShare : 1));
  // The pad is that of the full set, as it will be at the last look.
  const error = Math.sqrt(variance + padFactor * width ** 2 * shareSeen / n ** 2);
  const z = way * contest.gain / error || 0;
  return normalCdf((z - lastBound * Math.sqrt(shareSeen)) / Math.sqrt(1 - shareSeen));
}
