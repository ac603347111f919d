/** Whether a run has seen enough, and which challengers need be asked no further. */
import type { Contest } from "./contest.ts";
import { normalBound, normalCdf } from "./distributions.ts";
import { gateOf } from "./gate.ts";
import { lookLevels, LOOKS } from "./looks.ts";
import { defaultDecision, gainOf, statusOf, type Trial, trialOf } from "./outcome.ts";
import { FEWEST_UNITS } from "./padded_t.ts";
import { hasLeft } from "./setup.ts";
import type { Table } from "./table.ts";
import type { Look, TrialOptions } from "./verdict.ts";

export { lookLevels, lookSizes } from "./looks.ts";

/** A run gives up when its chance of ending with a winner is below this. */
const FUTILE_BELOW = 0.1;

/** A race has more to lose by giving up on its best, as each challenger is held to a stricter level. */
const RACE_FUTILE_BELOW = 0.01;

/** A challenger also leaves a race when its chance is below this share of the best one's. */
const OUTRUN_BELOW = 0.1;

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
  // A change that only has to be harmless is not done when it can no longer win.
  const gate = options.require === "no-regression" && gateOf(trial, decision);
  if (gate && ["too_small", "open_check"].includes(gate.reason)) return look;

  const racing = trial.contests.filter(({ version }) => !hasLeft(trial, version));
  const chance = (contest: Contest, way: 1 | -1) => chanceOf(trial, contest, way, number / LOOKS);
  const futile = trial.contests.length > 1 ? RACE_FUTILE_BELOW : FUTILE_BELOW;
  const isOut = (contest: Contest, below: number) =>
    statusOf(trial, contest.version) === "broken" || chance(contest, 1) < below;
  if (decision.outcome === "tradeoff" && racing.every((each) => isOut(each, futile))) {
    return { ...look, stopped: "tradeoff" };
  }

  // The baseline wins by beating them all, and may then only be waiting for its checks.
  const canLoseAll = trial.contests.every((each) =>
    each.standing === "worse" || !hasLeft(trial, each.version)
  );
  const isHopeless = (contest: Contest) =>
    contest.standing === "worse" ||
    chance(contest, 1) + (canLoseAll ? chance(contest, -1) : 0) < futile;
  const isTieWaiting = decision.reason === "open_check" && decision.leader !== trial.baseline;
  if (
    !isTieWaiting && racing.every(isHopeless) &&
    trial.contests.some(({ standing }) => standing !== "worse")
  ) {
    return { ...look, stopped: "futility" };
  }

  const best = Math.max(...racing.map((each) => isOut(each, futile) ? 0 : chance(each, 1)));
  const leaving = racing.filter((each) => isOut(each, Math.max(futile, OUTRUN_BELOW * best)));
  if (leaving.length === 0 || leaving.length === racing.length) return look;
  const left = Object.fromEntries(leaving.map(({ version }) => [version, number]));
  return { ...look, dropped: { ...dropped, ...left } };
}

/** The predictive chance of a significant gain (`way` 1) or loss at the last look. */
function chanceOf(trial: Trial, contest: Contest, way: 1 | -1, shareSeen: number): number {
  const { n, variance } = contest.observed;
  if (n < FEWEST_UNITS) return 1;
  const { padFactor, width } = trial.level;
  const lastLevel = lookLevels(trial.overallAlpha / trial.contests.length)[LOOKS - 1];
  const lastBound = normalBound(lastLevel * (way > 0 ? contest.gainShare : 1));
  // The pad is that of the full set, as it will be at the last look.
  const error = Math.sqrt(variance + padFactor * width ** 2 * shareSeen / n ** 2);
  const z = way * gainOf(trial, contest) / error || 0;
  return normalCdf((z - lastBound * Math.sqrt(shareSeen)) / Math.sqrt(1 - shareSeen));
}
