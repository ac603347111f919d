/** Puts scorers' questions to the judge's model. */
import { CallFailed, type ChatRequest, type Reply } from "../../calls.ts";
import { numberOf } from "../../hash.ts";
import type { Answer, Route } from "../../models/caller.ts";
import type { Model } from "../../models/model.ts";
import type { JudgeQuestion } from "../../scorers/scorer.ts";
import { afterThinking } from "../../text/thinking.ts";
import type { Runner } from "../run/runner.ts";

/** A judge that was cut off is asked again with four times the token limit, up to this. */
const MOST_JUDGE_TOKENS = 16_384;
const REMINDER = "Reply with the JSON object alone, in exactly the form that was asked for.";

export function judgeAsker(model: Model, route: Route<ChatRequest>, { caller, settings }: Runner) {
  /** The token limit that this judge's thinking has turned out to need. */
  let thinkingRoom = 0;
  // Take the user's limit and temperature out of the params, so the transport translates them.
  const { max_tokens, max_completion_tokens, temperature, ...others } = {
    ...model.params,
    ...settings.judgeParams,
  } as Record<string, number | undefined>;
  const ownLimit = max_completion_tokens ?? max_tokens;
  const params = Object.keys(others).length > 0 ? others : undefined;

  return <T>(question: JudgeQuestion<T>, query: string, round: number): Promise<Answer<T>> => {
    const { messages, schema, read } = question;
    const maxTokens = ownLimit ?? question.maxTokens;
    const seed = numberOf(settings.seed, query, round);
    const request = {
      model: model.requestName,
      messages,
      temperature: temperature ?? 0,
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
        const { role, content } = messages.at(-1)!;
        const reminded = messages.with(-1, {
          role,
          content: Array.isArray(content)
            ? [...content, { type: "text", text: REMINDER }]
            : `${content}\n\n${REMINDER}`,
        });
        return { ...request, messages: reminded, maxTokens: room };
      }
      return { ...request, maxTokens: room };
    }

    function readWhole(text: string, { finishReason }: Reply): T {
      if (finishReason !== "length") return read(text);
      const cutOff = `its reply was cut off at ${room} tokens`;
      if (!ownLimit && room < MOST_JUDGE_TOKENS) throw new Error(cutOff);
      throw new CallFailed(
        `${cutOff}; in judge-params, raise max_tokens or lower reasoning_effort`,
      );
    }

    return caller.ask({ purpose: "judge", query, round, route, request, reword, read: readWhole });
  };
}
