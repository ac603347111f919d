/** The check on slow answers. */
import { scoreMetric } from "../metrics.ts";
import { orNull, present, quantile, tabulate } from "./descriptive.ts";
import { estimateOf } from "./evidence.ts";
import {
  type Finding,
  hasLimit,
  HELD,
  isHarm,
  limitFinding,
  type Side,
  UNSETTLED,
} from "./line.ts";
import { isInterim, type Setup } from "./setup.ts";
import type { Check } from "./verdict.ts";

/** Slower means more than twice as slow, and by more than a person notices. */
const NOTICEABLE_SECONDS = 0.25;

/** An early look needs this many answers for a 95th percentile. */
const SETTLED_FROM = 100;

/** Whether most of one version's answers were in before the other was first asked. */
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

/** The baseline's check, then the challenger's. The side that `wins` is only told its price. */
export function latencyChecks(setup: Setup, version: string, wins: Side | null): Check[] {
  const { table, baseline, options } = setup;
  const setting = options.checks?.latency_p95;
  const names = [baseline, version];
  const latencies = names.map((name) => table.values(name, "latency_sec"));
  const p95 = latencies.map((values) => quantile(values, 0.95));
  if (setting?.off || (!setting && p95.some(Number.isNaN))) return [];
  const n = Math.min(...latencies.map(({ length }) => length));

  function findingOf(side: Side): Finding {
    const [own, other] = [p95[side], p95[1 - side]];
    const figure = setting?.margin;
    if (hasLimit(setting) && figure === undefined) return HELD;
    if (Number.isNaN(own - other)) return { status: "open", cause: "unscored" };
    if (!setting && Math.max(own, other) < NOTICEABLE_SECONDS) {
      return { status: "held", cause: "negligible" };
    }
    if (timedApart(setup, version)) {
      return { status: figure === undefined ? "held" : "open", cause: "different_times" };
    }
    const slowFrom = other + (figure ?? Math.max(other, NOTICEABLE_SECONDS));
    if (own <= slowFrom) return HELD;
    // Beyond chance: significantly more of its answers are that slow.
    const column = table.column("latency_sec")!.map((time) => time * 0 + Number(time <= slowFrom));
    const metric = scoreMetric("quick", "measurement");
    const quick = estimateOf(setup, version, { metric, column });
    const isSure = isHarm({ metric }, quick, { ...setup.level, width: 0 }, side);
    if (figure !== undefined) {
      return { status: isSure ? "broken" : "open", cause: "margin", figure };
    }
    if (side === wins) return isSure ? { status: "held", cause: "price" } : HELD;
    return isSure ? { status: "broken", cause: "worse" } : HELD;
  }

  const isTooEarly = hasLimit(setting) && isInterim(setup) && n < SETTLED_FROM;
  const overLimit = (side: number) =>
    isTooEarly ? UNSETTLED : limitFinding(setting ?? {}, p95[side]);
  const findings = ([0, 1] as const).map((side) => overLimit(side) ?? findingOf(side));
  return findings.map(({ status, cause, figure = null }, side) => {
    const other = findings[1 - side];
    return {
      ...{ name: "latency_p95", version: names[side], status, against: names[1 - side] },
      ...{ kind: "latency", metric: "latency_p95", part: null, n, interval: null },
      value: orNull(p95[side]),
      otherValue: orNull(p95[1 - side]),
      difference: orNull(p95[side] - p95[1 - side]),
      gain: status === "held" && other.status === "broken" &&
        (wins === null || other.cause!.startsWith("at_")),
      ...{ cause, figure, moreQueries: null },
    };
  });
}
