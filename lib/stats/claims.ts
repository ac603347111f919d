/**
 * Every comparison is a claim: that on some rows, one version's mean is above the other's by more
 * than a threshold. This file tests them all, and `policy.ts` says under which stresses.
 */
import { bar, chanceAbove, type Difference, type Level } from "./padded_t.ts";
import { POLICY, STRESSES } from "./policy.ts";
import { TOLERANCE } from "./scale.ts";
import type { Stress } from "./verdict.ts";

const GRADES = ["open", "likely", "proven"] as const;

/** A claim is proven at the run's confidence, likely at a chance of 80%, and otherwise open. */
export type Grade = typeof GRADES[number];

/** The challenger's difference from the baseline: as it was observed, and under each stress. */
export interface Estimates {
  observed: Difference;
  stressed: [Stress, Difference][];
}

export interface Claim {
  kind: keyof typeof STRESSES;
  /** 1 claims that the challenger's values are the higher, and -1 that they are the lower. */
  sign: number;
  level: Level;
  /** What the true difference must exceed. Default: 0. */
  threshold?: number;
  /** What the observed difference must exceed, for the claim to matter at all. */
  matters?: number;
  /** The number of claims made together, which raises the threshold for "likely". Default: 1. */
  among?: number;
  /** The judge's own error, and the share of alpha that is left after earlier tries. */
  judgeFloor?: number;
  triesShare?: number;
}

export interface Finding {
  /** The grade and the chance under the worst stress. The chance is NaN with too few scores. */
  grade: Grade;
  chance: number;
  /** The grade before any stress, and the first stress that lowered it. */
  observedGrade: Grade;
  loweredBy: Stress | null;
  /** The stresses that lowered the chance. */
  stresses: Stress[];
}

export function testClaim(estimates: Estimates, claim: Claim): Finding {
  const { kind, sign, level, judgeFloor = 0, triesShare = 1 } = claim;
  const applies = (stress: Stress) => (STRESSES[kind] as Stress[]).includes(stress);
  const first = gradeOf(estimates.observed, claim);
  const finding: Finding = { ...first, observedGrade: first.grade, loweredBy: null, stresses: [] };
  function survive(stress: Stress, estimate: Difference, stricter = claim): void {
    const { grade, chance } = gradeOf(estimate, stricter);
    if (chance < finding.chance - TOLERANCE) {
      finding.chance = chance;
      if (!finding.stresses.includes(stress)) finding.stresses.push(stress);
    }
    if (GRADES.indexOf(grade) < GRADES.indexOf(finding.grade)) {
      finding.grade = grade;
      finding.loweredBy ??= stress;
    }
  }

  for (const [stress, estimate] of estimates.stressed) {
    if (applies(stress)) survive(stress, estimate);
  }
  // The last two stresses come on top of each of the others.
  let cases = casesOf(estimates, kind);
  if (judgeFloor > 0 && applies("judge_floor")) {
    cases = cases.map((each) => {
      const doubtful = Math.max(0, Math.min(judgeFloor, sign * each.difference));
      return { ...each, difference: each.difference - sign * doubtful };
    });
    for (const each of cases) survive("judge_floor", each);
  }
  if (triesShare < 1 && applies("tries")) {
    const stricter = { ...claim, level: { ...level, alpha: level.alpha * triesShare } };
    for (const each of cases) survive("tries", each, stricter);
  }
  return finding;
}

function gradeOf(estimate: Difference, claim: Claim): Pick<Finding, "grade" | "chance"> {
  const { sign, level, threshold = 0, matters = -Infinity, among = 1 } = claim;
  if (estimate.n < POLICY.fewestUnits) return { grade: "open", chance: NaN };
  const amount = sign * estimate.difference;
  const chance = chanceAbove(amount - threshold, estimate, level);
  if (!(chance > 0.5 && amount - TOLERANCE > matters)) return { grade: "open", chance };
  if (amount - threshold - TOLERANCE > bar(estimate, level)) return { grade: "proven", chance };
  return { grade: 1 - chance <= (1 - POLICY.likely) / among ? "likely" : "open", chance };
}

/** The observed estimate, and those that a claim of this kind must also hold under. */
export function casesOf({ observed, stressed }: Estimates, kind: Claim["kind"]): Difference[] {
  const stresses: Stress[] = STRESSES[kind];
  return [observed, ...stressed.filter(([name]) => stresses.includes(name)).map(([, it]) => it)];
}

/** The claim that the version which `sign` favours loses at most `margin`. */
export function noWorse(sign: number, level: Level, margin: number): Claim {
  // A loss of exactly the margin is still harmless.
  return { kind: "noWorse", sign, level, threshold: -margin - 2 * TOLERANCE };
}

export function isProven(estimates: Estimates, claim: Claim): boolean {
  return testClaim(estimates, claim).grade === "proven";
}

export function unstressed(observed: Difference): Estimates {
  return { observed, stressed: [] };
}

/** The stress, if any, that makes a claim of harm undecidable: it explains a loss or hides one. */
export function blindSpot(estimates: Estimates, harm: Claim): Stress | null {
  const hiding = estimates.stressed.find(([, each]) => isProven(unstressed(each), harm));
  return testClaim(estimates, harm).loweredBy ?? hiding?.[0] ?? null;
}

/** The estimates that the same differences and spreads would give on `factor` times the data. */
export function enlarged<T extends Estimates>(estimates: T, factor: number): T {
  const enlarge = (from: Difference): Difference => (
    {
      ...from,
      n: from.n * factor,
      units: from.units * factor,
      variance: from.variance / factor || 0,
    }
  );
  const stressed = estimates.stressed.map(([stress, estimate]) => [stress, enlarge(estimate)]);
  return { ...estimates, observed: enlarge(estimates.observed), stressed };
}
