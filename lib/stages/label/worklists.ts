/** What there is to label in a run: for each metric, its queries in one seeded order. */
import { InputError } from "../../errors.ts";
import { inputColumns } from "../../experiment/query_identity.ts";
import { seriesFile } from "../../experiment/series.ts";
import type { Settings } from "../../experiment/settings.ts";
import { describedIn, type Metric, scoreMetric } from "../../metrics.ts";
import type { QueryRows } from "../../records.ts";
import { ownMetric } from "../../scorers/scoring.ts";
import { versionsOf } from "../../stats/baseline.ts";
import { type Label, LABELS_FILE, LabelStore } from "../../store/labels.ts";
import type { Run } from "../../store/run.ts";
import { versionsKnown } from "../analyze/analyze.ts";
import { NoMetric, RowSurvey } from "../analyze/survey.ts";
import type { Prepared } from "../prep/prep.ts";
import { type Card, cardOf, fieldsOf, type Item } from "./cards.ts";
import { type Criterion, criterionOf, PREFERENCE } from "./criterion.ts";
import { rankOf, unitsInOrder } from "./order.ts";

/** Columns of a query that no version is meant to answer from. */
const NO_INPUT = ["id", "group", "category", "ground_truth", "__assertions"];

/** Marking an answer is slow, and tells nothing of the metrics or the units. */
const UNMARKED = { answer: null, answerable: 1 };

export type LabelsByKey = ReadonlyMap<string, Label>;

/** A run, with its experiment where promptab made it. */
export interface Subject {
  run: Run;
  settings: Settings;
  experiment?: Prepared;
}

export interface Worklist {
  criterion: Criterion;
  /** As the statistics have them: a group, the copies of a query, or one query. */
  units: Card[][];
  /** Of comparisons among more than two versions: the one that each other meets. */
  yardstick?: string;
}

export interface Worklists {
  /** The deciding metric's name. It has no list if a person cannot score it. */
  decides: string;
  lists: Worklist[];
}

export function storeOf({ run }: Subject): LabelStore {
  return new LabelStore(seriesFile(run.out, LABELS_FILE));
}

export function itemsOf(units: Card[][]): Item[] {
  return units.flat().flatMap(({ items }) => items);
}

/**
 * How many units count: the unbroken start of the order. Labels beyond it are no random sample, as
 * those of an earlier try are of just the answers that did not change.
 */
export function unitsThatCount({ units }: Worklist, labels: LabelsByKey): number {
  const first = units.findIndex((unit) => itemsOf([unit]).some((item) => isOpen(item, labels)));
  return first < 0 ? units.length : first;
}

export function isOpen({ key, preset }: Item, labels: LabelsByKey): boolean {
  return !preset && !labels.has(key);
}

export async function worklistsOf(subject: Subject, labels: LabelsByKey): Promise<Worklists> {
  const { run, settings, experiment } = subject;
  const asked = new Map(experiment?.queries.map((query) => [query.id, query]));
  const known = experiment && inputColumns(experiment.versions, experiment.columns)
    .filter((name) => !NO_INPUT.includes(name));
  const usual = [...new Set(["question", "context", ...known ?? []])];

  const survey = new RowSurvey(settings);
  const ranks: number[] = [];
  let described: Metric[] | undefined;
  await run.eachRow((row) => {
    described ??= describedIn(row);
    survey.add({ ...row, ...UNMARKED });
    const query = survey.table.queryOfRow.at(-1)!;
    ranks[query] ??= rankOf(row, fieldsOf(asked.get(row.query_id) ?? row, usual));
  });
  const { baseline, scored } = outlineOf(subject, survey, described);
  const units = (await unitsInOrder(run, survey.table.queries, ranks)).map((unit) =>
    unit.map(({ query, rows }) => ({ query: asked.get(query.id) ?? query, rows }))
  );
  const queries = units.flat();
  const versions = survey.table.versions.list;
  const inputs = known ? usual : [...usual, ...otherInputs(queries)];

  const metrics = [...scored, ...unscoredMetrics(subject, queries)]
    .filter(({ name }, at, all) => all.findIndex((metric) => metric.name === name) === at);
  const lists = metrics.flatMap((metric) => criterionOf(metric, settings) ?? []).map((
    criterion,
  ) => ({
    criterion,
    units: units.map((unit) =>
      unit.map((query) => cardOf(query, { criterion, inputs, baseline }))
        .filter(({ items }) => items.length > 0)
    ).filter((unit) => unit.length > 0),
    yardstick: criterion.weighs === "pair" && versions.length > 2 ? baseline : undefined,
  }));
  const begun = lists.find((list) => hasLabels(list, labels))?.criterion.metric;
  return { decides: settings.metric ?? (scored[0] ?? begun ?? metrics[0]).name, lists };
}

