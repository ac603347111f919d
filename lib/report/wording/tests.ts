/** The report's section on the statistical tests and the two cross-checks. */
import type { Comparison, CrossCheck, TestResult, Verdict } from "../../stats/verdict.ts";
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

const DISAGREEMENTS: Record<NonNullable<CrossCheck["disagreement"]>, string> = {
  invalid_data: "it does not check that the versions' samples are comparable",
  ignores_checks: "it looks at one number, and not at the checks",
  ignores_judge: "it takes the judge at its word",
  ignores_missing: "it drops the missing scores, which could change the result",
  half_the_data: "it sees only half the answers, and does not compare them query by query",
  ranks_not_means: "Mann-Whitney U compares ranks, and not means",
  pooled_variance: "Student's t assumes that both versions' scores vary alike",
  absence_of_evidence: "it calls a tie whatever is too noisy to tell",
  no_allowance: "it makes no allowance for rare failures, several challengers, looks or tries",
  ignores_query_sampling: "the floor covers reruns of these queries, but not other queries",
  floor_ignores_size: "one round's wobble hides a difference that all the answers together show",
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

function conclusion(name: string, check: CrossCheck, verdict: Verdict): Block {
  const outcome = check.reason === "floor_unknown"
    ? "unknown, as it takes two rounds"
    : outcomePhrase(check);
  const why = check.disagreement
    ? ` The default rule differs (${outcomePhrase(verdict.defaultDecision)}). This check can ` +
      `mislead here: ${DISAGREEMENTS[check.disagreement]}.`
    : "";
  return paragraph({ strong: `${name}:` }, ` ${outcome}.${why}`);
}

function crossChecks(verdict: Verdict): Block[] {
  const both = (values: (number | null)[], format: typeof formatScore) =>
    values.every((value) => value === null) ? UNKNOWN : values.map(format).join(" / ");
  return [
    heading("Two usual recipes, as a cross-check", 3),
    conclusion("Noise floor rule", verdict.floor, verdict),
    conclusion("Classic rule", verdict.classic, verdict),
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
