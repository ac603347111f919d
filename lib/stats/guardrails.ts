/** What a challenger is checked on: answering, the other metrics, and each slice of the queries. */
import { isDeepStrictEqual } from "node:util";
import { metricNamed, scoreMetric } from "../metrics.ts";
import { checkOf, type Guardrail, hasLimit, marginOf } from "./check.ts";
import { isProven, noWorse, unstressed } from "./claims.ts";
import { indexesWhere, moments, tabulate } from "./descriptive.ts";
import {
  blanksOf,
  decidingColumn,
  estimateOf,
  estimatesOf,
  type Evidence,
  evidenceOf,
  isCorrected,
  mapEvidence,
  sidesOf,
  withoutCutOffs,
} from "./evidence.ts";
import { withLabelsInPlace } from "./labels.ts";
import { type Difference, estimate } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import { directionOf } from "./scale.ts";
import { declaredMargin, levelFor, type Setup } from "./setup.ts";
import { INAPPLICABLE } from "./table.ts";
import type { Check } from "./verdict.ts";

/** Beside the metrics, what `checks:` can name. `categories` covers classes and fields too. */
export const CHECK_NAMES = ["answering", "latency_p95", "categories"];

const ANSWERING = scoreMetric("answering", "measurement");

export function guardrailChecks(setup: Setup, version: string): Check[] {
  const { table, nonAnswers, options: { metrics, checks = {} } } = setup;
  const names = new Set([...metrics.map(({ name }) => name), ...Object.keys(checks)]);
  const scores = [...names].filter((name) => !CHECK_NAMES.includes(name) && !checks[name]?.off)
    .map((name) => metricNamed(name, metrics))
    .filter(({ name, better }) => better !== null || checks[name] || name === setup.metric)
    .map((metric) => evidenceOf(setup, metric));
  const answered = nonAnswers &&
    { metric: ANSWERING, column: tabulate(table.size, (row) => 1 - nonAnswers.all[row]) };

  // A limit on a measurement, such as cost, says nothing of its categories.
  const sliced = scores.filter(({ metric }) =>
    metric.method !== "measurement" || metric.name === setup.metric
  );
  if (answered?.column.includes(0) && !checks.answering) sliced.push(answered);
  const categories = ifSeveral(table.categories.groups());
  const slices = checks.categories?.off
    ? []
    : sliced.flatMap((evidence) => slicesOf(setup, version, evidence, categories));
  return [
    ...answered ? answeringChecks(setup, version, answered) : [],
    ...scores.flatMap((evidence) => metricChecks(setup, version, evidence)),
    ...slices.map((slice) => checkOf(setup, version, { ...slice, slices: slices.length })),
  ];
}

function guardrailOf(setup: Setup, version: string, evidence: Evidence, part?: string): Guardrail {
  const { metric } = evidence;
  const setting = setup.options.checks?.[metric.name];
  const estimates = estimatesOf(setup, version, evidence, ["cut_off", "labels_disagree"]);
  // A limit applies to all of a version's answers, not only to those that can be compared.
  const values = hasLimit(setting)
    ? sidesOf(setup, version, decidingColumn(evidence)).map((side) => moments(side).mean)
    : undefined;
  return {
    ...estimates,
    name: metric.name,
    kind: metric === ANSWERING ? "answering" : "metric",
    part,
    metric,
    byLabels: isCorrected(evidence),
    values,
    setting,
    margin: declaredMargin(setup, metric.name),
  };
}

function answeringChecks(setup: Setup, version: string, answered: Evidence): Check[] {
  const { oneWord, missesOf } = setup.nonAnswers!;
  const guardrail = guardrailOf(setup, version, answered);
  const check = { ...checkOf(setup, version, guardrail), missed: missesOf(version) };
  if (check.value === null) return [];
  if (check.status !== "held") return [check];
  // A version that answers nothing breaks the check, even if the baseline answers nothing too.
  if (check.value === 0) return [{ ...check, status: "broken", cause: "worse" }];
  const terse = estimateOf(setup, version, { metric: ANSWERING, column: oneWord });
  return !guardrail.setting && isMoreCommon(setup, terse, POLICY.oneWordShare)
    ? [{ ...check, status: "open", cause: "one_word", gain: false }]
    : [check];
}

/** Whether a share of the rows is proven larger for the challenger, and by more than `matters`. */
function isMoreCommon(setup: Setup, share: Difference, matters: number): boolean {
  const level = levelFor(setup, ANSWERING);
  return isProven(unstressed(share), { kind: "harm", sign: 1, level, matters });
}

function metricChecks(setup: Setup, version: string, all: Evidence): Check[] {
  const { name } = all.metric;
  const [evidence, part] = rowsToCheck(setup, all);
  const guardrail = guardrailOf(setup, version, evidence, part);
  const check = checkOf(setup, version, guardrail);

  // Harm that the judge found stands until the labels rule it out.
  if (isCorrected(evidence) && check.status !== "broken") {
    const judged = { metric: metricNamed(name, setup.options.metrics), column: evidence.column };
    const found = checkOf(setup, version, guardrailOf(setup, version, judged, part));
    const level = levelFor(setup, all.metric);
    const harmless = noWorse(directionOf(all.metric), level, marginOf(guardrail));
    const isHarm = found.status === "broken" && !found.cause!.startsWith("at_");
    if (isHarm && !isProven(guardrail, harmless)) return [{ ...found, cause: "judge" }];
  }
  // The contest already tests the deciding metric, so only a subset or a setting adds a check.
  if (name === setup.metric) return part || guardrail.setting ? [check] : [];
  // A scorer that fails on one version's answers may be hiding its worst ones.
  const blanks = check.status !== "broken" && blanksOf(setup, version, { ...all, labels: null });
  if (blanks && isMoreCommon(setup, estimate(setup.design, ...blanks, true), POLICY.smallLoss)) {
    return [{ ...check, status: "open", cause: "missing_scores", gain: false }];
  }
  return guardrail.setting || check.n > 0 ? [check] : [];
}

