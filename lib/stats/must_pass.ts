/** The check on a regression set: the queries that are marked `must_pass`. */
import { canFailQuery, type Metric, scoreMetric } from "../metrics.ts";
import { checkOf } from "./check.ts";
import { unstressed } from "./claims.ts";
import { evidenceOf } from "./evidence.ts";
import { withLabelsInPlace } from "./labels.ts";
import { estimate } from "./padded_t.ts";
import { isInBetterHalf } from "./scale.ts";
import { hasLeft, type Setup } from "./setup.ts";
import type { Check } from "./verdict.ts";

type Result = "passes" | "fails" | "unknown";

export function mustPassChecks(setup: Setup, version: string): Check[] {
  const { table, baseline, design, mustPass } = setup;
  const [before, after] = [baseline, version].map((name) => resultsOf(setup, name));
  const { rows } = table.tally(version, null);
  const owesAll = design === "paired" && !hasLeft(setup, version);
  const asked = [...mustPass.keys()].filter((at) => owesAll || rows[mustPass[at]] > 0);
  if (asked.length === 0) return [];

  const idsWhere = (holds: (before: Result, after: Result) => boolean) =>
    asked.filter((at) => holds(before[at], after[at])).map((at) => table.queryIds[mustPass[at]])
      .sort();
  const queries = {
    broken: idsWhere((a, b) => a === "passes" && b === "fails"),
    bothFail: idsWhere((a, b) => a === "fails" && b === "fails"),
    open: idsWhere((a, b) => b === "unknown" ? a !== "fails" : a === "unknown" && b === "fails"),
  };
  const [a, b] = [before, after]
    .map((results) => Float64Array.from(asked, (at) => Number(results[at] === "passes")));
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

/** A query fails if its mean is in the worse half of some metric, whatever is missing. */
function resultsOf(setup: Setup, version: string): Result[] {
  const { table, mustPass, options: { metrics } } = setup;
  if (mustPass.length === 0) return [];
  // Results made elsewhere do not say how they were scored, so their own verdict counts too.
  const isLogsVerdict = ({ name, method, range }: Metric) =>
    method === "column" && range !== null && name !== "faithfulness" &&
    (name === "pass" || name === setup.metric);
  const byMetric = metrics
    .filter((metric) => canFailQuery(metric) || isLogsVerdict(metric))
    .map((metric) => {
      const { column, labels } = evidenceOf(setup, metric);
      const tally = table.tally(version, labels ? withLabelsInPlace(column, labels) : column);
      return mustPass.map((query): Result | null => {
        const [sum, missing] = [tally.sum[query], tally.missing[query]];
        const count = tally.scored[query] + missing;
        if (count === 0) return null;
        const [low, high] = metric.range!
          .map((assumed) => isInBetterHalf(metric, (sum + assumed * missing) / count));
        return low !== high ? "unknown" : low ? "passes" : "fails";
      });
    });
  const worstFirst: Result[] = ["fails", "unknown", "passes"];
  return mustPass.map((_, at) =>
    worstFirst.find((result) => byMetric.some((results) => results[at] === result)) ?? "unknown"
  );
}
