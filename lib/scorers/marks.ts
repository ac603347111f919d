/** Marks: columns beside the scores that say whether an answer answers at all. */
import type { Row } from "../records.ts";
import { copiesContext } from "../text/copies.ts";
import { isRefusal, refusalIn } from "../text/refusals.ts";
import { afterThinking } from "../text/thinking.ts";
import type { Correctness } from "./correctness/correctness.ts";
import type { Sample, Score } from "./scorer.ts";

/** The columns that mark an answer, each 1 or 0. */
export const MARKS = ["abstained", "evaded", "copied", "answerable"] as const;

export type Marks = Pick<Row, typeof MARKS[number]>;

/**
 * The row's own marks, with missing ones inferred from its text. `isChoice` recognises labels and
 * options, among which "unknown" is no refusal.
 */
export function marksOf(
  row: Pick<Row, "answer" | "context" | "ground_truth"> & Marks,
  abstentions?: string[],
  isChoice?: (text: string) => boolean,
): Marks {
  const { context } = row;
  const answer = typeof row.answer === "string" ? afterThinking(row.answer) : "";
  const declines = (text: string): boolean => isRefusal(text, abstentions) && !isChoice?.(text);
  const truths = Array.isArray(row.ground_truth) ? row.ground_truth : [row.ground_truth];
  const isAnswerable = (): boolean => truths.some((truth) => !declines(String(truth)));
  return {
    abstained: row.abstained ?? (answer ? +declines(answer) : null),
    evaded: row.evaded ?? null,
    copied: row.copied ?? (answer && context ? +copiesContext(answer, context) : null),
    answerable: row.answerable ?? (truths[0] ? +isAnswerable() : null),
  };
}

export interface Marking {
  abstentions?: string[];
  correctness: Correctness | null;
  /** Whether the run has a judge that is good enough to overrule the refusal patterns. */
  hasJudge: boolean;
}

/**
 * Marks a scored row afresh: by code where that is sure, else by the stance that a judge gave, else
 * by its wording. Returns whether a judge should still be asked to confirm a refusal.
 */
export function markAnswer(
  row: Row,
  sample: Sample | undefined,
  stance: Score["stance"],
  { abstentions, correctness, hasJudge }: Marking,
): boolean {
  const { answer, context, ground_truth } = row;
  const isChoice = (text: string): boolean =>
    Boolean(sample && correctness?.isChoice(text, sample.query));
  Object.assign(row, marksOf({ answer, context, ground_truth }, abstentions, isChoice));
  if (!sample) return false;
  const isBare = row.abstained === 1 && refusalIn(sample.answer, abstentions)!.isBare;
  const isProven = row.correctness_by === "code" && !sample.query.__assertions;
  if (isBare || isProven) {
    if (!isBare && row.answerable) row.abstained &&= 0;
    if (hasJudge) row.evaded = 0;
    return false;
  }
  if (isRightAnswer(row)) row.abstained &&= 0;
  if (stance) takeStance(row, row.abstained && !hasJudge ? "declines" : stance);
  return hasJudge && !stance && row.abstained === 1;
}

/** Applies the judge's stance, which recognises a refusal however it is worded. */
export function takeStance(row: Row, stance: Score["stance"]): void {
  const declines = stance === "declines" && !isRightAnswer(row);
  const overturnsWording = declines !== Boolean(row.abstained);
  row.abstained = Number(declines);
  row.evaded = Number(stance === "evades" && !isRightAnswer(row));
  // Word overlap relied on the refusal patterns, so its score changes if they are overruled.
  const isByWords = (row.correctness_by ?? "words") === "words" &&
    typeof row.correctness === "number";
  if (!overturnsWording || !isByWords || (!declines && row.answerable)) return;
  row.correctness = Number(declines && !row.answerable);
  row.correctness_reason = `the judge found that it ${stance}`;
}

/** A right answer to an answerable question is no refusal, however it opens. */
function isRightAnswer({ correctness, answerable }: Row): boolean {
  return Number(correctness) >= 0.5 && answerable === 1;
}
