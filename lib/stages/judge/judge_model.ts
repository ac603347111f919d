/** Puts scorers' questions to the judge's model. */
import type { ChatRequest, Reply } from "../../calls.ts";
import { numberOf } from "../../hash.ts";
import type { Answer, Route } from "../../models/caller.ts";
import type { Model } from "../../models/model.ts";
import type { JudgeQuestion } from "../../scorers/scorer.ts";
import { afterThinking } from "../../text/thinking.ts";
import type { Runner } from "../run/runner.ts";

/** A judge that was cut off gets four times the room, up to this. */
const MOST_JUDGE_TOKENS = 16_384;
const REMINDER = "Reply with the JSON object alone, in exactly the form that was asked for.";

export function judgeAsker(model: Model, route: Route<ChatRequest>, { caller, settings }: Runner) {
  /** The room that this judge's thinking has turned out to need. */
  let thinkingRoom = 0;
  const params = (model.params || settings.judgeParams) &&
    { ...model.params, ...settings.judgeParams };

  return <T>(question: JudgeQuestion<T>, query: string, round: number): Promise<Answer<T>> => {
    const { messages, schema, maxTokens, read } = question;
    const seed = numberOf(settings.seed, query, round);
    const request = {
      model: model.requestName,
      messages,
      temperature: 0,
      maxTokens,
      seed,
      schema,
      params,
    };
    let room = Math.max(maxTokens, thinkingRoom);

    function reword(rejected?: Reply): ChatRequest {
      if (rejected?.finishReason === "length") {
        room = Math.min(4 * room, MOST_JUDGE_TOKENS);
        if (!afterThinking(rejected.text).trim()) thinkingRoom = Math.max(thinkingRoom, room);
      } else if (rejected) {
        // At temperature 0 the same request would get the same reply.
        const last = messages.at(-1)!;
        const reminded = messages.with(-1, { ...last, content: `${last.content}\n\n${REMINDER}` });
        return { ...request, messages: reminded, maxTokens: room };
      }
      return { ...request, maxTokens: room };
    }

    function readWhole(text: string, { finishReason }: Reply): T {
      if (finishReason === "length") throw new Error("its reply was cut off");
      return read(text);
    }

    return caller.ask({ purpose: "judge", query, round, route, request, reword, read: readWhole });
  };
}
