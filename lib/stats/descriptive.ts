/** Means and spreads. NaN stands for a blank, and is left out. */

export type Values = ArrayLike<number>;

export interface Moments {
  n: number;
  /** NaN with no values. */
  mean: number;
  /** The sample variance; NaN with under two values. */
  variance: number;
}

export function moments(values: Values): Moments {
  let n = 0, sum = 0, constant = true, first = NaN;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (Number.isNaN(value)) continue;
    if (n++ === 0) first = value;
    constant &&= value === first;
    sum += value;
  }
  // A sum's rounding must not give constant data a variance.
  const mean = constant ? first : sum / n;
  let squares = 0;
  for (let index = 0; index < values.length; index++) {
    const deviation = values[index] - mean;
    if (!Number.isNaN(deviation)) squares += deviation * deviation;
  }
  return { n, mean, variance: n > 1 ? squares / (n - 1) : NaN };
}

/** The sum of the values, which must have no blanks. */
export function total(values: Values): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum;
}

/** A copy without the blanks. */
export function present(values: Values): Float64Array {
  const kept = new Float64Array(values.length);
  let count = 0;
  for (let index = 0; index < values.length; index++) {
    if (!Number.isNaN(values[index])) kept[count++] = values[index];
  }
  return kept.subarray(0, count);
}

/** Fills an array from each index. Several times faster than a typed array's own `map`. */
export function tabulate(length: number, valueAt: (index: number) => number): Float64Array {
  const values = new Float64Array(length);
  for (let index = 0; index < length; index++) values[index] = valueAt(index);
  return values;
}

/** The indexes of the values that `holds` is true of. */
export function indexesWhere(values: Values | null, holds: (value: number) => boolean): number[] {
  const indexes = [];
  for (let index = 0; values && index < values.length; index++) {
    if (holds(values[index])) indexes.push(index);
  }
  return indexes;
}

/** How often each name occurs, in the order of the names. */
export function countsOf(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return new Map([...counts].sort(([a], [b]) => a < b ? -1 : 1));
}

/** Sorts in place. Values are often sorted already, and checking takes a tenth of the time. */
export function ascending(values: Float64Array): Float64Array {
  for (let index = 1; index < values.length; index++) {
    if (!(values[index - 1] <= values[index])) return values.sort();
  }
  return values;
}

/** A quantile, interpolated as in NumPy. It sorts `values`, which must have no blanks. */
export function quantile(values: Float64Array, share: number): number {
  ascending(values);
  const at = share * (values.length - 1);
  const [below, above] = [values[Math.floor(at)], values[Math.ceil(at)]];
  return below + (above - below) * (at % 1);
}

/** JSON has no NaN or infinity. */
export function orNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}
