/** A choice made in the reply's own words, with no letter or label. */
import { finalAnswer, firstStatement } from "../../text/final_answer.ts";
import { terms, tokens } from "../words.ts";
import type { Claim } from "./choose.ts";
import { TENTATIVE } from "./cues.ts";
import { polarityOf } from "./labels.ts";
import { keywordShare, rougeL } from "./named_matches.ts";
import type { OptionTexts } from "./options.ts";

const LONGEST = 300;
const DOUBTS = /\b(?:whether|if|depends|unclear)\b|\?/i;

/** The option of several words whose keywords a reply of one sentence has. */
export function reworded(reply: string, options: OptionTexts): Claim<string> | undefined {
  const text = finalAnswer(reply).trim();
  if (text.length > LONGEST || firstStatement(text) !== text) return undefined;
  const [best, next] = [...options]
    .filter(([, option]) => terms(tokens(option)).length > 1 && keywordShare(text, option) === 1)
    .map(([letter, option]) => ({ letter, likeness: rougeL(text, option) }))
    .sort((a, b) => b.likeness - a.likeness);
  return best && best.likeness !== next?.likeness ? { values: [best.letter], text } : undefined;
}

/** To "Can penguins fly?", "Penguins cannot fly" is a no. */
export function restated(
  reply: string,
  question: string,
  classes: Map<string, string>,
): Claim<string> | undefined {
  const text = firstStatement(finalAnswer(reply).trim());
  if (Math.max(text.length, question.length) > LONGEST) return undefined;
  const [said, asked] = [terms(tokens(text)), terms(tokens(question))];
  const repeats = asked.length > 1 && said.length <= asked.length + 2 &&
    asked.every(({ stem, negated }) => !negated && said.some((term) => term.stem === stem));
  if (!repeats || DOUBTS.test(text) || TENTATIVE.test(text)) return undefined;
  const side = !said.some(({ negated }) => negated);
  const key = classes.keys().find((key) => polarityOf(key) === side);
  return key === undefined ? undefined : { values: [key], text };
}
