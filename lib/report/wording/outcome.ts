/** The verdict in plain words: who won, by how much and how sure. */
import { SOURCES } from "../../metrics.ts";
import type { Decision, Reason, Verdict } from "../../stats/verdict.ts";
import { type Block, headline } from "../blocks.ts";
import { counted, formatCount, formatPercent, listed, pPhrase, signed } from "../../text/format.ts";
import { mainComparison } from "../main_comparison.ts";
import { differenceInterval, intervalName, labelOf, metricFormat } from "../metric_format.ts";
import { failing, shortfallPhrase } from "./checks.ts";

const TIE_BREAKS = {
  winner: "",
  cheaper: ", which is cheaper",
  shorter_prompt: ", the shorter prompt",
  baseline: ", the baseline",
  gain: ", which is clearly better elsewhere",
  checks: ", as the alternative fails a check",
};

export const OBSTACLES: Partial<Record<Reason, string>> = {
  sample_ratio: "the traffic split is not the intended one",
  blank_rates: "the versions were scored at different rates",
  too_few: "too little data",
  missing_scores: "missing scores could change the result",
  judge_floor: "the lead is within the judge's own error",
  no_look: "the run stopped too soon",
  too_few_labels: "too few queries are labelled",
  labels_disagree: "your labels go against the judge",
  rules_disagree: "the default test does not bear this rule out",
  cut_off: "answers were cut off at the default token limit",
  tries: "the lead could be luck, after so many tries",
  overlap: "the queries that both versions got disagree with the rest",
  different_times: "the versions were not timed together",
  floor_unknown: "one round gives no noise floor",
};

/** "v2 is better on faithfulness", or what a tied version has to offer. */
function merits(verdict: Verdict): string {
  const { leader, baseline, rule } = verdict;
  const { standing, cost } = mainComparison(verdict);
  const metric = labelOf(verdict.metric);
  if (leader === baseline || standing === "better" || (rule !== "default" && !cost?.cheaper)) {
    return `${leader} scores better on ${metric}${
      rule === "default" ? "" : ` by the ${rule} rule`
    }`;
  }
  return `${leader} ties on ${metric} and ${
    cost?.cheaper === leader ? "is cheaper" : "gains elsewhere"
  }`;
}

