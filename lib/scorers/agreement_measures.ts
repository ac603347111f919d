import { moments, orNull, total } from "../stats/descriptive.ts";
import { normalBound } from "../stats/distributions.ts";

/** A figure with its interval. Both are `null` where the data cannot give them. */
export interface Estimate {
  value: number | null;
  interval: [number, number] | null;
}

const UNKNOWN: Estimate = { value: null, interval: null };

/** The chance that an answer labelled 1 outscores one labelled 0, with DeLong's variance. */
export function auc(labels: number[], scores: number[], confidence: number): Estimate {
  const overall = ranks(scores);
  const [negatives, positives] = [0, 1].map((label) => {
    const members = [...labels.keys()].filter((i) => labels[i] === label);
    const own = ranks(members.map((i) => scores[i]));
    const others = labels.length - members.length;
    // Each member's share of the other class that it outscores.
    return moments(members.map((i, k) => (overall[i] - own[k]) / others));
  });
  if (negatives.n === 0 || positives.n === 0) return UNKNOWN;
  const variance = negatives.variance / negatives.n + positives.variance / positives.n;
  const rarer = Math.min(negatives.n, positives.n);
  return { value: positives.mean, interval: wilson(positives.mean, variance, rarer, confidence) };
}

/** Cohen's kappa of two lists of 0 and 1, with its variance by the delta method. */
export function kappa(labels: number[], predicted: number[], confidence: number): Estimate {
  const n = labels.length;
  const rarer = Math.min(total(labels), n - total(labels));
  if (rarer === 0) return UNKNOWN;
  const [labelRate, yesRate] = [total(labels) / n, total(predicted) / n];
  const byChance = labelRate * yesRate + (1 - labelRate) * (1 - yesRate);
  const agreed = labels.map((label, i) => Number(label === predicted[i]));
  const value = (total(agreed) / n - byChance) / (1 - byChance);
  const influence = labels.map((label, i) => {
    const chance = (label ? yesRate : 1 - yesRate) + (predicted[i] ? labelRate : 1 - labelRate);
    return (agreed[i] - (1 - value) * chance) / (1 - byChance);
  });
  // Kappa runs from -1 to 1, and a share from 0 to 1.
  const [low, high] = wilson(
    (value + 1) / 2,
    moments(influence).variance / n / 4,
    rarer,
    confidence,
  );
  return { value, interval: [2 * low - 1, 2 * high - 1] };
}

/**
 * Wilson's interval, for the number of trials that would give a share this variance. Perfect
 * agreement has no variance but is not certain, so the rarer label's count stands in.
 */
function wilson(
  share: number,
  variance: number,
  rarer: number,
  confidence: number,
): [number, number] {
  const trials = variance > 1e-20 ? share * (1 - share) / variance : rarer;
  const pull = normalBound(1 - confidence) ** 2 / trials;
  const half = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4);
  const end = (side: number) => (share + pull / 2 + side * half) / (1 + pull);
  return [Math.max(0, end(-1)), Math.min(1, end(1))];
}

/** Spearman's rank correlation; `null` if either list is constant. */
export function spearman(x: number[], y: number[]): number | null {
  const middle = (x.length - 1) / 2;
  const [a, b] = [x, y].map((values) => ranks(values).map((rank) => rank - middle));
  const dot = (u: Float64Array, v: Float64Array) => total(u.map((value, i) => value * v[i]));
  return orNull(dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)));
}

/** Ranks from 0. Equal values share their mean rank. */
function ranks(values: number[]): Float64Array {
  const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
  const result = new Float64Array(values.length);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    for (let i = start; i < end; i++) result[order[i]] = (start + end - 1) / 2;
  }
  return result;
}
