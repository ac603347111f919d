/** The report's section on the statistical tests and the two cross-checks. */
import type { Comparison, TestResult, Verdict } from "../../stats/verdict.ts";
import { type Block, heading, paragraph, table } from "../blocks.ts";
import {
  formatCount,
  formatInterval,
  formatP,
  formatScore,
  formatUsd,
  signed,
  UNKNOWN,
} from "../../text/format.ts";
import { mainComparison } from "../main_comparison.ts";
import { differenceInterval, intervalName, labelOf, metricFormat } from "../metric_format.ts";
import { outcomePhrase, sampleRatioSentence } from "./outcome.ts";

const WEAKNESSES = {
  floor: "the floor covers reruns of these queries, but not other queries",
  classic: "it sees half of a paired run's answers, may compare ranks and not means, and calls a " +
    "tie whatever is too noisy to tell",
};

function testRows(verdict: Verdict, comparison: Comparison): string[][] {
  const { version, plain, worstCase, rest, cost } = comparison;
  const row = (measure: string, result: TestResult, format?: typeof formatScore) => [
    version,
    measure,
    result.test,
    formatCount(result.n),
    signed(result.difference, format ?? metricFormat(verdict)),
    format
      ? formatInterval(result.interval, (value) => signed(value, format))
      : differenceInterval(verdict, result.interval),
    formatP(result.p),
  ];
  const metric = labelOf(verdict.metric);
  const worst = { test: "missing scores at their worst", difference: null, p: null };
  const per1000: typeof formatUsd = (usd) => formatUsd(usd && usd * 1000);
  const inTokens = verdict.costBasis === "tokens";
  return [
    row(metric, comparison),
    plain.test !== comparison.test && row(metric, plain),
    worstCase && row(metric, { ...comparison, ...worst, interval: worstCase }),
    rest && row(`${metric}, ${verdict.design === "paired" ? "unshared" : "shared"} queries`, rest),
    cost && row(inTokens ? "tokens" : "cost per 1,000", cost, inTokens ? formatScore : per1000),
  ].filter((cells) => Array.isArray(cells));
}

function defaultTests(verdict: Verdict): Block[] {
  const { baseline, comparisons, margin, range, unit } = verdict;
  return [
    paragraph(
      `Each difference is against ${baseline}. A ${unit} counts once, however many answers it has.`,
      " p is how often equal versions would differ this much by chance.",
      range
        ? " The padded test widens the textbook interval, to allow for rare failures that a " +
          "small set can miss."
        : "",
      comparisons.length > 1
        ? ` With ${comparisons.length} challengers, p must be below ` +
          `${mainComparison(verdict).alpha.toPrecision(2)}.`
        : "",
      margin === null
        ? ""
        : ` A difference within ±${metricFormat(verdict)(margin)}, the margin, does not matter.`,
    ),
    table(
      ["Version", "Measure", "Test", "n", "Difference", intervalName(verdict), "p"],
      comparisons.flatMap((comparison) => testRows(verdict, comparison)),
    ),
    ...verdict.sampleRatio
      ? [paragraph({ strong: "The split:" }, ` ${sampleRatioSentence(verdict)}`)]
      : [],
  ];
}

function conclusion(name: string, rule: "floor" | "classic", verdict: Verdict): Block {
  const [check, byDefault] = [verdict[rule], verdict.defaultDecision];
  const outcome = check.reason === "floor_unknown"
    ? "unknown, as it takes two rounds"
    : outcomePhrase(check);
  const agrees = check.outcome === byDefault.outcome && check.winner === byDefault.winner;
  const why = agrees || check.outcome === "inconclusive"
    ? ""
    : ` The default rule differs (${outcomePhrase(byDefault)}). This recipe can mislead: ` +
      `${WEAKNESSES[rule]}. It also ignores the checks, labels, missing scores and earlier tries.`;
  return paragraph({ strong: `${name}:` }, ` ${outcome}.${why}`);
}

function crossChecks(verdict: Verdict): Block[] {
  const both = (values: (number | null)[], format: typeof formatScore) =>
    values.every((value) => value === null) ? UNKNOWN : values.map(format).join(" / ");
  return [
    heading("Two usual recipes, as a cross-check", 3),
    conclusion("Noise floor rule", "floor", verdict),
    conclusion("Classic rule", "classic", verdict),
    paragraph(
      "The floor rule names a winner when the difference is above the noise floor. The classic ",
      "rule gives each query to one version by its hash, then uses Student's t if Shapiro-Wilk ",
      "finds both halves normal, and Mann-Whitney U if not. Pairs of figures are for ",
      `${verdict.baseline}, then the challenger.`,
    ),
    table(
      ["Version", "n", "Means", "Shapiro-Wilk p", "Test", "p", "Cost p (Mann-Whitney U)"],
      verdict.classic.comparisons.map(({ version, sizes, means, shapiroP, test, p, costP }) => [
        version,
        both(sizes, formatCount),
        both(means, metricFormat(verdict)),
        both(shapiroP, formatP),
        test,
        formatP(p),
        formatP(costP),
      ]),
    ),
  ];
}

export function testBlocks(verdict: Verdict): Block[] {
  return [heading("Tests"), ...defaultTests(verdict), ...crossChecks(verdict)];
}
