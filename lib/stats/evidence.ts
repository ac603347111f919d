/** Estimates a challenger's difference from the baseline in one metric, and under each stress. */
import type { Metric } from "../metrics.ts";
import type { Estimates } from "./claims.ts";
import { moments, tabulate, total } from "./descriptive.ts";
import { correctedEstimate, type LabelSample, labelsOf, withLabelsInPlace } from "./labels.ts";
import { compare, restOf } from "./layout.ts";
import { type Difference, paddedTest, significantSign } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import { columnOf, directionOf, TOLERANCE } from "./scale.ts";
import { isDropped, levelFor, type Setup } from "./setup.ts";
import { INAPPLICABLE } from "./table.ts";
import { meansOf, type Sides } from "./units.ts";
import type { Stress } from "./verdict.ts";

/** A metric's value in each row, and people's labels of it. */
export interface Evidence {
  metric: Metric;
  column: Float64Array;
  labels?: LabelSample | null;
}

/** Collects a metric's scores and labels. If the labels are used, the judge's floor becomes 0. */
export function evidenceOf(setup: Setup, metric: Metric): Evidence {
  const { table } = setup;
  const column = columnOf(table, metric.name) ?? new Float64Array(table.size).fill(NaN);
  const labels = labelsOf(setup, metric);
  return { metric: labels?.used ? { ...metric, floor: 0 } : metric, column, labels };
}

/** The labels if they are used, or else the scores. */
export function decidingColumn({ column, labels }: Evidence): Float64Array {
  return labels?.used ? labels.column : column;
}

/** Whether labels correct a judge's scores. False if they are too few, or are the only scores. */
export function isCorrected({ metric, labels }: Evidence): boolean {
  return labels?.used === true && metric.method !== "label";
}

export function sidesOf({ units, baseline }: Setup, version: string, column: Float64Array): Sides {
  return [units.means(baseline, column), units.means(version, column)];
}

/** Estimates the difference from the scored rows, unless other `sides` are given. */
export function estimateOf(
  setup: Setup,
  version: string,
  evidence: Evidence,
  sides: Sides = sidesOf(setup, version, decidingColumn(evidence)),
): Difference {
  const { metric, column, labels } = evidence;
  if (!labels || !isCorrected(evidence)) return compare(setup, sides, !!metric.range);
  const [onLabelled, onAll] = [onLabelledRows(column, labels), column]
    .map((each) => sidesOf(setup, version, each));
  return correctedEstimate(setup, sides, onLabelled, onAll, labels.possible);
}

function onLabelledRows(scores: Float64Array, labels: LabelSample): Float64Array {
  return scores.map((score, row) => labels.column[row] === INAPPLICABLE ? NaN : score);
}

/** The observed difference, and the difference under each of `stresses` that affects the data. */
export function estimatesOf(
  setup: Setup,
  version: string,
  evidence: Evidence,
  stresses: Stress[],
): Estimates {
  const observed = estimateOf(setup, version, evidence);
  const estimate = (changed: Evidence | null) =>
    changed ? [estimateOf(setup, version, changed)] : [];
  /** A smaller sample proves little, so it counts only if it significantly disagrees. */
  const ifContrary = (other: Difference) => {
    const level = levelFor(setup, evidence.metric);
    const [own, theirs] = [observed, other].map((each) => significantSign(paddedTest(each, level)));
    return theirs !== 0 && theirs !== own ? [other] : [];
  };
  const { metric, column, labels } = evidence;
  const under: Partial<Record<Stress, () => Difference[]>> = {
    missing_scores: () => setup.ignoreUnscored ? [] : worstCasesOf(setup, version, evidence),
    cut_off: () => estimate(withoutCutOffs(setup, version, evidence)),
    non_answers: () => estimate(without("gain", setup.nonAnswers?.all, setup, version, evidence)),
    overlap: () =>
      setup.overlaps && !labels?.used
        ? ifContrary(restOf(setup, sidesOf(setup, version, column), !!metric.range))
        : [],
    labels_disagree() {
      const unused = labels?.withWaiting ?? (labels?.used ? null : labels);
      if (!unused) return [];
      // Labels that agree with the judge are no stress. Labels kept from before an edit are mostly
      // of identical answers, and would otherwise suggest that nothing changed.
      const judged = onLabelledRows(column, unused);
      const [byLabels, byJudge] = [unused.column, judged]
        .map((each) => estimateOf(setup, version, { metric, column: each }).difference);
      if (Math.abs(byLabels - byJudge) <= TOLERANCE) return [];
      if (unused.picked) return estimate({ metric, column: withLabelsInPlace(column, unused) });
      if (unused.count >= POLICY.fewestLabels) return estimate({ metric, column, labels: unused });
      return ifContrary(estimateOf(setup, version, { metric, column: unused.column }));
    },
  };
  const stressed = stresses.flatMap((stress) =>
    (under[stress]?.() ?? []).map((each): [Stress, Difference] => [stress, each])
  );
  return { observed, stressed };
}

