import { inputOf } from "../../experiment/input.ts";
import type { AskJudge, Sample, Score } from "../scorer.ts";
import { askForScore } from "./llm.ts";

const CORRECTNESS = `You check whether an answer is correct, given a reference answer.
It is correct if what it finally puts forward agrees with the reference in all that was asked for. \
Wording, language, format and extra detail do not matter, unless the task is about them or the \
detail contradicts the reference. The same amount in another unit or scale, or rounded otherwise, \
agrees; a close but different result does not. An exact value, such as a program's output, must be \
exactly equal.
Where many answers are right, as in a translation, a summary or code, the reference is just one of \
them. Then the answer is correct if it does the task with no error that changes the meaning or result.
It is wrong if it offers several candidates without choosing, only repeats the question, stops \
before it reaches an answer, or declines. But if the reference declines, only declining is correct.
The score is 1 if the answer is correct, and 0 if not.`;

const SEVERAL = "There are several references. Any one of them is enough, unless the task asks " +
  "for a list and they are its items.";

/** Correctness and the stance, in one call. An answer that several rounds share is asked once. */
export function judgeCorrectness(
  { query, answer }: Sample,
  truths: string[],
  ask: AskJudge,
): Promise<Score> {
  const references = truths.length === 1
    ? { reference_answer: truths[0] }
    : Object.fromEntries(truths.map((truth, i) => [`reference_answer_${i + 1}`, truth]));
  return askForScore(
    (question) => ask({ ...question, isSharedByRounds: true }),
    truths.length === 1 ? CORRECTNESS : `${CORRECTNESS}\n${SEVERAL}`,
    inputOf(query),
    { ...references, answer },
  );
}