/**
 * The rows on which a metric is checked, and their name if they are not all. Correctness is checked
 * on the answerable queries. A metric that favours non-answers, as faithfulness does, is checked on
 * the answers, or else a version that stops refusing would seem the worse for it.
 */
function rowsToCheck(setup: Setup, evidence: Evidence): [Evidence, string?] {
  const { metric } = evidence;
  const leavingOut = (isLeftOut: (row: number) => boolean) =>
    mapEvidence(
      evidence,
      (values) => tabulate(values.length, (row) => isLeftOut(row) ? INAPPLICABLE : values[row]),
    );
  if (setup.options.checks?.[metric.name]) return [evidence];
  const answerable = setup.table.column("answerable");
  if (metric.name === "correctness" && answerable?.includes(0)) {
    return [leavingOut((row) => answerable[row] === 0), "answerable"];
  }
  if (metric.name === "correctness" || !favoursNonAnswers(setup, evidence)) return [evidence];
  return [leavingOut((row) => setup.nonAnswers!.all[row] !== 0), "answered"];
}

/** Whether non-answers score better. The deciding metric and user-set checks are exempt. */
function favoursNonAnswers(setup: Setup, { metric, column }: Evidence): boolean {
  const marks = setup.nonAnswers?.all;
  const isExempt = metric.name === setup.metric || setup.options.checks?.[metric.name];
  if (isExempt || !marks?.includes(1)) return false;
  const meanWhere = (mark: number) => {
    const counts = (row: number) => marks[row] === mark && column[row] < INAPPLICABLE;
    return moments(tabulate(column.length, (row) => counts(row) ? column[row] : NaN)).mean;
  };
  return directionOf(metric) * (meanWhere(1) - meanWhere(0)) > 0;
}

type Slice = [part: string, rows: number[]];

/** A single category or class is the same as the whole set, so it needs no check. */
function ifSeveral(slices: Slice[]): Slice[] {
  return slices.length > 1 ? slices : [];
}

/** A metric in each category. Correctness is also sliced by class and by JSON field. */
function slicesOf(setup: Setup, version: string, all: Evidence, categories: Slice[]): Guardrail[] {
  const { table } = setup;
  const isCorrectness = all.metric.name === "correctness";
  // A metric that is checked only on real answers has no fair value for a whole category.
  if (!isCorrectness && (categories.length === 0 || favoursNonAnswers(setup, all))) return [];
  const inCategories = sliceGuardrails(setup, version, all, "category", categories);
  if (!isCorrectness) return inCategories;

  const unanswerable = indexesWhere(table.column("answerable"), (value) => value === 0);
  const isCategory = categories.some(([, rows]) => isDeepStrictEqual(rows, unanswerable));
  const own: Slice[] = isCategory ? [] : [["unanswerable", unanswerable]];
  return [
    ...sliceGuardrails(setup, version, all, "metric", own),
    ...inCategories,
    ...sliceGuardrails(setup, version, all, "class", ifSeveral(table.expected.groups())),
    ...[...table.fields].sort().flatMap((path) => {
      const field = { metric: all.metric, column: table.column(`field: ${path}`)! };
      const rows = indexesWhere(field.column, Number.isFinite);
      return sliceGuardrails(setup, version, field, "field", [[path, rows]]);
    }),
  ];
}

function sliceGuardrails(
  setup: Setup,
  version: string,
  evidence: Evidence,
  kind: Check["kind"],
  all: Slice[],
): Guardrail[] {
  const { options: { checks, look } } = setup;
  const { metric } = evidence;
  // At an early look even tiny slices are kept, so that the run cannot stop before seeing them.
  const smallest = look ? 1 : POLICY.smallestSlice;
  const slices = all.filter(([, rows]) => rows.length >= 2 * smallest);
  if (slices.length === 0) return [];
  const uncut = withoutCutOffs(setup, version, evidence);
  const [found, ifUncut] = [evidence, uncut]
    .map((each) => each && estimatesWithin(setup, version, each, slices));
  const prefix = kind === "category" && metric.name !== setup.metric ? `${metric.name} in ` : "";
  return slices.map(([part], at): Guardrail => ({
    name: kind === "metric" ? part : `${prefix}${kind}: ${part}`,
    kind,
    part,
    metric,
    byLabels: isCorrected(evidence),
    observed: found![at],
    stressed: ifUncut ? [["cut_off", ifUncut[at]]] : [],
    margin: checks?.categories?.margin ?? declaredMargin(setup, metric.name),
  })).filter(({ observed }) => observed.n >= smallest);
}

/** A slice has too few labels to correct it, so its difference shrinks by the judge's bias. */
function estimatesWithin(setup: Setup, version: string, evidence: Evidence, slices: Slice[]) {
  const { metric, column, labels } = evidence;
  const best = labels?.used ? withLabelsInPlace(column, labels) : column;
  const differenceBy = (each: Evidence) => estimateOf(setup, version, each).difference;
  const bias = labels?.used ? differenceBy({ metric, column: best }) - differenceBy(evidence) : 0;
  const sets = slices.map(([, rows]) => rows);
  return Array.from(setup.units.meansWithin([setup.baseline, version], best, sets), ([a, b]) => {
    const found = estimate(setup.design, a, b, metric.range !== null);
    const [low, high] = [Math.min(0, found.difference), Math.max(0, found.difference)];
    return { ...found, difference: Math.min(high, Math.max(low, found.difference - bias)) };
  });
}
