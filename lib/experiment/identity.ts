/**
 * What counts as the same query, version and try. Reuse, the count of tries, labels and the history
 * all use this file. These hashes are stored on disk, so a change to one needs a migration.
 */
import { hashOf } from "../hash.ts";
import type { Query } from "../records.ts";
import { isBlank, textOf } from "../tables/cells.ts";
import { findName } from "../tables/columns.ts";
import { inputOf, NOT_INPUT } from "./input.ts";
import { columnsUsedBy } from "./messages.ts";
import type { FullSettings } from "./settings.ts";
import { identityOf, type Version } from "./versions.ts";

/** A query's filled cells as text, by column. An attached file stands there as its hash. */
export type QueryContent = Record<string, string>;

/** What a query asks, whichever columns a prompt uses. Its id, truth and criteria are left out. */
export function contentOf({ __attachments: files = [], ...cells }: Query): QueryContent {
  const content: QueryContent = {};
  for (const [column, cell] of Object.entries(cells)) {
    if (!NOT_INPUT.includes(column) && !isBlank(cell)) content[column] = textOf(cell);
  }
  for (const [column, own] of Map.groupBy(files, ({ column }) => column)) {
    content[column] = own.map(({ hash }) => hash).join(" ");
  }
  return content;
}

/** Whether `later` still has all the content of `earlier`. A column that was added changes nothing. */
export function isSameQuery(earlier: QueryContent, later: QueryContent): boolean {
  const columns = Object.keys(earlier);
  return columns.length > 0 && columns.every((column) => earlier[column] === later[column]);
}

/**
 * The hash by which tries are counted against a query: its main text, context and files. An edit
 * to a lesser cell, such as a tone or a date, does not make it a query that no try has seen.
 */
export function gistOf(query: Query): string {
  const longest = (): string | undefined =>
    Object.values(inputOf(query).columns).sort((a, b) => b.length - a.length)[0];
  return gist(query, query.question || longest() || "", query.context);
}

/** Every gist that the query may have had before columns were added or the prompts changed. */
export function possibleGistsOf(query: Query): string[] {
  const texts = query.question
    ? [query.question]
    : [...Object.values(query).map(textOf), ...query.__attachments ? [""] : []];
  const contexts = query.context ? [query.context, undefined] : [undefined];
  const gists = texts.flatMap((text) => contexts.map((context) => gist(query, text, context)));
  return [gistOf(query), ...gists];
}

function gist(query: Query, text: string, context?: string): string {
  return hashOf(text, context || null, ...fileHashesOf(query)).slice(0, 12);
}

function fileHashesOf({ __attachments: files = [] }: Query): string[] {
  return files.map(({ hash }) => hash);
}

/** The columns that can bear on an answer. A function may read any. */
export function inputColumns(versions: Version[], columns: string[]): string[] {
  const used = versions.flatMap((version) =>
    version.kind === "chat" ? columnsUsedBy(version) : columns
  );
  const found = ["question", "context", ...used].flatMap((name) => findName(name, columns) ?? []);
  return [...new Set(found)].filter((name) => name !== "id");
}

function hashOfInputs(query: Query, inputs: string[]): string {
  return hashOf(inputs.map((name) => textOf(query[name])));
}

/**
 * Gives queries whose ids come from their content the ids that the same inputs had before. So a
 * column that no prompt uses can be added, changed or dropped, and the answers are kept.
 */
export function carryIdsOver(queries: Query[], earlier: Query[], inputs: string[]): void {
  const [ids, earlierIds] = [queries, earlier].map((some) => new Set(some.map(({ id }) => id)));
  const gone = Map.groupBy(
    earlier.filter(({ id }) => !ids.has(id)).reverse(),
    (query) => hashOfInputs(query, inputs),
  );
  for (const query of queries) {
    if (!earlierIds.has(query.id)) {
      query.id = gone.get(hashOfInputs(query, inputs))?.pop()?.id ?? query.id;
    }
  }
}

/** Maps each query with the same inputs as an earlier one to the id of the first such query. */
export function repeatsAmong(queries: Query[], inputs: string[]): Map<string, string> {
  const [firsts, repeats] = [new Map<string, string>(), new Map<string, string>()];
  for (const query of queries) {
    if (inputs.length === 0 && !query.__attachments) continue;
    const first = firsts.getOrInsert(hashOfInputs(query, inputs) + fileHashesOf(query), query.id);
    if (first !== query.id) repeats.set(query.id, first);
  }
  return repeats;
}

/** A hash of everything that can change a version's answers. Its name is left out. */
export function hashOfVersion(version: Version): string {
  return hashOf(identityOf({ ...version, name: "" }), version.kind !== "chat" && version.settings);
}

/** A hash of an experiment's versions, including their names and their order. */
export function hashOfVersions(versions: Version[]): string {
  return hashOf(versions.map((version) => [version.name, hashOfVersion(version)]));
}

/** A hash of two versions and a design. It does not depend on which version is the baseline. */
export function hashOfComparison(pair: Version[], design: string): string {
  return hashOf(pair.map(hashOfVersion).sort(), design);
}

/** The parts of an experiment that `hashOfDesign` reads. */
export interface TryDesign {
  settings: FullSettings;
  versions: Version[];
  queries: Query[];
  columns: string[];
  rounds: number;
}

/**
 * A hash that tells tries of the same versions apart. `generation` counts the uses of
 * `--fresh`, and `deployment` is the id of a run in which apps were asked anew.
 */
export function hashOfDesign(
  { settings: { seed, design, salt, weights }, versions, queries, columns, rounds }: TryDesign,
  generation: number,
  deployment?: string,
): string {
  const inputs = inputColumns(versions, columns).sort();
  const asked = queries.map((query) =>
    hashOf(query.id, inputs.map((name) => query[name]), ...fileHashesOf(query))
  );
  return hashOf(asked.sort(), rounds, seed, design, salt, weights, generation, deployment ?? false);
}
