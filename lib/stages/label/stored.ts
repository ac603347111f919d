/** The stored labels of a series, and which of a run's items each one serves. */
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isSameQuery } from "../../experiment/identity.ts";
import { seriesFile } from "../../experiment/series.ts";
import {
  type LabelLine,
  LABELS_FILE,
  labelsIn,
  type LabelTarget,
  readLabelLines,
  type StoredLabel,
} from "../../store/labels.ts";
import { SQLITE_LABELS_FILE } from "../../store/labels_sqlite.ts";
import { cellsOf, type Item, pick } from "./cards.ts";

/** The file that a run's labels are added to. */
export function ownLabelsFile(out: string): string {
  return seriesFile(out, LABELS_FILE);
}

/** Labels are matched by content, so a default folder reads every label file in `outputs/`. */
function labelFiles(out: string): string[] {
  const folder = dirname(ownLabelsFile(out));
  if (ownLabelsFile(out) === join(out, LABELS_FILE)) return [ownLabelsFile(out)].filter(existsSync);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(`.${LABELS_FILE}`)).map((name) => join(folder, name));
}

export function hasStoredLabels(out: string): boolean {
  return labelFiles(out).length > 0 || existsSync(seriesFile(out, SQLITE_LABELS_FILE));
}

export function storedLines(out: string): Promise<LabelLine[]> {
  return readLabelLines(labelFiles(out));
}

export function ownLines(out: string): Promise<LabelLine[]> {
  return readLabelLines([ownLabelsFile(out)].filter(existsSync));
}

/** Finds an item's labels, the oldest first. A pair's score is flipped to the item's order. */
export function labelFinder(lines: LabelLine[]): (item: Item) => StoredLabel[] {
  const labels = labelsIn(lines);
  const topic = ({ criterion, answers }: LabelTarget): string =>
    JSON.stringify([criterion, answers.toSorted()]);
  const byTopic = Map.groupBy(labels, topic);
  const columns = [...new Set(labels.flatMap(({ query }) => Object.keys(query)))];
  return ({ target, query }) => {
    const candidates = byTopic.get(topic(target));
    if (!candidates) return [];
    const cells = pick(cellsOf(query), columns);
    return candidates.filter((label) => isSameQuery(label.query, cells)).map((label) => {
      const isTurned = label.answers[0] !== target.answers[0] && label.score !== null;
      return isTurned ? { ...label, score: 1 - label.score! } : label;
    });
  };
}

/** Gives each item its latest label. */
export function attachLabels(items: Item[], lines: LabelLine[]): void {
  const labelsOf = labelFinder(lines);
  for (const item of items) item.label = item.preset ? undefined : labelsOf(item).at(-1);
}
