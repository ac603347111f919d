/** Finds the identical queries in imported results, which have no `same_as`. */
import { inputsIn } from "../../experiment/imported_run.ts";
import { hashOf } from "../../hash.ts";
import type { Row } from "../../records.ts";
import type { Table } from "../../stats/table.ts";

export class Repeats {
  #firstVersions: string[] = [];
  /** By query: a hash of its inputs. */
  #inputs = new Map<number, string>();
  #hasMoreThanQuestion = false;

  constructor(private readonly metrics: string[]) {}

  /**
   * Counts only queries that several versions answered, as those come from a test set. In a live
   * log, the same question from two users is two independent samples.
   */
  add(query: number, row: Row): void {
    if ((this.#firstVersions[query] ??= row.version) === row.version) return;
    if (this.#inputs.has(query)) return;
    const inputs = Object.entries(inputsIn(row))
      .filter(([column]) => column !== "query_id" && !this.metrics.includes(column));
    this.#hasMoreThanQuestion ||= Boolean(row.context || row.ground_truth);
    this.#inputs.set(query, hashOf(inputs.sort(([a], [b]) => a < b ? -1 : 1)));
  }

  mark({ queries }: Table): void {
    const alike = Map.groupBy(this.#inputs.keys(), (query) => this.#inputs.get(query));
    // Not repeats: one instruction, such as "Summarise this", whose inputs the file leaves out.
    if (alike.size === 1 && !this.#hasMoreThanQuestion) return;
    for (const [first, ...copies] of alike.values()) {
      for (const copy of copies) queries.markRepeat(copy, queries.ids[first]);
    }
  }
}
