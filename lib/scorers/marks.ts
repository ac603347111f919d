/** What is noted of every answer beside its scores: whether it answers at all. */
import type { Row } from "../records.ts";
import { copiesContext } from "../text/copies.ts";
import { isRefusal } from "../text/refusals.ts";
import { afterThinking } from "../text/thinking.ts";

/** The columns that mark an answer, each 1 or 0. */
export const MARKS = ["abstained", "evaded", "copied", "answerable"] as const;

export type Marks = Pick<Row, typeof MARKS[number]>;

/**
 * The marks that the row has, and those that its text shows. `isClass` knows the answers of a
 * classifier, among which "unknown" is no refusal.
 */
export function marksOf(
  row: Row,
  abstentions?: string[],
  isClass?: (text: string) => boolean,
): Marks {
  const { context } = row;
  const answer = typeof row.answer === "string" ? afterThinking(row.answer) : "";
  const declines = (text: string): boolean => isRefusal(text, abstentions) && !isClass?.(text);
  const truths = row.ground_truth ? [row.ground_truth].flat().map(String) : [];
  return {
    abstained: row.abstained ?? (answer ? +declines(answer) : null),
    evaded: row.evaded,
    copied: row.copied ?? (answer && context ? +copiesContext(answer, context) : null),
    answerable: row.answerable ?? (truths.length > 0 ? +!truths.every(declines) : null),
  };
}
