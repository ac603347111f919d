/** Facts about a run that a report shows beside the statistics. Imported results have few. */
import { SOURCES } from "../metrics.ts";
import type { QueryRows } from "../records.ts";
import { indexesWhere, present } from "../stats/descriptive.ts";
import { directionOf } from "../stats/scale.ts";
import type { Table } from "../stats/table.ts";
import type { Verdict } from "../stats/verdict.ts";

export interface VersionFacts {
  name: string;
  /** Every model that answered for this version, as one phrase. */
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
  /** Sentences that quote the errors of calls and scorers. Summaries for CI leave them out. */
  errors?: string[];
  /** Whether `--match offline` turned the judge off. */
  offline?: boolean;
  /** The YAML that repeats the run. */
  settings?: string | null;
  /** The queries whose answers the page shows, as chosen by `tellingQueries`. */
  examples?: QueryRows[];
  totalQueries?: number;
}

/** The most answers that a page can hold and still respond quickly. */
const MAX_ANSWERS = 10_000;
const MAX_ANSWER_CHARS = 32_000_000;
const MAX_PARTS = 10;

/** The columns that mark a query as worth reading, whatever its scores. */
const MARKS = "must_pass,is cut_off,is cut_by_default,is empty,abstained,evaded,copied".split(",");

const isSet = (mark: number) => mark === 1;

/** The queries whose call failed, then those whose scorer did. A log's blanks are no failures. */
export function failedQueries(table: Table, { metrics }: Verdict): number[] {
  const unscored = metrics.filter(({ method }) => ["judge", "rule"].includes(SOURCES[method]))
    .flatMap(({ name }) => table.queriesWhere(name, Number.isNaN));
  return [...new Set([...table.queriesWhere("is failed", isSet), ...unscored])];
}

/** The indexes of as many of the lowest keys as a page could hold, the lowest first. */
function lowest(keys: Float64Array, below = Infinity): number[] {
  const cutoff = present(keys).sort()[MAX_ANSWERS] ?? Infinity;
  return indexesWhere(keys, (key) => key <= cutoff && key < below)
    .sort((a, b) => keys[a] - keys[b]);
}

/** For each metric and challenger: the largest losses, the largest gains and the worst scores. */
function extremes(table: Table, { metrics, baseline, comparisons }: Verdict): number[][] {
  return metrics.filter(({ better }, at) => better || at === 0).flatMap((metric) => {
    const [before, ...challengers] = [baseline, ...comparisons.map(({ version }) => version)]
      .map((name) => table.means(name, table.column(metric.name)))
      .map((means) => means.map((mean) => directionOf(metric) * mean));
    return challengers.flatMap((after) => {
      const gains = after.map((value, query) => value - before[query]);
      return [lowest(gains, 0), lowest(gains.map((gain) => -gain), 0), lowest(after)];
    }).concat([lowest(before)]);
  });
}

/** The changed queries of each category or class that fails its check, however small it is. */
function harmedParts(table: Table, { checks }: Verdict): number[][] {
  const { queryOfRow } = table;
  const harmed = checks.filter(({ kind, status }) =>
    status !== "held" && (kind === "category" || kind === "class")
  );
  return harmed.slice(0, MAX_PARTS).map(({ kind, part, metric, version, against }) => {
    const rows = new Map(table[kind === "class" ? "expected" : "categories"].groups()).get(part!)!;
    const [own, other] = [version, against].map((name) => table.means(name, table.column(metric)));
    return rows.map((row) => queryOfRow[row]).filter((query) => own[query] !== other[query]);
  });
}

/** The ids of the queries to show: all of them or, in a very large run, the most informative. */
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
  /** Fills the room from each list in turn, so that no list crowds out another. */
  function take(lists: number[][]): void {
    for (let at = 0, left = room; left > 0 && lists.some((list) => at < list.length); at++) {
      for (const query of lists.flatMap((list) => list[at] ?? [])) {
        const id = table.queryIds[query];
        if (chosen.has(id) || rowCounts[query] > left) continue;
        chosen.add(id);
        left -= rowCounts[query];
      }
    }
  }
  // Failures get a separate quota.
  take([failedQueries(table, verdict)]);
  take([
    ...extremes(table, verdict),
    ...harmedParts(table, verdict),
    ...MARKS.map((mark) => table.queriesWhere(mark, isSet)),
    table.queriesWhere(verdict.metric, Number.isNaN),
  ]);
  return chosen;
}