/** The two extreme differences that the missing scores allow. Empty if no score is missing. */
function worstCasesOf(setup: Setup, version: string, evidence: Evidence): Difference[] {
  const { range } = evidence.metric;
  const [a, b] = talliesOf(setup, version, evidence);
  if (!range || total(a.missing) + total(b.missing) === 0) return [];
  return [range.toReversed(), range].map(([ofBaseline, ofChallenger]) =>
    estimateOf(setup, version, evidence, [meansOf(a, ofBaseline), meansOf(b, ofChallenger)])
  );
}

/** Each unit's share of rows with no score. One user's rows tend to be blank together. */
export function blanksOf(setup: Setup, version: string, evidence: Evidence): Sides | null {
  const tallies = talliesOf(setup, version, evidence);
  if (tallies.every(({ missing }) => total(missing) === 0)) return null;
  return tallies.map(({ scored, missing }) =>
    tabulate(scored.length, (unit) => missing[unit] / (scored[unit] + missing[unit]))
  ) as Sides;
}

function talliesOf(setup: Setup, version: string, evidence: Evidence) {
  const { units, baseline, design, overlaps } = setup;
  const absentIsMissing = design === "paired" && !overlaps && !isDropped(setup, version);
  return units.tallies([baseline, version], decidingColumn(evidence), absentIsMissing);
}

/** The same evidence, with its scores and its labels changed alike. */
export function mapEvidence(
  { metric, column, labels }: Evidence,
  change: (column: Float64Array) => Float64Array,
): Evidence {
  const changed = (sample: LabelSample): LabelSample => ({
    ...sample,
    column: change(sample.column),
    withWaiting: sample.withWaiting && changed(sample.withWaiting),
  });
  return { metric, column: change(column), labels: labels && changed(labels) };
}

/**
 * The evidence with the marked rows counting as no `gain`, or as no `loss`; `null` with none. Each
 * is held to the other version's score on its query or, without one, to the baseline's usual score.
 */
function without(
  effect: "gain" | "loss",
  marks: Float64Array | null | undefined,
  { table, baseline, design }: Setup,
  version: string,
  evidence: Evidence,
): Evidence | null {
  if (!marks?.includes(1)) return null;
  const { queryOfRow, versionOfRow, versions } = table;
  const limit = (effect === "gain") === (directionOf(evidence.metric) > 0) ? Math.min : Math.max;
  const ofBaseline = versions.list.indexOf(baseline);
  return mapEvidence(evidence, (column) => {
    const unmarked = tabulate(column.length, (row) => marks[row] > 0 ? NaN : column[row]);
    const usual = [baseline, version].map((name) => moments(table.means(name, unmarked)).mean)
      .find(Number.isFinite) ?? NaN;
    const [a, b] = [baseline, version].map((name) => table.means(name, column));
    return tabulate(column.length, (row) => {
      if (!(marks[row] > 0 && column[row] < INAPPLICABLE)) return column[row];
      const others = versionOfRow[row] === ofBaseline ? b : a;
      const paired = design === "paired" ? others[queryOfRow[row]] : NaN;
      const reference = Number.isNaN(paired) ? usual : paired;
      return Number.isNaN(reference) ? column[row] : limit(column[row], reference);
    });
  });
}

/** The evidence as if no answer had lost by the default token limit; `null` where none met it. */
export function withoutCutOffs(setup: Setup, version: string, evidence: Evidence): Evidence | null {
  return without("loss", setup.table.column("is cut_by_default"), setup, version, evidence);
}
