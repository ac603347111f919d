/** From each challenger's standing to one outcome and one recommendation. */
import { type Contest, contestOf, type Standing, standingOf } from "./contest.ts";
import { breakTie } from "./cost.ts";
import { alwaysRefuses, guardCleared } from "./guard.ts";
import { LOOKS } from "./looks.ts";
import { FEWEST_UNITS } from "./padded_t.ts";
import { sampleRatioOf } from "./sample_ratio.ts";
import { type Setup, setUp } from "./setup.ts";
import type { Table } from "./table.ts";
import type { Decision, Reason, TrialOptions, Verdict } from "./verdict.ts";

/** The evidence that every rule is held to. */
export interface Trial extends Setup {
  contests: Contest[];
  refusers: string[];
  sampleRatio: Verdict["sampleRatio"];
  /** Why no rule may conclude anything. */
  invalid: "sample_ratio" | "blank_rates" | null;
}

/** How the challengers fare under one rule, in their order, and the rule's word for each outcome. */
export interface Ruling {
  standings: Standing[];
  gains: number[];
  reasons: Record<"win" | "tie" | "inconclusive", Reason>;
}

export function trialOf(table: Table, options: TrialOptions): Trial {
  const setup = setUp(table, options);
  const refusers = setup.order.filter((version) => alwaysRefuses(table, version));
  const contests = setup.challengers.map((version) => contestOf(setup, version, refusers));
  const sampleRatio = sampleRatioOf(setup);
  const blanksDiffer = contests.some(({ blankRates }) => blankRates?.differ);
  const invalid = sampleRatio?.mismatch ? "sample_ratio" : blanksDiffer ? "blank_rates" : null;
  return { ...setup, contests, refusers, sampleRatio, invalid };
}

export function defaultDecision(trial: Trial): Decision {
  const { contests, direction, options: { look } } = trial;
  if (look?.number === 0) return inconclusive("no_look");
  const standings = contests.map(({ standing }) => standing);
  const decision = conclude(trial, {
    standings,
    gains: contests.map(({ observed }) => observed.difference * direction),
    reasons: {
      win: "significant",
      tie: standings.includes("unproven_tie") ? "probably_within_margin" : "within_margin",
      inconclusive: whyOpen(trial),
    },
  });
  const { winner } = decision;
  if (winner === null || !look || look.number === LOOKS) return decision;
  const cleared = contestsOf(trial, winner)
    .every(({ guard, version }) => guardCleared(guard, version === winner));
  return cleared ? decision : { ...inconclusive("guard_unsettled"), leader: winner };
}

/** Whether the standings allow a win or a tie. */
export function decisive(standings: Standing[]): boolean {
  return standings.includes("better") || !standings.includes("open");
}

/** The versions that win by the standings alone, the largest gain first. */
export function leadersOf(
  { baseline, challengers }: Setup,
  { standings, gains }: Ruling,
): string[] {
  if (standings.every((standing) => standing === "worse")) return [baseline];
  return [...challengers.keys()]
    .filter((index) => standings[index] === "better")
    .sort((a, b) => gains[b] - gains[a])
    .map((index) => challengers[index]);
}

/** Holds a rule's standings to the checks of the data and to the guard. */
export function conclude(trial: Trial, ruling: Ruling): Decision {
  const { standings, reasons } = ruling;
  if (trial.invalid) return inconclusive(trial.invalid);
  if (!decisive(standings)) return inconclusive(reasons.inconclusive);

  const leaders = leadersOf(trial, ruling);
  const winner = leaders.find((version) => !trips(trial, version, trial.contests));
  if (winner !== undefined) {
    return {
      outcome: "win",
      reason: reasons.win,
      winner,
      leader: winner,
      recommended: winner,
      recommendedBecause: "winner",
    };
  }
  if (leaders.length > 0) {
    return { ...NOTHING, outcome: "tradeoff", reason: "guard", leader: leaders[0] };
  }

  const ties = trial.contests.filter((_, index) => standings[index] !== "worse");
  const eligible = [trial.baseline, ...ties.map(({ version }) => version)]
    .filter((version) => !trips(trial, version, ties));
  const tie: Decision = { ...NOTHING, outcome: "tie", reason: reasons.tie };
  if (eligible.length === 0) return tie;
  if (eligible.length === 1) {
    return { ...tie, recommended: eligible[0], recommendedBecause: "guard" };
  }
  return { ...tie, ...breakTie(trial, eligible) };
}

/** The contests that a version takes part in: all of them, for the baseline. */
export function contestsOf({ contests, baseline }: Trial, name: string): Contest[] {
  return contests.filter(({ version }) => name === baseline || name === version);
}

export function trips({ refusers }: Trial, version: string, contests: Contest[]): boolean {
  return refusers.includes(version) ||
    contests.some(({ guard }) => guard?.tripped.includes(version));
}

function whyOpen(trial: Trial): Reason {
  const { contests, level, options } = trial;
  if (options.look?.stopped === "futility") return "futility";
  if (contests.some(({ observed }) => observed.n < FEWEST_UNITS)) return "too_few";
  const butForFloor = contests.map(({ cases }) => standingOf(cases, { ...trial, floor: 0 }, level));
  if (decisive(butForFloor)) return "judge_floor";
  const onScoredRows = contests.map(({ observed }) => standingOf([observed], trial, level));
  return decisive(onScoredRows) ? "missing_scores" : "too_noisy";
}

const NOTHING = { winner: null, leader: null, recommended: null, recommendedBecause: null };

function inconclusive(reason: Reason): Decision {
  return { outcome: "inconclusive", reason, ...NOTHING };
}
