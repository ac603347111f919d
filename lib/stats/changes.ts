/** Which queries got better, and which got worse. */
import type { Metric } from "../metrics.ts";
import { decidingColumn, evidenceOf } from "./evidence.ts";
import { directionOf, TOLERANCE } from "./scale.ts";
import type { Setup } from "./setup.ts";
import type { Changes } from "./verdict.ts";

const MOST_NAMED = 3;

/** The changes in the deciding metric, then in each with a known direction. A split has none. */
export function changesOf(setup: Setup, version: string): Changes[] {
  if (setup.design === "split") return [];
  return setup.options.metrics.filter(({ better }, at) => better !== null || at === 0)
    .map((metric) => changesIn(setup, version, metric));
}

function changesIn(setup: Setup, version: string, metric: Metric): Changes {
  const { table, units, baseline, nonAnswers } = setup;
  const meansOf = (column: Float64Array | null) =>
    [baseline, version].map((name) => table.means(name, column));
  const [before, after] = meansOf(decidingColumn(evidenceOf(setup, metric)));
  const [missedBefore, missedAfter] = meansOf(nonAnswers?.all ?? null);
  const gainOn = (query: number) => directionOf(metric) * (after[query] - before[query]);

  const worse: number[] = [];
  let [better, same] = [0, 0];
  for (let query = 0; query < before.length; query++) {
    if (!units.includes(query)) continue;
    const gain = gainOn(query);
    // A gain that comes from not answering does not count.
    const isEarned = !(missedAfter[query] === 1 || missedAfter[query] > missedBefore[query]);
    if (gain < -TOLERANCE) worse.push(query);
    else if (gain > TOLERANCE && isEarned) better++;
    else if (!Number.isNaN(gain)) same++;
  }
  const ids = table.queryIds;
  const worst = worse.sort((a, b) =>
    Math.round((gainOn(a) - gainOn(b)) / TOLERANCE) || (ids[a] < ids[b] ? -1 : 1)
  ).slice(0, MOST_NAMED);
  return {
    metric: metric.name,
    better,
    worse: worse.length,
    same,
    worst: worst.map((query) => ({ id: ids[query], before: before[query], after: after[query] })),
  };
}
