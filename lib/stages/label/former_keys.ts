/** `labels.sqlite`, and the sheets exported beside it, know an item only by the key it had then. */
import { inputColumns } from "../../experiment/identity.ts";
import { hashOf } from "../../hash.ts";
import type { QueryRows } from "../../records.ts";
import type { LabelLine, LabelTarget, StoredLabel } from "../../store/labels.ts";
import { readSqliteLabels } from "../../store/labels_sqlite.ts";
import type { Prepared } from "../prep/prep.ts";
import { type Item, pick, shuffled } from "./cards.ts";
import type { Criterion } from "./criterion.ts";

const NOT_IN_KEYS = ["id", "group", "category", "ground_truth", "__assertions"];

/** The columns that the order was drawn from. Results made elsewhere have no experiment. */
export function formerOrder(experiment?: Prepared): string[] {
  if (!experiment) return ["question", "context"];
  return inputColumns(experiment.versions, experiment.columns)
    .filter((name) => !NOT_IN_KEYS.includes(name));
}

/** Those of the keys. Of results with no question or context, all in which the versions agreed. */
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
  /** With the answers in the order in which they were shown then. */
  target: LabelTarget;
  /** A column that the key was made without. */
  addedSince?: string;
}

/** The keys that an item had, also if one of `columns` has come since. */
export function formerKeys(
  { target, query }: Item,
  { kind, template, about }: Criterion,
  columns: string[],
): FormerKey[] {
  const criterion = template ? [...kind, template] : kind;
  const usual = ["question", "context", ...about === "context" ? [] : ["ground_truth"]];
  // With none of its cells, a key would fit every query that has the same answer.
  const filled = columns.filter((name) => query[name] !== undefined);
  return [undefined, ...filled.length > 1 ? filled : []].map((addedSince) => {
    const without = (names: string[]): string[] => names.filter((name) => name !== addedSince);
    const hashed = without([...usual, ...columns]);
    const { key, answers } = shuffled(criterion, query, hashed, target.answers);
    const kept = pick(target.query, without(Object.keys(target.query)));
    return { key, target: { ...target, query: kept, answers }, addedSince };
  });
}

/** The lines for those labels of a `labels.sqlite` that have one of `keys`, and no line yet. */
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
