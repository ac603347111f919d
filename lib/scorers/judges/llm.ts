import { inputOf } from "../../experiment/input.ts";
import type { Input } from "../../records.ts";
import { judgeMessages, type Material, objectSchema, referenceOf } from "./prompt.ts";
import { objectWith, readScore } from "./reply.ts";
import { stanceField } from "./stance.ts";
import type { AskJudge, Sample, Score } from "../scorer.ts";

const FAITHFULNESS = `You check whether an answer is faithful to its context.
A statement is supported if the context says it or it follows directly from the context. One that \
the context contradicts or leaves out is unsupported, even if it is true. Check numbers, names and \
negations closely. A fault is a statement that would leave a reader with a false or unfounded \
belief about a fact. Loose wording, a fair overall impression, a remark about the answer itself and \
saying that the context lacks something are not faults. Ignore style, length and completeness.
The score is the share of the answer's statements that are supported: 1 for all, 0 for none. \
A refusal that claims nothing scores 1.`;

export function askForScore(
  ask: AskJudge,
  task: string,
  input: Input,
  material: Material,
): Promise<Score> {
  const stance = stanceField(input);
  // The reason comes first, so that the score is written after it and can follow from it.
  const reply = `{"reason": "one short sentence", "score": a number from 0 to 1, ${stance.reply}}`;
  return ask({
    messages: judgeMessages(`${task}\n${stance.task}`, reply, material, input),
    schema: objectSchema({
      reason: { type: "string" },
      score: { type: "number" },
      stance: stance.schema,
    }),
    maxTokens: 256,
    read: (text) => ({ ...readScore(text), ...stance.read(objectWith("score", text)) }),
  });
}

/** Faithfulness, in one call to the judge's model. */
export function llmFaithfulness({ query, context, answer }: Sample, ask: AskJudge): Promise<Score> {
  return askForScore(ask, FAITHFULNESS, inputOf(query, context), { answer });
}

/** Scores an answer by the user's rubric. A rubric that mentions steps or tools is shown them. */
export function rubricScore(
  rubric: string,
  sample: Sample,
  ask: AskJudge,
  showsSteps: boolean = sample.steps !== undefined && /\b(steps?|tools?)\b/i.test(rubric),
): Promise<Score> {
  const task = `You grade an answer by this criterion, and by nothing else:\n${rubric}\n` +
    "The score is 1 if the answer fully meets it (or the reply to its question is yes), 0 if it " +
    "does not at all, and in between if it does in part. Convert any other scale to 0 to 1.";
  const { query, context, answer } = sample;
  // A context that no prompt used is no part of the input, but one that an app retrieved is.
  const input = inputOf(query, context === query.context ? undefined : context);
  const steps_taken = showsSteps ? JSON.stringify(sample.steps ?? []) : undefined;
  return askForScore(ask, task, input, { ...referenceOf(query), steps_taken, answer });
}
