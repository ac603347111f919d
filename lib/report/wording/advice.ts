/** What follows from the verdict: at what cost, what to do, and whether the gate is passed. */
import type { Gate, Reason, Verdict } from "../../stats/verdict.ts";
import { counted, formatCount, formatPercent, formatUsd } from "../../text/format.ts";
import { contestants, tradeoffComparison } from "../main_comparison.ts";
import { metricFormat } from "../metric_format.ts";
import { guardSentence } from "./caveats.ts";

export function atWhatCost(verdict: Verdict): string {
  const [first, second] = contestants(verdict);
  const [own, other] = [verdict.versions[first], verdict.versions[second]];
  const plus = verdict.significantlyCheaper ? " The saving is more than chance." : "";
  if (verdict.costBasis === "tokens") {
    const [used, usedByOther] = [own.columns.tokens?.mean, other.columns.tokens?.mean];
    return `Unknown in dollars. ${first} uses ${formatCount(used)} tokens a request, against ` +
      `${formatCount(usedByOther)} for ${second}${relative(used, usedByOther)}.${plus}`;
  }
  if (own.costPer1000 === null || other.costPer1000 === null) return "Unknown.";
  return `${first} costs ${formatUsd(own.costPer1000)} per 1,000 requests, against ` +
    `${formatUsd(other.costPer1000)} for ${second}` +
    `${relative(own.costPer1000, other.costPer1000)}.${plus}`;
}

function relative(value: number | undefined, other: number | undefined): string {
  if (!value || !other) return "";
  const ratio = value / other;
  if (Math.abs(ratio - 1) < 0.01) return ": about the same";
  if (ratio >= 2) return `: ${ratio.toFixed(1)} times as much`;
  return `: ${formatPercent(Math.abs(ratio - 1))} ${ratio > 1 ? "more" : "less"}`;
}

export function whatToDo(verdict: Verdict): string {
  const { outcome, recommended, baseline, leader } = verdict;
  if (outcome === "inconclusive") return `Keep ${baseline} for now. ${whatWouldSettle(verdict)}`;
  if (outcome === "tradeoff") {
    return `Neither is recommended. ${guardSentence(tradeoffComparison(verdict), leader!)} ` +
      "Read those answers, and decide whether the gain is worth the loss.";
  }
  if (recommended === null) {
    return "None is recommended: every tied version declines or errs too often.";
  }
  const action = recommended === baseline ? `Keep ${baseline}.` : `Switch to ${recommended}.`;
  const why = {
    winner: "",
    cheaper: " In a tie, the cheaper version is the better choice.",
    shorter_prompt: " Cost does not tell them apart, and its prompt is shorter.",
    baseline: " Nothing speaks for a change.",
    guard: " The alternative declines or errs more often.",
  };
  return action + why[verdict.recommendedBecause ?? "winner"];
}

const REMEDIES: Partial<Record<Reason, string>> = {
  sample_ratio: "Check the routing and the logging, or give the intended shares with --weights.",
  blank_rates: "Score the same share of each version's answers.",
  judge_floor: "Label some answers, or use a model as the judge.",
  no_look: "Run it again, with a larger --budget if that stopped it.",
  guard_unsettled: "Run it again, with a larger --budget if that stopped it.",
  floor_unknown: "Run it again with --rounds 3.",
};

function whatWouldSettle({ reason, settle, margin }: Verdict): string {
  const remedy = REMEDIES[reason];
  if (remedy) return remedy;
  if (!settle) return "Add queries.";
  const rerun = "Run it again: scoring the missing answers could settle it.";
  if (settle.moreQueries) {
    const more = `About ${counted(settle.moreQueries, "more query")} would settle it, ` +
      "if they score like these.";
    return settle.rerun ? `${rerun} Or: ${more.toLowerCase()}` : more;
  }
  if (settle.rerun) return rerun;
  if (reason === "too_few") return "Add queries.";
  return "At this difference, no number of queries would settle it." +
    (margin === null ? " To allow a tie, give the largest harmless loss with --margin." : "");
}

export function gateSentence(gate: Gate, verdict: Verdict): string {
  const format = metricFormat(verdict);
  const loss = verdict.margin === null ? "a loss" : `a loss of ${format(verdict.margin)}`;
  const options = [
    gate.queriesNeeded !== null && `about ${counted(gate.queriesNeeded, "query")} in all`,
    gate.marginNeeded !== null && `a --margin of ${format(gate.marginNeeded)}`,
  ].filter(Boolean);
  const why = {
    passed: gate.require === "win" ? "a challenger wins" : `${loss} is ruled out`,
    no_win: "no challenger wins",
    regression: "a challenger scores worse than the baseline",
    guard: "a challenger declines or errs more often than the baseline",
    invalid_data: "the data cannot be trusted",
    too_small: `this set is too small to rule out ${loss}` +
      (options.length > 0 ? `. That would take ${options.join(", or ")}` : ""),
  };
  return `--require ${gate.require} ${gate.passed ? "passed" : "failed"}: ${why[gate.reason]}.`;
}
