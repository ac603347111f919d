/** Every try of a series, with what each edit fixed and broke. It calls no model. */
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../../errors.ts";
import { stemOf } from "../../experiment/experiment.ts";
import { projectFolder, shownPath } from "../../experiment/folders.ts";
import { defaultOut } from "../../experiment/series.ts";
import type { Settings } from "../../experiment/settings.ts";
import type { Metric } from "../../metrics.ts";
import { progressChart } from "../../report/charts/progress.ts";
import { editBetween } from "../../report/edits.ts";
import {
  type Flip,
  type History,
  historyBlocks,
  historyPage,
  type Step,
} from "../../report/history.ts";
import { withDisplay } from "../../report/notebook.ts";
import { readTries, type Try } from "../../store/tries.ts";
import { writeAtomically } from "../../tables/write.ts";
import { truncate } from "../../text/format.ts";
import { scoresElsewhere } from "../analyze/analyze.ts";
import { triesFolder } from "../run/tries.ts";

const ANSWER_CHARS = 1000;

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
  const changedAt = (folder: string): number => Number(Deno.statSync(folder).mtime);
  return (existsSync(outputs) ? [...Deno.readDirSync(outputs)] : [])
    .filter(({ name }) => name.endsWith(".tries")).map(({ name }) => join(outputs, name))
    .sort((a, b) => changedAt(b) - changedAt(a))[0];
}

/** Also writes `history.html`. */
export async function historyOfSeries({ name, folder, tries }: Series): Promise<History> {
  const steps: Step[] = [];
  for (const [at, tried] of tries.entries()) steps.push(await stepOf(tried, tries[at - 1]));
  const history = { name, page: join(folder, "history.html"), tries: steps };
  const chart = await progressChart(tries);
  await writeAtomically(history.page, await historyPage(history, chart));
  return withDisplay(history, () => historyBlocks(history), () => historyBlocks(history, chart));
}

async function stepOf(tried: Try, last?: Try): Promise<Step> {
  const { chances: _, scoresOf: __, id: ___, queries, ...kept } = tried;
  const [baseline, challenger] = tried.versions;
  const followsLast = last && last.metric.name === tried.metric.name &&
    !editBetween(last.versions[0], baseline) && editBetween(last.versions[1], challenger) &&
    !new Set(last.queries).isDisjointFrom(new Set(queries));
  const [source, version] = followsLast ? [last, last.versions[1]] : [tried, baseline];
  const before = await scoresOf(source, version.name);
  const flips = [...await scoresOf(tried, challenger.name)].flatMap(([id, after]): Flip[] => {
    const was = before.get(id);
    if (was?.question !== after.question) return [];
    const scores = [was, after].map(({ sum, count }) => sum / count) as [number, number];
    return [{ id, question: after.question, answers: [was.answer, after.answer], scores }];
  });
  return {
    ...kept,
    queries: queries.length,
    from: { try: source.number, version },
    edit: editBetween(version, challenger),
    fixed: flips.filter((flip) => gainOf(flip, tried.metric) > 0),
    broke: flips.filter((flip) => gainOf(flip, tried.metric) < 0),
  };
}

/** 0 for a move of under half the range, such as one round of three going the other way. */
function gainOf({ scores: [before, after] }: Flip, { range, better }: Metric): number {
  const least = range ? (range[1] - range[0]) / 2 : Math.max(Math.abs(before), Math.abs(after)) / 2;
  return Math.abs(after - before) < least ? 0 : (after - before) * (better === "lower" ? -1 : 1);
}

interface QueryScores {
  question: string | null;
  /** The first that was scored. */
  answer: string | null;
  sum: number;
  count: number;
}

async function scoresOf({ rows, metric }: Try, version: string): Promise<Map<string, QueryScores>> {
  const byId = new Map<string, QueryScores>();
  if (!existsSync(rows)) return byId;
  await scoresElsewhere({ results: rows }).eachRow((row) => {
    const score = row[metric.name];
    if (row.version !== version || typeof score !== "number") return;
    // A copy, because each text is a view of its piece of the file, and would keep it in memory.
    const scores = byId.getOrInsertComputed(row.query_id, () =>
      structuredClone({
        question: row.question ?? null,
        answer: row.answer ? truncate(row.answer, ANSWER_CHARS) : null,
        sum: 0,
        count: 0,
      }));
    scores.sum += score;
    scores.count++;
  });
  return byId;
}
