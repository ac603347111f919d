/** Fills in the defaults of the options, which the settings' schema has already checked. */
import { InputError } from "../errors.ts";
import { versionsOf } from "./baseline.ts";
import type { Metric } from "../metrics.ts";
import { moments, total } from "./descriptive.ts";
import { layoutOf, type QueryLayout } from "./layout.ts";
import { lookLevels, LOOKS } from "./looks.ts";
import { type NonAnswers, nonAnswersOf } from "./non_answers.ts";
import { type Level, padFactor } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import { decidingScores, defaultMargin, directionOf, rangeWidth } from "./scale.ts";
import type { Table } from "./table.ts";
import { Units } from "./units.ts";
import type { TrialOptions, Verdict } from "./verdict.ts";

export interface Setup extends QueryLayout {
  table: Table;
  options: TrialOptions;
  /** The deciding metric's name, its value in each row, its range, and 1 if higher is better. */
  metric: string;
  scores: Float64Array;
  range: Metric["range"];
  direction: 1 | -1;
  units: Units;
  order: string[];
  baseline: string;
  challengers: string[];
  margin: number | null;
  ignoreUnscored: boolean;
  /** One minus the confidence. */
  overallAlpha: number;
  /** How strictly each challenger is tested, corrected for their number and for early looks. */
  level: Level;
  costBasis: Verdict["costBasis"];
  /** `null` where the rows say nothing of their answers, or the user has turned the check off. */
  nonAnswers: NonAnswers | null;
  /** The indexes of the queries that are marked `must_pass`. */
  mustPass: number[];
  /** The share of an early-stopping run's units that the statistics have seen so far. */
  shareSeen: number;
}

export function setUp(table: Table, options: TrialOptions): Setup {
  const { order, baseline } = versionsOf(table, options);
  const [deciding] = options.metrics;
  const { name: metric, range } = deciding;
  const scores = decidingScores(table, deciding);
  const mustPass = table.queriesWhere("must_pass", (mark) => mark === 1);
  // The `must_pass` queries are asked first, so at an early look they would bias the sample.
  const units = new Units(table, isInterim({ options }) ? mustPass : []);
  const challengers = order.filter((version) => version !== baseline);
  const overallAlpha = alphaOf(options.confidence);
  const alpha = overallAlpha / challengers.length;
  const { look, ongoing = false } = options;
  if (look && ongoing) throw new InputError("--ongoing is for logs, not for an --early-stop run");
  return {
    metric,
    scores,
    range,
    direction: directionOf(deciding),
    ...layoutOf(table, units, [baseline, ...challengers], options.design),
    table,
    options,
    units,
    order,
    baseline,
    challengers,
    margin: options.margin ?? options.checks?.[metric]?.margin ??
      defaultMargin(deciding, moments(units.means(baseline, scores)).mean),
    ignoreUnscored: options.ignoreUnscored === true || range === null,
    overallAlpha,
    level: {
      alpha: look ? lookLevels(alpha)[Math.max(0, look.number - 1)] : alpha,
      padFactor: padFactor(alpha),
      width: rangeWidth(range),
      ongoing,
    },
    // The first measure that every version has, so that dollars are never compared with tokens.
    costBasis: (["uncached_cost", "cost", "tokens"] as const)
      .find((name) => order.every((version) => table.values(version, name).length > 0)) ?? null,
    nonAnswers: options.checks?.answering?.off ? null : nonAnswersOf(table, order, options.metrics),
    mustPass,
    shareSeen: look ? (units.count - units.leftOut) / (look.plannedUnits - units.leftOut) : 1,
  };
}

/** The level at which a metric is tested, when `among` claims share it. */
export function levelFor({ level }: Setup, { range }: Metric, among = 1): Level {
  return { ...level, alpha: level.alpha / among, width: rangeWidth(range) };
}

/**
 * Each further try on the same queries is another chance to be lucky. This is the share of alpha
 * at which a gain is tested, now or after `later` more runs with as many challengers.
 */
export function triesShare({ options, challengers }: Setup, later = 0): number {
  const earlier = (options.earlierTries ?? 0) + later * challengers.length;
  const shares = challengers.map((_, at) => (earlier + at + 1) ** -POLICY.triesExponent);
  return earlier === 0 ? 1 : total(shares);
}

/** The margin that the user has given for a metric. It holds for the metric's slices too. */
export function declaredMargin({ metric, options }: Setup, name: string): number | undefined {
  return (name === metric ? options.margin : undefined) ?? options.checks?.[name]?.margin;
}

/** Whether the rows are those of a look before the last. */
export function isInterim({ options: { look } }: Pick<Setup, "options">): boolean {
  return look !== undefined && look.number < LOOKS;
}

/** The number of the look at which a challenger was dropped, or `null` if it is still running. */
export function leftAt({ options }: Setup, version: string): number | null {
  const dropped = options.look?.dropped ?? {};
  return Object.hasOwn(dropped, version) ? dropped[version] : null;
}

export function isDropped(setup: Setup, version: string): boolean {
  return leftAt(setup, version) !== null;
}

export function alphaOf(confidence = 0.95): number {
  // Else 1 - 0.95 would be written as 0.050000000000000044.
  return Number((1 - confidence).toPrecision(10));
}
