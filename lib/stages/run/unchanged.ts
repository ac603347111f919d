/** A rerun that would make no call, and score each answer as before, takes the stored rows instead. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../experiment/folders.ts";
import { lastingSettings } from "../../experiment/stored_experiment.ts";
import { hashOf } from "../../hash.ts";
import { failureOf } from "../../report/failures.ts";
import { ProgressDisplay } from "../../report/progress.ts";
import { ifReadable, type Journal } from "../../store/journal.ts";
import { type Progress, StoredRows } from "../../store/run.ts";
import type { Prepared } from "../prep/prep.ts";
import { rowsInFileOrder } from "./experiment_rows.ts";

/** The folders of `lib/` whose code makes a row. An upgrade of any scores the answers anew. */
const ROW_MAKERS = ["scorers", "text", "experiment", "models", "stages/run", "stages/judge"];

let sourceHash: string | undefined;

/** A hash of the code, the settings and the calls that rows are made from. */
export function hashOfMaking(journal: Journal, { settings }: Prepared, asked: unknown): string {
  sourceHash ??= hashOf(ROW_MAKERS.flatMap((name) => {
    const folder = join(PACKAGE_ROOT, "lib", name);
    return readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()
      .filter((file) => /(?<!_test)\.ts$/.test(file))
      .map((file) => readFileSync(join(folder, file), "utf8"));
  }));
  return hashOf(
    sourceHash,
    lastingSettings(settings, String),
    asked,
    journal.generations,
    journal.lastCallId(),
  );
}

/** The stored rows, if they are whole and were made from this very `making`. */
export async function unchangedRows(
  journal: Journal,
  experiment: Prepared,
  making: string,
): Promise<{ progress: Progress; rowsOf: StoredRows["rowsOf"] } | undefined> {
  const stored = new StoredRows(journal);
  const { verbose, quiet } = experiment.settings;
  const progress = ifReadable(() => stored.progress);
  if (progress?.making?.hash !== making || progress.incomplete || verbose) return undefined;
  let answers = 0;
  // A call that failed is asked again, and damaged rows are mended by making them anew.
  const areWhole = ifReadable(() =>
    rowsInFileOrder(experiment, stored).every((row) => ++answers && !failureOf(row))
  );
  if (!areWhole) return undefined;
  const display = new ProgressDisplay(answers, quiet);
  await Object.assign(display, { done: answers, replayed: progress.making.calls }).finish();
  return { progress, rowsOf: stored.rowsOf };
}
