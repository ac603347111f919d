/** The descriptive part of a verdict. */
import { countsOf, moments, orNull, quantile, total } from "./descriptive.ts";
import { roundNoise } from "./noise_floor.ts";
import { countWithRows } from "./sample_ratio.ts";
import type { Setup } from "./setup.ts";
import type { Table } from "./table.ts";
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
    absent: design === "paired" ? table.queryIds.length - countWithRows(tally) : 0,
    failed: count("failed"),
    cutOff: count("cut_off") + count("cut_by_default"),
    rounds: new Set(table.values(version, "round")).size ||
      // Unnumbered repeats of a query are rounds when paired; in a split's log they are traffic.
      (design === "paired" ? tally.rows.reduce((a, b) => Math.max(a, b), 0) : Math.min(answers, 1)),
    mean: orNull(moments(units.means(version, scores)).mean),
    cost: totals.get("cost") ?? null,
    costPer1000: perAnswer ? perAnswer.mean * 1000 : null,
    // A row that needed no judge has the cost 0, so a blank is a call with no price.
    judgeCost: columns.get("judge_cost")?.n === answers ? totals.get("judge_cost")! : null,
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
  const { queryOfRow } = table;
  return table.categories.groups().map(([category, rows]) => {
    const means = order.map((version) => {
      const values = table.rowsOf(version, rows).map((row) => scores[row]);
      return [version, orNull(moments(values.filter(Number.isFinite)).mean)];
    });
    const queries = new Set(rows.map((row) => queryOfRow[row])).size;
    return { category, queries, means: Object.fromEntries(means) };
  });
}

function classesOf(table: Table, version: string): ClassResult[] {
  const givenIn = (rows: number[]) =>
    countsOf(table.rowsOf(version, rows).map((row) => table.given.textAt(row)));
  const classes = table.expected.groups();
  const timesGiven = givenIn(classes.flatMap(([, rows]) => rows));
  return classes.map(([name, rows]) => {
    const counts = givenIn(rows);
    const [right, claimed] = [counts.get(name) ?? 0, timesGiven.get(name) ?? 0];
    const answers = total([...counts.values()]);
    return {
      name,
      answers,
      precision: orNull(right / claimed),
      recall: orNull(right / answers),
      f1: orNull(2 * right / (claimed + answers)),
      given: Object.fromEntries(counts),
    };
  });
}
