import type { Experiment } from "../../experiment/experiment.ts";
import { numberOf } from "../../hash.ts";
import type { Query } from "../../records.ts";

/**
 * The queries in their seeded order, as units: a group, or a query that has none. The order comes
 * from a hash of each id, so adding queries or moving rows leaves the others' order as it was.
 * Units with a `must_pass` query come first, so that no budget or early stop leaves them unasked.
 */
export function shuffledUnits(queries: Query[], seed: number): Query[][] {
  const units = Map.groupBy(queries, ({ group, id }) => group ? `group ${group}` : `query ${id}`);
  return [...units]
    .map(([name, unit]) => ({
      isMarked: unit.some((query) => query.must_pass),
      rank: numberOf(seed, name),
      unit,
    }))
    .sort((a, b) => Number(b.isMarked) - Number(a.isMarked) || a.rank - b.rank)
    .map(({ unit }) => unit);
}

/** The first `count` queries of the seeded order, in the order of their file. */
export function finishedQueries({ queries, settings }: Experiment, count: number): Query[] {
  if (count >= queries.length) return queries;
  const finished = new Set(shuffledUnits(queries, settings.seed).flat().slice(0, count));
  return queries.filter((query) => finished.has(query));
}
