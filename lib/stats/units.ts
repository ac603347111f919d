import { tabulate } from "./descriptive.ts";
import type { Grouping } from "./queries.ts";
import { emptyTally, INAPPLICABLE, type Table, type Tally } from "./table.ts";

/** The baseline's mean in each unit, and a challenger's. */
export type Sides = [baseline: Float64Array, challenger: Float64Array];

/** Adds rows up to the independent units of the statistics: distinct queries, or their groups. */
export class Units {
  readonly count: number;
  readonly grouped: boolean;
  /** The number of units that are left out of every mean and tally. */
  readonly leftOut: number;
  #groups: Grouping | null;
  /** Marks the queries whose units are not left out; absent when no unit is. */
  #seen?: Uint8Array;

  /** The units that hold one of the queries in `leftOut` are left out whole. */
  constructor(private table: Table, leftOut: number[] = []) {
    const groups = this.#groups = table.queries.units();
    this.grouped = groups !== null;
    this.count = groups?.count ?? table.queryIds.length;
    const unitOf = (query: number) => groups?.ofQuery[query] ?? query;
    const units = new Set(leftOut.map(unitOf));
    this.leftOut = units.size;
    if (units.size > 0) {
      this.#seen = Uint8Array.from(table.queryIds, (_, at) => +!units.has(unitOf(at)));
    }
  }

  /** Whether a query's unit counts in the means and tallies. */
  includes(query: number): boolean {
    return this.#seen?.[query] !== 0;
  }

  /** The unit of each row. */
  get ofRow(): Uint32Array {
    const [{ queryOfRow }, groups] = [this.table, this.#groups];
    return groups ? queryOfRow.map((query) => groups.ofQuery[query]) : queryOfRow;
  }

  /** A version's mean in each unit, over the queries to `keep`; NaN where it has no value. */
  means(version: string, column: Float64Array | null, keep?: Uint8Array): Float64Array {
    return this.table.means(version, column, this.#groups, keep ?? this.#seen);
  }

  /** Two versions' `means` within each set of rows, for the units that occur there. */
  *meansWithin(versions: string[], column: Float64Array, sets: number[][]): Generator<Sides> {
    const { ofRow, table: { versionOfRow, queryOfRow } } = this;
    const [first, second] = versions.map((name) => this.table.versions.list.indexOf(name));
    const sums = new Float64Array(2 * this.count), counts = new Uint32Array(2 * this.count);
    for (const rows of sets) {
      const units: number[] = [];
      for (const row of rows) {
        const side = versionOfRow[row] === first ? 0 : versionOfRow[row] === second ? 1 : -1;
        if (side < 0 || !(column[row] < INAPPLICABLE) || !this.includes(queryOfRow[row])) {
          continue;
        }
        const cell = 2 * ofRow[row];
        if (counts[cell] + counts[cell + 1] === 0) units.push(cell);
        sums[cell + side] += column[row];
        counts[cell + side]++;
      }
      const meansOfSide = (side: number) =>
        tabulate(units.length, (at) => sums[units[at] + side] / counts[units[at] + side]);
      yield [meansOfSide(0), meansOfSide(1)];
      for (const cell of units) {
        sums[cell] = sums[cell + 1] = 0;
        counts[cell] = counts[cell + 1] = 0;
      }
    }
  }

  /** Two versions' tallies. `absentIsMissing` counts a query that one lacks as a missing score. */
  tallies(versions: string[], column: Float64Array, absentIsMissing: boolean): [Tally, Tally] {
    const [a, b] = versions.map((version) => this.table.tally(version, column, this.#seen));
    for (let query = 0; absentIsMissing && query < a.rows.length; query++) {
      if (a.rows[query] === 0) a.missing[query] = b.scored[query] + b.missing[query];
      else if (b.rows[query] === 0) b.missing[query] = a.scored[query] + a.missing[query];
    }
    return [this.ofQueries(a), this.ofQueries(b)];
  }

  /** Turns a tally of queries into one of units. */
  ofQueries(queries: Tally): Tally {
    const ofQuery = this.#groups?.ofQuery;
    if (!ofQuery) return queries;
    const units = emptyTally(this.count);
    for (let query = 0; query < ofQuery.length; query++) {
      const unit = ofQuery[query];
      units.sum[unit] += queries.sum[query];
      units.scored[unit] += queries.scored[query];
      units.missing[unit] += queries.missing[query];
      units.rows[unit] += queries.rows[query];
    }
    return units;
  }
}

/** Each unit's mean. Missing rows are left out, or counted as `assumed`. */
export function meansOf({ sum, scored, missing }: Tally, assumed?: number): Float64Array {
  return tabulate(
    sum.length,
    assumed === undefined
      ? (unit) => sum[unit] / scored[unit]
      : (unit) => (sum[unit] + assumed * missing[unit]) / (scored[unit] + missing[unit]),
  );
}
