/** People's labels correct a judge: prediction-powered inference (Angelopoulos and others, 2023). */
import type { Metric } from "../metrics.ts";
import { moments, tabulate } from "./descriptive.ts";
import { type Difference, pairedMeans } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import { checkRange, columnOf } from "./scale.ts";
import { isDropped, type Setup } from "./setup.ts";
import { INAPPLICABLE } from "./table.ts";
import type { Sides } from "./units.ts";

/** The first look at the labels comes as soon as there are enough of them to use. */
export const FIRST_LOOK = POLICY.fewestLabels;

/** The labels of one metric. */
export interface LabelSample {
  /** Each row's label: NaN if it was skipped, and `INAPPLICABLE` if nobody has seen the answer. */
  column: Float64Array;
  /** How many pairs (or units of the smaller arm) have a label or a skip, and how many could. */
  count: number;
  possible: number;
  picked: boolean;
  /** Whether the verdict rests on these labels. */
  used: boolean;
  /** These labels together with those that wait behind a gap in the random order, if any do. */
  withWaiting?: LabelSample;
}

export function labelsOf(setup: Setup, metric: Metric): LabelSample | null {
  const { table } = setup;
  const [counted, waiting] = ["label", "waiting"].map((end) =>
    table.column(`${metric.name}_${end}`)
  );
  if (!waiting) return counted && labelsIn(counted, setup, metric);
  const column = counted ?? new Float64Array(table.size).fill(INAPPLICABLE);
  const all = column.map((label, row) => label === INAPPLICABLE ? waiting[row] : label);
  const withWaiting = { ...labelsIn(all, setup, metric), picked: false, used: true };
  return { ...labelsIn(column, setup, metric), withWaiting };
}

function labelsIn(column: Float64Array, setup: Setup, metric: Metric): LabelSample {
  const { table, units, baseline, challengers, design, options } = setup;
  checkRange(`${metric.name}_label`, column, metric.range);
  const judged = metric.method === "label" ? null : columnOf(table, metric.name);
  const seen = tabulate(
    table.size,
    (row) => column[row] !== INAPPLICABLE ? 1 : judged?.[row] === INAPPLICABLE ? NaN : 0,
  );
  const racing = challengers.filter((version) => !isDropped(setup, version));
  const samples = racing.flatMap((version) => {
    const [seenA, seenB] = [baseline, version].map((name) => units.means(name, seen));
    const [a, b] = [baseline, version].map((name) => units.means(name, judged));
    if (design === "split") return [sampleOf(seenA, [a]), sampleOf(seenB, [b])];
    const differences = tabulate(a.length, (unit) => b[unit] - a[unit]);
    const both = tabulate(a.length, (unit) => seenA[unit] * seenB[unit]);
    return [sampleOf(both, [a, b, differences, differences.map(Math.abs)])];
  });
  const { count, possible } = samples.reduce((a, b) => b.count < a.count ? b : a);
  // Labels that come in looks were sampled at random by promptab, so they cannot be hand-picked.
  const picked = !options.labelsInLooks && samples.some((sample) => sample.picked);
  const enough = count >= POLICY.fewestLabels || (count === possible && count > 0);
  return { column, count, possible, picked, used: enough && !picked };
}

/** `seen` is above 0 for a labelled unit, and NaN for a unit that cannot be labelled. */
function sampleOf(seen: Float64Array, scores: Float64Array[]) {
  const picked = scores.some((values) => {
    const all = moments(values);
    const sample = moments(values.filter((_, unit) => seen[unit] > 0));
    const error = Math.sqrt(all.variance * (1 / sample.n - 1 / all.n));
    return error > 0 && Math.abs(sample.mean - all.mean) > POLICY.pickedBeyond * error;
  });
  return { count: seen.filter((share) => share > 0).length, possible: moments(seen).n, picked };
}

/** The judge's scores, each replaced by its row's label if there is one. */
export function withLabelsInPlace(scores: Float64Array, { column }: LabelSample): Float64Array {
  return scores.map((score, row) => column[row] < INAPPLICABLE ? column[row] : score);
}

/** The looks grow by half: 20, 30, 45, 68 and so on, and the last sees every query. */
export function nextLookOf({ count, possible }: LabelSample): number | null {
  let size = FIRST_LOOK;
  while (size <= count) size = Math.round(POLICY.labelGrowth * size);
  return count < possible ? Math.min(size, possible) : null;
}

/** The share of alpha for one look at the labels, when labelling may stop at any look. */
export function labelShare({ options }: Setup, labelled?: LabelSample | null): number {
  if (!options.labelsInLooks || !labelled?.used || labelled.count === labelled.possible) return 1;
  return POLICY.labelLookShare * Math.min(1, POLICY.manyLabels / labelled.count);
}

/** The labels' difference, with its variance reduced by the judge's scores on all the rows. */
export function correctedEstimate(
  { design }: Setup,
  labels: Sides,
  judgedSame: Sides,
  judgedAll: Sides,
  possible: number,
): Difference {
  if (design === "paired") {
    const [y, f, all] = [labels, judgedSame, judgedAll]
      .map(([a, b]) => tabulate(a.length, (unit) => b[unit] - a[unit]));
    const { n, mean, variance } = correctedMean(y, f, all, possible);
    const corrected = n < possible;
    const plain = { variance, df: n - (corrected ? 2 : 1) };
    const means = pairedMeans(...labels);
    return { design, difference: mean, means, n, units: n, variance, plain, corrected };
  }
  const [a, b] = [0, 1].map((arm) =>
    correctedMean(labels[arm], judgedSame[arm], judgedAll[arm], 0)
  );
  const [n, variance] = [Math.min(a.n, b.n), a.variance + b.variance];
  const plain = { variance, df: n - 2 };
  const difference = b.mean - a.mean;
  const means = labels.map((side) => moments(side).mean);
  return { design, difference, means, n, units: a.n + b.n, variance, plain, corrected: true };
}

/** The mean of the labels `y`, corrected by how far their judge's scores `f` are from `all`. */
function correctedMean(y: Float64Array, f: Float64Array, all: Float64Array, possible: number) {
  const judge = moments(all);
  // Each labelled unit's score minus the judge's mean: 0 with no score, and NaN with no label.
  const offsets = tabulate(y.length, (unit) => (f[unit] - judge.mean || 0) + 0 * y[unit]);
  const [labels, predicted] = [moments(y), moments(offsets)];
  const residuals = (weight: number) =>
    moments(tabulate(y.length, (unit) => y[unit] - weight * offsets[unit]));
  const covariance = (labels.variance + predicted.variance - residuals(1).variance) / 2;
  const weight = Math.min(1, Math.max(0, covariance / predicted.variance || 0));
  const { n, mean, variance } = residuals(weight);
  const size = Math.max(n, judge.n, possible);
  return { n, mean, variance: variance * (1 / n - 1 / size) + labels.variance / size };
}
