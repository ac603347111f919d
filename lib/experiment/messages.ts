/** From a version's templates and a query to the messages that are sent. */
import { InputError } from "../errors.ts";
import type { Message, Query } from "../records.ts";
import { isRecord, textOf } from "../tables/cells.ts";
import { findName, suggestColumn } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";
import { CONVERSATION, historyOf, isConversation } from "./conversation.ts";
import { valueOf } from "./placeholder.ts";
import { compileBody } from "./service_settings.ts";
import { checkPlaceholders, compileTemplate, type Template } from "./template.ts";
import type { ChatVersion, FunctionVersion, Version } from "./versions.ts";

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
  return messages.flatMap(({ history, content }) =>
    history ?? [...compileTemplate(content!).placeholders, CONVERSATION]
  );
}

/** Compiles a version's templates into a function from a query to its messages. */
export function messagesFor({ messages }: ChatVersion): (query: Query) => Message[] {
  const hasHistory = messages.some(({ history }) => history);
  const parts = messages.map(({ history, content, ...fields }) => {
    if (history) return (query: Query): Message[] => historyOf(query, history);
    const template = compileTemplate(content!);
    const lone = messages.length === 1 && template.lone;
    return (query: Query): Message[] => {
      const message = { ...fields, content: template.fill(query) } as Message;
      if (hasHistory || message.role !== "user") return [message];
      const whole = lone && structureOf(valueOf(lone, query));
      return isConversation(whole) ? whole : inConversation(message, template, query);
    };
  });
  return (query) => parts.flatMap((part) => part(query));
}

/** Where the question is a list of messages, the prompt that asks it takes the last one's place. */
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

/** Throws for what would fail at a call, and returns warnings of what is only odd. */
export function checkVersion(
  version: Version,
  { queries, columns, source }: { queries: Query[]; columns: string[]; source: string },
): string[] {
  if (version.kind === "function") return checkBody(version, { queries, columns, source });
  const where = `the prompt of ${version.name}`;
  const used: string[] = [];
  for (const { history, content } of version.messages) {
    if (history && !findName(history, columns)) {
      throw new InputError(
        `${where}: history "${history}" names no column. ${suggestColumn(history, columns)}`,
      );
    }
    if (history) continue;
    const template = located(() => where, () => compileTemplate(content!));
    checkPlaceholders(template, columns, where);
    used.push(...template.placeholders.flatMap((name) => findName(name, columns) ?? []));
  }
  const fill = messagesFor(version);
  for (const query of queries) {
    for (const { history } of version.messages) if (history) historyOf(query, history, source);
    located(() => `${where}, with query ${query.id} of ${source}`, () => fill(query));
  }
  return !columns.includes("question") || asksQuestion(used, queries[0]) ? [] : [
    `The prompt of ${version.name} leaves out {question}, so the model never sees it.`,
  ];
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

/** Says where the fault is, of a step that knows only its cause. */
function located<T>(where: () => string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where()}: ${error.message}`) : error;
  }
}
