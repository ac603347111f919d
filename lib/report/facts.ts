/** What a report says of a run beyond its statistics. Of imported results, little is known. */
import type { QueryRows } from "../records.ts";
import type { Table } from "../stats/table.ts";
import type { Verdict } from "../stats/verdict.ts";
import { merit } from "./metric_format.ts";

export interface VersionFacts {
  name: string;
  /** Every model that answered for it, as one phrase. */
  model?: string | null;
  /** The template as text; `null` for a function. */
  prompt?: string | null;
  temperature?: number | null;
  /** ISO 8601, UTC. */
  firstAnsweredAt?: string | null;
  lastAnsweredAt?: string | null;
}

export interface RunFacts {
  name: string;
  versions?: VersionFacts[];
  /** How answers were scored, as a phrase ("the lexical judge"), and the judge's model. */
  judge?: { description: string; model: string | null } | null;
  /** The command that checks the judge against labels. */
  labelCommand?: string;
  /** Sentences that belong next to the verdict. */
  notes?: string[];
  /** The YAML that repeats the run. */
  settings?: string | null;
  /** The queries whose answers the page shows: those of `tellingQueries`. */
  examples?: QueryRows[];
  totalQueries?: number;
}

/** What one page holds and stays quick. */
const MAX_ANSWERS = 10_000;
const MAX_ANSWER_CHARS = 32_000_000;

/** The indexes of the `count` smallest keys, smallest first. NaN is never among them. */
function smallest(keys: Float64Array, count: number): number[] {
  const cutoff = keys.toSorted()[Math.min(count, keys.length) - 1];
  const [below, equal]: number[][] = [[], []];
  keys.forEach((key, at) => {
    if (key === cutoff && equal.length < count) equal.push(at);
    else if (key < cutoff || (Number.isNaN(cutoff) && !Number.isNaN(key))) below.push(at);
  });
  return [...below.sort((a, b) => keys[a] - keys[b]), ...equal];
}

/** For each query: its largest loss, its largest gain (negated) and its worst score. */
function rankings(table: Table, verdict: Verdict): Float64Array[] {
  const merits = (name: string) =>
    table.queryMeans(name, verdict.metric).map((mean) => merit(verdict, mean));
  const baseline = merits(verdict.baseline);
  const [loss, gain, worst] = [baseline.map(() => NaN), baseline.map(() => NaN), baseline.slice()];
  for (const { version } of verdict.comparisons) {
    merits(version).forEach((value, query) => {
      const change = value - baseline[query];
      // Negated comparisons also hold against NaN, which stands for "none yet".
      if (change < 0 && !(change >= loss[query])) loss[query] = change;
      if (change > 0 && !(-change >= gain[query])) gain[query] = -change;
      if (!Number.isNaN(value) && !(value >= worst[query])) worst[query] = value;
    });
  }
  return [loss, gain, worst];
}

/** The ids of the queries to show: all, or of a very large run the most telling ones. */
export function tellingQueries(table: Table, verdict: Verdict): Set<string> {
  const lengths = verdict.order.flatMap((name) =>
    verdict.versions[name].columns.output_chars?.mean ?? []
  );
  const room = Math.min(MAX_ANSWERS, MAX_ANSWER_CHARS / Math.max(1, ...lengths));
  if (table.size <= room) return new Set(table.queryIds);
  // A large log of scores alone has nothing to read.
  if (lengths.length === 0) return new Set();

  const rowCounts = new Uint32Array(table.queryIds.length);
  for (const query of table.queryOfRow) rowCounts[query]++;
  const chosen = new Set<string>();
  let answers = 0;
  // Regressions may fill half the page, gains a further quarter, and the worst scores the rest.
  const shares = [0.5, 0.75, 1];
  rankings(table, verdict).forEach((keys, at) => {
    for (const query of smallest(keys, MAX_ANSWERS)) {
      const id = table.queryIds[query];
      if (chosen.has(id) || answers + rowCounts[query] > room * shares[at]) continue;
      chosen.add(id);
      answers += rowCounts[query];
    }
  });
  return chosen;
}
