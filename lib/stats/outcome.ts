/** From each challenger's standing and checks to one outcome and one recommendation. */
import { answeringChecks } from "./answering.ts";
import { type Contest, contestOf, type Standing } from "./contest.ts";
import { breakTie, costBasisOf, costTest } from "./cost.ts";
import { type LabelSample, labelsOf } from "./labels.ts";
import { latencyChecks } from "./latency.ts";
import { isLikely } from "./line.ts";
import { metricChecks } from "./metric_checks.ts";
import { nonAnswersOf } from "./non_answers.ts";
import { sampleRatioOf } from "./sample_ratio.ts";
import { hasLeft, type Setup, setUp } from "./setup.ts";
import type { Table } from "./table.ts";
import type { Check, Decision, Reason, TrialOptions, Verdict } from "./verdict.ts";

/** The evidence that every rule is held to. */
export interface Trial extends Setup {
  contests: Contest[];
  /** Of each challenger against the baseline, and the other way round. */
  checks: Check[];
  /** Of the deciding metric. */
  labelled: LabelSample | null;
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
  const labelled = labelsOf(setup, options.metrics[0]);
  const contests = setup.challengers.map((version) => contestOf(setup, version, labelled));
  const marks = options.checks?.answering?.off ? null : nonAnswersOf(setup);
  const checks = contests.flatMap((contest) => {
    const { version, standing } = contest;
    return [
      ...marks ? answeringChecks(setup, version, marks, contest) : [],
      ...metricChecks(setup, version, marks),
      ...latencyChecks(setup, version, standing === "better" ? 1 : standing === "worse" ? 0 : null),
    ];
  }).filter(({ cause, version }) => cause !== "unsettled" || !hasLeft(setup, version));
  const sampleRatio = sampleRatioOf(setup);
  const blanksDiffer = contests.some(({ blankRates }) => blankRates?.differ);
  const invalid = sampleRatio?.mismatch ? "sample_ratio" : blanksDiffer ? "blank_rates" : null;
  return { ...setup, contests, checks, labelled, sampleRatio, invalid };
}

/** Rounded, so that the order of the rows does not rank equal challengers. */
export function gainOf({ direction }: Setup, { observed }: Contest): number {
  return Number((observed.difference * direction).toFixed(12));
}

export function defaultDecision(trial: Trial): Decision {
  const { contests, options: { look } } = trial;
  if (look?.number === 0) return inconclusive("no_look");
  const standings = contests.map(({ standing }) => standing);
  const nearest = mostPromising(trial);
  const doubt = look?.stopped === "futility" ? "futility" : nearest?.doubt ?? "futility";
  const decision = conclude(trial, {
    standings,
    gains: contests.map((contest) => gainOf(trial, contest)),
    reasons: {
      win: "significant",
      tie: standings.includes("unproven_tie") ? "probably_within_margin" : "within_margin",
      inconclusive: doubt,
    },
  });
  const leads = ["judge_floor", "tries"].includes(decision.reason) && gainOf(trial, nearest!) > 0;
  return leads ? { ...decision, leader: nearest!.version } : decision;
}

/** Of the open contests that are still running, the one with the largest gain. */
export function mostPromising(trial: Trial): Contest | undefined {
  const gain = (contest: Contest) => contest.observed.n > 0 ? gainOf(trial, contest) : -Infinity;
  return trial.contests.filter(({ standing, version }) =>
    standing === "open" && !hasLeft(trial, version)
  ).sort((a, b) => gain(b) - gain(a) || 0)[0];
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

/** The worst status among a version's checks. */
export function statusOf({ checks }: Trial, version: string): Check["status"] {
  const statuses = checks.filter((check) => check.version === version).map(({ status }) => status);
  return statuses.includes("broken") ? "broken" : statuses.includes("open") ? "open" : "held";
}

/** Whether a check is broken whatever the other version does. */
export function failsOutright({ status, cause, kind, value }: Check): boolean {
  return status === "broken" && (cause!.startsWith("at_") || (kind === "answering" && value === 0));
}

/** The advice: a rule's standings, held to the checks. */
export function conclude(trial: Trial, ruling: Ruling): Decision {
  const { standings, reasons } = ruling;
  if (trial.invalid) return inconclusive(trial.invalid);
  const leaders = leadersOf(trial, ruling);
  const winner = leaders.find((version) => statusOf(trial, version) === "held");
  if (winner !== undefined) {
    const named = { winner, leader: winner, recommended: winner };
    return { outcome: "win", reason: reasons.win, ...named, recommendedBecause: "winner" };
  }
  if (leaders.length > 0) return heldBack(trial, leaders);

  const tied = trial.challengers.filter((_, index) => standings[index].endsWith("tie"));
  const undecided = trial.contests
    .filter(({ version }, index) => standings[index] === "open" && !hasLeft(trial, version));
  const mayWin = (contest: Contest) =>
    contest.doubt !== "too_noisy" || isLikely(gainOf(trial, contest), contest.observed);
  if (undecided.some(mayWin) || tied.length === 0) return inconclusive(reasons.inconclusive);
  const tie = concludeTie(trial, tied, { ...NOTHING, outcome: "tie", reason: reasons.tie });
  // A challenger with no sign of a gain keeps nobody from a switch that is safe.
  const isSwitch = tied.includes(tie.recommended!);
  return undecided.length === 0 || isSwitch ? tie : inconclusive(reasons.inconclusive);
}

/** A clear gain on some check breaks a tie, and then the cost does. */
function concludeTie(trial: Trial, tied: string[], tie: Decision): Decision {
  const { baseline, checks } = trial;
  const gains = (version: string) => checks.some((each) => each.version === version && each.gain);
  const choose = (among: string[]) =>
    among.some(gains)
      ? { ...breakTie(trial, among.filter(gains)), recommendedBecause: "gain" as const }
      : breakTie(trial, [baseline, ...among]);
  const choice = choose(tied.filter((version) => statusOf(trial, version) === "held"));
  if (choice.recommended !== baseline) return { ...tie, ...choice };

  const basis = costBasisOf(trial);
  const saves = (version: string) => basis && costTest(trial, basis, version)!.cheaper === version;
  const tempting = tied.filter((version) => choose([version]).recommended === version);
  const worthWeighing = tempting.filter((version) => gains(version) || saves(version));
  if (worthWeighing.length > 0) return heldBack(trial, worthWeighing);
  if (checks.some((check) => check.version === baseline && failsOutright(check))) return tie;
  const anyFails = tied.some((version) => statusOf(trial, version) === "broken");
  return tempting.length > 0 || anyFails
    ? { ...tie, recommended: baseline, recommendedBecause: "checks" }
    : { ...tie, ...breakTie(trial, [baseline, ...tied]) };
}

/** None of the `leaders` holds its checks. One that still may comes first. */
function heldBack(trial: Trial, leaders: string[]): Decision {
  const open = leaders.find((version) => statusOf(trial, version) === "open");
  if (open !== undefined) return { ...inconclusive("open_check"), leader: open };
  return { ...NOTHING, outcome: "tradeoff", reason: "broken_check", leader: leaders[0] };
}

/** The contests that a version takes part in: all of them, for the baseline. */
export function contestsOf({ contests, baseline }: Trial, name: string): Contest[] {
  return contests.filter(({ version }) => name === baseline || name === version);
}

const NOTHING = { winner: null, leader: null, recommended: null, recommendedBecause: null };

export function inconclusive(reason: Reason): Decision {
  return { outcome: "inconclusive", reason, ...NOTHING };
}
