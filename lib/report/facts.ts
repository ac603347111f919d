/** What a report says of a run beyond its statistics. Of imported results, little is known. */
import { type Metric, SOURCES } from "../metrics.ts";
import type { QueryRows } from "../records.ts";
import type { Table } from "../stats/table.ts";
import type { Verdict } from "../stats/verdict.ts";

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
  /** Sentences that quote why calls and scorers failed. What CI posts leaves them out. */
  errors?: string[];
  /** Whether `--match offline` kept the judge away. */
  offline?: boolean;
  /** The YAML that repeats the run. */
  settings?: string | null;
  /** The queries whose answers the page shows: those of `tellingQueries`. */
  examples?: QueryRows[];
  totalQueries?: number;
}

/** What one page holds and stays quick. */
const MAX_ANSWERS = 10_000;
const MAX_ANSWER_CHARS = 32_000_000;
const MAX_PARTS = 10;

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

/** For each query, on one metric: its largest loss, its largest gain (negated) and its worst score. */
function rankings(table: Table, verdict: Verdict, { name, better }: Metric): Float64Array[] {
  const merits = (version: string) =>
    table.queryMeans(version, name).map((mean) => better === "lower" ? -mean : mean);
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

/** The indexes of the queries that have a row which `isMarked` in one of the columns. */
function markedQueries(table: Table, columns: string[], isMarked: (value: number) => boolean) {
  const { queryOfRow } = table;
  const marked = new Set<number>();
  for (const name of columns) {
    table.column(name)?.forEach((value, row) => isMarked(value) && marked.add(queryOfRow[row]));
  }
  return [...marked];
}

/** Those on which a call failed, then a scorer. A log's blank score may just not have been sampled. */
export function failedQueries(table: Table, { metrics }: Verdict): number[] {
  const scored = metrics.filter(({ method }) => ["judge", "rule"].includes(SOURCES[method]));
  return [
    ...new Set([
      ...markedQueries(table, ["is failed"], (value) => value === 1),
      ...markedQueries(table, scored.map(({ name }) => name), Number.isNaN),
    ]),
  ];
}

/** The queries that changed in each category or class that holds a version back. It may be small. */
function harmedParts(table: Table, { checks }: Verdict): number[][] {
  const { queryOfRow } = table;
  const harmed = checks.filter(({ kind, status }) =>
    status !== "held" && (kind === "category" || kind === "class")
  );
  return harmed.slice(0, MAX_PARTS).map(({ kind, part, metric, version, against }) => {
    const rows = new Map(table[kind === "class" ? "expected" : "categories"].groups()).get(part!)!;
    const [own, other] = [version, against].map((name) => table.queryMeans(name, metric));
    return rows.map((row) => queryOfRow[row]).filter((query) => own[query] !== other[query]);
  });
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
  /** Takes from each list in turn, so that no list crowds out another. */
  function take(lists: number[][], allowance: number): number {
    for (let at = 0; allowance > 0 && lists.some((list) => at < list.length); at++) {
      for (const query of lists.flatMap((list) => list[at] ?? [])) {
        const id = table.queryIds[query];
        if (chosen.has(id) || rowCounts[query] > allowance) continue;
        chosen.add(id);
        allowance -= rowCounts[query];
      }
    }
    return allowance;
  }
  const ranked = verdict.metrics.filter(({ better }, at) => better || at === 0)
    .map((metric) => rankings(table, verdict, metric).map((keys) => smallest(keys, MAX_ANSWERS)));
  const [losses, gains, worst] = [0, 1, 2].map((kind) => ranked.map((lists) => lists[kind]));
  const unanswered = [
    "is cut_off",
    "is cut_by_default",
    "is empty",
    "abstained",
    "evaded",
    "copied",
  ]
    .map((mark) => markedQueries(table, [mark], (value) => value === 1));
  const blank = markedQueries(table, [verdict.metric], Number.isNaN);

  const marked = markedQueries(table, ["must_pass"], (value) => value === 1);

  // Failures have a room of their own. In the other, each kind gets a share and what is left over.
  take([failedQueries(table, verdict)], room);
  let left = take([...losses, marked, ...harmedParts(table, verdict)], 0.5 * room);
  left = take([...unanswered, blank], left / 2 + 0.1 * room) + left / 2;
  left = take(gains, left + 0.2 * room);
  take(worst, left + 0.2 * room);
  return chosen;
}
