/** What there is to label in a run: for each metric, its queries in one seeded order. */
import { InputError } from "../../errors.ts";
import { byQuery } from "../../experiment/imported_run.ts";
import { inputColumns } from "../../experiment/query_identity.ts";
import { seriesFile } from "../../experiment/series.ts";
import type { Settings } from "../../experiment/settings.ts";
import { hashOf } from "../../hash.ts";
import { describedIn, type Metric, scoreMetric } from "../../metrics.ts";
import type { QueryRows, Row } from "../../records.ts";
import { ownMetric } from "../../scorers/scoring.ts";
import { type Label, LABELS_FILE, LabelStore } from "../../store/labels.ts";
import type { Run } from "../../store/run.ts";
import { NoMetric, Survey } from "../analyze/survey.ts";
import type { Prepared } from "../prep/prep.ts";
import { type Card, cardOf, fieldsOf, type Item } from "./cards.ts";
import { type Criterion, criterionOf, PREFERENCE } from "./criterion.ts";

/** More than anyone labels, and few enough to hold in memory. */
const MOST_UNITS = 5000;

/** Columns of a query that no version is meant to answer from. */
const NO_INPUT = ["id", "group", "category", "ground_truth", "__assertions"];

export type Labels = ReadonlyMap<string, Label>;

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
export function unitsThatCount({ units }: Worklist, labels: Labels): number {
  const first = units.findIndex((unit) => itemsOf([unit]).some((item) => isOpen(item, labels)));
  return first < 0 ? units.length : first;
}

export function isOpen({ key, preset }: Item, labels: Labels): boolean {
  return !preset && !labels.has(key);
}

export async function worklistsOf(subject: Subject, labels: Labels): Promise<Worklists> {
  const { run, settings, experiment } = subject;
  const asked = new Map(experiment?.queries.map((query) => [query.id, query]));
  const known = experiment && inputColumns(experiment.versions, experiment.columns)
    .filter((name) => !NO_INPUT.includes(name));
  const usual = [...new Set(["question", "context", ...known ?? []])];

  const survey = new Survey(settings);
  const order = new Order((row) => fieldsOf(asked.get(row.query_id) ?? row, usual));
  await run.eachRow((row) => {
    // Reading the texts is slow, and tells nothing of the metrics.
    survey.add({ ...row, answer: null, ground_truth: null });
    order.add(row);
  });
  const units = (await order.units(run)).map((unit) =>
    unit.map(({ query, rows }) => ({ query: asked.get(query.id) ?? query, rows }))
  );
  const queries = units.flat();
  const versions = survey.table.versions.list;
  const baseline = settings.baseline ?? run.versions?.[0] ?? versions.toSorted()[0];
  const inputs = known ? usual : [...usual, ...otherInputs(queries)];

  const scored = scoredMetrics(survey, queries[0].rows[0]);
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

export function hasLabels({ units }: Worklist, labels: Labels): boolean {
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

function scoredMetrics(survey: Survey, first: Row): Metric[] {
  const described = describedIn(first).map(({ name }) => name);
  try {
    return survey.options().metrics.filter(({ name }) =>
      described.includes(name) || survey.table.column(name)?.some(Number.isFinite)
    );
  } catch (error) {
    if (error instanceof NoMetric) return [];
    throw error;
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

/**
 * The seeded order. It comes from a hash of each query's text, so that it is the same in every try,
 * whatever the ids, the order of the file and `--seed`.
 */
class Order {
  #ranks = new Map<string, number>();
  #copies = new Map<number, number>();

  constructor(private readonly contentOf: (row: Row) => unknown[]) {}

  add(row: Row): void {
    this.#ranks.getOrInsertComputed(placeOf(row), () => {
      if (row.group) return rankOf("group", row.group);
      const twin = row.same_as && this.#ranks.get(placeOf({ ...row, query_id: row.same_as }));
      if (twin) return twin;
      const content = this.contentOf(row);
      const rank = rankOf(content.length > 0 ? content : row.query_id);
      // In a log, the same words from two people are two units, and each has its own chance.
      const copies = this.#copies.get(rank) ?? 0;
      this.#copies.set(rank, copies + 1);
      return copies === 0 ? rank : rankOf(rank, copies);
    });
  }

  async units(run: Run): Promise<QueryRows[][]> {
    const ranks = [
      ...new Set(Float64Array.from(this.#ranks.values()).sort()).values()
        .take(MOST_UNITS),
    ];
    const places = this.#ranks.entries().filter(([, rank]) => rank <= ranks.at(-1)!);
    const ids = new Set(places.map(([place]) => place.slice(0, place.lastIndexOf("\0"))));
    const rows = (await run.queries(ids)).flatMap(({ rows }) => rows);
    const byRank = Map.groupBy(rows, (row) => this.#ranks.get(placeOf(row)));
    return evenByArm(ranks.map((rank) => byRank.get(rank)!)).map(byQuery);
  }
}

/** A split is labelled in equal numbers from each arm, however unequal its shares. */
function evenByArm(units: Row[][]): Row[][] {
  if (units.some((rows) => rows.some(({ version }) => version !== rows[0].version))) return units;
  const arms = Map.groupBy(units, ([{ version }]) => version).values();
  const turns = new Map(arms.flatMap((arm) => arm.map((unit, turn) => [unit, turn] as const)));
  return units.toSorted((a, b) => turns.get(a)! - turns.get(b)!);
}

/** An id that is asked in two groups is two queries. */
export function placeOf({ query_id, group }: Row): string {
  return `${query_id}\0${group ?? ""}`;
}

function rankOf(...parts: unknown[]): number {
  return parseInt(hashOf("label", parts).slice(0, 13), 16);
}
