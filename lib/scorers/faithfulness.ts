import { refusalIn } from "../text/refusals.ts";
import { claimsFaithfulness } from "./judges/claims.ts";
import { llmFaithfulness } from "./judges/llm.ts";
import { lexicalFaithfulness } from "./lexical/lexical.ts";
import { examine } from "./lexical/signs.ts";
import type { Score, Scorer } from "./scorer.ts";

const JUDGES = { llm: llmFaithfulness, claims: claimsFaithfulness, lexical: lexicalFaithfulness };

const CLAIMS_NOTHING: Score = { value: 1, reason: "a refusal claims nothing" };

/** Scores how far an answer keeps to its context. */
export function faithfulnessBy(
  judge: keyof typeof JUDGES,
  abstentions?: string[],
): Scorer["score"] {
  return (sample, ask) => {
    const { answer, context, query } = sample;
    if (!context?.trim()) return { value: null, applies: false, reason: "no context" };
    // An empty answer claims nothing either, but a prompt must not win by giving none.
    if (!answer.trim()) return { value: 0, reason: "the answer is empty" };
    const refusal = refusalIn(answer, abstentions);
    if (refusal?.isBare) return CLAIMS_NOTHING;
    if (!refusal || judge !== "lexical") return JUDGES[judge](sample, ask);

    // No context holds a refusal's wording, so it counts only if it adds a number or a name.
    if (examine(answer, context, query.question).signs.newSpecifics > 0) {
      return lexicalFaithfulness(sample);
    }
    return refusal.rest ? lexicalFaithfulness({ ...sample, answer: refusal.rest }) : CLAIMS_NOTHING;
  };
}
