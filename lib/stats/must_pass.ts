/** The check on a regression set: the queries that are marked `must_pass`. */
import { canFailQuery, type Metric, scoreMetric } from "../metrics.ts";
import { checkOf } from "./check.ts";
import { unstressed } from "./claims.ts";
import { evidenceOf } from "./evidence.ts";
import { withLabelsInPlace } from "./labels.ts";
import { estimate } from "./padded_t.ts";
import { isInBetterHalf } from "./scale.ts";
import { isDropped, type Setup } from "./setup.ts";
import type { Tally } from "./table.ts";
import type { Check } from "./verdict.ts";

/** A query's result, by its mean over the rounds. "slips" is a pass with some failed rounds. */
type Result = "passes" | "slips" | "fails" | "unknown";

/** The baseline's result and the challenger's, on one metric. */
type Pair = [before: Result, after: Result];

const passes = (result: Result): boolean => result === "passes" || result === "slips";

/** The findings that a pair of results can show, the most serious first. */
const FINDINGS = {
  broken: ([before, after]: Pair) => passes(before) && after === "fails",
  open: ([before, after]: Pair) =>
    after === "unknown" ? before !== "fails" : before === "unknown" && after === "fails",
  bothFail: ([before, after]: Pair) => before === "fails" && after === "fails",
  unsteady: ([before, after]: Pair) => before === "passes" && after === "slips",
};

export function mustPassChecks(setup: Setup, version: string): Check[] {
  const { table, design, mustPass } = setup;
  const { rows } = table.tally(version, null);
  const needsAll = design === "paired" && !isDropped(setup, version);
  const asked = mustPass.filter((query) => needsAll || rows[query] > 0);
  if (asked.length === 0) return [];

  const pairs = worstPairs(setup, version, asked);
  const queries = Object.fromEntries(
    Object.entries(FINDINGS).map(([finding, shows]) => [
      finding,
      asked.filter((_, at) => shows(pairs[at])).map((query) => table.queryIds[query]).sort(),
    ]),
  ) as NonNullable<Check["queries"]>;
  const [a, b] = [0, 1].map((side) => Float64Array.from(pairs, (pair) => +passes(pair[side])));
  const check = checkOf(setup, version, {
    ...unstressed(estimate("paired", a, b, true)),
    name: "must_pass",
    kind: "must_pass",
    metric: scoreMetric("must_pass", "measurement"),
  });
  // The marked queries are no sample, so they are counted and not tested.
  const status = queries.broken.length > 0 ? "broken" : queries.open.length > 0 ? "open" : "held";
  const cause = ({ broken: "worse", open: "missing_scores", held: null } as const)[status];
  return [{ ...check, status, cause, queries, interval: null, gain: false, moreQueries: null }];
}

/** Each metric is compared by itself, so one that both versions fail hides no break on another. */
function worstPairs(setup: Setup, version: string, queries: number[]): Pair[] {
  // Imported results do not say how they were scored, so their own pass or fail counts too.
  const isImportedPass = ({ name, method, range }: Metric) =>
    method === "column" && range !== null && name !== "faithfulness" &&
    (name === "pass" || name === setup.metric);
  const byMetric = setup.options.metrics
    .filter((metric) => canFailQuery(metric) || isImportedPass(metric))
    .map((metric) => {
      const { column, labels } = evidenceOf(setup, metric);
      const scores = labels ? withLabelsInPlace(column, labels) : column;
      const failed = scores.map((score) => +(isFinite(score) && !isInBetterHalf(metric, score)));
      return [setup.baseline, version].map((name) =>
        resultsOn(metric, setup.table.tally(name, scores), setup.table.tally(name, failed))
      );
    });
  const worstFirst = [...Object.values(FINDINGS), (pair: Pair) => !pair.every(passes)];
  return queries.map((query) => {
    const pairs = byMetric.map((sides) => sides.map((resultOf) => resultOf(query)))
      .filter((sides) => sides.some(Boolean))
      .map((sides) => sides.map((result) => result ?? "unknown") as Pair);
    return worstFirst.flatMap((shows) => pairs.filter(shows))[0] ?? pairs[0] ??
      ["unknown", "unknown"];
  });
}

/** A query fails if its mean is in the worse half whatever its blanks hold; `null` with no rows. */
function resultsOn(metric: Metric, { sum, scored, missing }: Tally, failures: Tally) {
  return (query: number): Result | null => {
    const count = scored[query] + missing[query];
    if (count === 0) return null;
    const [low, high] = metric.range!
      .map((assumed) => isInBetterHalf(metric, (sum[query] + assumed * missing[query]) / count));
    if (low !== high) return "unknown";
    return !low ? "fails" : failures.sum[query] > 0 ? "slips" : "passes";
  };
}
