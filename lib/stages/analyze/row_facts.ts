/** Collects what rows say beside their scores: models, errors and times. */
import type { Row } from "../../records.ts";
import type { VersionFacts } from "../../report/facts.ts";
import { listed } from "../../text/format.ts";

/** Caps the causes counted, since each may hold an id or a time and so be unique. */
const MOST_DISTINCT = 100;

type Counts = Map<string, number>;

export class RowFacts {
  /** By version: how many answers each model gave. */
  readonly models: Map<string, Counts> = new Map();
  /** How often each cause occurred, by kind of fault: "failed" or "got no <metric>". */
  readonly faults: Map<string, Counts> = new Map();
  /** Versions with an answer at no known temperature. */
  readonly ownTemperature: Set<string> = new Set();
  #times = new Map<string, { firstAnsweredAt: string; lastAnsweredAt: string }>();

  add(row: Row, metrics: string[]): void {
    const { version, model, error, answered_at: at } = row;
    if (error) return count(this.faults, "failed", error);
    if (model) count(this.models, version, model);
    if (at) {
      const times = this.#times.getOrInsert(version, { firstAnsweredAt: at, lastAnsweredAt: at });
      if (at < times.firstAnsweredAt) times.firstAnsweredAt = at;
      if (at > times.lastAnsweredAt) times.lastAnsweredAt = at;
    }
    if (row.temperature === null) this.ownTemperature.add(version);
    for (const metric of metrics) {
      const reason = row[metric] === null && row[`${metric}_reason`];
      if (typeof reason !== "string" || row[`${metric}_applies`] === 0) continue;
      count(this.faults, `got no ${metric}`, reason);
    }
  }

  ofVersion(name: string): VersionFacts {
    const models = this.models.get(name);
    return { name, ...models && { model: listed([...models.keys()]) }, ...this.#times.get(name) };
  }
}

function count(all: Map<string, Counts>, key: string, text: string): void {
  const counts = all.getOrInsertComputed(key, () => new Map());
  // Drop the quoted part of a cause: it differs from row to row, and the row still has it.
  const [kind] = text.split(': "', 1);
  const name = counts.has(kind) || counts.size < MOST_DISTINCT ? kind : "various others";
  counts.set(name, (counts.get(name) ?? 0) + 1);
}
