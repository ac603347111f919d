/** From a version's templates and a query to the messages that are sent. */
import { InputError } from "../errors.ts";
import type { Message, Query } from "../records.ts";
import { isRecord, textOf } from "../tables/cells.ts";
import { findName, suggestColumn } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";
import { contentPart } from "./attachments.ts";
import {
  CONVERSATION,
  historyOf,
  isConversation,
  isSystemRole,
  withFiles,
  withoutSystemPrompt,
} from "./conversation.ts";
import { criteriaIn } from "./criteria.ts";
import { inputOf } from "./input.ts";
import { valueOf } from "./placeholder.ts";
import { compileBody } from "./service_settings.ts";
import type { Settings } from "./settings.ts";
import { checkPlaceholders, compileTemplate, type Template } from "./template.ts";
import type { ChatVersion, FunctionVersion, Version } from "./versions.ts";

const PICTURE_OR_PDF = /^[^\n]*\.(png|jpe?g|gif|webp|pdf)$/i;

/** A version's template as one text; `null` for a function. */
export function promptText(version: Version): string | null {
  if (version.kind === "function") return null;
  const [first, ...rest] = version.messages;
  if (rest.length === 0 && first.role === "user") return first.content!;
  return version.messages
    .map(({ role, content, history }) =>
      history ? `[history: ${history}]` : `[${role}]\n${content}`
    )
    .join("\n\n");
}

/** The columns that a version's messages draw on, as it spells them. */
export function columnsUsedBy({ messages }: ChatVersion): string[] {
  const names = messages.flatMap(({ history, content }) =>
    history ?? compileTemplate(content!).placeholders
  );
  const asksWholeChat = findName("question", names) && !messages.some(({ history }) => history);
  return asksWholeChat ? [...names, CONVERSATION] : names;
}

/** The columns that a version sends as chat turns. Other lists go into its text as JSON. */
export function chatColumnsOf({ messages }: ChatVersion): string[] {
  return messages.flatMap(({ history, content }) =>
    history ?? (messages.length === 1 && compileTemplate(content!).lone || [])
  );
}

export function hasSystemPrompt({ messages }: ChatVersion): boolean {
  return isSystemRole(messages[0].role);
}

/** Compiles a version's templates into a function from a query to its messages. */
export function messagesFor(version: ChatVersion): (query: Query) => Message[] {
  const fill = textMessagesFor(version);
  return (query) =>
    query.__attachments
      ? withFiles(fill(query), inputOf(query).attachments.map(contentPart))
      : fill(query);
}

function textMessagesFor(version: ChatVersion): (query: Query) => Message[] {
  const { messages } = version;
  const hasHistory = messages.some(({ history }) => history);
  // The version's system prompt replaces one that was logged with the chat.
  const replayed = hasSystemPrompt(version)
    ? withoutSystemPrompt<Message>
    : (chat: Message[]) => chat;
  const parts = messages.map(({ history, content, ...fields }) => {
    if (history) return (query: Query): Message[] => replayed(historyOf(query, history));
    const template = compileTemplate(content!);
    return (query: Query): Message[] => {
      const message = { ...fields, content: template.fill(query) } as Message;
      if (hasHistory || message.role !== "user") return [message];
      const whole = messages.length === 1 && template.lone &&
        structureOf(valueOf(template.lone, query));
      return replayed(isConversation(whole) ? whole : inConversation(message, template, query));
    };
  });
  return (query) => parts.flatMap((part) => part(query));
}

/** If the question is a list of messages, the filled prompt replaces the last of them. */
function inConversation(message: Message, template: Template, query: Query): Message[] {
  const turns = query[CONVERSATION];
  if (!isConversation(turns)) return [message];
  // The file's own name for the question, such as `input`, still holds the whole list.
  const lists = template.placeholders.filter((name) => {
    const value = valueOf(name, query);
    return isConversation(structureOf(value)) && textOf(message.content).includes(textOf(value));
  });
  if (lists.length === 0 && !findName("question", template.placeholders)) return [message];
  if (template.lone) return turns;
  const last = turns.at(-1)!;
  if (last.role !== "user" || typeof last.content !== "string") {
    throw new InputError(
      `its question is a list of messages that does not end in a user's text. Send the list as ` +
        `it is, with the prompt {question} alone, and put instructions in a system message.`,
    );
  }
  const values = { ...query, ...Object.fromEntries(lists.map((name) => [name, last.content])) };
  return [...turns.slice(0, -1), { ...last, ...message, content: template.fill(values) }];
}

/** Throws unless every prompt and criterion can be read, and names columns that the queries have. */
export function checkTemplates(versions: Version[], settings: Settings, columns: string[]): void {
  const texts = criteriaIn(settings);
  for (const version of versions.filter((version) => version.kind === "chat")) {
    const where = `the prompt of ${version.name}`;
    for (const { history, content } of version.messages) {
      if (!history) texts.push([where, content!]);
      else if (!findName(history, columns)) {
        throw new InputError(
          `${where}: history "${history}" names no column. ${suggestColumn(history, columns)}`,
        );
      }
    }
  }
  for (const [where, text] of texts) {
    checkPlaceholders(located(() => where, () => compileTemplate(text)), columns, where);
  }
}

/** Throws for a fault that would fail a call, and returns warnings for likely mistakes. */
export function checkVersion(
  version: Version,
  { queries, columns, source }: { queries: Query[]; columns: string[]; source: string },
): string[] {
  if (version.kind === "function") return checkBody(version, { queries, columns, source });
  const where = `the prompt of ${version.name}`;
  const used = columnsUsedBy(version).flatMap((name) => findName(name, columns) ?? []);
  const fill = textMessagesFor(version);
  for (const query of queries) {
    for (const { history } of version.messages) if (history) historyOf(query, history, source);
    located(() => `${where}, with query ${query.id} of ${source}`, () => fill(query));
  }
  const paths = used.find((name) => PICTURE_OR_PDF.test(textOf(queries[0][name])));
  return [
    columns.includes("question") && !asksQuestion(used, queries[0]) &&
    `The prompt of ${version.name} leaves out {question}, so the model never sees it.`,
    paths && `${version.name} gets {${paths}} as text. To send the files, use --attach ${paths}.`,
  ].filter((warning) => typeof warning === "string");
}

function checkBody(
  { name, own, settings }: FunctionVersion,
  { queries, columns, source }: { queries: Query[]; columns: string[]; source: string },
): string[] {
  const where = `the body of ${name}`;
  const { templates, fill } = located(() => where, () => compileBody(own));
  for (const template of templates) checkPlaceholders(template, [...columns, "version"], where);
  for (const query of own.body ? queries : []) {
    const given = { ...settings, round: 1, seed: 0 };
    located(() => `${where}, with query ${query.id} of ${source}`, () => fill(query, given));
  }
  return [];
}

/** The question may have another name too, such as `user_input`, or be an object of columns. */
function asksQuestion(used: string[], query: Query): boolean {
  const inputs = structureOf(query.question);
  return used.some((column) =>
    query[column] === query.question ||
    (isRecord(inputs) && findName(column, Object.keys(inputs))) ||
    (CONVERSATION in query && isConversation(structureOf(query[column])))
  );
}

/** Runs `step`, and prefixes `where()` to the message of any `InputError` that it throws. */
function located<T>(where: () => string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where()}: ${error.message}`) : error;
  }
}
