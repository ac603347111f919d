/** Reads the labels of format 1, which identified an answer only by a hash. */
import { DatabaseSync } from "node:sqlite";
import { InputError, messageOf } from "../errors.ts";
import type { Label } from "./labels.ts";

export const SQLITE_LABELS_FILE = "labels.sqlite";

/** The last label under each key, with its time. The file is never changed. */
export function readSqliteLabels(path: string): Map<string, Label & { at: string }> {
  const labels = new Map<string, Label & { at: string }>();
  try {
    using database = new DatabaseSync(path, { readOnly: true, timeout: 10_000 });
    const rows = database.prepare("SELECT key, label, at FROM labels ORDER BY id").all();
    for (const { key, label, at } of rows as Record<string, string>[]) {
      // A null took the label back.
      if (label === "null") labels.delete(key);
      else labels.set(key, { ...JSON.parse(label), at });
    }
  } catch (error) {
    throw new InputError(
      `${path} cannot be read as promptab labels: ${
        messageOf(error)
      }. Restore it, or move it away.`,
    );
  }
  return labels;
}
