import { InputError } from "../errors.ts";
import { MEASUREMENTS } from "../metrics.ts";
import type { Row } from "../records.ts";
import { doesNotApply, fieldsIn, isEmptyCell, readNumber, shortfallOf } from "./cells.ts";
import { Column, Names, TextColumn } from "./columns.ts";
import { indexesWhere } from "./descriptive.ts";
import { type Grouping, Queries } from "./queries.ts";

/** Stands in a column for a score that does not apply. A missing one is NaN. */
export const INAPPLICABLE = Infinity;

/** More versions than this means that the wrong column was taken for the version. */
const MAX_VERSIONS = 100;

/** JSON fields are limited, as paths that hold an array index may all differ. */
const MAX_FIELDS = 100;

type Marks = Pick<Row, "abstained" | "answerable" | "evaded" | "copied">;

const MEASURES = [...MEASUREMENTS.map(({ name }) => name), "answerable"];

/**
 * The numbers of an experiment, column by column, with no answer text. Beside the metrics and the
 * measures it has `round`, `answered_at` (in seconds), the marks, `is <shortfall>`, each JSON field
 * as `field: <path>`, and `<metric>_label`, in which a skip is missing and the rest inapplicable.
 * `<metric>_waiting` has the labels that do not count yet, and `<metric> by <scorer>` marks the rows
 * that a judge, or word overlap, scored where code could not.
 */
export class Table {
  size = 0;
  readonly versions: Names = new Names();
  readonly queries: Queries = new Queries();
  readonly queryIds: string[] = this.queries.ids;
  readonly categories: TextColumn = new TextColumn();
  /** For a classifier: the right class, and the class that the answer gave. */
  readonly expected: TextColumn = new TextColumn();
  readonly given: TextColumn = new TextColumn();
  readonly fields: Set<string> = new Set();
  /** The columns that are summarised: the metrics, then the measures. */
  readonly columnNames: string[];

  #rowsOfVersion: Column<Uint32Array>[] = [];
  #queryOfRow = new Column(Uint32Array);
  #versionOfRow = new Column(Uint8Array);
  #columns = new Map<string, Column<Float64Array>>();
  #scores: Record<"name" | "applies" | "label" | "waiting" | "skipped" | "by", string>[];

