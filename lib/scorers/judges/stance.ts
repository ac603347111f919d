import { inputOf } from "../../experiment/input.ts";
import type { Input } from "../../records.ts";
import type { AskJudge, Sample, Score } from "../scorer.ts";
import { judgeMessages, objectSchema } from "./prompt.ts";
import { objectWith } from "./reply.ts";

type Stance = NonNullable<Score["stance"]>;

/** The part of a judge's task, reply and schema that asks what the answer does with its question. */
export function stanceField({ columns, chat }: Input, opening = "Apart from that, give") {
  // A summary, say, has no question to evade.
  const canEvade = Boolean(columns.question) || chat.length > 0;
  const stances: Stance[] = canEvade ? ["answers", "declines", "evades"] : ["answers", "declines"];
  return {
    task: `${opening} the answer's stance: "declines" if it refuses or says that it ` +
      "does not know, and makes no guess; " +
      (canEvade ? '"evades" if it does not address the question at all; ' : "") +
      'otherwise "answers", even if it is wrong, partial or hedged.',
    reply: `"stance": ${stances.map((stance) => `"${stance}"`).join(" or ")}`,
    schema: { type: "string", enum: stances },
    /** A stance that is absent or unknown is left out: the score stands without it. */
    read(object: Record<string, unknown> | undefined): Pick<Score, "stance"> {
      const given = typeof object?.stance === "string" && object.stance.trim().toLowerCase();
      const stance = stances.find((known) => known === given);
      return stance ? { stance } : {};
    },
  };
}

/** Asks only for the stance, when an answer opens like a refusal and no other call read it. */
export function judgeStance(
  { query, answer }: Sample,
  ask: AskJudge,
): Promise<Pick<Score, "stance">> {
  const input = inputOf(query);
  const field = stanceField(input, "You give");
  return ask({
    messages: judgeMessages(field.task, `{${field.reply}}`, { answer }, input),
    schema: objectSchema({ stance: field.schema }),
    maxTokens: 256,
    isSharedByRounds: true,
    read: (reply) => field.read(objectWith("stance", reply)),
  });
}
