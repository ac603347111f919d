/** What a set of queries can show: before a run (`plan`), and on one prompt alone (`noise`). */
import { InputError } from "../errors.ts";
import { type Range, UNIT } from "../metrics.ts";
import { sharesOf } from "../split.ts";
import { moments, orNull } from "./descriptive.ts";
import { lookLevels, LOOKS } from "./looks.ts";
import { roundNoise } from "./noise_floor.ts";
import { bar, padFactor, POWER_Z } from "./padded_t.ts";
import { POLICY } from "./policy.ts";
import { rangeWidth } from "./scale.ts";
import { smallestCount } from "./search.ts";
import { alphaOf } from "./setup.ts";
import type { Table } from "./table.ts";
import { trialOf } from "./trial.ts";
import type { Design, RoundNoise, TrialOptions } from "./verdict.ts";

/** How scores vary, as variances in the metric's units. */
export interface Variation {
  /** The variance of a version's true mean from unit to unit. */
  betweenUnits: number;
  /** The variance of the true difference between two versions from unit to unit. */
  ofDifference: number;
  /** The variance of one unit's score from round to round. More rounds shrink only this. */
  betweenRounds: number;
}

/**
 * For a range of width 1: the medians of the public experiments, which `bench/experiments.ts`
 * prints. They are scored right or wrong, so finer scores usually need fewer queries.
 */
const TYPICAL_VARIATION: Variation = {
  betweenUnits: 0.161,
  ofDifference: 0.195,
  betweenRounds: 0.042,
};

export interface PowerOptions extends Pick<TrialOptions, "confidence"> {
  /** Default: 0 to 1. */
  range?: Range | null;
  /** Default: paired. */
  design?: Design;
  /** Default: 1. */
  challengers?: number;
  /** Default: 1. */
  rounds?: number;
  /** The shares of a split, the baseline's first. Default: equal. */
  weights?: number[];
  /** Plans for the stricter last look of an early-stopping run. */
  earlyStop?: boolean;
  /** The result of `variationOf` on a pilot. Default: `TYPICAL_VARIATION`, scaled to the range. */
  variation?: Variation;
}

/** The smallest true gain that this many queries detect with 80% power; `null` if there is none. */
export function smallestVisibleGain(units: number, options: PowerOptions = {}): number | null {
  const { design = "paired", challengers = 1, rounds = 1 } = options;
  const width = rangeWidth(options.range === undefined ? UNIT : options.range);
  if (!options.variation && width === 0) {
    throw new InputError("planning for an unbounded metric needs a pilot run");
  }
  const { betweenUnits, ofDifference, betweenRounds } = options.variation ?? TYPICAL_VARIATION;
  const scale = options.variation ? 1 : width ** 2;

  let n = units;
  let variance = (ofDifference + 2 * betweenRounds / rounds) / units;
  if (design === "split") {
    const versions = Array.from({ length: challengers + 1 }, (_, index) => `v${index + 1}`);
    const [baseline, ...others] = sharesOf(options.weights, versions).map((share) => share * units);
    const challenger = Math.min(...others);
    n = Math.min(baseline, challenger);
    variance = (betweenUnits + betweenRounds / rounds) * (1 / baseline + 1 / challenger);
  }
  if (!(n >= POLICY.fewestUnits)) return null;

  const alpha = alphaOf(options.confidence) / challengers;
  const gain = bar({ n, variance: variance * scale }, {
    alpha: options.earlyStop ? lookLevels(alpha)[LOOKS - 1] : alpha,
    padFactor: padFactor(alpha),
    width,
    ongoing: false,
    slack: POWER_Z,
  });
  return width > 0 && gain > width ? null : gain;
}

/** The total queries that detect a true gain with 80% power; `null` if no number would. */
export function queriesNeeded(gain: number, options: PowerOptions = {}): number | null {
  if (!(gain > 0)) throw new InputError(`the gain must be above 0, not ${gain}`);
  return smallestCount(0, (units) => (smallestVisibleGain(units, options) ?? Infinity) <= gain);
}

/** Measures a pilot run of two versions or more. Of several challengers, the noisiest counts. */
export function variationOf(pilot: Table, options: TrialOptions): Variation {
  const { contests, order, units, scores, design } = trialOf(pilot, options);
  const fewest = Math.min(...contests.map(({ observed }) => observed.n));
  if (fewest < POLICY.fewestUnits) {
    throw new InputError(
      `a pilot needs ${POLICY.fewestUnits} scored queries a version, not ${fewest}`,
    );
  }
  const arms = order.map((version) => ({
    variance: moments(units.means(version, scores)).variance,
    // Rows of a group differ by query as well, which more rounds would not shrink.
    ...(units.grouped ? { within: 0, inMeans: 0 } : roundVariation(pilot, version, scores)),
  }));
  const average = (key: keyof typeof arms[0]) => moments(arms.map((arm) => arm[key])).mean;
  const inMeans = average("inMeans");
  const betweenUnits = Math.max(0, average("variance") - inMeans);
  const ofPairs = Math.max(...contests.map(({ observed }) => observed.variance * observed.n));
  return {
    betweenUnits,
    // A split cannot show how alike the versions are on one query: assume not at all.
    ofDifference: design === "paired" ? Math.max(0, ofPairs - 2 * inMeans) : 2 * betweenUnits,
    betweenRounds: average("within"),
  };
}

/** The variance within a query, and how much of the variance of the queries' means it explains. */
function roundVariation(table: Table, version: string, scores: Float64Array) {
  const { sum, scored } = table.tally(version, scores);
  const squares = table.tally(version, scores.map((score) => score ** 2)).sum;
  let residual = 0, df = 0, queries = 0, shrinkage = 0;
  scored.forEach((count, query) => {
    if (count === 0) return;
    residual += squares[query] - sum[query] ** 2 / count;
    df += count - 1;
    shrinkage += 1 / count;
    queries++;
  });
  const within = df > 0 ? Math.max(0, residual / df) : 0;
  return { within, inMeans: within * shrinkage / queries };
}

/** One prompt against itself. */
export interface Noise {
  metric: string;
  /** Queries, or groups, that both copies have a score for. */
  units: number;
  /** The first copy's mean, and the second's minus it. */
  mean: number | null;
  difference: number | null;
  /** The first copy's floor; `null` with one round. */
  floor: number | null;
  rounds: RoundNoise | null;
  /** The smallest gain that can win on this set; `null` if the set is too small for any win. */
  bar: number | null;
}

/** Measures a table that holds two copies of one prompt as its versions. */
export function noiseOf(table: Table, options: TrialOptions): Noise {
  const { contests: [{ observed }], baseline, scores, units, level, metric } = trialOf(
    table,
    options,
  );
  const rounds = roundNoise(table, baseline, scores);
  return {
    metric,
    units: observed.units,
    mean: orNull(moments(units.means(baseline, scores)).mean),
    difference: orNull(observed.difference),
    floor: rounds?.floor ?? null,
    rounds,
    bar: observed.n < POLICY.fewestUnits ? null : bar(observed, level),
  };
}
