/** Whether a run has seen enough. */
import type { Contest } from "./contest.ts";
import { normalBound, normalCdf } from "./distributions.ts";
import { lookLevels, LOOKS } from "./looks.ts";
import { defaultDecision, type Trial, trialOf, trips } from "./outcome.ts";
import { FEWEST_UNITS } from "./padded_t.ts";
import type { Table } from "./table.ts";
import type { Look, TrialOptions } from "./verdict.ts";

export { lookLevels, lookSizes } from "./looks.ts";

/** A run gives up when its chance of ending with a winner is below this. */
const FUTILE_BELOW = 0.1;

/**
 * Takes one of `lookSizes`' looks at the rows so far. It gives the look back with `stopped` set to
 * the reason to stop, or to `null` to go on (and at the last look). Store it, and pass it to
 * `decide` with the same rows. Only the default rule can stop a run.
 */
export function takeLook(table: Table, options: TrialOptions, at: Omit<Look, "stopped">): Look {
  const look: Look = { number: at.number, plannedUnits: at.plannedUnits, stopped: null };
  if (look.number === LOOKS) return look;
  const trial = trialOf(table, { ...options, look });
  if (trial.invalid) return look;
  const { outcome } = defaultDecision(trial);
  if (outcome === "win") return { ...look, stopped: "win" };

  const { contests } = trial;
  const hopeless = (contest: Contest) =>
    contest.standing === "worse" ||
    winningChance(trial, contest, look.number / LOOKS) < FUTILE_BELOW;
  if (outcome === "tradeoff") {
    // Another challenger may yet win without tripping the guard.
    const over = contests.every((each) => trips(trial, each.version, contests) || hopeless(each));
    return over ? { ...look, stopped: "tradeoff" } : look;
  }
  // A baseline that beats them all is only waiting for the guard.
  const futile = contests.every(hopeless) && contests.some(({ standing }) => standing !== "worse");
  return futile ? { ...look, stopped: "futility" } : look;
}

/** The predictive chance that the last look is significant, either way, with `share` of it seen. */
function winningChance(trial: Trial, { observed }: Contest, share: number): number {
  const { n, difference, variance } = observed;
  if (n < FEWEST_UNITS) return 1;
  const { padFactor, width } = trial.level;
  const lastBound = normalBound(lookLevels(trial.overallAlpha / trial.contests.length)[LOOKS - 1]);
  // The pad is that of the full set, as it will be at the last look.
  const z = difference / Math.sqrt(variance + padFactor * width ** 2 * share / n ** 2) || 0;
  const beyond = (z: number) =>
    normalCdf((z - lastBound * Math.sqrt(share)) / Math.sqrt(1 - share));
  return beyond(z) + beyond(-z);
}
