/** Every try of a series, with what each edit fixed and broke. It calls no model. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../../errors.ts";
import { stemOf } from "../../experiment/experiment.ts";
import { projectFolder, shownPath } from "../../experiment/folders.ts";
import { defaultOut } from "../../experiment/series.ts";
import type { Settings } from "../../experiment/settings.ts";
import { progressChart } from "../../report/charts/progress.ts";
import { editBetween } from "../../report/edits.ts";
import {
  type History,
  historyBlocks,
  historyPage,
  type HistoryStep,
} from "../../report/history.ts";
import { withDisplay } from "../../report/notebook.ts";
import { readTries, type TriedVersion, type Try } from "../../store/tries.ts";
import { writeAtomically } from "../../tables/write.ts";
import { triesFolder } from "../run/tries.ts";
import { flipsBetween } from "./flips.ts";

export interface Series {
  name: string;
  folder: string;
  tries: Try[];
}

/** That of `--out`, of the experiment's name or its query file, or else the one tried last. */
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

function latestSeries(): string | undefined {
  const outputs = join(projectFolder(), "outputs");
  // Not the folder's own time, which a look at its history changes too.
  const changedAt = (folder: string): number =>
    Math.max(
      0,
      ...readdirSync(folder).filter((name) => name.endsWith(".json")).map((name) =>
        statSync(join(folder, name)).mtimeMs
      ),
    );
  return (existsSync(outputs) ? [...Deno.readDirSync(outputs)] : [])
    .filter(({ name }) => name.endsWith(".tries")).map(({ name }) => join(outputs, name))
    .sort((a, b) => changedAt(b) - changedAt(a))[0];
}

/** Also writes `history.html`. */
export async function historyOfSeries({ name, folder, tries }: Series): Promise<History> {
  const steps: HistoryStep[] = [];
  for (const [at, tried] of tries.entries()) steps.push(await stepOf(tried, tries[at - 1]));
  const history = { name, page: join(folder, "history.html"), tries: steps };
  const chart = await progressChart(tries);
  await writeAtomically(history.page, await historyPage(history, chart));
  return withDisplay(history, () => historyBlocks(history), () => historyBlocks(history, chart));
}

async function stepOf(tried: Try, last?: Try): Promise<HistoryStep> {
  const { id: _, chances: __, scoresOf: ___, checked: ____, queries, ...kept } = tried;
  const [baseline, challenger] = tried.versions;
  const followsLast = last && last.metric.name === tried.metric.name &&
    !changeIn(last.versions[0], baseline) && changeIn(last.versions[1], challenger) &&
    !new Set(last.queries).isDisjointFrom(new Set(queries));
  const [source, version] = followsLast ? [last, last.versions[1]] : [tried, baseline];
  return {
    ...kept,
    queries: queries.length,
    from: { try: source.number, version },
    edit: changeIn(version, challenger),
    ...await flipsBetween({ tried: source, version: version.name }, {
      tried,
      version: challenger.name,
    }),
  };
}

/** Empty where nothing differs. */
function changeIn(before: TriedVersion, after: TriedVersion): string {
  const unseen = after.prompt === null ? "other code or settings" : "other settings";
  return editBetween(before, after) || (before.hash === after.hash ? "" : unseen);
}
