/** Works out which columns the versions send to a model, and marks them as each query's input. */
import { dirname } from "node:path";
import { InputError } from "../errors.ts";
import type { Query } from "../records.ts";
import { isBlank, quote } from "../tables/cells.ts";
import { findName } from "../tables/columns.ts";
import { withAttachments } from "./attachments.ts";
import { CONVERSATION, isSystemRole } from "./conversation.ts";
import { criteriaColumns } from "./criteria.ts";
import { likelyInputColumns, withInputScope } from "./input.ts";
import { chatColumnsOf, columnsUsedBy, hasSystemPrompt } from "./messages.ts";
import { seriesFile } from "./series.ts";
import type { Settings } from "./settings.ts";
import { compileTemplate } from "./template.ts";
import type { ChatVersion, Version } from "./versions.ts";

export interface Asked {
  settings: Settings;
  out: string;
  versions: Version[];
  queries: Query[];
  columns: string[];
  /** The query file's name in error messages. */
  source: string;
}

/** The folder of the copies of attached files. */
export function attachmentsFolder(out: string): string {
  return seriesFile(out, "attachments");
}

/** `readsFiles` is false for a stage that calls no version: it keeps the stored attachments. */
export function joinInputs(asked: Asked, readsFiles: boolean): Pick<Asked, "versions" | "queries"> {
  const { settings, columns, source } = asked;
  const versions = asked.versions.map((version) =>
    version.kind === "chat" && version.messages.every(({ role }) => isSystemRole(role))
      ? withUserMessage(version, asked)
      : version
  );
  const chats = versions.filter((version) => version.kind === "chat");
  const used = columnsNamed(chats.flatMap(columnsUsedBy), columns);
  const attached = columnsNamed(settings.attach ?? [], used)[0];
  if (attached) {
    throw new InputError(
      `A prompt uses {${attached}}, which would send a path as text. Take it out: the files of ` +
        "attach follow the user's message.",
    );
  }

  const files = {
    source: settings.queriesFile ? dirname(settings.queriesFile) : Deno.cwd(),
    copies: attachmentsFolder(asked.out),
  };
  const queries =
    readsFiles && (settings.attach || asked.queries.some((each) => each.__attachments))
      ? withAttachments(asked, settings.attach ?? [], { folder: files.source, source })
      : asked.queries;
  const appColumns = chats.length < versions.length ? candidateColumns(asked) : [];
  const scope = {
    columns: columns.filter((name) => used.includes(name) || appColumns.includes(name)),
    chats: appColumns.length > 0 ? undefined : columnsNamed(chats.flatMap(chatColumnsOf), columns),
    replacesSystemPrompt: chats.some(hasSystemPrompt),
    files,
  };
  return { versions, queries: queries.map((query) => withInputScope(query, scope)) };
}

function columnsNamed(names: string[], columns: string[]): string[] {
  return names.flatMap((name) => findName(name, columns) ?? []);
}

/** The columns that may be input, as far as their names and the settings tell. */
function candidateColumns({ queries, columns, settings }: Asked): string[] {
  const likely = new Set(
    queries.values().flatMap((query) =>
      likelyInputColumns(query).filter((name) => !isBlank(query[name]))
    ),
  );
  const others = columnsNamed([...settings.attach ?? [], ...criteriaColumns(settings)], columns)
    .filter((name) => name !== "question" && name !== "context");
  return columns.filter((name) => likely.has(name) && !others.includes(name));
}

/** Gives a lone system prompt a user message: the question or chat, else the one input left. */
function withUserMessage(version: ChatVersion, asked: Asked): ChatVersion {
  const { columns, source, settings } = asked;
  const usedBy = (each: Version): string[] =>
    each.kind === "chat" ? columnsNamed(columnsUsedBy(each), columns) : [];
  const candidates = candidateColumns(asked);
  const unused = candidates.filter((name) => !usedBy(version).includes(name));
  const unusedByAll = unused.filter((name) => !asked.versions.flatMap(usedBy).includes(name));
  const choices = candidates.includes("question") || candidates.includes(CONVERSATION)
    ? ["question"].filter((name) => !usedBy(version).includes(name))
    : unused.length > 1 && unusedByAll.length > 0
    ? unusedByAll
    : unused;

  if (choices.length === 0 && (settings.attach || usedBy(version).length > 0)) return version;
  const content = `{${choices[0]}}`;
  if (choices.length === 1 && compileTemplate(content).lone) {
    return { ...version, messages: [...version.messages, { role: "user", content }] };
  }
  const named = choices.length > 0 ? choices : columns;
  throw new InputError(
    `${version.name} has a system prompt alone, and ${source} has no question or messages. ` +
      `Say which of ${named.map(quote).join(", ")} the user sends, with --columns question=NAME. ` +
      `For several, give each version a prompt such as "{subject} {body}".`,
  );
}
