/** The checks on the other metrics, and on each category, class and JSON field. */
import { type Metric, metricNamed, scoreMetric } from "../metrics.ts";
import { ANSWERING } from "./answering.ts";
import { moments, tabulate } from "./descriptive.ts";
import { blanksOf, estimateOf, type Evidence, sidesOf, withoutCutOffs } from "./evidence.ts";
import { labelsOf, withLabelsInPlace } from "./labels.ts";
import { type CheckLine, checkOf, isHarm, levelOf, lossOf, type Side } from "./line.ts";
import type { NonAnswers } from "./non_answers.ts";
import { bar, type Difference, estimate } from "./padded_t.ts";
import { columnOf, defaultMargin } from "./scale.ts";
import type { Setup } from "./setup.ts";
import { INAPPLICABLE } from "./table.ts";
import type { Check } from "./verdict.ts";

/** A smaller part could show nothing, and would only weaken the test of the others. */
const SMALLEST_PART = 5;

/** Beside the metrics, what `checks:` can name. `categories` covers classes and fields too. */
export const CHECK_NAMES = ["answering", "latency_p95", "categories"];

const SIDES = [0, 1] as const;

/** Each check twice: the baseline's, then the challenger's. */
export function metricChecks(setup: Setup, version: string, marks: NonAnswers | null) {
  const { table, options: { metrics, checks = {} } } = setup;
  const names = new Set([...metrics.map(({ name }) => name), ...Object.keys(checks)]);
  const all = [...names].filter((name) => !CHECK_NAMES.includes(name) && !checks[name]?.off)
    .map((name) => metricNamed(name, metrics))
    .filter(({ name, better }) => better !== null || checks[name] || name === setup.metric)
    .map((metric): Whole => {
      const column = columnOf(table, metric.name) ?? new Float64Array(table.size).fill(NaN);
      const labelled = metric.method === "label" ? null : labelsOf(setup, metric);
      const whole = { metric, column, labelled: labelled?.used ? labelled : null, part: null };
      // Or a version that starts to answer would be less faithful than one that refused.
      const isFlattered = metric.name === "faithfulness" && !checks.faithfulness;
      return isFlattered ? narrowed(whole, "answered", marks?.all, 1) : whole;
    });

  // Of the deciding metric as a whole, the contest has said all but what its judge alone found.
  const wholes = all.map((whole) =>
    whole.metric.name === "correctness" && !checks.correctness
      ? narrowed(whole, "answerable", table.column("answerable"), 0)
      : whole
  ).filter((whole) => !isContested(setup, whole) || whole.labelled);
  const answered = marks?.unchecked.includes(1) && !checks.answering
    ? [{ metric: ANSWERING, column: marks.unchecked.map((mark) => 1 - mark) }]
    : [];
  const among = wholes.filter(({ metric }) => metric.name !== "correctness").length;
  const parts = checks.categories?.off
    ? []
    : [...all, ...answered].flatMap((each) => partsOf(setup, version, each));
  return [
    ...wholes.flatMap((whole) => wholeChecks(setup, version, whole, among)),
    ...parts.flatMap((line) =>
      SIDES.map((side) => checkOf(setup, version, { ...line, among: parts.length }, side))
    ),
  ];
}

type Whole = Evidence & Pick<CheckLine, "part">;

/** Without the rows that have `value` in `marks`, if any do. */
function narrowed(
  whole: Whole,
  part: string,
  marks: Float64Array | null | undefined,
  value: number,
) {
  if (!marks?.includes(value)) return whole;
  const kept = (column: Float64Array) =>
    tabulate(column.length, (row) => marks[row] === value ? INAPPLICABLE : column[row]);
  const { metric, column, labelled } = whole;
  return {
    ...{ metric, part, column: kept(column) },
    labelled: labelled && { ...labelled, column: kept(labelled.column) },
  };
}

/** The margin that the user has given for a metric. It holds for the metric's parts too. */
function allowedLoss({ metric, options }: Setup, name: string): number | undefined {
  return (name === metric ? options.margin : undefined) ?? options.checks?.[name]?.margin;
}

function isContested({ metric, options }: Setup, whole: Whole): boolean {
  return whole.metric.name === metric && whole.part !== "answerable" && !options.checks?.[metric];
}

