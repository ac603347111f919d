/** The check on slow answers. */
import { scoreMetric } from "../metrics.ts";
import { checkOf, hasLimit } from "./check.ts";
import { unstressed } from "./claims.ts";
import { present, quantile, tabulate } from "./descriptive.ts";
import { estimateOf } from "./evidence.ts";
import { POLICY } from "./policy.ts";
import type { Setup } from "./setup.ts";
import type { Check, Standing } from "./verdict.ts";

/** The scorecard shows the 95th percentile, but the test is on the share of answers in time. */
const IN_TIME = scoreMetric("latency_p95", "measurement");

/** Whether half of one version's answers had arrived before the other version was first asked. */
export function timedApart({ table, baseline }: Setup, version: string): boolean {
  const [times, latencies] = [table.column("answered_at"), table.column("latency_sec")];
  if (!times) return false;
  const asked = tabulate(times.length, (row) => times[row] - (latencies?.[row] || 0));
  const [a, b] = [baseline, version].map((name) => ({
    firstAsked: quantile(present(table.means(name, asked)), 0),
    halfAnswered: quantile(table.values(name, "answered_at"), 0.5),
  }));
  return a.halfAnswered < b.firstAsked || b.halfAnswered < a.firstAsked;
}

export function latencyChecks(setup: Setup, version: string, standing: Standing): Check[] {
  const { table, baseline, options } = setup;
  const { off, margin, ...limits } = options.checks?.latency_p95 ?? {};
  const isDeclared = margin !== undefined || hasLimit(limits);
  const values = [baseline, version]
    .map((name) => quantile(table.values(name, "latency_sec"), 0.95));
  if (off || (!isDeclared && values.some(Number.isNaN))) return [];

  const [quicker, slower] = [Math.min(...values), Math.max(...values)];
  const slowFrom = margin === undefined
    ? Math.max(POLICY.slowFactor * quicker, quicker + POLICY.noticeableSeconds)
    : quicker + margin;
  const times = table.column("latency_sec") ?? new Float64Array(table.size).fill(NaN);
  const column = tabulate(
    times.length,
    (row) => Number.isNaN(times[row]) ? NaN : +(times[row] <= slowFrom),
  );
  const isApart = timedApart(setup, version);
  const check = checkOf(setup, version, {
    ...unstressed(estimateOf(setup, version, { metric: IN_TIME, column })),
    name: "latency_p95",
    kind: "latency",
    metric: IN_TIME,
    values,
    setting: limits,
    margin: slower > slowFrom && !isApart ? 0 : Infinity,
  });
  const as = (status: Check["status"], cause: Check["cause"]): Check[] => [
    { ...check, status, cause, interval: null, figure: check.figure ?? margin ?? null },
  ];

  if (hasLimit(limits) && (check.status !== "held" || margin === undefined)) {
    return as(check.status, check.cause);
  }
  if (isApart) return as(margin === undefined ? "held" : "open", "different_times");
  if (margin !== undefined) {
    if (values[1] - values[0] <= margin) return as("held", null);
    return as(check.status === "broken" ? "broken" : "open", "margin");
  }
  if (slower < POLICY.noticeableSeconds) return as("held", "negligible");
  // Unless the user has set a limit, speed never stands in the way of a win.
  check.gain &&= standing !== "worse";
  return standing === "better" && check.status !== "held"
    ? as("held", "price")
    : as(check.status, check.cause);
}
