/** A table's queries, and the independent units that they form. */
import { Column, Names } from "./columns.ts";

export interface Grouping {
  ofQuery: Uint32Array;
  count: number;
}

export class Queries {
  /** The id of each query. An id that is asked in two groups is two queries. */
  readonly ids: string[] = [];
  #keys = new Names();
  #groups = new Names();
  /** Each query's group, numbered from 1; 0 means no group. */
  #groupOfQuery = new Column(Uint32Array);
  /** Maps a query that repeats another to the original's id. */
  #originals = new Map<number, string>();

  get hasGroups(): boolean {
    return this.#groups.list.length > 0;
  }

  /** Adds the query if it is new. */
  indexOf(id: string, groupName?: string): number {
    const group = groupName === undefined ? 0 : this.#groups.indexOf(groupName) + 1;
    const known = this.ids.length;
    let query = this.#keys.indexOf(id);
    if (query < known && this.#groupOfQuery.get(query) !== group) {
      query = this.#keys.indexOf(`${id}\0${group}`);
    }
    if (query < known) return query;
    this.ids.push(id);
    if (group !== 0) this.#groupOfQuery.set(query, group);
    return query;
  }

  markRepeat(query: number, originalId: string): void {
    this.#originals.set(query, originalId);
  }

  /** Each query's unit: its group, else the query that it repeats. `null` when each is its own. */
  units(): Grouping | null {
    if (!this.hasGroups && this.#originals.size === 0) return null;
    const groups = this.#groupOfQuery.first(this.ids.length);
    const unitOfId = new Map<string, number>();
    if (this.#originals.size > 0) {
      groups.forEach((group, query) => group && unitOfId.set(this.ids[query], group - 1));
    }
    let count = this.#groups.list.length;
    const ofQuery = groups.map((group, query) =>
      group !== 0
        ? group - 1
        : unitOfId.getOrInsertComputed(this.#originals.get(query) ?? this.ids[query], () => count++)
    );
    return { ofQuery, count };
  }
}
