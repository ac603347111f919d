/** Which queries are the same: those that the versions cannot tell apart. */
import { hashOf } from "../hash.ts";
import type { Query } from "../records.ts";
import { textOf } from "../tables/cells.ts";
import { findName } from "../tables/columns.ts";
import { columnsUsedBy } from "./messages.ts";
import type { Version } from "./versions.ts";

/** The columns that can bear on an answer. A function may read any. */
export function inputColumns(versions: Version[], columns: string[]): string[] {
  const used = versions.flatMap((version) =>
    version.kind === "chat" ? columnsUsedBy(version) : columns
  );
  const found = ["question", "context", ...used].flatMap((name) => findName(name, columns) ?? []);
  return [...new Set(found)].filter((name) => name !== "id");
}

function inputsOf(query: Query, inputs: string[]): string {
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
    (query) => inputsOf(query, inputs),
  );
  for (const query of queries) {
    if (!earlierIds.has(query.id)) {
      query.id = gone.get(inputsOf(query, inputs))?.pop()?.id ?? query.id;
    }
  }
}

/** For each query that repeats an earlier one's inputs, the id of the first. */
export function repeatsAmong(queries: Query[], inputs: string[]): Map<string, string> {
  const [firsts, repeats] = [new Map<string, string>(), new Map<string, string>()];
  for (const query of inputs.length > 0 ? queries : []) {
    const first = firsts.getOrInsert(inputsOf(query, inputs), query.id);
    if (first !== query.id) repeats.set(query.id, first);
  }
  return repeats;
}
