/** The descriptive part of a verdict. */
import { moments, orNull, quantile, total } from "./descriptive.ts";
import { chiSquareP } from "./distributions.ts";
import { roundNoise } from "./noise_floor.ts";
import type { Trial } from "./outcome.ts";
import { occupied } from "./sample_ratio.ts";
import type { Setup } from "./setup.ts";
import { INAPPLICABLE } from "./table.ts";
import type { CategoryResult, Summary, VersionSummary } from "./verdict.ts";

export function summarise(trial: Trial, version: string): VersionSummary {
  const { table, units, scores, design } = trial;
  const columns = new Map<string, Summary>();
  const totals = new Map<string, number>();
  for (const name of table.columnNames) {
    const values = table.values(version, name);
    const { n, mean, variance } = moments(values);
    if (n === 0) continue;
    if (name.endsWith("cost")) totals.set(name, total(values));
    columns.set(name, { n, mean, median: quantile(values, 0.5), sd: orNull(Math.sqrt(variance)) });
  }
  const tally = table.tally(version, scores);
  const [answers, unscored] = [total(tally.rows), total(tally.missing)];
  const perAnswer = columns.get("uncached_cost") ?? columns.get("cost");
  return {
    answers,
    unscored,
    notApplicable: answers - unscored - total(tally.scored),
    absent: design === "paired" ? table.queryIds.length - occupied(tally) : 0,
    failed: table.values(version, "failed").length,
    cutOff: table.values(version, "cut_off").length,
    rounds: new Set(table.values(version, "round")).size ||
      // Unnumbered repeats of a query are rounds when paired; in a split's log they are traffic.
      (design === "paired" ? tally.rows.reduce((a, b) => Math.max(a, b), 0) : Math.min(answers, 1)),
    mean: orNull(moments(units.means(version, scores)).mean),
    cost: totals.get("cost") ?? null,
    costPer1000: perAnswer ? perAnswer.mean * 1000 : null,
    judgeCost: totals.get("judge_cost") ?? null,
    alwaysRefuses: trial.refusers.includes(version),
    columns: Object.fromEntries(columns),
    noise: roundNoise(table, version, scores),
  };
}

export function cutOffRatesDiffer(versions: VersionSummary[]): boolean {
  const arms = versions.map(({ answers, failed, cutOff }) => ({ n: answers - failed, cutOff }))
    .filter(({ n }) => n > 0);
  if (arms.length < 2) return false;
  const rates = arms.map(({ n, cutOff }) => cutOff / n);
  const overall = total(arms.map(({ cutOff }) => cutOff)) / total(arms.map(({ n }) => n));
  const p = chiSquareP(
    arms.flatMap(({ n, cutOff }) => [cutOff, n - cutOff]),
    arms.flatMap(({ n }) => [n * overall, n * (1 - overall)]),
    arms.length - 1,
  );
  return p < 0.05 || Math.max(...rates) - Math.min(...rates) > 0.05;
}

export function categoriesOf({ table, scores, order }: Setup): CategoryResult[] {
  const names = table.categories.list;
  if (names.length === 0) return [];
  const { categoryOfRow, versionOfRow, queryOfRow } = table;
  const versionCount = table.versions.list.length;
  const sums = new Float64Array(names.length * versionCount);
  const counts = new Uint32Array(sums.length);
  const queries = new Uint32Array(names.length);
  const counted = new Uint8Array(table.queryIds.length);
  for (let row = 0; row < table.size; row++) {
    const category = categoryOfRow[row] - 1;
    if (category < 0) continue;
    if (!counted[queryOfRow[row]]) queries[category]++;
    counted[queryOfRow[row]] = 1;
    if (!(scores[row] < INAPPLICABLE)) continue;
    const cell = category * versionCount + versionOfRow[row];
    sums[cell] += scores[row];
    counts[cell]++;
  }
  const meanOf = (category: number, version: string) => {
    const index = table.versions.list.indexOf(version);
    const cell = category * versionCount + index;
    return index < 0 ? null : orNull(sums[cell] / counts[cell]);
  };
  return names.map((category, index) => ({
    category,
    queries: queries[index],
    means: Object.fromEntries(order.map((version) => [version, meanOf(index, version)])),
  })).sort((a, b) => a.category < b.category ? -1 : 1);
}
