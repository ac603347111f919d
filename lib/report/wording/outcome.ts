/** The verdict in plain words: who won, by how much and how sure. */
import type { Decision, Reason, Verdict } from "../../stats/verdict.ts";
import { type Block, headline } from "../blocks.ts";
import {
  counted,
  formatCount,
  formatInterval,
  formatPercent,
  listed,
  pPhrase,
  signed,
} from "../../text/format.ts";
import { mainComparison, tradeoffComparison } from "../main_comparison.ts";
import { intervalName, labelOf, metricFormat } from "../metric_format.ts";

const TIE_BREAKS = {
  winner: "",
  cheaper: ", which is cheaper",
  shorter_prompt: ", the shorter prompt",
  baseline: ", the baseline",
  guard: ", which gives more useful answers",
};

const OBSTACLES: Partial<Record<Reason, string>> = {
  sample_ratio: "the traffic split is not the intended one",
  blank_rates: "the versions were scored at different rates",
  too_few: "too little data",
  missing_scores: "missing scores could change the result",
  judge_floor: "the lead is within the judge's own error",
  no_look: "the run stopped too soon",
  guard_unsettled: "the run stopped too soon",
  floor_unknown: "one round gives no noise floor",
};

function price(verdict: Verdict): string {
  const byCorrectness = tradeoffComparison(verdict).guard?.measure === "correctness";
  return byCorrectness ? "is correct less often" : "declines to answer more often";
}

export function verdictHeadline(verdict: Verdict): Block {
  const { outcome, leader, recommended, recommendedBecause, baseline, rule } = verdict;
  const metric = labelOf(verdict.metric);
  const byRule = rule === "default" ? "" : ` by the ${rule} rule`;
  switch (outcome) {
    case "win":
      return verdict.winner === baseline
        ? headline(`${baseline}, the baseline, wins on ${metric}${byRule}`, "bad")
        : headline(`${verdict.winner} wins on ${metric}${byRule}`, "good");
    case "tradeoff":
      return headline(
        `Trade-off: ${leader} is better on ${metric}, but ${price(verdict)}`,
        "warning",
      );
    case "tie": {
      const choice = recommendedBecause && `: use ${recommended}${TIE_BREAKS[recommendedBecause]}`;
      return headline(`A tie on ${metric}${byRule}${choice ?? ""}`);
    }
    case "inconclusive": {
      const obstacle = OBSTACLES[verdict.reason] ?? `no clear difference in ${metric}`;
      return headline(`Inconclusive: ${obstacle}`, "warning");
    }
  }
}

/** "v2 wins", "a tie": a decision within a sentence. */
export function outcomePhrase({ outcome, winner }: Pick<Decision, "outcome" | "winner">): string {
  if (outcome === "win") return `${winner} wins`;
  return { tie: "a tie", tradeoff: "a trade-off", inconclusive: "inconclusive" }[outcome];
}

export function howMuch(verdict: Verdict): string {
  const { version, baseline, difference } = mainComparison(verdict);
  const format = metricFormat(verdict);
  const metric = labelOf(verdict.metric);
  if (difference === null) return `${version} and ${baseline} have no ${metric} to compare.`;
  const mean = (name: string) => `${format(verdict.versions[name].mean)} for ${name}`;
  return `Mean ${metric} is ${mean(version)} and ${mean(baseline)}` +
    `${verdict.lowerIsBetter ? " (lower is better)" : ""}. ` +
    `The difference${isPartlyPaired(verdict) ? ", where both have a score," : ""} is ` +
    `${signed(difference, format)}.`;
}

/** Whether the difference can be other than that of the two means. */
function isPartlyPaired(verdict: Verdict): boolean {
  return verdict.design === "paired" && mainComparison(verdict).n < verdict.units;
}

export function howSure(verdict: Verdict): string {
  const comparison = mainComparison(verdict);
  const { worstCase, n } = comparison;
  const format = metricFormat(verdict);
  const change = (value: number | null | undefined) => signed(value, format);
  const likely = comparison.interval
    ? `The true difference is likely from ${formatInterval(comparison.interval, change)} ` +
      `(${intervalName(verdict)}, ${pPhrase(comparison.p)}).`
    : "";
  const floor = `the noise floor of ${format(verdict.noiseFloor)}, which is how much ` +
    `${verdict.baseline} varies between rounds.`;
  const margin = `±${format(verdict.margin)}`;
  const beyondChance = `${likely} That leaves out 0, so chance alone is an unlikely explanation.`;

  const sentences: Record<Reason, () => string> = {
    significant: () => verdict.rule === "classic" ? classicEvidence(verdict) : beyondChance,
    not_significant: () => `${classicEvidence(verdict)} That does not show that they are equal.`,
    above_floor: () => `The difference is above ${floor}`,
    within_floor: () => `The difference is within ${floor}`,
    floor_unknown: () => "The floor rule needs two rounds or more to measure the noise.",
    guard: () => likely,
    guard_unsettled: () =>
      `${likely} But it is not yet known whether ${verdict.leader} gains by refusing to answer.`,
    within_margin: () => `${likely} All of that is within ${margin}, too small to matter.`,
    probably_within_margin: () =>
      `${likely} The tie is likely but not proven: ${verdict.recommended ?? "the one you choose"}` +
      ` could be worse by up to ${format(verdict.tie?.possibleLoss)}.`,
    judge_floor: () =>
      `${likely} But this judge can favour a version by up to ${format(verdict.metrics[0].floor)}.`,
    too_noisy: () => `${likely} So there may be no difference, or one that matters.`,
    futility: () => `${likely} The run stopped early, as a win had become unlikely.`,
    missing_scores: () =>
      `${likely} With the missing scores at their worst, it could be anywhere from ` +
      `${formatInterval(worstCase, change)}.`,
    too_few: () =>
      verdict.rule === "classic"
        ? "The hash split left a version with too few scores to test."
        : `A verdict needs at least 6 scored ${verdict.unit === "group" ? "groups" : "queries"} ` +
          `for each version, and has ${formatCount(n)}.`,
    no_look: () => "The run ended before its first look at the results, so no test is valid yet.",
    sample_ratio: () => "These figures cannot be trusted while the split is off.",
    blank_rates: () => blankRateEvidence(verdict),
  };
  return sentences[verdict.reason]().trim();
}

function classicEvidence(verdict: Verdict): string {
  const { version, baseline } = mainComparison(verdict);
  const found = verdict.classic.comparisons.find((each) => each.version === version)!;
  const [before, after] = found.means.map(metricFormat(verdict));
  return `On the hash split's halves (${after} for ${version}, ${before} for ${baseline}), ` +
    `${found.test} gives ${pPhrase(found.p)}.`;
}

function blankRateEvidence({ comparisons }: Verdict): string {
  const { blankRates, version, baseline } = comparisons.find((each) => each.blankRates?.differ)!;
  return `Scores are blank for ${formatPercent(blankRates?.version)} of ${version}'s answers and ` +
    `${formatPercent(blankRates?.baseline)} of ${baseline}'s (${pPhrase(blankRates?.p)}), ` +
    "so the scored ones are not a fair sample.";
}

export function sampleRatioSentence({ sampleRatio, order, unit }: Verdict): string {
  if (!sampleRatio) return "";
  const counts = order.map((name) =>
    `${name} got ${counted(sampleRatio.observed[name], unit)} ` +
    `(${formatCount(sampleRatio.expected[name])} expected)`
  );
  const finding = sampleRatio.mismatch ? "Chance does not explain that" : "Chance can explain that";
  return `${listed(counts)}. ${finding} (${pPhrase(sampleRatio.p)}).`;
}
