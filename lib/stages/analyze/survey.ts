/** Turns rows into the statistics' input, for runs, logs, interim analyses and `decide`. */
import { InputError } from "../../errors.ts";
import { SETTING_GROUPS, type Settings } from "../../experiment/settings.ts";
import {
  declared,
  describedIn,
  MEASUREMENTS,
  type Metric,
  metricNamed,
  usualScores,
} from "../../metrics.ts";
import type { Row } from "../../records.ts";
import { marksOf } from "../../scorers/marks.ts";
import { ownMetric } from "../../scorers/scoring.ts";
import { CHECK_NAMES } from "../../stats/guardrails.ts";
import { POLICY } from "../../stats/policy.ts";
import { firstOutside } from "../../stats/scale.ts";
import { Table } from "../../stats/table.ts";
import type { TrialOptions } from "../../stats/verdict.ts";
import { Repeats } from "./repeats.ts";
import { RowFacts } from "./row_facts.ts";

/** The options that come from the run, because its rows do not hold them. */
export type RunOptions = Pick<
  TrialOptions,
  "versions" | "promptLengths" | "look" | "labelsInLooks" | "earlierTries" | "incomplete"
>;

/** The score columns to read even with no `_scale`: the usual ones, and those the user names. */
export function scoresNamedBy({ metric, scorers, checks }: Settings): string[] {
  const namesScore = metric !== undefined && metricNamed(metric).method !== "measurement";
  const usual = usualScores().filter((name) => name !== "score" || !namesScore);
  const checked = Object.keys(checks ?? {}).filter((name) => !CHECK_NAMES.includes(name));
  return [...new Set([usual, Object.keys(scorers ?? {}), checked, metric ?? []].flat())];
}

/** Throws if `checks:` names an unknown metric, or gives a check bounds that it cannot have. */
export function checkCheckNames(checks: Settings["checks"], metrics: string[]): void {
  const known = [...new Set([...metrics, ...CHECK_NAMES, ...MEASUREMENTS.map(({ name }) => name)])];
  for (const [name, { off, atLeast, atMost }] of Object.entries(checks ?? {})) {
    if (!known.includes(name) && !(off && usualScores().includes(name))) {
      throw new InputError(
        `checks.${name}: there is no such metric. Name one of ${known.join(", ")}`,
      );
    }
    if (name === "categories" && (atLeast ?? atMost) !== undefined) {
      throw new InputError("checks.categories takes a margin, or off");
    }
    if (atLeast! > atMost!) throw new InputError(`checks.${name}: at-least is above at-most`);
  }
}

/** Whether marks must be inferred from the row's text. Rows that promptab scored have them. */
function lacksMarks(
  { answer, context, ground_truth, abstained, copied, answerable }: Row,
): boolean {
  return Boolean(answer && (abstained == null || (context && copied == null))) ||
    Boolean(ground_truth && answerable == null);
}

export class RowSurvey {
  readonly facts: RowFacts = new RowFacts();
  #settings: Settings;
  #table?: Table;
  #described: Metric[] = [];
  #names: string[] = [];
  #repeats = new Repeats([]);
  /** The first score column, which decides if no metric has any score. */
  #firstColumn?: string;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get table(): Table {
    return this.#table ?? new Table([]);
  }

  add = (row: Row): void => {
    this.#table ??= this.#begin(row);
    const marks = lacksMarks(row) ? marksOf(row, this.#settings.abstentions) : row;
    // Thinking with nothing after it has text but no mark, and is an empty reply.
    const onlyThinks = typeof row.answer === "string" && row.answer && marks.abstained === null;
    const query = this.#table.add(
      onlyThinks
        ? { ...row, answer: "", output_chars: row.output_chars ?? row.answer!.length }
        : row,
      marks,
    );
    if (row.same_as === undefined && row.question) this.#repeats.add(query, row);
    this.facts.add(row, this.#names);
  };

  /** The metrics, the deciding one first, and the settings that bear on the verdict. */
  options(run: RunOptions = {}): TrialOptions {
    const { table } = this;
    const settings = this.#settings;
    this.#repeats.mark(table);
    const all = this.#names.map((name) => this.#metric(name));
    for (const { name, method } of all) if (method === "label") table.scoreByLabels(name);
    const present = all.filter(this.#isPresent);
    // People's labels alone decide where nothing else does, and a measurement only by name.
    const first = present.find(({ method }) => method !== "measurement" && method !== "label") ??
      present.find(({ method }) => method === "label");
    const name = settings.metric ?? first?.name ?? this.#firstColumn;
    if (!name && table.size > 0) throw new NoMetric();
    if (table.size > 0) {
      const known = this.#names.filter((name) => table.column(name));
      checkCheckNames(settings.checks, [...known, ...this.#described.map(({ name }) => name)]);
    }
    const others = present.filter((metric) => metric.name !== name).map((metric) =>
      // If another metric decides, `score` becomes a guardrail, where higher is still better.
      this.#withinRange(
        metric === first && metric.name === "score"
          ? { ...metric, better: metric.better ?? "higher" }
          : metric,
      )
    );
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
    this.#firstColumn = this.#names.find((name) =>
      first[name] !== undefined && this.#metric(name).method !== "measurement"
    );
    this.#repeats = new Repeats(this.#names);
    const pairwise = this.#names.filter((name) => this.#metric(name).method === "pairwise");
    return new Table([...this.#names, ...pairwise.map((name) => `${name}_disagreed`)]);
  }

  /** The metric as the rows describe it, with the settings' declarations on top. */
  #metric(name: string): Metric {
    const scorer = this.#settings.scorers?.[name];
    const own = scorer ? [ownMetric(name, scorer)] : [];
    const metric = declared(metricNamed(name, [...this.#described, ...own]), scorer);
    const [scores, labels] = [name, `${name}_label`].map((column) => this.#table?.column(column));
    const hasNoJudge = labels &&
      (scores?.buffer === labels.buffer || !scores?.some(Number.isFinite));
    if (hasNoJudge) return { ...metric, method: "label" };
    const floor = POLICY.wordsFloor * this.#shareByWords(name);
    return floor > (metric.floor ?? 0) ? { ...metric, floor } : metric;
  }

  /** The share of a version's scores that word overlap gave, for the version with the most. */
  #shareByWords(name: string): number {
    const table = this.#table;
    if (!table?.column(`${name} by words`)) return 0;
    return Math.max(
      ...table.versions.list.map((version) =>
        table.values(version, `${name} by words`).length / table.values(version, name).length || 0
      ),
    );
  }

  /**
   * Whether a metric takes part. One that the rows describe does even if its scorer always failed,
   * unless it never applies to some version (faithfulness with no context). Others need a score.
   */
  #isPresent = ({ name, method }: Metric): boolean => {
    const { table } = this;
    const [column, versions] = [table.column(name), table.versions.list];
    if (!column) return false;
    if (method === "label") return true;
    if (!this.#described.some((metric) => metric.name === name)) {
      return column.some(Number.isFinite);
    }
    return !column.includes(Infinity) || versions.every((v) => table.values(v, name).length > 0);
  };

  /** Drops a range that the values exceed. Only a log's column then keeps its direction. */
  #withinRange = (metric: Metric): Metric => {
    const fits = !metric.range || firstOutside(this.table.column(metric.name)!, metric.range) < 0;
    if (fits) return metric;
    return { ...metric, range: null, better: metric.method === "column" ? metric.better : null };
  };
}

export class NoMetric extends InputError {
  constructor() {
    super(
      "there is no faithfulness, correctness or score. Name the column that decides with --metric",
    );
  }
}
