/** The checks, a line each. */
import type { Check, CheckCause, Verdict } from "../../stats/verdict.ts";
import { formatPercent, type formatScore, signed, truncate } from "../../text/format.ts";
import { type Block, table } from "../blocks.ts";
import { mainComparison } from "../main_comparison.ts";
import { labelOf, summaryFormat } from "../metric_format.ts";

export interface ScorecardLine {
  check: Check;
  /** What was checked, in words. */
  label: string;
  /** Of the line's challenger and of the baseline, whichever of them is being checked. */
  challenger: string;
  baselineValue: string;
  challengerValue: string;
  change: string;
  /** The status, and a word on it. */
  result: string;
}

/** A reader takes in no more categories, classes and fields on the first screen. */
const MOST_PARTS = 4;

/** Nor more than these in the report. `verdict.json` has them all. */
const MOST_PARTS_IN_ALL = 200;

function isPart({ kind }: Check): boolean {
  return kind === "category" || kind === "class" || kind === "field";
}

export function checkLabel({ kind, metric, part }: Check): string {
  const name = truncate(part ?? "", 40);
  return {
    answering: "answered",
    latency: "latency, 95th percentile",
    metric: part ? `${labelOf(metric)}, ${part} queries` : labelOf(metric),
    category: `${metric === "answering" ? "answered" : labelOf(metric)} in "${name}"`,
    class: `recall of "${name}"`,
    field: `field "${name}"`,
  }[kind];
}

export function checkFormat({ kind, metric }: Check): typeof formatScore {
  if (metric === "answering") return formatPercent;
  return summaryFormat(kind === "latency" ? "latency_sec" : metric);
}

/** Where the two values do not show why. */
const REMARKS: Partial<Record<CheckCause, string>> = {
  one_word: "one-word answers",
  cut_off: "cut off",
  unscored: "scores missing",
  judge: "by the judge",
  unsettled: "too early",
  price: "but slower",
  different_times: "timed apart",
};

function resultOf({ status, gain, cause, version }: Check, baseline: string): string {
  const remark = gain ? "a clear gain" : cause && REMARKS[cause];
  return `${status}${version === baseline ? ` for ${baseline}` : ""}${remark ? `, ${remark}` : ""}`;
}

/**
 * The lines of the first screen: those of the version that the verdict is about, and what holds
 * any other back. `all` gives those of the long report.
 */
export function scorecardLines(verdict: Verdict, { all = false } = {}): ScorecardLine[] {
  const { baseline, checks, comparisons, metric } = verdict;
  const { version: main } = mainComparison(verdict);
  const fails = ({ status }: Check) => status !== "held";
  const ofBaseline = new Set(
    checks.filter((check) => check.version === baseline && fails(check)).map(({ name }) => name),
  );
  const telling = checks.filter((check) => {
    if (check.version === baseline) return fails(check);
    // A lead, or a loss, need not be told again category by category.
    const { standing } = comparisons.find(({ version }) => version === check.version)!;
    const repeats = check.metric === metric && standing === (check.gain ? "better" : "worse");
    if (isPart(check) && repeats) return false;
    if (fails(check)) return true;
    if (check.cause === "negligible") return false;
    return check.version === main && !ofBaseline.has(check.name) && (!isPart(check) || check.gain);
  });
  const pool = all ? checks : telling;
  const parts = pool.filter(isPart).sort((a, b) => Number(fails(b)) - Number(fails(a)))
    .slice(0, all ? MOST_PARTS_IN_ALL : MOST_PARTS);
  const shown = [...pool.filter((check) => !isPart(check)), ...parts];
  return shown.map((check) => {
    const { version, against, value, otherValue, difference } = check;
    const [format, ofBaseline] = [checkFormat(check), version === baseline];
    return {
      check,
      label: checkLabel(check),
      challenger: ofBaseline ? against : version,
      baselineValue: format(ofBaseline ? value : otherValue),
      challengerValue: format(ofBaseline ? otherValue : value),
      change: signed(difference && (ofBaseline ? -difference : difference), format),
      result: resultOf(check, baseline),
    };
  });
}

/** A table of `scorecardLines`, row for line; nothing where there is no check. */
export function scorecard(verdict: Verdict, options?: { all?: boolean }): Block[] {
  const lines = scorecardLines(verdict, options);
  if (lines.length === 0) return [];
  const several = lines.some(({ challenger }) => challenger !== lines[0].challenger);
  return [table(
    ["Check", verdict.baseline, several ? "Challenger" : lines[0].challenger, "Change", "Result"],
    lines.map(({ label, challenger, baselineValue, challengerValue, change, result }) => [
      several ? `${challenger}: ${label}` : label,
      ...[baselineValue, challengerValue, change, result],
    ]),
  )];
}
