/** What a usual recipe concludes by itself, and why that differs from the default rule. */
import { decisive, leadersOf, type Ruling, statusOf, type Trial } from "./outcome.ts";
import type { ClassicComparison, CrossCheck, Decision } from "./verdict.ts";

/** `classic` holds the tests of the classic recipe; without it, the ruling is the floor's. */
export function crossCheck(
  trial: Trial,
  ruling: Ruling,
  verdict: Decision,
  classic?: ClassicComparison[],
): CrossCheck {
  const winner = leadersOf(trial, ruling)[0] ?? null;
  const outcome = winner !== null ? "win" : decisive(ruling.standings) ? "tie" : "inconclusive";
  const agrees = outcome === verdict.outcome && winner === verdict.winner;
  return {
    outcome,
    reason: ruling.reasons[outcome],
    winner,
    disagreement: agrees || outcome === "inconclusive"
      ? null
      : disagreementOf(trial, winner, verdict, classic),
  };
}

function disagreementOf(
  trial: Trial,
  winner: string | null,
  { leader, reason }: Decision,
  classic?: ClassicComparison[],
): CrossCheck["disagreement"] {
  if (trial.invalid) return "invalid_data";
  if (reason === "judge_floor" || trial.labelled?.used) return "ignores_judge";
  if (reason === "tries") return "no_allowance";
  if (winner !== null && statusOf(trial, winner) !== "held") return "ignores_checks";
  if (winner === null && reason.endsWith("_check")) return "ignores_checks";
  if (reason === "missing_scores") return "ignores_missing";
  if (winner === null && leader === null) return "absence_of_evidence";
  if (!classic) return winner === null ? "floor_ignores_size" : "ignores_query_sampling";
  const { test } = classic.find(({ version }) => version === (winner ?? leader)) ?? classic[0];
  if (winner === null && trial.design === "paired") return "half_the_data";
  if (test === "Mann-Whitney U") return "ranks_not_means";
  if (winner === null) return "pooled_variance";
  return trial.design === "paired" ? "half_the_data" : "no_allowance";
}
