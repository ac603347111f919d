/** From the claims to one outcome, one recommendation and one bet. */
import { noWorse, testClaim } from "./claims.ts";
import { type Contest, costRatio } from "./contest.ts";
import { moments } from "./descriptive.ts";
import { roundNoise } from "./noise_floor.ts";
import { POLICY } from "./policy.ts";
import { TOLERANCE } from "./scale.ts";
import { hasLeft, isInterim } from "./setup.ts";
import { checksOf, statusOf, type Trial } from "./trial.ts";
import type { Decision, Reason, Ruling } from "./verdict.ts";

/** The advice of the default rule. */
export function defaultDecision(trial: Trial): Decision {
  const { contests, options: { look } } = trial;
  if (look?.number === 0) return inconclusive(trial, "no_look");
  const standings = contests.map(({ standing }) => standing);
  const [nearest] = openContests(trial);
  const ruling: Ruling = {
    standings,
    gains: contests.map(({ gain }) => gain),
    reasons: {
      win: "significant",
      tie: standings.includes("unproven_tie") ? "probably_within_margin" : "within_margin",
      inconclusive: look?.stopped === "futility" ? "futility" : nearest?.doubt ?? "futility",
    },
  };
  const { leads, savings } = unprovenChoices(trial);
  return advise(trial, ruling, leads, savings);
}

/**
 * Lists the choices that the standings offer, the strongest first, and takes the first whose checks
 * hold. Only the default rule has unproven `leads` and `savings` to offer.
 */
export function advise(
  trial: Trial,
  ruling: Ruling,
  leads: Decision[] = [],
  savings: Decision[] = [],
): Decision {
  if (trial.invalid) return inconclusive(trial, trial.invalid);
  const { standings, reasons } = ruling;
  const tied = trial.contests.filter((_, at) => standings[at].endsWith("tie"));
  const choices = [
    ...winnersOf(trial, ruling).map((winner): Decision => (
      { ...recommend(winner, "win", reasons.win, "winner"), winner }
    )),
    ...leads,
    ...switchesInTie(trial, tied, reasons.tie),
    ...savings,
  ];
  const withChecks = (status: string) =>
    choices.find(({ leader }) => statusOf(trial, leader!) === status);
  const [held, open] = [withChecks("held"), withChecks("open")];
  // In a tie, `leader` names only a version that is held back.
  if (held) return held.outcome === "tie" ? { ...held, leader: null } : held;
  if (open) return inconclusive(trial, "open_check", open.leader);
  if (choices.length > 0) {
    return { ...inconclusive(trial, "broken_check", choices[0].leader), outcome: "tradeoff" };
  }
  const isUndecided = trial.challengers
    .some((version, at) => standings[at] === "open" && !hasLeft(trial, version));
  if (isUndecided || tied.length === 0) return inconclusive(trial, reasons.inconclusive);
  const because = whyKept(trial, tied);
  return { ...recommend(trial.baseline, "tie", reasons.tie, because), leader: null };
}

/** The versions that win by the standings alone, the largest gain first. */
export function winnersOf({ baseline, challengers }: Trial, { standings, gains }: Ruling) {
  if (standings.every((standing) => standing === "worse")) return [baseline];
  return [...challengers.keys()]
    .filter((at) => standings[at] === "better")
    .sort((a, b) => gains[b] - gains[a])
    .map((at) => challengers[at]);
}

/** The contests that are open and still running, the largest gain first. */
export function openContests(trial: Trial): Contest[] {
  const gainOf = ({ gain }: Contest) => Number.isNaN(gain) ? -Number.MAX_VALUE : gain;
  return trial.contests
    .filter(({ standing, version }) => standing === "open" && !hasLeft(trial, version))
    .sort((a, b) => gainOf(b) - gainOf(a));
}

