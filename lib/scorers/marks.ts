/** What is noted of every answer beside its scores: whether it answers at all. */
import type { Row } from "../records.ts";
import { copiesContext } from "../text/copies.ts";
import { isRefusal } from "../text/refusals.ts";
import { afterThinking } from "../text/thinking.ts";

/** The columns that mark an answer, each 1 or 0. */
export const MARKS = ["abstained", "evaded", "copied", "answerable"] as const;

export type Marks = Pick<Row, typeof MARKS[number]>;

/**
 * The marks that the row has, and those that its wording shows. `isChoice` knows the labels and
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
