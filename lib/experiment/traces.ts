/** Chats and production traces as queries: a logged chat is replayed under each version. */
import type { Message } from "../records.ts";
import { isRecord, textOf } from "../tables/cells.ts";
import { findName } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";
import { CONVERSATION, isConversation } from "./conversation.ts";
import { textOfTurn } from "./input.ts";
import type { Draft } from "./query_shapes.ts";

const LANGCHAIN_ROLES: Record<string, string> = {
  human: "user",
  ai: "assistant",
  system: "system",
  tool: "tool",
};

/** A query may be a list of messages: as its question or, where it has none, as `messages`. */
export function findConversations(draft: Draft): void {
  const logged = draft.isChosen("question") ? undefined : findName("messages", draft.columns);
  const chats = draft.queries.map((query) => {
    const asked = structureOf(query.question);
    if (asked !== undefined && !isRecord(asked)) return chatIn(asked);
    const turns = logged ? chatIn(structureOf(query[logged])) : undefined;
    // A log of the whole chat ends with the reply that is now to be made again.
    return turns?.slice(0, turns.findLastIndex(({ role }) => role !== "assistant") + 1);
  }).map((turns) => turns?.length ? turns : undefined);
  if (!chats.some(Boolean)) return;
  draft.set(CONVERSATION, chats);
  draft.set("question", chats.map((turns) => turns && (textOfTurn(turns.at(-1)!) || undefined)));
}

function chatIn(value: unknown): Message[] | undefined {
  // LangSmith keeps a model's messages as a batch of one.
  const turns = Array.isArray(value) ? value.flat().map(fromLangChain) : undefined;
  return isConversation(turns) ? turns : undefined;
}

/** LangChain gives a message a `type` in place of a role, and may wrap it as a constructor's call. */
function fromLangChain(turn: unknown): unknown {
  if (!isRecord(turn) || turn.role) return turn;
  const { type, content, tool_calls, tool_call_id } = [turn.kwargs, turn.data, turn].find(
    isRecord,
  )!;
  const kind = Array.isArray(turn.id) ? textOf(turn.id.at(-1)).replace(/Message.*/, "") : type;
  const calls = [tool_calls].flat().filter(isRecord).map(({ id, name, args }) => (
    { id, type: "function", function: { name, arguments: textOf(args) } }
  ));
  return {
    role: LANGCHAIN_ROLES[textOf(kind).toLowerCase()],
    content,
    ...calls.length > 0 && { tool_calls: calls },
    ...tool_call_id !== undefined && { tool_call_id },
  };
}