/** The challengers that are likely better, and those that are cheaper and likely no worse. */
function unprovenChoices(trial: Trial): Record<"leads" | "savings", Decision[]> {
  const { table, baseline, scores, contests, direction, margin, options } = trial;
  // Whoever may look again at any moment would sooner or later see a likely gain that is not there.
  const mayBet = !options.ongoing && !isInterim(trial);
  const choice = ({ version, doubt }: Contest, isBet: boolean): Decision => ({
    ...inconclusive(trial, options.look?.stopped === "futility" ? "futility" : doubt!, version),
    bet: isBet && mayBet ? version : baseline,
  });
  const testable = openContests(trial)
    .filter(({ doubt }) => doubt !== "too_few_labels" && doubt !== "different_times");

  const leads = testable.filter(({ gain, ahead }) => gain > 0 && ahead.grade !== "open")
    .map((contest) => {
      const noiseFloor = roundNoise(table, baseline, scores)?.floor ?? 0;
      return choice(contest, contest.lead.grade !== "open" && contest.gain > noiseFloor);
    })
    .sort((a, b) => Number(b.bet !== baseline) - Number(a.bet !== baseline));
  // The baseline too can be ahead without winning, as when it does not answer.
  if (contests.every(({ gain, ahead }) => gain < 0 && ahead.grade === "proven")) {
    if (testable.length > 0) leads.push(inconclusive(trial, testable[0].doubt!, baseline));
  }
  const savings = testable.filter((contest) => {
    if (!mayBet || margin === null || !isCheaper(contest, "grade")) return false;
    const harmless = noWorse(direction, contest.level, margin);
    return testClaim(contest, { ...harmless, among: contests.length }).grade !== "open";
  }).map((contest) => choice(contest, true));
  // A lead that is no bet does not stand in the way of the same version's saving.
  const isSaving = ({ leader }: Decision) => savings.some(({ bet }) => bet === leader);
  return { leads: leads.filter((lead) => lead.bet !== baseline || !isSaving(lead)), savings };
}

function isCheaper(contest: Contest, by: "grade" | "observedGrade"): boolean {
  return contest.cheaper?.[by] === "proven" && costRatio(contest) * POLICY.sameCost < 1;
}

/** The tied challengers that offer something: first a proven gain elsewhere, then a saving. */
function switchesInTie(trial: Trial, tied: Contest[], reason: Reason): Decision[] {
  function offerOf(contest: Contest): Decision["recommendedBecause"] {
    const { version } = contest;
    if (checksOf(trial, version).some(({ gain }) => gain)) return "gain";
    // Any saving is set against a failed check, even one that is made of non-answers.
    const holds = statusOf(trial, version) === "held";
    if (isCheaper(contest, holds ? "grade" : "observedGrade")) return "cheaper";
    // A saving by chance needs a shorter prompt too, or a prompt would replace itself half the time.
    if (!holds || !isShorter(trial, version, trial.baseline)) return null;
    const ratio = costRatio(contest);
    if (ratio > POLICY.sameCost) return null;
    return ratio * POLICY.sameCost < 1 ? "cheaper" : "shorter_prompt";
  }
  const byCost = (a: Contest, b: Contest) => {
    const excess = Math.log(costRatio(a) / costRatio(b));
    if (Math.abs(excess) > Math.log(POLICY.sameCost)) return excess;
    return +isShorter(trial, b.version, a.version) - +isShorter(trial, a.version, b.version);
  };
  return tied.toSorted(byCost)
    .map((contest) => recommend(contest.version, "tie", reason, offerOf(contest)))
    .filter(({ recommendedBecause }) => recommendedBecause !== null)
    .sort((a, b) => +(b.recommendedBecause === "gain") - +(a.recommendedBecause === "gain"));
}

function whyKept(trial: Trial, tied: Contest[]): Decision["recommendedBecause"] {
  if (tied.some(({ version }) => statusOf(trial, version) !== "held")) return "checks";
  const rivals = tied.filter((contest) => costRatio(contest) <= POLICY.sameCost);
  if (rivals.length === 0) return "cheaper";
  const isShortest = rivals.every((contest) =>
    costRatio(contest) * POLICY.sameCost >= 1 && isShorter(trial, trial.baseline, contest.version)
  );
  return isShortest ? "shorter_prompt" : "baseline";
}

function isShorter({ table, options }: Trial, version: string, other: string): boolean {
  const lengthOf = (name: string) =>
    options.promptLengths?.[name] ?? moments(table.values(name, "prompt_tokens")).mean;
  return lengthOf(version) * (1 + TOLERANCE) < lengthOf(other);
}

function recommend(
  version: string,
  outcome: Decision["outcome"],
  reason: Reason,
  recommendedBecause: Decision["recommendedBecause"],
): Decision {
  const named = { winner: null, leader: version, recommended: version, bet: version };
  return { outcome, reason, ...named, recommendedBecause };
}

export function inconclusive(trial: Trial, reason: Reason, leader: string | null = null): Decision {
  const named = { winner: null, leader, recommended: null, bet: trial.baseline };
  return { outcome: "inconclusive", reason, ...named, recommendedBecause: null };
}
