/** What there is to label in a run: for each metric, its queries in one seeded order. */
import { existsSync } from "node:fs";
import { InputError } from "../../errors.ts";
import { BETTER } from "../../experiment/criteria.ts";
import { inputColumnsOf, withInputScope } from "../../experiment/input.ts";
import { seriesFile } from "../../experiment/series.ts";
import type { Settings } from "../../experiment/settings.ts";
import { describedIn, type Metric, scoreMetric } from "../../metrics.ts";
import type { Query, QueryRows } from "../../records.ts";
import { ownMetric } from "../../scorers/scoring.ts";
import { versionsOf } from "../../stats/baseline.ts";
import { INAPPLICABLE } from "../../stats/table.ts";
import { addLabelLines, labelsIn } from "../../store/labels.ts";
import { SQLITE_LABELS_FILE } from "../../store/labels_sqlite.ts";
import type { Run } from "../../store/run.ts";
import { isBlank } from "../../tables/cells.ts";
import { versionsKnown } from "../analyze/analyze.ts";
import { NoMetric, RowSurvey } from "../analyze/survey.ts";
import type { Prepared } from "../prep/prep.ts";
import { type Card, cardOf, type Item } from "./cards.ts";
import { type Criterion, criterionOf, PREFERENCE } from "./criterion.ts";
import { formerColumns, formerKeys, formerOrder, migratedLabels } from "./former_keys.ts";
import { rankOf, unitsInOrder } from "./order.ts";
import { attachLabels, ownLabelsFile, ownLines, storedLines } from "./stored.ts";

/** Rows with these cells are not searched for refusals, which is slow and not needed here. */
const UNMARKED = { answer: null, answerable: 1 };

/** A run, with its experiment where promptab made it. */
export interface OpenRun {
  run: Run;
  settings: Settings;
  experiment?: Prepared;
}

export interface Worklist {
  criterion: Criterion;
  /** The units of analysis: each is a group, the copies of a query, or one query. */
  units: Card[][];
  /** The baseline that every other version is paired with, if there are more than two. */
  commonBaseline?: string;
}

export interface Worklists {
  /** The deciding metric's name. It has no list if a person cannot score it. */
  decides: string;
  lists: Worklist[];
  /** How many labels the series' own file holds, of these answers or of others. */
  stored: number;
  /** The filled columns from which the order was drawn. */
  order: string[];
  /** The columns that the label keys of earlier releases were made from. */
  formerColumns: string[];
}

export function itemsOf(units: Card[][]): Item[] {
  return units.flat(2);
}

/** Whether the item still needs a label. */
export function isOpen({ preset, label }: Item): boolean {
  return !preset && !label;
}

export function hasLabels({ units }: Worklist): boolean {
  return itemsOf(units).some(({ label }) => label);
}

/**
 * How many units count: those before the first unlabelled one. Later labels are not a random
 * sample, since an earlier try's labels cover only the answers that did not change.
 */
export function unitsThatCount({ units }: Worklist): number {
  const first = units.findIndex((unit) => unit.flat().some(isOpen));
  return first < 0 ? units.length : first;
}

/** The input columns that some query fills. */
function inputColumnsAmong(queries: Query[]): string[] {
  const filled = (query: Query): string[] => [
    ...inputColumnsOf(query).filter((name) => !isBlank(query[name])),
    ...query.__attachments?.map(({ column }) => column) ?? [],
  ];
  return [...new Set(queries.flatMap(filled))];
}

