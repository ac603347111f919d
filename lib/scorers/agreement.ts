import { numberOf } from "../hash.ts";
import { auc, type Estimate, kappa, spearman } from "./agreement_measures.ts";

export type { Estimate };

/** One answer with a person's label (1: faithful, or yes) and a judge's score. */
export interface LabelledScore {
  id: string;
  label: 0 | 1;
  score: number | null;
  answer: string;
  reason?: string;
}

/** How well a judge agrees with labels. Plain JSON data. */
export interface Agreement {
  /** All answers, the unscored ones too. Every other figure is of the scored ones. */
  answers: number;
  unscored: number;
  /** Scored answers that are labelled 1. */
  faithful: number;
  confidence: number;
  /** A score at or above it counts as "faithful" in `balancedAccuracy` and `kappa`. */
  threshold: number;
  auc: Estimate;
  balancedAccuracy: Estimate;
  kappa: Estimate;
  /** Rank correlations with answer length. The gap between the two is the judge's bias. */
  lengthBias: { judge: number | null; labels: number | null };
  /** Up to four bands of about equal size, shortest answers first. */
  lengthBands: { minChars: number; maxChars: number; answers: number; auc: number | null }[];
  /** Up to ten answers on the wrong side of the threshold, the furthest first. */
  disagreements: (LabelledScore & { score: number })[];
}

type Scored = LabelledScore & { score: number };

const BANDS = 4;
const DISAGREEMENTS = 10;

/**
 * Compares a judge's scores with labels, taking the answers as independent. `seed` chooses among
 * disagreements that are equally bad, so that they are not all from the top of the file.
 */
export function agreement(
  items: LabelledScore[],
  { confidence, seed, threshold = 0.5 }: { confidence: number; seed: number; threshold?: number },
): Agreement {
  const scored = items.filter((item): item is Scored => Number.isFinite(item.score));
  const labels = scored.map((item) => item.label);
  const scores = scored.map((item) => item.score);
  const predicted = scores.map((score) => Number(score >= threshold));
  const lengths = scored.map((item) => item.answer.length);
  return {
    answers: items.length,
    unscored: items.length - scored.length,
    faithful: labels.filter(Boolean).length,
    confidence,
    threshold,
    auc: auc(labels, scores, confidence),
    // The AUC of a judge that says only yes or no is its balanced accuracy.
    balancedAccuracy: auc(labels, predicted, confidence),
    kappa: kappa(labels, predicted, confidence),
    lengthBias: { judge: spearman(lengths, scores), labels: spearman(lengths, labels) },
    lengthBands: lengthBands(scored, confidence),
    disagreements: worst(scored.filter((item, i) => item.label !== predicted[i]), seed),
  };
}

function lengthBands(scored: Scored[], confidence: number): Agreement["lengthBands"] {
  const sorted = scored.toSorted((a, b) => a.answer.length - b.answer.length);
  // Answers of one length stay together, in the band of the first of them.
  const bandOf = new Map<number, number>();
  const bands = Map.groupBy(
    sorted,
    ({ answer }, at) => bandOf.getOrInsert(answer.length, Math.floor(BANDS * at / sorted.length)),
  );
  return [...bands.values()].map((band) => ({
    minChars: band[0].answer.length,
    maxChars: band.at(-1)!.answer.length,
    answers: band.length,
    auc: auc(band.map(({ label }) => label), band.map(({ score }) => score), confidence).value,
  }));
}

function worst(wrong: Scored[], seed: number): Scored[] {
  return wrong
    .map((item) => ({ item, gap: Math.abs(item.label - item.score), tie: numberOf(seed, item.id) }))
    .sort((a, b) => b.gap - a.gap || a.tie - b.tie)
    .slice(0, DISAGREEMENTS)
    .map(({ item }) => item);
}
