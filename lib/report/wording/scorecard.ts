/** The checks, a line each. */
import type { Check, CheckCause, Verdict } from "../../stats/verdict.ts";
import { formatPercent, type formatScore, signed, truncate } from "../../text/format.ts";
import { type Block, table } from "../blocks.ts";
import { mainComparison } from "../main_comparison.ts";
import { labelOf, merit, summaryFormat } from "../metric_format.ts";

export interface ScorecardLine {
  check: Check;
  /** What was checked, the baseline's value, the challenger's, the change and the result. */
  cells: string[];
}

/** The most categories, classes and fields that the summary shows. */
const MOST_PARTS = 4;

/** The most that the full report shows. `verdict.json` has them all. */
const MOST_PARTS_IN_ALL = 200;

function isPart({ kind }: Check): boolean {
  return kind === "category" || kind === "class" || kind === "field";
}

export function checkLabel({ kind, metric, part, byLabels }: Check): string {
  const name = truncate(part ?? "", 40);
  const label = {
    answering: "answered",
    latency: "latency, 95th percentile",
    must_pass: "must pass",
    metric: part ? `${labelOf(metric)}, ${part} queries` : labelOf(metric),
    category: `${metric === "answering" ? "answered" : labelOf(metric)} in "${name}"`,
    class: `recall of "${name}"`,
    field: `field "${name}"`,
  }[kind];
  return byLabels ? `${label}, with your labels` : label;
}

export function checkFormat({ kind, metric }: Check): typeof formatScore {
  if (metric === "answering" || kind === "must_pass") return formatPercent;
  return summaryFormat(kind === "latency" ? "latency_sec" : metric);
}

/** A remark for each cause. It replaces the word "held" when a check holds despite a drop. */
const REMARKS: Partial<Record<CheckCause, string>> = {
  chance: "could be chance",
  judge_floor: "within the judge's error",
  within_limit: "within your limit",
  price: "the price of the win",
  different_times: "timed apart",
  one_word: "one-word answers",
  cut_off: "cut off",
  missing_scores: "scores missing",
  labels_disagree: "labels disagree",
  judge: "by the judge",
  unsettled: "too early",
};

function resultOf(check: Check, { versions }: Verdict): string {
  const { status, gain, cause, version, missed } = check;
  const remark = gain ? "a clear gain" : REMARKS[cause!];
  const isByWording = missed && versions[version].refusalsByWording &&
    (status === "held" || missed.declined);
  return [(status !== "held" || !remark) && status, remark, isByWording && "by wording alone"]
    .filter(Boolean).join(", ");
}

/** Whether a line belongs on the first screen: it holds a version back, or it moved. */
function isNotable(check: Check, verdict: Verdict): boolean {
  const { version, metric, status, gain, cause } = check;
  const { difference, p, alpha } = verdict.comparisons.find((each) => each.version === version)!;
  // A clear lead, or a clear loss, need not be told again category by category.
  const isToldAlready = metric === verdict.metric && (p ?? 1) < alpha &&
    merit(verdict, difference!) > 0 === gain;
  if (isPart(check) && isToldAlready) return false;
  if (status !== "held") return true;
  const fell = cause !== null && cause in REMARKS && cause !== "different_times" && !isPart(check);
  return version === mainComparison(verdict).version && (gain || fell);
}

/** The lines of the first screen or, with `all`, those of the long report. */
export function scorecardLines(verdict: Verdict, { all = false } = {}): ScorecardLine[] {
  // The baseline's broken checks only repeat the challengers' clear gains, so they are left out.
  const pool = verdict.checks.filter((check) =>
    check.version !== verdict.baseline && (all || isNotable(check, verdict))
  );
  const fails = ({ status }: Check) => Number(status !== "held");
  const parts = pool.filter(isPart).sort((a, b) => fails(b) - fails(a))
    .slice(0, all ? MOST_PARTS_IN_ALL : MOST_PARTS);
  return [...pool.filter((check) => !isPart(check)), ...parts].map((check) => {
    const format = checkFormat(check);
    const figures = [
      format(check.otherValue),
      format(check.value),
      signed(check.difference, format),
    ];
    return { check, cells: [checkLabel(check), ...figures, resultOf(check, verdict)] };
  });
}

/** A table of `scorecardLines`, row for line; nothing where there is no line. */
export function scorecard(verdict: Verdict, options?: { all?: boolean }): Block[] {
  const lines = scorecardLines(verdict, options);
  if (lines.length === 0) return [];
  const { version } = lines[0].check;
  const several = lines.some(({ check }) => check.version !== version);
  return [table(
    ["Check", verdict.baseline, several ? "Challenger" : version, "Change", "Result"],
    lines.map(({ check, cells }) =>
      several ? cells.with(0, `${check.version}: ${cells[0]}`) : cells
    ),
  )];
}