/** Builds the lists with their stored labels, migrating any `labels.sqlite` first. */
export async function worklistsOf(
  subject: OpenRun,
  sqlite = seriesFile(subject.run.out, SQLITE_LABELS_FILE),
): Promise<Worklists> {
  const { run, settings, experiment } = subject;
  const [lines, own] = [await storedLines(run.out), labelsIn(await ownLines(run.out))];
  const hasSqlite = existsSync(sqlite);
  // The first label fixes the order, so that a column added later moves no query in it.
  const order = own[0]?.order ??
    (experiment && !hasSqlite ? inputColumnsAmong(experiment.queries) : formerOrder(experiment));
  const asked = new Map(experiment?.queries.map((query) => [query.id, query]));
  const survey = new RowSurvey(settings);
  const ranks: number[] = [];
  let described: Metric[] | undefined;
  await run.eachRow((row) => {
    described ??= describedIn(row);
    survey.add({ ...row, ...UNMARKED });
    ranks[survey.table.queryOfRow.at(-1)!] ??= rankOf(row, asked.get(row.query_id) ?? row, order);
  });
  const { baseline, scored } = baselineAndScores(subject, survey, described);
  const units = await unitsInOrder(run, survey.table.queries, ranks);
  const queries = units.flat();
  const metrics = [...scored, ...unscoredMetrics(settings, queries, scored)]
    .filter(({ name }, at, all) => all.findIndex((metric) => metric.name === name) === at);

  const columns = inputColumnsAmong(experiment?.queries ?? queries.map(({ query }) => query))
    .filter((column) => experiment || !isOfMetric(column, metrics));
  for (const each of queries) {
    each.query = asked.get(each.query.id) ?? withInputScope(each.query, { columns });
  }
  const lists = metrics.flatMap((metric) => criterionOf(metric, settings) ?? []).map(
    (criterion) => {
      const cardsOf = (unit: QueryRows[]): Card[] =>
        unit.map((query) => cardOf(query, { criterion, columns, baseline }))
          .filter((card) => card.length > 0);
      const isAmongMany = criterion.about === "pair" && survey.table.versions.list.length > 2;
      return {
        criterion,
        units: units.map(cardsOf).filter((unit) => unit.length > 0),
        commonBaseline: isAmongMany ? baseline : undefined,
      };
    },
  );
  const filled = order.filter((column) =>
    queries.some(({ query, rows }) => !isBlank((experiment ? query : rows[0])[column]))
  );
  const former = formerColumns(queries, experiment);
  const keysOf = ({ units, criterion }: Worklist) =>
    itemsOf(units).flatMap((item) => formerKeys(item, criterion, former));
  const migrated = hasSqlite ? migratedLabels(sqlite, lists.flatMap(keysOf), filled, lines) : [];
  addLabelLines(ownLabelsFile(run.out), migrated);
  // The migrated labels may have fixed another order.
  if (migrated.length > 0) return await worklistsOf(subject, sqlite);

  attachLabels(lists.flatMap(({ units }) => itemsOf(units)), lines);
  const begun = lists.find(hasLabels)?.criterion.metric;
  const decides = settings.metric ?? (scored[0] ?? begun ?? metrics[0]).name;
  return { decides, lists, stored: own.length, order: filled, formerColumns: former };
}

/** The deciding metric's list. It throws if there is nothing in it for a person to do. */
export function decidingList({ decides, lists }: Worklists, { shown }: Run): Worklist {
  const list = lists.find(({ criterion }) => criterion.metric.name === decides);
  if (list && list.units.length > 0) return list;
  const cause = !list
    ? `a person cannot score ${decides}`
    : list.criterion.about === "pair"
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
function baselineAndScores(
  { run, settings }: OpenRun,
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
      table.column(name)?.some((score) =>
        described.some((metric) => metric.name === name) ? score !== INAPPLICABLE : isFinite(score)
      )
    );
    return { baseline, scored };
  } catch (error) {
    if (error instanceof NoMetric) return { baseline, scored: [] };
    throw error instanceof InputError ? new InputError(`${run.shown}: ${error.message}.`) : error;
  }
}

/** The metrics that labels alone could give, in the same order of priority as scored ones. */
function unscoredMetrics(settings: Settings, queries: QueryRows[], scored: Metric[]): Metric[] {
  const { metric, scorers = {}, criterion } = settings;
  const has = (column: string): boolean => queries.some(({ rows }) => rows[0][column]);
  // Both ask the same question, so one of them is enough.
  const isBetter = metric === BETTER || scored.some(({ name }) => name === BETTER);
  const choice = scoreMetric(isBetter && metric !== PREFERENCE ? BETTER : PREFERENCE, "label");
  return [
    ...criterion ? [choice] : [],
    ...has("context") ? [scoreMetric("faithfulness", "label")] : [],
    ...has("ground_truth") || metric === "correctness" ? [scoreMetric("correctness", "label")] : [],
    ...Object.entries(scorers)
      .map(([name, scorer]): Metric => ({ ...ownMetric(name, scorer), method: "label" })),
    choice,
  ];
}

/** Whether a column belongs to a metric. Imported results do not mark these as non-inputs. */
function isOfMetric(column: string, metrics: Metric[]): boolean {
  return metrics.some(({ name }) => column === name || column.startsWith(`${name}_`));
}
