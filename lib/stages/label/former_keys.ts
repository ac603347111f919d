/** The label keys of earlier releases, which `labels.sqlite` and old exported sheets use. */
import { inputColumns } from "../../experiment/identity.ts";
import { hashOf } from "../../hash.ts";
import type { QueryRows } from "../../records.ts";
import type { LabelLine, LabelTarget, StoredLabel } from "../../store/labels.ts";
import { readSqliteLabels } from "../../store/labels_sqlite.ts";
import type { Prepared } from "../prep/prep.ts";
import { type Item, pick, shuffled } from "./cards.ts";
import type { Criterion } from "./criterion.ts";

const NOT_IN_KEYS = ["id", "group", "category", "ground_truth", "__assertions"];

/** The columns that the old labelling order hashed. Imported results have no experiment. */
export function formerOrder(experiment?: Prepared): string[] {
  if (!experiment) return ["question", "context"];
  return inputColumns(experiment.versions, experiment.columns)
    .filter((name) => !NOT_IN_KEYS.includes(name));
}

/** The columns in the old keys. With no question or context, those equal in all versions. */
export function formerColumns(queries: QueryRows[], experiment?: Prepared): string[] {
  const order = formerOrder(experiment);
  if (experiment || queries.some(({ rows }) => rows[0].question || rows[0].context)) return order;
  const paired = queries.filter(({ rows }) => rows.some((row) => row.version !== rows[0].version));
  return [...new Set(paired.flatMap(({ query }) => Object.keys(query)))].filter((name) =>
    !NOT_IN_KEYS.includes(name) &&
    paired.every(({ query, rows }) => name in query || rows.every((row) => !row[name]))
  );
}

interface FormerKey {
  key: string;
  /** The target, with its answers in the order in which they were shown then. */
  target: LabelTarget;
  /** A column that the key was made without. */
  addedSince?: string;
}

/** An item's possible old keys: with all of `columns`, and without each, in case it is newer. */
export function formerKeys(
  { target, query }: Item,
  { kind, template, about }: Criterion,
  columns: string[],
): FormerKey[] {
  const criterion = template ? [...kind, template] : kind;
  const usual = ["question", "context", ...about === "context" ? [] : ["ground_truth"]];
  // Never drop the only filled column: the key would fit every query with the same answer.
  const filled = columns.filter((name) => query[name] !== undefined);
  return [undefined, ...filled.length > 1 ? filled : []].map((addedSince) => {
    const without = (names: string[]): string[] => names.filter((name) => name !== addedSince);
    const hashed = without([...usual, ...columns]);
    const { key, answers } = shuffled(criterion, query, hashed, target.answers);
    const kept = pick(target.query, without(Object.keys(target.query)));
    return { key, target: { ...target, query: kept, answers }, addedSince };
  });
}

/** Converts the labels in a `labels.sqlite` that match one of `keys` and have no line yet. */
export function migratedLabels(
  path: string,
  keys: FormerKey[],
  order: string[],
  lines: LabelLine[],
): StoredLabel[] {
  const labels = readSqliteLabels(path);
  const ids = new Set(lines.map(({ id }) => id));
  return keys.flatMap(({ key, target, addedSince }) => {
    const label = labels.get(key);
    // Two branches that both migrate a label then write the same line.
    const id = label && hashOf(key, label.at);
    if (!id || ids.has(id)) return [];
    ids.add(id);
    return { id, ...label, ...target, order: order.filter((name) => name !== addedSince) };
  });
}
