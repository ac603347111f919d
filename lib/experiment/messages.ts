/** From a version's templates and a query to the messages that are sent. */
import { InputError } from "../errors.ts";
import type { Message, Query } from "../records.ts";
import { findName, suggestColumn } from "../tables/columns.ts";
import { historyOf } from "./conversation.ts";
import { checkPlaceholders, compileTemplate } from "./template.ts";
import type { ChatVersion, Version } from "./versions.ts";

/** A version's template as one text; `null` for a function. */
export function promptText(version: Version): string | null {
  if ("code" in version) return null;
  const [first, ...rest] = version.messages;
  if (rest.length === 0 && first.role === "user") return first.content!;
  return version.messages
    .map(({ role, content, history }) =>
      history ? `[history: ${history}]` : `[${role}]\n${content}`
    )
    .join("\n\n");
}

/** Compiles a version's templates into a function from a query to its messages. */
export function messagesFor({ messages }: ChatVersion): (query: Query) => Message[] {
  const parts = messages.map(({ history, content, ...fields }) => {
    if (history) return (query: Query): Message[] => historyOf(query, history);
    const template = compileTemplate(content!);
    return (query: Query): Message[] => [{ ...fields, content: template.fill(query) } as Message];
  });
  return (query) => parts.flatMap((part) => part(query));
}

/** Throws for what would fail at a call, and returns warnings of what is only odd. */
export function checkVersion(
  version: Version,
  { queries, columns, source }: { queries: Query[]; columns: string[]; source: string },
): string[] {
  if ("code" in version) return [];
  const where = `the prompt of ${version.name}`;
  const used: string[] = [];
  for (const { history, content } of version.messages) {
    if (history) {
      if (!findName(history, columns)) {
        throw new InputError(
          `${where}: history "${history}" names no column. ${suggestColumn(history, columns)}`,
        );
      }
      for (const query of queries) historyOf(query, history, source);
    } else {
      const template = compileTemplate(content!);
      checkPlaceholders(template, columns, where);
      used.push(...template.placeholders.map((name) => findName(name, columns)!));
    }
  }
  // A column may be known under two names, such as `question` and `user_input`.
  const asksQuestion = used.some((column) => queries[0][column] === queries[0].question);
  return asksQuestion || !columns.includes("question") ? [] : [
    `The prompt of ${version.name} leaves out {question}, so the model never sees it.`,
  ];
}
