/** The descriptive part of a verdict. */
import { moments, orNull, quantile, total } from "./descriptive.ts";
import { roundNoise } from "./noise_floor.ts";
import { occupied } from "./sample_ratio.ts";
import type { Setup } from "./setup.ts";
import { INAPPLICABLE, type Table } from "./table.ts";
import type { CategoryResult, ClassResult, Summary, VersionSummary } from "./verdict.ts";

export function summarise(setup: Setup, version: string): VersionSummary {
  const { table, units, scores, design, options } = setup;
  const count = (shortfall: string) => table.values(version, `is ${shortfall}`).length;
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
    failed: count("failed"),
    cutOff: count("cut_off") + count("cut_by_default"),
    rounds: new Set(table.values(version, "round")).size ||
      // Unnumbered repeats of a query are rounds when paired; in a split's log they are traffic.
      (design === "paired" ? tally.rows.reduce((a, b) => Math.max(a, b), 0) : Math.min(answers, 1)),
    mean: orNull(moments(units.means(version, scores)).mean),
    cost: totals.get("cost") ?? null,
    costPer1000: perAnswer ? perAnswer.mean * 1000 : null,
    judgeCost: totals.get("judge_cost") ?? null,
    scoredBy: Object.fromEntries(options.metrics.flatMap(({ name }) => {
      const [judge, words] = ["judge", "words"]
        .map((scorer) => table.values(version, `${name} by ${scorer}`).length);
      return judge + words > 0 ? [[name, { judge, words }]] : [];
    })),
    refusalsByWording: columns.has("output_chars") && table.values(version, "evaded").length === 0,
    latencyP95: orNull(quantile(table.values(version, "latency_sec"), 0.95)),
    columns: Object.fromEntries(columns),
    noise: roundNoise(table, version, scores),
    classes: classesOf(table, version),
    fields: Object.fromEntries(
      [...table.fields].sort()
        .map((path) => [path, orNull(moments(table.values(version, `field: ${path}`)).mean)]),
    ),
  };
}

export function categoriesOf({ table, scores, order }: Setup): CategoryResult[] {
  const { versionOfRow, queryOfRow, versions } = table;
  const counted = new Uint8Array(table.queryIds.length);
  return table.categories.groups().map(([category, rows]) => {
    const [sums, counts] = [versions.list.map(() => 0), versions.list.map(() => 0)];
    let queries = 0;
    for (const row of rows) {
      if (!counted[queryOfRow[row]]) queries++;
      counted[queryOfRow[row]] = 1;
      if (!(scores[row] < INAPPLICABLE)) continue;
      sums[versionOfRow[row]] += scores[row];
      counts[versionOfRow[row]]++;
    }
    const means = order.map((version) => {
      const at = versions.list.indexOf(version);
      return [version, orNull(sums[at] / counts[at])];
    });
    return { category, queries, means: Object.fromEntries(means) };
  });
}

function classesOf(table: Table, version: string): ClassResult[] {
  const { versionOfRow, given } = table;
  const wanted = table.versions.list.indexOf(version);
  const timesGiven = new Map<string, number>();
  const confusion = table.expected.groups().map(([name, rows]) => {
    const counts = new Map<string, number>();
    for (const row of rows.filter((row) => versionOfRow[row] === wanted)) {
      const answer = given.names.list[given.at(row)];
      for (const each of [counts, timesGiven]) each.set(answer, (each.get(answer) ?? 0) + 1);
    }
    return { name, counts };
  });
  return confusion.map(({ name, counts }) => {
    const [right, claimed] = [counts.get(name) ?? 0, timesGiven.get(name) ?? 0];
    const answers = total([...counts.values()]);
    return {
      name,
      answers,
      precision: orNull(right / claimed),
      recall: orNull(right / answers),
      f1: orNull(2 * right / (claimed + answers)),
      given: Object.fromEntries([...counts].sort(([a], [b]) => a < b ? -1 : 1)),
    };
  });
}