export function hasLabels({ units }: Worklist, labels: LabelsByKey): boolean {
  return itemsOf(units).some(({ key }) => labels.has(key));
}

/** The deciding metric's list. It throws if there is nothing in it for a person to do. */
export function decidingList({ decides, lists }: Worklists, { shown }: Run): Worklist {
  const list = lists.find(({ criterion }) => criterion.metric.name === decides);
  if (list && list.units.length > 0) return list;
  const cause = !list
    ? `a person cannot score ${decides}`
    : list.criterion.weighs === "pair"
    ? "no query has the answers of two versions to compare"
    : `${decides} applies to no answer`;
  const others = lists.filter(({ units }) => units.length > 0).map(({ criterion }) =>
    criterion.metric.name
  );
  throw new InputError(
    `${shown}: ${cause}. Choose what to label with --metric: ` +
      `${[...others, "a rubric under scorers"].join(", or ")}.`,
  );
}

/** The baseline, and the metrics that have scores, the deciding one first. */
function outlineOf(
  { run, settings }: Subject,
  survey: RowSurvey,
  described: Metric[] = [],
): { baseline: string; scored: Metric[] } {
  const { table } = survey;
  let baseline = "";
  try {
    const versions = versionsKnown(run, settings, table);
    ({ baseline } = versionsOf(table, { versions, baseline: settings.baseline }));
    const scored = survey.options().metrics.filter(({ name, method }) =>
      (method !== "measurement" || name === settings.metric) &&
      (described.some((metric) => metric.name === name) ||
        table.column(name)?.some(Number.isFinite))
    );
    return { baseline, scored };
  } catch (error) {
    if (error instanceof NoMetric) return { baseline, scored: [] };
    throw error instanceof InputError ? new InputError(`${run.shown}: ${error.message}.`) : error;
  }
}

/** What labels alone could decide, in the order in which a judge's scores would. */
function unscoredMetrics({ settings }: Subject, queries: QueryRows[]): Metric[] {
  const has = (column: string): boolean => queries.some(({ rows }) => rows[0][column]);
  return [
    ...has("context") ? [scoreMetric("faithfulness", "label")] : [],
    ...has("ground_truth") || settings.metric === "correctness"
      ? [scoreMetric("correctness", "label")]
      : [],
    ...Object.entries(settings.scorers ?? {})
      .map(([name, scorer]): Metric => ({ ...ownMetric(name, scorer), method: "label" })),
    scoreMetric(PREFERENCE, "label"),
  ];
}

/** Of results with neither question nor context: the columns in which the versions never differ. */
function otherInputs(queries: QueryRows[]): string[] {
  if (queries.some(({ rows }) => rows[0].question || rows[0].context)) return [];
  const paired = queries.filter(({ rows }) => rows.some((row) => row.version !== rows[0].version));
  const names = new Set(paired.flatMap(({ query }) => Object.keys(query)));
  return [...names].filter((name) =>
    !NO_INPUT.includes(name) &&
    paired.every(({ query, rows }) => name in query || rows.every((row) => !row[name]))
  );
}
