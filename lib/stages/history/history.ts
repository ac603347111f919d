/** Every try of a series, with what each edit fixed and broke. It calls no model. */
import { globSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import { stemOf } from "../../experiment/experiment.ts";
import { projectFolder, shownPath } from "../../experiment/folders.ts";
import { defaultOut, triesFolder } from "../../experiment/series.ts";
import type { Settings } from "../../experiment/settings.ts";
import { progressChart } from "../../report/charts/mod.ts";
import {
  type History,
  historyBlocks,
  historyPage,
  type HistoryStep,
} from "../../report/history.ts";
import { withDisplay } from "../../report/notebook.ts";
import { readTries, type Try } from "../../store/tries.ts";
import { writeAtomically } from "../../tables/write.ts";
import { editsIn } from "./edits.ts";

export interface Series {
  name: string;
  folder: string;
  tries: Try[];
}

/** Finds the series by `--out`, the experiment's name or its query file, or else the latest. */
export function findSeries({ out, name, queriesFile }: Settings): Series {
  name ??= queriesFile && stemOf(queriesFile);
  const folder = out || name ? triesFolder(out ?? defaultOut(name!, null)) : latestSeries();
  const tries = folder ? readTries(folder) : [];
  if (!folder || tries.length === 0) {
    throw new InputError(
      `There is no try on record${folder ? ` in ${shownPath(folder)}` : ""}. Run an experiment, ` +
        "or name one that has run: by its settings file, its --name or its --out.",
    );
  }
  return { name: basename(folder) === "tries" ? basename(out!) : stemOf(folder), folder, tries };
}

/** Goes by the records' modification times, because `history` changes their folder's. */
function latestSeries(): string | undefined {
  const records = globSync(join("outputs", "*.tries", "*.json"), { cwd: projectFolder() })
    .map((path) => join(projectFolder(), path));
  const [latest] = records.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  return latest && dirname(latest);
}

/** Also writes `history.html`. */
export async function historyOfSeries({ name, folder, tries }: Series): Promise<History> {
  const steps: HistoryStep[] = [];
  for (const [at, tried] of tries.entries()) steps.push(await stepOf(tried, tries.slice(0, at)));
  const history = { name, page: join(folder, "history.html"), tries: steps };
  const chart = await progressChart(tries);
  await writeAtomically(history.page, historyPage(history, chart));
  return withDisplay(history, () => historyBlocks(history), () => historyBlocks(history, chart));
}

async function stepOf(tried: Try, before: Try[]): Promise<HistoryStep> {
  const [main, ...otherEdits] = await editsIn(tried, before);
  const seen = new Set(before.flatMap(({ queries }) => queries));
  const { comparisonIds: _, queries, ...shown } = tried;
  const newQueries = queries.filter((hash) => !seen.has(hash)).length;
  return { ...shown, ...main, otherEdits, queries: queries.length, newQueries };
}