function wholeChecks(setup: Setup, version: string, whole: Whole, among: number): Check[] {
  const { name } = whole.metric;
  const setting = setup.options.checks?.[name];
  const allowed = allowedLoss(setup, name);
  const lineOf = (evidence: Evidence): CheckLine => {
    const { metric, column, labelled } = evidence;
    const means = sidesOf(setup, version, labelled?.column ?? column).map((s) => moments(s).mean);
    const uncut = withoutCutOffs(setup, version, evidence);
    return {
      ...{ name, kind: "metric", part: whole.part, means, setting, among },
      metric: labelled ? { ...metric, floor: 0 } : metric,
      estimate: estimateOf(setup, version, evidence),
      uncut: uncut && estimateOf(setup, version, uncut),
      ...name === "correctness" &&
        {
          among: 1,
          margin: allowed ?? 0,
          suspectBeyond: allowed ?? defaultMargin(metric, means[0]) ?? 0,
        },
    };
  };
  const line = lineOf(whole);
  const judged = whole.labelled && lineOf({ ...whole, labelled: null });
  const blanks = name !== setup.metric && blanksOf(setup, version, { ...whole, labelled: null });
  const blankRate = blanks && estimate(setup.design, ...blanks, true);
  const level = levelOf(setup, line);

  return SIDES.flatMap((side): Check[] => {
    const check = checkOf(setup, version, line, side);
    if (judged && check.status !== "broken") {
      const found = checkOf(setup, version, judged, side);
      const possible = lossOf(line.metric, line.estimate, side) + bar(line.estimate, level);
      const margin = allowed ?? defaultMargin(line.metric, line.means[0]) ?? 0;
      if (found.status === "broken" && !found.cause!.startsWith("at_") && !(possible <= margin)) {
        return [{ ...found, cause: "judge" }];
      }
    }
    if (isContested(setup, whole)) return [];
    if (check.status === "held" && blankRate && hasMoreBlanks(setup, blankRate, side)) {
      return [{ ...check, status: "open", cause: "unscored", gain: false }];
    }
    return setting || line.estimate.n > 0 ? [check] : [];
  });
}

/** A scorer that fails on one version's answers may be hiding its worst ones. */
function hasMoreBlanks(setup: Setup, blankRate: Difference, side: Side): boolean {
  const metric: Metric = { ...scoreMetric("blank", "measurement"), better: "lower" };
  return isHarm({ metric }, blankRate, levelOf(setup, { metric, among: 1 }), side, 0.05);
}

/** The deciding metric, correctness and answering in each category; correctness also by class and field. */
function partsOf(setup: Setup, version: string, evidence: Evidence): CheckLine[] {
  const { table, metric } = setup;
  const isCorrectness = evidence.metric.name === "correctness";
  if (![metric, "correctness", ANSWERING.name].includes(evidence.metric.name)) return [];
  const several = (sets: [string, number[]][]) => sets.length > 1 ? sets : [];
  const categories = several(table.categories.groups());
  const lines = linesWithin(setup, version, evidence, "category", categories);
  if (!isCorrectness) return lines;

  const rowsWhere = (column: Float64Array | null, holds: (value: number) => boolean) =>
    column ? [...column.keys()].filter((row) => holds(column[row])) : [];
  const unanswerable = rowsWhere(table.column("answerable"), (value) => value === 0);
  const isCategory = categories.some(([, rows]) =>
    rows.length === unanswerable.length && rows.every((row, at) => row === unanswerable[at])
  );
  const own: [string, number[]][] = isCategory ? [] : [["unanswerable", unanswerable]];
  return [
    ...linesWithin(setup, version, evidence, "metric", own),
    ...lines,
    ...linesWithin(setup, version, evidence, "class", several(table.expected.groups())),
    ...[...table.fields].sort().flatMap((path) => {
      const column = table.column(`field: ${path}`)!;
      const rows = rowsWhere(column, Number.isFinite);
      const field = { metric: evidence.metric, column };
      return linesWithin(setup, version, field, "field", [[path, rows]]);
    }),
  ];
}

function linesWithin(
  setup: Setup,
  version: string,
  evidence: Evidence,
  kind: Check["kind"],
  sets: [part: string, rows: number[]][],
): CheckLine[] {
  const { units, baseline, design, options: { checks, look } } = setup;
  const { metric } = evidence;
  sets = sets.filter(([, rows]) => rows.length >= (look ? 1 : 2 * SMALLEST_PART));
  if (sets.length === 0) return [];
  const within = ({ column, labelled }: Evidence) => {
    const best = labelled ? withLabelsInPlace(column, labelled) : column;
    const sides = units.meansWithin([baseline, version], best, sets.map(([, rows]) => rows));
    // A part is too small to be corrected by itself. What the judge's bias may explain is let go.
    const bias = labelled
      ? estimateOf(setup, version, { metric, column: best }).difference -
        estimateOf(setup, version, { metric, column, labelled }).difference
      : 0;
    return Array.from(sides, ([a, b]) => {
      const found = estimate(design, a, b, metric.range !== null);
      const [low, high] = [0, found.difference].sort((x, y) => x - y);
      const difference = Math.min(high, Math.max(low, found.difference - bias));
      return {
        means: [a, b].map((side) => moments(side).mean),
        estimate: { ...found, difference },
      };
    });
  };
  const uncut = withoutCutOffs(setup, version, evidence);
  const [found, ifUncut] = [within(evidence), uncut && within(uncut)];
  const ofOther = kind === "category" && metric.name !== setup.metric;
  return sets.map(([part], index): CheckLine => ({
    name: kind === "metric" ? part : `${ofOther ? `${metric.name} in ` : ""}${kind}: ${part}`,
    ...{ kind, part, metric, ...found[index], uncut: ifUncut?.[index].estimate, among: 1 },
    margin: checks?.categories?.margin ?? allowedLoss(setup, metric.name),
  })).filter(({ estimate }) => estimate.n >= (look ? 1 : SMALLEST_PART));
}
