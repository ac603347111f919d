/** Turns the tested claims into one outcome, one recommendation and one bet. */
import { noWorse, testClaim } from "./claims.ts";
import { type Contest, costRatio, isUntestable } from "./contest.ts";
import { moments } from "./descriptive.ts";
import { roundNoise } from "./noise_floor.ts";
import { doubtsTheData, POLICY } from "./policy.ts";
import { TOLERANCE } from "./scale.ts";
import { isDropped, isInterim } from "./setup.ts";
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
    .some((version, at) => standings[at] === "open" && !isDropped(trial, version));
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
    .filter(({ standing, version }) => standing === "open" && !isDropped(trial, version))
    .sort((a, b) => gainOf(b) - gainOf(a));
}

/**
 * The choices that are not proven. A lead that does not survive a stress is not offered as a bet,
 * but it still ranks above any tie, as removing the stress's cause may turn it into a win.
 */
function unprovenChoices(trial: Trial): Record<"leads" | "savings", Decision[]> {
  const { table, baseline, scores, contests, direction, margin, options } = trial;
  // No bet while the data can be looked at again: repeated looks would find a false likely gain.
  const mayBet = !options.ongoing && !isInterim(trial);
  const [likely, stressed, savings]: Decision[][] = [[], [], []];
  for (const contest of openContests(trial).filter((each) => !isUntestable(each))) {
    const { version, gain, lead, level, judgeFloor, doubt } = contest;
    const reason = options.look?.stopped === "futility" ? "futility" : doubt!;
    const choice = inconclusive(trial, reason, version);
    const isAhead = gain > judgeFloor && lead.observedGrade !== "open";
    const isLikely = isAhead && lead.grade !== "open" &&
      gain > (roundNoise(table, baseline, scores)?.floor ?? 0);
    const harmless = { ...noWorse(direction, level, margin ?? 0), among: contests.length };
    const isSaving = margin !== null && isCheaper(contest, "grade") &&
      testClaim(contest, harmless).grade !== "open";
    if (mayBet && isLikely) likely.push({ ...choice, bet: version });
    else if (mayBet && isSaving) savings.push({ ...choice, bet: version });
    // A lead whose scores are in doubt is not offered as a trade-off against a failed check.
    else if (isAhead && (!doubtsTheData(doubt) || statusOf(trial, version) === "held")) {
      stressed.push(choice);
    }
  }
  // The baseline's lead, too, can come from non-answers.
  const trails = ({ gain, lead, standing, doubt, judgeFloor }: Contest) =>
    standing === "worse" ||
    (gain < -judgeFloor && lead.observedGrade === "proven" && doubt === "non_answers");
  if (contests.every(trails)) stressed.push(inconclusive(trial, "non_answers", baseline));
  return { leads: [...likely, ...stressed], savings };
}

function isCheaper(contest: Contest, by: "grade" | "observedGrade"): boolean {
  return contest.cheaper?.[by] === "proven" && costRatio(contest) * POLICY.sameCost < 1;
}

/** The tied challengers worth switching to: those with a proven gain elsewhere, then savings. */
function switchesInTie(trial: Trial, tied: Contest[], reason: Reason): Decision[] {
  function offerOf(contest: Contest): Decision["recommendedBecause"] {
    const { version } = contest;
    if (checksOf(trial, version).some(({ gain }) => gain)) return "gain";
    // With a failed check, even a saving that comes from non-answers is reported as a trade-off.
    const holds = statusOf(trial, version) === "held";
    if (isCheaper(contest, holds ? "grade" : "observedGrade")) return "cheaper";
    // An unproven saving needs a shorter prompt too, or a copy of a prompt would often replace it.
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
