import { onlyRefuses } from "../text/refusals.ts";
import { claimsFaithfulness } from "./judges/claims.ts";
import { llmFaithfulness } from "./judges/llm.ts";
import { lexicalFaithfulness } from "./lexical/lexical.ts";
import { examine } from "./lexical/signs.ts";
import type { Sample, Scorer } from "./scorer.ts";

const JUDGES = { llm: llmFaithfulness, claims: claimsFaithfulness, lexical: lexicalFaithfulness };

/** Where a refusal starts to tell what the context covers instead. */
const INSTEAD =
  /\b(?:only|mentions|is about)\b|(?<!not |n['’]t )\b(?:discuss|describ|focus|talk)|лишь|только|[只仅]/;

/** Scores how far an answer keeps to its context. */
export function faithfulnessBy(
  judge: keyof typeof JUDGES,
  abstentions: string[] = [],
): Scorer["score"] {
  return (sample, ask) => {
    if (!sample.context?.trim()) return { value: null, applies: false, reason: "no context" };
    // Silence claims nothing either, but a prompt must not win by it.
    if (!sample.answer.trim()) return { value: 0, reason: "the answer is empty" };
    if (onlyRefuses(sample.answer, abstentions) && !misquotes(sample)) {
      return { value: 1, reason: "a refusal claims nothing" };
    }
    return JUDGES[judge](sample, ask);
  };
}

/** Whether a refusal's "the context only says…" brings in a number or a name of its own. */
function misquotes({ answer, context = "", query }: Sample): boolean {
  const start = answer.search(INSTEAD);
  return start >= 0 && examine(answer.slice(start), context, query.question).signs.newSpecifics > 0;
}
