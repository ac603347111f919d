/** The numbers that apps return under `metrics`, as columns. Only a run reveals their names. */
import { InputError } from "../../errors.ts";
import { describedIn, type Metric, scaleColumns } from "../../metrics.ts";
import type { Row } from "../../records.ts";
import { appMetric, isTaken, type Scoring } from "../../scorers/scoring.ts";
import { listed } from "../../text/format.ts";

const MOST_NAMES = 100;

/** A name that is a column already gets `_app` after it. */
export function metricColumns(numbers: Record<string, number>, scoring: Scoring): Partial<Row> {
  const columns: Partial<Row> = {};
  for (const [given, value] of Object.entries(numbers)) {
    let name = given.replace(/[^\p{L}\p{N}_.@-]+/gu, "_");
    while (isTaken(name, scoring) || name in columns) name += "_app";
    Object.assign(columns, { [name]: value }, scaleColumns([appMetric(name)]));
  }
  return columns;
}

export function appMetricsIn(row: Row): string[] {
  return describedIn(row).filter(comesFromApp).map(({ name }) => name);
}

function comesFromApp({ method }: Metric): boolean {
  return method === "measurement";
}

/** Throws unless the names that the apps have returned fit those that the settings use. */
export function checkAppMetrics(returned: string[], scoring: Scoring, deciding?: string): void {
  if (returned.length > MOST_NAMES) {
    throw new InputError(`The versions return over ${MOST_NAMES} different names under metrics.`);
  }
  const twice = returned.find((name) => isTaken(name, scoring));
  if (twice) {
    throw new InputError(
      `${twice} is among the numbers that a version returned. Rename the scorer.`,
    );
  }
  const mustBeReturned = scoring.metrics.some((metric) =>
    metric.name === deciding && comesFromApp(metric)
  );
  if (!mustBeReturned || returned.includes(deciding!)) return;
  const known = [...scoring.scorers.map(({ metric }) => metric.name), ...returned];
  throw new InputError(
    `--metric ${deciding} is not among this experiment's metrics` +
      `${known.length > 0 ? ` (${listed(known)})` : ""}, and no version returned it under metrics.`,
  );
}
