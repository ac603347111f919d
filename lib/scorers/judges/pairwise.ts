import { inputOf } from "../../experiment/input.ts";
import { judgeMessages, objectSchema, referenceOf } from "./prompt.ts";
import { objectWith, reasonIn, unreadable } from "./reply.ts";
import type { AskJudge, Sample, Score } from "../scorer.ts";

const REPLY = '{"reason": "one short sentence", "winner": "A", "B" or "tie"}';
const SCHEMA = objectSchema({
  reason: { type: "string" },
  winner: { type: "string", enum: ["A", "B", "tie"] },
});
const SHARE_OF_A = new Map([["a", 1], ["b", 0], ["tie", 0.5]]);

/**
 * An answer's share of wins against its rival, over both orders. A judge that favours a position
 * gives one win to each. The rival's score makes the same two requests, so the pair costs two calls.
 */
export async function pairwiseScore(
  criterion: string,
  { query, answer, rival }: Sample,
  ask: AskJudge,
): Promise<Score> {
  if (rival === undefined) return { value: null, reason: "the other version has no answer" };
  if (answer.trim() === rival.trim()) {
    return { value: 0.5, reason: "the answers are the same", details: { disagreed: 0 } };
  }
  const task = `You compare two answers by this criterion, and by nothing else:\n${criterion}\n` +
    "Their order and their length are no reason to prefer one. If neither is better, it is a tie.";
  // A retrieved context belongs to one version: showing it would make the requests differ.
  const input = inputOf(query);
  const compare = (answer_A: string, answer_B: string) =>
    ask({
      messages: judgeMessages(task, REPLY, { ...referenceOf(query), answer_A, answer_B }, input),
      schema: SCHEMA,
      maxTokens: 256,
      read: readPreference,
    });

  const [first, second] = await Promise.all([compare(answer, rival), compare(rival, answer)]);
  const disagreed = first.shareOfA !== 1 - second.shareOfA;
  return {
    value: (first.shareOfA + 1 - second.shareOfA) / 2,
    reason: disagreed
      ? "the judge's choice changed with the order"
      : first.reason && `with this answer as A: ${first.reason}`,
    details: { disagreed: Number(disagreed) },
  };
}

function readPreference(reply: string): { shareOfA: number; reason?: string } {
  const object = objectWith("winner", reply);
  const winner = typeof object?.winner === "string" ? object.winner.trim().toLowerCase() : "";
  const shareOfA = SHARE_OF_A.get(winner.replace(/^answer[ _]/, ""));
  if (shareOfA === undefined) throw unreadable("names no winner", reply);
  return { shareOfA, reason: reasonIn(object) };
}
