import { InputError } from "../errors.ts";
import type { Message, Query } from "../records.ts";
import { isBlank, isRecord } from "../tables/cells.ts";
import { findName } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";

/** The column that keeps a question that was given as a list of messages. */
export const CONVERSATION = "__conversation";

/** A query's earlier messages, from a list or its JSON. They are not treated as templates. */
export function historyOf(query: Query, column: string, source = "the queries"): Message[] {
  const fault = (cause: string): InputError =>
    new InputError(
      `${source}, query ${query.id}: "${column}" ${cause}. ` +
        `It must be a list such as [{"role": "user", "content": "Hello"}].`,
    );
  const cell = query[findName(column, Object.keys(query)) ?? column];
  const turns = isBlank(cell) ? [] : structureOf(cell);
  if (typeof turns === "string") throw fault("is not JSON");
  if (!Array.isArray(turns)) throw fault("is not a list");
  const broken = turns.findIndex((turn) => !isMessage(turn));
  if (broken >= 0) throw fault(`has no role or no content in message ${broken + 1}`);
  return turns;
}

/** Whether a value is a list of chat messages. */
export function isConversation(value: unknown): value is Message[] {
  return Array.isArray(value) && value.length > 0 && value.every(isMessage);
}

function isMessage(turn: unknown): boolean {
  return isRecord(turn) && typeof turn.role === "string" &&
    ("content" in turn || "tool_calls" in turn);
}

export function isSystemRole(role?: string): boolean {
  return role === "system" || role === "developer";
}

/** The chat without the system messages that open it. A later one is part of what happened. */
export function withoutSystemPrompt<T extends { role?: string }>(turns: T[]): T[] {
  const start = turns.findIndex(({ role }) => !isSystemRole(role));
  return start < 0 ? [] : turns.slice(start);
}

/** The chat with pictures or files after the text of the user's last message. */
export function withFiles(chat: Message[], files: object[]): Message[] {
  if (files.length === 0) return chat;
  const last = chat.findLastIndex(({ role }) => role === "user");
  if (last < 0) return [...chat, { role: "user", content: files }];
  const { content } = chat[last];
  const parts = Array.isArray(content) ? content : content ? [{ type: "text", text: content }] : [];
  return chat.with(last, { ...chat[last], content: [...parts, ...files] });
}