  /** `columns` names those to keep beside the measures. */
  constructor(columns: string[]) {
    const scores = [...new Set(columns)].filter((name) => !MEASURES.includes(name));
    this.#scores = scores.map((name) => ({
      name,
      applies: `${name}_applies`,
      label: `${name}_label`,
      waiting: `${name}_waiting`,
      skipped: `${name}_skipped`,
      by: `${name}_by`,
    }));
    this.columnNames = [...scores, ...MEASURES];
  }

  static from(rows: Iterable<Row>, columns: string[]): Table {
    const table = new Table(columns);
    for (const row of rows) table.add(row);
    return table;
  }

  /** Adds a row and returns its query's index. The flags are read from `marks`, not the row. */
  add(row: Row, marks: Marks = row): number {
    const version = this.versions.indexOf(this.#name("version", row.version));
    if (version >= MAX_VERSIONS) this.#refuse(`there are over ${MAX_VERSIONS} versions`);
    this.#versionOfRow.set(this.size, version);
    const rows = this.#rowsOfVersion[version] ??= new Column(Uint32Array);
    rows.set(rows.length, this.size);
    const group = isEmptyCell(row.group) ? undefined : String(row.group);
    const query = this.queries.indexOf(this.#name("query_id", row.query_id), group);
    this.#queryOfRow.set(this.size, query);
    if (!isEmptyCell(row.same_as)) this.queries.markRepeat(query, String(row.same_as));
    // Other tools log a failed call with a score and a cost of 0, and neither was measured.
    const hasFailed = !isEmptyCell(row.error) && isEmptyCell(row.answer);
    for (const { name, applies, label, waiting, skipped, by } of this.#scores) {
      if (row[skipped] && Number(row[skipped]) === 1) this.#store(label, NaN, INAPPLICABLE);
      else this.#put(label, row[label], INAPPLICABLE);
      this.#put(waiting, row[waiting], INAPPLICABLE);
      const cell = row[name];
      if (hasFailed || Number.isNaN(this.#put(name, cell))) {
        if (doesNotApply(row, name, row[applies])) this.#store(name, INAPPLICABLE);
        else if (cell !== undefined) this.#store(name, NaN);
      } else if (row[by] === "words" || row[by] === "judge") {
        this.#store(`${name} by ${row[by]}`, 1);
      }
    }
    if (!hasFailed) this.#addUsage(row);
    this.#addMarks(row, marks);
    this.#addParts(row);
    this.size++;
    return query;
  }

  /** A column's value in each row, NaN where missing; `null` for a column that never occurred. */
  column(name: string): Float64Array | null {
    return this.#columns.get(name)?.first(this.size) ?? null;
  }

  /** Makes people's labels the values of a metric that no judge has scored. */
  scoreByLabels(metric: string): void {
    const none = () => new Column(Float64Array, INAPPLICABLE);
    this.#columns.set(metric, this.#columns.getOrInsertComputed(`${metric}_label`, none));
  }

  /** Indexes into `queryIds`. */
  get queryOfRow(): Uint32Array {
    return this.#queryOfRow.first(this.size);
  }

  /** Indexes into `versions`. */
  get versionOfRow(): Uint8Array {
    return this.#versionOfRow.first(this.size);
  }

  /** The rows among `rows` that belong to this version. */
  rowsOf(version: string, rows: number[]): number[] {
    const [{ versionOfRow }, wanted] = [this, this.versions.list.indexOf(version)];
    return rows.filter((row) => versionOfRow[row] === wanted);
  }

  /** How many rows a version has. */
  count(version: string): number {
    return this.#rowsOf(version).length;
  }

  /** A version's values in a column, blanks left out. The caller may reorder them. */
  values(version: string, name: string): Float64Array {
    const column = this.column(name);
    if (!column) return new Float64Array(0);
    const rows = this.#rowsOf(version);
    const values = new Float64Array(rows.length);
    let count = 0;
    for (let at = 0; at < rows.length; at++) {
      if (column[rows[at]] < INAPPLICABLE) values[count++] = column[rows[at]];
    }
    return values.subarray(0, count);
  }

  /** The indexes of the queries that have a row whose value in this column `holds`. */
  queriesWhere(name: string, holds: (value: number) => boolean): number[] {
    const { queryOfRow } = this;
    return [...new Set(indexesWhere(this.column(name), holds).map((row) => queryOfRow[row]))];
  }

  /** A version's mean by query, or by `units`, over the queries marked in `keep`; NaN with none. */
  means(version: string, column: Float64Array | null, units?: Grouping | null, keep?: Uint8Array) {
    const { queryOfRow } = this;
    const rows = this.#rowsOf(version);
    const means = new Float64Array(units?.count ?? this.queryIds.length);
    const counts = new Uint32Array(means.length);
    for (let at = 0; column && at < rows.length; at++) {
      const row = rows[at];
      const query = queryOfRow[row];
      if (!(column[row] < INAPPLICABLE) || (keep && !keep[query])) continue;
      const unit = units ? units.ofQuery[query] : query;
      means[unit] += column[row];
      counts[unit]++;
    }
    for (let unit = 0; unit < means.length; unit++) means[unit] /= counts[unit];
    return means;
  }

  /** Adds up a version's rows, query by query. `column` has one value per row. */
  tally(version: string, column: Float64Array | null, keep?: Uint8Array): Tally {
    const { queryOfRow } = this;
    const own = this.#rowsOf(version);
    const tally = emptyTally(this.queryIds.length);
    const { sum, scored, missing, rows } = tally;
    for (let at = 0; at < own.length; at++) {
      const row = own[at];
      const query = queryOfRow[row];
      if (keep && !keep[query]) continue;
      const value = column ? column[row] : NaN;
      rows[query]++;
      if (value < INAPPLICABLE) {
        sum[query] += value;
        scored[query]++;
      } else if (value !== INAPPLICABLE) missing[query]++;
    }
    return tally;
  }

  #rowsOf(version: string): Uint32Array {
    const rows = this.#rowsOfVersion[this.versions.list.indexOf(version)];
    return rows ? rows.first(rows.length) : new Uint32Array(0);
  }

  #addUsage(row: Row): void {
    const { answer } = row;
    this.#put("cost", row.cost);
    this.#put("uncached_cost", row.uncached_cost);
    this.#put("judge_cost", row.judge_cost);
    this.#put("latency_sec", row.latency_sec ?? (Number(row.latency_ms) / 1000 || null));
    const tokens = this.#put("prompt_tokens", row.prompt_tokens) +
      this.#put("completion_tokens", row.completion_tokens);
    this.#put("tokens", Number.isNaN(tokens) ? row.tokens : tokens);
    const text = typeof answer === "string" && answer !== "" ? answer : null;
    this.#put("output_chars", row.output_chars ?? text?.length);
  }

  #addMarks(row: Row, marks: Marks): void {
    this.#put("round", row.round);
    this.#put("must_pass", row.must_pass);
    this.#put("abstained", marks.abstained);
    this.#put("answerable", marks.answerable);
    this.#put("evaded", marks.evaded);
    this.#put("copied", marks.copied);
    if (row.answered_at) this.#store("answered_at", Date.parse(row.answered_at) / 1000);
    const shortfall = shortfallOf(row);
    if (shortfall) this.#store(`is ${shortfall}`, 1);
  }

  #addParts(row: Row): void {
    if (!isEmptyCell(row.category)) this.categories.set(this.size, String(row.category));
    if (!isEmptyCell(row.correctness_expected) && !isEmptyCell(row.correctness_given)) {
      this.expected.set(this.size, String(row.correctness_expected));
      this.given.set(this.size, String(row.correctness_given));
    }
    if (isEmptyCell(row.correctness_fields)) return;
    for (const [path, right] of fieldsIn(row.correctness_fields)) {
      if (this.fields.size < MAX_FIELDS) this.fields.add(path);
      if (this.fields.has(path)) this.#put(`field: ${path}`, right, INAPPLICABLE);
    }
  }

  #name(name: string, cell: unknown): string {
    if (isEmptyCell(cell)) this.#refuse(`${name} is blank`);
    return String(cell);
  }

  /** Stores a cell, and gives it back as a number: NaN when blank. */
  #put(name: string, cell: unknown, blank = NaN): number {
    if (cell === undefined || cell === null) return NaN;
    const value = typeof cell === "number" ? cell : readNumber(cell);
    if (value === null || Math.abs(value) === Infinity) {
      this.#refuse(`${name} must be a number or blank, not "${String(cell).slice(0, 40)}"`);
    }
    if (!Number.isNaN(value)) this.#store(name, value, blank);
    return value;
  }

  #store(name: string, value: number, blank = NaN): void {
    let column = this.#columns.get(name);
    if (!column) this.#columns.set(name, column = new Column(Float64Array, blank));
    column.set(this.size, value);
  }

  #refuse(cause: string): never {
    throw new InputError(`row ${this.size + 1}: ${cause}`);
  }
}

/** One version's rows of one column, added up for each query or unit. */
export interface Tally {
  sum: Float64Array;
  scored: Uint32Array;
  missing: Uint32Array;
  /** Also counts the rows that the column does not apply to. */
  rows: Uint32Array;
}

export function emptyTally(length: number): Tally {
  return {
    sum: new Float64Array(length),
    scored: new Uint32Array(length),
    missing: new Uint32Array(length),
    rows: new Uint32Array(length),
  };
}
