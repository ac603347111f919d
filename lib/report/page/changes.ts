/** What changed on one query between the baseline and another version. */
import { signed } from "../../text/format.ts";
import type { Measure } from "./measures.ts";

export interface Change {
  /** Above 0 for a gain, in units of the measure's scale. */
  gain: number;
  /** `text` and `tone` are absent if nothing changed. */
  text?: string;
  tone?: string;
}

export interface Changes {
  /** The change in each measure; `null` where either version has no value. */
  changes: (Change | null)[];
  /** The total over all measures. Any loss makes it negative, whatever else was gained. */
  gain: number | null;
}

/** `before` and `after` hold a mean for each measure, or NaN. */
export function changesBetween(before: number[], after: number[], measures: Measure[]): Changes {
  const answering = measures.findIndex(({ kind }) => kind === "answering");
  const answersLess = after[answering] === 0 || after[answering] < before[answering];
  const changes = measures.map(({ label, format, kind, direction, scale }, at): Change | null => {
    const difference = after[at] - before[at];
    if (Number.isNaN(difference)) return null;
    // Sums of floats leave a rounding error where the true difference is 0.
    if (Math.abs(difference) < 1e-12) return { gain: 0 };
    const gain = (direction || 1) * difference / scale;
    const text = `${label} ${signed(difference, format)}`;
    if (!direction) return { gain, text };
    const isUnearned = gain > 0 && kind === "score" && answersLess;
    if (isUnearned) return { gain: 0, text: `${text}, by not answering` };
    return { gain, text, tone: gain > 0 ? "good" : "bad" };
  });
  // Known correctness already shows what a refusal cost, so answering is not counted as well.
  const hasTruth = measures.some(({ name }, at) => name === "correctness" && changes[at]);
  const gains = measures.flatMap(({ kind, direction }, at) => {
    const counts = kind === "answering" ? !hasTruth : kind === "score" && direction !== 0;
    return counts ? changes[at]?.gain ?? [] : [];
  });
  const losses = gains.filter((gain) => gain < 0);
  const total = (losses.length > 0 ? losses : gains).reduce((sum, gain) => sum + gain, 0);
  return { changes, gain: gains.length > 0 ? total : null };
}
