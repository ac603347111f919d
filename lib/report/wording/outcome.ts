/** The verdict in plain words: who won, by how much and how sure. */
import { metricNamed, SOURCES } from "../../metrics.ts";
import { POLICY } from "../../stats/policy.ts";
import type { Decision, Verdict } from "../../stats/verdict.ts";
import { type Block, headline } from "../blocks.ts";
import { counted, formatCount, formatPercent, listed, pPhrase, signed } from "../../text/format.ts";
import { mainComparison } from "../main_comparison.ts";
import {
  differenceInterval,
  intervalName,
  isPairwise,
  labelOf,
  merit,
  metricFormat,
} from "../metric_format.ts";
import { brokenCheck, failing, shortfallPhrase } from "./checks.ts";
import { clauseOf, sentences, STRESS_NAMES, UNSOUND } from "./reasons.ts";

const TIE_BREAKS = {
  winner: "",
  cheaper: ", which is cheaper",
  shorter_prompt: ", the shorter prompt",
  baseline: ", the baseline",
  gain: ", which is clearly better elsewhere",
  checks: ", as the alternative fails a check",
};

/** A chance is never printed as a certainty. */
function formatChance(chance: number | null): string {
  if (chance !== null && chance > 0.99) return "over 99%";
  if (chance !== null && chance < 0.01) return "under 1%";
  return formatPercent(chance && Math.round(100 * chance) / 100);
}

/** Whether the main challenger is likely better or worse. More challengers raise the threshold. */
export function likelyOutcome(verdict: Verdict): "better" | "worse" | null {
  const chance = mainComparison(verdict).chance ?? 0.5;
  const doubt = (1 - POLICY.likely) / verdict.comparisons.length;
  return 1 - chance <= doubt ? "better" : chance <= doubt ? "worse" : null;
}

/** What the leader has to offer, such as "v2 scores better on faithfulness". */
function merits(verdict: Verdict, metric: string): string {
  const { leader, baseline } = verdict;
  const { standing, cost, difference } = mainComparison(verdict);
  const isTied = standing.endsWith("tie");
  if (leader === baseline || (!isTied && merit(verdict, difference ?? 0) > 0)) {
    return `${leader} scores better on ${metric}`;
  }
  const offer = cost?.cheaper === leader ? "is cheaper" : "gains elsewhere";
  return `${leader} ${
    isTied || verdict.rule !== "default" ? "ties" : "is likely no worse"
  } on ${metric} and ${offer}`;
}

export function verdictHeadline(verdict: Verdict): Block {
  const { outcome, reason, leader, recommended, recommendedBecause, bet, baseline, rule } = verdict;
  const { version, chance } = mainComparison(verdict);
  const metric = labelOf(verdict.metric) + (rule === "default" ? "" : ` by the ${rule} rule`);
  const warning = (text: string) => headline(text, "warning");
  if (outcome === "win") {
    if (recommended === null) return warning(`${leader} wins on ${metric}, but the gate fails`);
    return leader === baseline
      ? headline(`${baseline}, the baseline, wins on ${metric}`, "bad")
      : headline(`${leader} wins on ${metric}`, "good");
  }
  if (outcome === "tie") {
    const choice = recommendedBecause && `: use ${recommended}${TIE_BREAKS[recommendedBecause]}`;
    return headline(`A tie on ${metric}${choice ?? ""}`);
  }
  if (reason.endsWith("_check")) {
    const name = outcome === "tradeoff" ? "Trade-off" : "Inconclusive";
    const shortfall = shortfallPhrase(failing(verdict, leader)[0]);
    return warning(`${name}: ${merits(verdict, metric)}, but ${shortfall}`);
  }
  const likely = likelyOutcome(verdict);
  if (bet !== baseline) {
    const why = likely === "better" ? formatChance(chance) : "cheaper, and likely no worse";
    return headline(`${bet} is the better bet (${why}), but not proven`);
  }
  const broken = brokenCheck(verdict);
  if (broken) {
    return headline(`Inconclusive on ${metric}, and ${version} ${shortfallPhrase(broken)}`, "bad");
  }
  const obstacle = clauseOf(reason);
  return likely && (!obstacle || reason === "judge_floor")
    ? warning(
      `Inconclusive: ${version} is likely ${likely} on ${metric}`,
    )
    : warning(`Inconclusive: ${obstacle ?? `no clear difference in ${metric}`}`);
}

/** "v2 wins", "a tie": a decision within a sentence. */
export function outcomePhrase({ outcome, winner }: Pick<Decision, "outcome" | "winner">): string {
  if (outcome === "win") return `${winner} wins`;
  return { tie: "a tie", tradeoff: "a trade-off", inconclusive: "inconclusive" }[outcome];
}

export function howMuch(verdict: Verdict): string {
  const { version, baseline, difference, means, n } = mainComparison(verdict);
  const format = metricFormat(verdict);
  const metric = labelOf(verdict.metric);
  if (difference === null) return `${version} and ${baseline} have no ${metric} to compare.`;
  const lower = verdict.lowerIsBetter ? " (lower is better)" : "";
  const both = ([before, after]: (number | null)[]) =>
    `${format(after)} for ${version} and ${format(before)} for ${baseline}`;
  const plainMeans = both([baseline, version].map((name) => verdict.versions[name].mean));
  const change = signed(difference, format);
  const { judge = null } = verdict.labels?.used ? verdict.labels.differences[version] : {};
  if (judge !== null) {
    return `With your labels, the difference in ${metric}${lower} is ${change} for ${version}. ` +
      `The judge alone says ${signed(judge, format)}: ${plainMeans}.`;
  }
  if (verdict.mix !== null) {
    return `Mean ${metric} is ${plainMeans}${lower}. Within categories, the difference is ${change}.`;
  }
  if (isPairwise(verdict.metrics[0]) && verdict.design === "paired") {
    return `${version} is preferred ${
      formatPercent(means[1])
    } of the time, a tie counting as half. ` +
      `The difference from ${baseline} is ${change}.`;
  }
  const isPartial = verdict.design === "paired" && n < verdict.units;
  const scope = isPartial ? `, on the ${counted(n, verdict.unit)} that were compared` : "";
  return `Mean ${metric} is ${both(means)}${lower}${scope}. The difference is ${change}.`;
}

