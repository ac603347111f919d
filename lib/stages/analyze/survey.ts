/** The one way from rows to the statistics: for a run, a log, a look and `decide` alike. */
import { InputError } from "../../errors.ts";
import { SETTING_GROUPS, type Settings } from "../../experiment/settings.ts";
import { declared, describedIn, type Metric, metricNamed, usualScores } from "../../metrics.ts";
import type { Row } from "../../records.ts";
import { marksOf } from "../../scorers/marks.ts";
import { ownMetric } from "../../scorers/scoring.ts";
import { firstOutside } from "../../stats/scale.ts";
import { Table } from "../../stats/table.ts";
import type { TrialOptions } from "../../stats/verdict.ts";
import { RowFacts } from "./row_facts.ts";

/** What a run knows of itself, and its rows do not. */
export type RunOptions = Pick<
  TrialOptions,
  "versions" | "promptLengths" | "look" | "labelsInLooks" | "earlierTries"
>;

/** The scores that rows may hold without describing them, given what the user has named. */
export function scoresNamedBy({ metric, scorers, checks }: Settings): string[] {
  const usual = usualScores().filter((name) => name !== "score" || !metric);
  return [...new Set([usual, Object.keys({ ...scorers, ...checks }), metric ?? []].flat())];
}

export class Survey {
  readonly facts: RowFacts = new RowFacts();
  #settings: Settings;
  #table?: Table;
  #described: Metric[] = [];
  #names: string[] = [];
  /** It decides where no score is known at all. */
  #firstColumn?: string;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get table(): Table {
    return this.#table ?? new Table([]);
  }

  add = (row: Row): void => {
    this.#table ??= this.#begin(row);
    const hasText = row.answer || row.ground_truth;
    this.#table.add(hasText ? { ...row, ...marksOf(row, this.#settings.abstentions) } : row);
    this.facts.add(row, this.#names);
  };

  /** The metrics, the deciding one first, and the settings that bear on the verdict. */
  options(run: RunOptions = {}): TrialOptions {
    const settings = this.#settings;
    const present = this.#names.map((name) => this.#metric(name)).filter(this.#isPresent);
    const name = settings.metric ?? present[0]?.name ?? this.#firstColumn;
    if (!name && this.table.size > 0) throw new NoMetric();
    const others = present.filter((metric) => metric.name !== name).map(this.#withinRange);
    const keys = [...Object.keys(SETTING_GROUPS.Verdict), "design", "salt"] as (keyof Settings)[];
    return {
      ...Object.fromEntries(keys.map((key) => [key, settings[key]])),
      ...run,
      metrics: [declared(this.#metric(name ?? "faithfulness"), settings), ...others],
    };
  }

  #begin(first: Row): Table {
    this.#described = describedIn(first);
    const described = this.#described.map(({ name }) => name);
    this.#names = [...new Set([...described, ...scoresNamedBy(this.#settings)])];
    this.#firstColumn = this.#names.find((name) => first[name] !== undefined);
    const pairwise = this.#names.filter((name) => this.#metric(name).method === "pairwise");
    return new Table([...this.#names, ...pairwise.map((name) => `${name}_disagreed`)]);
  }

  /** As the rows describe it, under what the settings say of it. */
  #metric(name: string): Metric {
    const scorer = this.#settings.scorers?.[name];
    const own = scorer ? [ownMetric(name, scorer)] : [];
    return declared(metricNamed(name, [...this.#described, ...own]), scorer);
  }

  /**
   * A described metric counts although its scorer always failed, but not where it never applies to
   * some version, as faithfulness to a function that brings no context. Any other needs a score.
   */
  #isPresent = ({ name }: Metric): boolean => {
    const { table } = this;
    const [column, versions] = [table.column(name), table.versions.list];
    if (!column) return false;
    if (!this.#described.some((metric) => metric.name === name)) {
      return column.some(Number.isFinite);
    }
    return !column.includes(Infinity) || versions.every((v) => table.values(v, name).length > 0);
  };

  /** Of a log's column that is not from 0 to 1 after all, nothing is known. */
  #withinRange = (metric: Metric): Metric => {
    const fits = !metric.range || firstOutside(this.table.column(metric.name)!, metric.range) < 0;
    return fits ? metric : { ...metric, range: null, better: null };
  };
}

export class NoMetric extends InputError {
  constructor() {
    super(
      "there is no faithfulness, correctness or score. Name the column that decides with --metric",
    );
  }
}
