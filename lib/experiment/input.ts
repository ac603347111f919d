/**
 * A query's input: what the versions were asked, without the prompts' own text. The judge, the
 * labeller and the reports all get it from here.
 */
import type { Input, Message, Query } from "../records.ts";
import { isBlank, isRecord, textOf } from "../tables/cells.ts";
import { findName, nameKey } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";
import { fileOf } from "./attachments.ts";
import { CONVERSATION, isConversation, withoutSystemPrompt } from "./conversation.ts";
import { COMMON_NAMES, INPUT_OBJECTS } from "./fields.ts";
import { render } from "./placeholder.ts";

/** Which part of a query the versions were given. */
export interface InputScope {
  columns: string[];
  /** The columns that are sent as chat turns. By default, any that holds a list of messages. */
  chats?: string[];
  /** Whether a version's own system prompt takes the place of a logged one. */
  replacesSystemPrompt?: boolean;
  /** The folders that hold the attached files: the user's, and our copies. */
  files?: { source: string; copies: string };
}

/** A symbol, so that it travels with copies of a query, but reaches no file, hash or app. */
const SCOPE = Symbol("input scope");

/** The columns that say how to score or count a query, and not what it asks. */
export const NOT_INPUT: string[] = [
  "id",
  "ground_truth",
  "category",
  "group",
  "must_pass",
  "criteria",
  "assert",
  "__assertions",
];

/** Names of metadata columns in data sets and traces, as `nameKey` spells them. */
const BOOKKEEPING = new RegExp(`^(${
  [
    ...[...NOT_INPUT, ...COMMON_NAMES.ground_truth.flat()].map(nameKey),
    "q(uery|uestion)?id|(trace|span|run|session|request|user|project|parent\\w*)id",
    "(logged|actual)?(outputs?|answers?|response|completion)|expected\\w*|rubric",
    "score|label|faithful|feedback\\w*|thumbs\\w*|metadata|tags|split|error",
    "timestamp|(created|updated)at|(start|end)time|model|usage|latency\\w*|(total)?cost|\\w+tokens",
  ].join("|")
})$`);

export function withInputScope(query: Query, scope: InputScope): Query {
  return { ...query, [SCOPE]: scope };
}

function scopeOf(query: Query): InputScope {
  return (query as { [SCOPE]?: InputScope })[SCOPE] ?? { columns: likelyInputColumns(query) };
}

/** The columns of the input, blank ones too. */
export function inputColumnsOf(query: Query): string[] {
  return scopeOf(query).columns;
}

/** Guesses the input columns of an app or a log, since nothing records which ones it read. */
export function likelyInputColumns(query: Query): string[] {
  const names = Object.keys(query).filter((name) => !name.startsWith("__"));
  const holder = INPUT_OBJECTS.map((name) => findName(name, names)).find(Boolean);
  const held = holder && structureOf(query[holder]);
  // A trace keeps its input in one field, and all that stands beside it is bookkeeping.
  const own = isRecord(held) ? Object.keys(held) : isConversation(held) ? [] : names;
  const isTruth = (name: string): boolean =>
    query.ground_truth !== undefined && textOf(query[name]) === textOf(query.ground_truth);
  const asked = own.filter((name) => !BOOKKEEPING.test(nameKey(name)) && !isTruth(name));
  const isPacked = isRecord(held) && query.question === textOf(query[holder!]);
  return [...new Set([...asked, "context", CONVERSATION, ...isPacked ? [] : ["question"]])];
}

/** `context` replaces the query's context, for an answer whose app retrieved its own. */
export function inputOf(query: Query, context?: string | null): Input {
  const scope = scopeOf(query);
  const attachments = query.__attachments ?? [];
  const chats = new Map<string, Message[]>();
  const columns: Input["columns"] = {};
  for (const name of scope.columns) {
    const cell = query[name];
    if (isBlank(cell) || attachments.some(({ column }) => column === name)) continue;
    const value = structureOf(cell);
    const isChat = CONVERSATION in query || (scope.chats?.includes(name) ?? true);
    if (isChat && isConversation(value)) chats.set(name, value);
    else if (!Array.isArray(value) || value.length > 0) {
      // The file's own name for the question or the context would show it twice.
      const role = ["question", "context"].find((role) => query[role] === cell);
      columns[Object.hasOwn(COMMON_NAMES, name) ? name : role ?? name] = render(cell);
    }
  }
  if (context) columns.context = context;

  const whole = chats.get(CONVERSATION);
  if (whole) delete columns.question;
  const chat = whole ?? [...chats.values()].flat();
  return {
    chat: scope.replacesSystemPrompt ? withoutSystemPrompt(chat) : chat,
    columns,
    attachments: attachments.map((each) => ({ ...each, file: fileOf(each, scope.files!) })),
  };
}

export interface InputPart {
  /** A column's name, or the role of a turn of the chat. */
  name: string;
  text: string;
}

/** The input's texts in reading order: the background, the chat so far, then the question. */
export function inputParts({ chat, columns }: Input): InputPart[] {
  const { question, ...background } = columns;
  return [
    ...Object.entries(background).map(([name, text]) => ({ name, text })),
    ...chat.map((turn) => ({ name: turn.role, text: textOfTurn(turn) })),
    ...question === undefined ? [] : [{ name: "question", text: question }],
  ];
}

/** The text that stands for a query: its last question, or else its longest part. */
export function mainText(parts: InputPart[]): string | undefined {
  const asked = parts.findLast(({ name }) => name === "question" || name === "user");
  return (asked ?? parts.toSorted((a, b) => b.text.length - a.text.length)[0])?.text;
}

/** A turn as text. A picture or a file becomes its type in brackets, such as `[image_url]`. */
export function textOfTurn({ content, tool_calls }: Message): string {
  const texts = [content].flat().map((part) =>
    isRecord(part) && part.type ? part.text ?? `[${part.type}]` : part
  );
  return [...texts, tool_calls].map(textOf).filter(Boolean).join("\n");
}