export function howSure(verdict: Verdict): string {
  const { version, interval, p, chance, stresses, doubt, n } = mainComparison(verdict);
  const { reason, rule, unit, tie, bet } = verdict;
  const format = metricFormat(verdict);
  if (rule !== "default" && reason !== "rules_disagree") return byOtherRule(verdict);
  if (reason === "too_few") {
    return `A verdict needs at least ${counted(POLICY.fewestUnits, `scored ${unit}`)} for each ` +
      `version, and has ${formatCount(n)}.`;
  }
  if (chance === null || UNSOUND.includes(reason)) return "";
  const allowances = stresses.map((stress) =>
    STRESS_NAMES[stress] +
    (stress === "judge_floor" ? ` of up to ${format(verdict.metrics[0].floor)}` : "")
  );
  return sentences(
    `The true difference is likely from ${differenceInterval(verdict, interval)} ` +
      `(${intervalName(verdict)}, ${pPhrase(p)}).`,
    stresses.length > 0 ? `Allowing for ${listed(allowances)}, the` : "The",
    `chance that ${version} is the better is ${formatChance(chance)}.`,
    doubt === "tries" && `But ${clauseOf(doubt)}.`,
    tie?.proven && `Any loss is within ${format(verdict.margin)}, too small to matter.`,
    tie?.proven === false &&
      `The tie is likely but not proven: ${bet} could be worse by up to ${
        format(tie.possibleLoss)
      }.`,
  );
}

/** The evidence that the classic or the floor rule goes by, and what the default rule says. */
function byOtherRule(verdict: Verdict): string {
  const { version, baseline } = mainComparison(verdict);
  const format = metricFormat(verdict);
  const { means, test, p } = verdict.classic.comparisons.find((each) => each.version === version)!;
  const evidence = verdict.rule === "classic"
    ? `On the hash split's halves (${format(means[1])} for ${version}, ${format(means[0])} for ` +
      `${baseline}), ${test} gives ${pPhrase(p)}.`
    : `The noise floor, which is how much ${baseline} varies between rounds, is ` +
      `${format(verdict.noiseFloor)}.`;
  return `${evidence} Default rule: ${outcomePhrase(verdict.defaultDecision)}.`;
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

/** The challengers in order, when any were dropped, and which cannot be told from the best. */
export function rankingSentence({ ranking, versions }: Verdict): string {
  if (ranking.length < 2) return "";
  const { scored = [], unscored = [] } = Object.groupBy(
    ranking,
    ({ version }) => versions[version].mean === null ? "unscored" : "scored",
  );
  const places = scored.map(({ version, leftAt }) => {
    const { answers, rounds } = versions[version];
    return leftAt ? `${version} (left after ${counted(answers / rounds, "query")})` : version;
  });
  const [first, ...others] = scored.filter(({ leftAt }) => !leftAt);
  const close = others.filter(({ behind }) => !behind).map(({ version }) => version);
  return sentences(
    places.length > 1 && `${places.join(", ")}.`,
    close.length > 0
      ? `${first.version} cannot be told apart from ${listed(close)}.`
      : others.length > 0 && `${first.version} is clearly ahead of the others.`,
    ...unscored.map(({ version }) => `${version} has no score.`),
  );
}

/** The metric whose gain breaks a tie, if only a judge has seen that gain. */
export function uncheckedTieBreak(verdict: Verdict): string | undefined {
  if (verdict.recommendedBecause !== "gain") return;
  const gains = verdict.checks.filter(({ version, gain }) => gain && version === verdict.bet);
  const isUnchecked = gains.every(({ metric, byLabels }) => !byLabels && isJudged(metric, verdict));
  return isUnchecked && gains[0].metric !== verdict.metric ? gains[0].metric : undefined;
}

function isJudged(name: string, { metrics, versions }: Verdict): boolean {
  return SOURCES[metricNamed(name, metrics).method] === "judge" ||
    Object.values(versions).some(({ scoredBy }) => Object.hasOwn(scoredBy, name));
}

/** Says whether the verdict rests on labels or on an unchecked judge. Empty if on neither. */
export function restsOn(verdict: Verdict): string {
  const { labels, metrics: [{ name, method }], unit } = verdict;
  const tieBreak = uncheckedTieBreak(verdict);
  if (tieBreak) return `The gain in ${labelOf(tieBreak)} is by a judge that nobody has checked.`;
  const count = counted(labels?.queries ?? 0, unit);
  if (labels?.used) {
    return method === "label"
      ? `This verdict rests on your labels of ${count}.`
      : `This verdict is checked against your labels of ${count}.`;
  }
  if (method === "label") return `So far, you have labelled ${count}.`;
  if (!labels && !isJudged(name, verdict)) return "";
  const unused = labels?.picked
    ? ": your labels are left aside, as their answers were plainly picked by their scores"
    : labels?.waiting
    ? `: your labels of ${counted(labels.waiting, unit)} count once the gap before them is labelled`
    : labels
    ? `: labels count from 20 queries on, and you have labelled ${formatCount(labels.queries)}`
    : "";
  return `This verdict is by a judge that nobody has checked${unused}.`;
}
