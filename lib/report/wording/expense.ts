/** Sentences on the cost and the latency of the main comparison's two versions. */
import type { Verdict } from "../../stats/verdict.ts";
import { formatCount, formatPercent, formatUsd } from "../../text/format.ts";
import { mainComparison } from "../main_comparison.ts";
import { summaryFormat } from "../metric_format.ts";

export function atWhatCost(verdict: Verdict): string {
  const { version, baseline, cost } = mainComparison(verdict);
  const inTokens = verdict.costBasis === "tokens";
  const [own, other] = [version, baseline].map((name) => verdict.versions[name])
    .map(({ columns, costPer1000 }) => inTokens ? columns.tokens?.mean : costPer1000);
  if (own == null || other == null) return "Unknown.";
  const [amount, against] = [own, other].map(inTokens ? formatCount : formatUsd);
  const opening = inTokens
    ? `Unknown in dollars. ${version} uses ${amount} tokens a request`
    : `${version} costs ${amount} per 1,000 requests`;
  const saving = cost?.cheaper === version ? " The saving is more than chance." : "";
  return `${opening}, against ${against} for ${baseline}${relative(own / other)}.${saving}`;
}

function relative(ratio: number): string {
  if (!(ratio > 0 && ratio < Infinity)) return "";
  if (Math.abs(ratio - 1) < 0.01) return ": about the same";
  if (ratio >= 2) return `: ${ratio.toFixed(1)} times as much`;
  return `: ${formatPercent(Math.abs(ratio - 1))} ${ratio > 1 ? "more" : "less"}`;
}

/** The latencies, where they were measured together and a person would notice them. */
export function howFast(verdict: Verdict): string {
  const { version, baseline } = mainComparison(verdict);
  const check = verdict.checks.find((each) => each.version === version && each.kind === "latency");
  const [own, other] = [version, baseline].map((name) =>
    verdict.versions[name].columns.latency_sec
  );
  if (!own || !other || ["different_times", "negligible"].includes(check?.cause!)) return "";
  const seconds = summaryFormat("latency_sec");
  const [slow, otherSlow] = [version, baseline].map((name) => verdict.versions[name].latencyP95);
  return `The median latency is ${seconds(own.median)} for ${version} and ` +
    `${seconds(other.median)} for ${baseline}, and the 95th percentile ${seconds(slow)} and ` +
    `${seconds(otherSlow)}.`;
}