export function verdictHeadline(verdict: Verdict): Block {
  const { outcome, leader, recommended, recommendedBecause, baseline, rule } = verdict;
  const metric = labelOf(verdict.metric);
  const byRule = rule === "default" ? "" : ` by the ${rule} rule`;
  switch (outcome) {
    case "win":
      if (recommended === null) {
        return headline(`${leader} wins on ${metric}${byRule}, but the gate fails`, "warning");
      }
      return verdict.winner === baseline
        ? headline(`${baseline}, the baseline, wins on ${metric}${byRule}`, "bad")
        : headline(`${verdict.winner} wins on ${metric}${byRule}`, "good");
    case "tradeoff":
      return headline(
        `Trade-off: ${merits(verdict)}, but ${shortfallPhrase(failing(verdict, leader)[0])}`,
        "warning",
      );
    case "tie": {
      const choice = recommendedBecause && `: use ${recommended}${TIE_BREAKS[recommendedBecause]}`;
      return headline(`A tie on ${metric}${byRule}${choice ?? ""}`);
    }
    case "inconclusive": {
      if (verdict.reason === "open_check") {
        return headline(`Inconclusive: ${merits(verdict)}, but a check is still open`, "warning");
      }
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
  const { judge = null } = verdict.labels?.used ? verdict.labels.differences[version] : {};
  const lower = verdict.lowerIsBetter ? " (lower is better)" : "";
  const means = listed(
    [version, baseline].map((v) => `${format(verdict.versions[v].mean)} for ${v}`),
  );
  if (judge !== null) {
    return `With your labels, the difference in ${metric}${lower} is ` +
      `${signed(difference, format)} for ${version}. The judge alone says ` +
      `${signed(judge, format)}: ${means}.`;
  }
  return `Mean ${metric} is ${means}${lower}. ` +
    `The difference${differenceScope(verdict)} is ${signed(difference, format)}.`;
}

/** Where the difference can be other than that of the two means. */
function differenceScope(verdict: Verdict): string {
  if (verdict.mix !== null) return ", within categories,";
  const isPartial = verdict.design === "paired" && mainComparison(verdict).n < verdict.units;
  return isPartial ? ", where both have a score," : "";
}

export function howSure(verdict: Verdict): string {
  const comparison = mainComparison(verdict);
  const { worstCase, n } = comparison;
  const format = metricFormat(verdict);
  const change = (value: number | null | undefined) => signed(value, format);
  const likely = comparison.interval
    ? `The true difference is likely from ${differenceInterval(verdict, comparison.interval)} ` +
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
    broken_check: () => likely,
    open_check: () => likely,
    cut_off: () =>
      `${likely} But that does not hold once the answers that were cut off count as no loss.`,
    tries: () =>
      `${likely} It would have won as a first try, but this is try ${verdict.tries.number} on ` +
      "these queries, and each was a chance to be lucky.",
    overlap: () =>
      `${likely} But on the ${verdict.design === "paired" ? "other" : "shared"} queries the ` +
      `difference is ${change(comparison.rest?.difference)}.`,
    different_times: () => "A server's speed changes with its load, so these cannot be compared.",
    too_few_labels: () =>
      verdict.labels?.picked
        ? "The labelled answers were not picked at random."
        : `Only your labels can decide, and ${formatCount(verdict.labels?.queries ?? 0)} of the ` +
          "20 queries that it takes have them.",
    labels_disagree: () =>
      `By the judge, ${likely.replace(/^The/, "the")} But ` +
      (verdict.labels?.picked
        ? "that does not hold with your labels in place of its scores."
        : `on the ${counted(verdict.labels!.queries, verdict.unit)} that you labelled, ` +
          `${comparison.version} is clearly worse.`),
    rules_disagree: () =>
      `The ${verdict.rule} rule picks ${verdict.leader}. By the default test` +
      `${verdict.labels?.used ? ", which alone uses your labels" : ""}, ` +
      likely.replace(/^The/, "the"),
    within_margin: () => `${likely} All of that is within ${margin}, too small to matter.`,
    probably_within_margin: () =>
      `${likely} The tie is likely but not proven: ${
        verdict.defaultDecision.recommended ?? "the one you choose"
      }` +
      ` could be worse by up to ${format(verdict.tie?.possibleLoss)}.`,
    judge_floor: () =>
      `${likely} But this judge can wrongly favour a version by up to ` +
      `${format(verdict.metrics[0].floor)}, however many queries it scores.`,
    too_noisy: () =>
      verdict.margin === null
        ? `${likely} So there may be no difference.`
        : `${likely} So there may be no difference, or one that matters.`,
    futility: () => `${likely} The run stopped early, as a win had become unlikely.`,
    missing_scores: () =>
      `${likely} With the missing scores at their worst, it could be anywhere from ` +
      `${differenceInterval(verdict, worstCase)}.`,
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

/** The challengers in order, when each left a race, and which cannot be told from the first. */
export function rankingSentence({ ranking, versions }: Verdict): string {
  if (ranking.length < 2) return "";
  const [first, ...others] = ranking;
  const places = ranking.map(({ version, leftAt }) => {
    const { answers, rounds } = versions[version];
    return leftAt ? `${version} (left after ${counted(answers / rounds, "query")})` : version;
  });
  const close = others.filter(({ behind, leftAt }) => !behind && !leftAt).map((p) => p.version);
  const apart = close.length > 0
    ? ` ${first.version} cannot be told apart from ${listed(close)}.`
    : others.some(({ leftAt }) => !leftAt)
    ? ` ${first.version} is clearly ahead of the others.`
    : "";
  return `${places.join(", ")}.${apart}`;
}

/** Whose word the verdict takes, as a sentence. Nothing where no judge and no person has a say. */
export function restsOn({ labels, metrics: [{ method }], unit }: Verdict): string {
  const count = counted(labels?.queries ?? 0, unit);
  if (labels?.used) {
    return method === "label"
      ? `This verdict rests on your labels of ${count}.`
      : `This verdict is checked against your labels of ${count}.`;
  }
  if (method === "label" || (!labels && SOURCES[method] !== "judge")) return "";
  const unused = labels?.picked
    ? ": your labels are left aside, as their answers were plainly picked by their scores"
    : labels
    ? `: labels count from 20 queries on, and you have labelled ${formatCount(labels.queries)}`
    : "";
  return `This verdict is by a judge that nobody has checked${unused}.`;
}
