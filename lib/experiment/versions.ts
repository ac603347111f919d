/** The versions under test: a prompt, a list of messages, or the user's own function. */
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import type { Model } from "../models/model.ts";
import { revisionOfFile, type UserCode } from "../models/app/user_code.ts";
import type { Message, Query } from "../records.ts";
import { chooseModel } from "./choose_models.ts";
import { isFile, shownPath } from "./folders.ts";
import { findName, suggestColumn } from "../tables/columns.ts";
import { historyOf } from "./conversation.ts";
import type { FullSettings, VersionSettings } from "./settings.ts";
import { checkPlaceholders, compileTemplate } from "./template.ts";

export interface ChatVersion {
  name: string;
  model: Model;
  /** Templates, as `{ role, content }`, and `{ history: COLUMN }`. */
  messages: NonNullable<VersionSettings["messages"]>;
  temperature: number;
  maxTokens: number;
  params?: Record<string, unknown>;
}

export interface FunctionVersion {
  name: string;
  code: UserCode;
  /** Changes whenever its answers might. */
  revision: string;
  /** Prices the tokens that it reports. */
  model?: Model;
  /** The most that one call costs, in USD, as the user declares it. */
  maxCost?: number;
}

export type Version = ChatVersion | FunctionVersion;

/** What a closure holds cannot be hashed, so its answers are reused only while it lives. */
const revisionsOfClosures = new WeakMap<object, string>();

/** `knownRevision` spares a later stage from needing the function itself. */
export async function resolveVersion(
  name: string,
  own: VersionSettings,
  settings: FullSettings,
  knownRevision?: string,
): Promise<Version> {
  if (own.function) {
    const isPriced = own.model ?? settings.model;
    return {
      name,
      code: own.function,
      revision: knownRevision ?? await revisionOf(`versions.${name}`, own.function, own.revision),
      model: isPriced && !isPriced.startsWith("local:")
        ? await chooseModel(own, settings)
        : undefined,
      maxCost: own.maxCost,
    };
  }
  const model = await chooseModel(own, settings);
  // A limit or a temperature among the params is the version's own, so that budgets see it.
  const { max_tokens, max_completion_tokens, temperature, ...params } = {
    ...model.params,
    ...settings.params,
    ...own.params,
  } as Record<string, number | undefined>;
  return {
    name,
    model,
    messages: own.messages ?? [{ role: "user", content: own.prompt }],
    temperature: own.temperature ?? temperature ?? settings.temperature,
    maxTokens: own.maxTokens ?? max_completion_tokens ?? max_tokens ?? settings.maxTokens,
    params: Object.keys(params).length > 0 ? params : undefined,
  };
}

/** A hash that changes whenever the code may have. */
export async function revisionOf(
  where: string,
  code: UserCode,
  declared?: string,
): Promise<string> {
  if (typeof code !== "string") {
    return hashOf(
      String(code),
      declared ?? revisionsOfClosures.getOrInsert(code, crypto.randomUUID()),
    );
  }
  if (!await isFile(code)) {
    throw new InputError(`${where}: there is no file ${shownPath(code)}.`);
  }
  return hashOf(await revisionOfFile(code), declared);
}

/** All that decides a version's answers. */
export function identityOf(version: Version): unknown {
  if ("code" in version) return [version.name, version.revision];
  return { ...version, model: version.model.identity };
}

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
