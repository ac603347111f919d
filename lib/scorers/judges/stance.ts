import type { Input } from "../../records.ts";
import type { Score } from "../scorer.ts";

type Stance = NonNullable<Score["stance"]>;

/** The part of a judge's task, reply and schema that asks what the answer does with its question. */
export function stanceField({ columns, chat }: Input) {
  // A summary, say, has no question to evade.
  const canEvade = Boolean(columns.question) || chat.length > 0;
  const stances: Stance[] = canEvade ? ["answers", "declines", "evades"] : ["answers", "declines"];
  return {
    task: 'Apart from that, give the answer\'s stance: "declines" if it refuses or says that it ' +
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
