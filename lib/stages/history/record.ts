/** Puts an analysed try in its series' record. */
import { basename, dirname } from "node:path";
import { gistOf, hashOfDesign, hashOfVersion } from "../../experiment/identity.ts";
import { triesFolder, triesLockFile } from "../../experiment/series.ts";
import type { StoredExperiment } from "../../experiment/stored_experiment.ts";
import { hashOf } from "../../hash.ts";
import { tidy } from "../../models/prices.ts";
import { mainComparison } from "../../report/main_comparison.ts";
import type { Journal } from "../../store/journal.ts";
import { type Progress, type Run, StoredRows } from "../../store/run.ts";
import { isSameTry, readTries, recordTry, type TriedVersion } from "../../store/tries.ts";
import type { Analysis } from "../analyze/analyze.ts";
import type { Prepared } from "../prep/prep.ts";
import { storedDeployment } from "../run/deployment.ts";
import { countTries, keysOf } from "../run/tries.ts";
import { lastAnsweredAt, writeHistoryLine } from "./line.ts";
import { writeTryRows } from "./rows.ts";

/** What an analysis needs to know about the run's place in its series. */
export interface TryInSeries {
  /** USD that went to calls which gave nothing usable. */
  wasted: number;
  triesBefore(metric: string): number;
  record(analysis: Analysis, run: Run): Promise<void>;
}

/** Held from counting earlier tries to recording this one, so concurrent tries miss none. */
export async function lockTries(out: string): Promise<Disposable> {
  const path = triesLockFile(out);
  await Deno.mkdir(dirname(path), { recursive: true });
  const file = await Deno.open(path, { write: true, create: true });
  await file.lock(true);
  return file;
}

export function tryInSeries(
  experiment: Prepared,
  progress: Progress,
  journal: Journal,
): TryInSeries {
  const { out, settings, queries, scoring } = experiment;
  const {
    design = hashOfDesign(
      experiment,
      journal.generations.answer,
      storedDeployment(journal, experiment)?.id,
    ),
    answerTimes = {},
  } = progress;
  const { ever: charged, wasted } = journal.charges(keysOf(experiment, design));
  // A library caller may analyse rows that a later run has replaced, and those are not recorded.
  const isCurrent = hashOf(new StoredRows(journal).progress) === hashOf(progress);
  const runFor = journal.read<StoredExperiment>("experiment")?.settings.metric;
  const count = () => countTries(experiment, { design, answerTimes });

  async function record(analysis: Analysis, run: Run): Promise<void> {
    if (!isCurrent) return;
    const { verdict, facts } = analysis;
    const [metric, ...others] = verdict.metrics;
    const { comparisonIds, triesBefore } = count();
    const same = readTries(triesFolder(out)).find((each) => isSameTry(each, { comparisonIds }));
    // Analysing a try again by another metric leaves its record as it is.
    if (same && settings.metric !== runFor && metric.name !== same.metric.name) return;

    const isPriced = Object.values(verdict.versions).every(({ cost, judgeCost }) =>
      cost !== null && (judgeCost !== null || !scoring.model)
    );
    const names = new Set([verdict.baseline, mainComparison(verdict).version, ...verdict.order]);
    const folder = basename(out);
    await recordTry(triesFolder(out), {
      at: lastAnsweredAt(facts),
      recordedAt: same?.recordedAt ?? new Date().toISOString(),
      folder,
      comparisonIds,
      earlierTries: triesBefore(metric.name),
      metric,
      checked: others.filter(({ name, range }) =>
        range && verdict.checks.some((check) => check.metric === name)
      ),
      scoresOf: progress.scoresOf,
      labelsOf: verdict.labels?.used ? hashOf(verdict.labels) : undefined,
      outcome: verdict.outcome,
      winner: verdict.winner,
      recommended: verdict.recommended,
      bet: verdict.bet,
      noiseFloor: verdict.noiseFloor,
      versions: [...names].map((name) => triedVersion(name, analysis, experiment)),
      // A rerun with versions renamed or swapped is the same try, so keep what was paid before.
      paid: isPriced ? Math.max(same?.paid ?? 0, tidy(charged)!) : null,
      queries: queries.map(gistOf).sort(),
    }, (path) => writeTryRows(path, run, experiment));

    const inFolder = readTries(triesFolder(out)).filter((each) => each.folder === folder);
    const own = inFolder.find((each) => isSameTry(each, { comparisonIds }))!;
    await writeHistoryLine(analysis, own === inFolder[0] ? folder : `${folder}, try ${own.number}`);
  }

  return { wasted, triesBefore: (metric) => count().triesBefore(metric), record };
}

function triedVersion(
  name: string,
  { verdict, facts }: Analysis,
  { versions }: Prepared,
): TriedVersion {
  const hash = hashOfVersion(versions.find((each) => each.name === name)!);
  const { model = null, prompt = null, temperature = null } = facts.versions!.find((each) =>
    each.name === name
  )!;
  const tried = { name, hash, model, prompt, temperature, mean: verdict.versions[name].mean };
  const comparison = verdict.comparisons.find(({ version }) => version === name);
  if (!comparison) return tried;
  const checks = verdict.checks.filter(({ version }) => version === name)
    .map(({ name, status }) => ({ name, status }));
  const { means: [baselineMean, mean], difference, interval } = comparison;
  return { ...tried, mean, baselineMean, difference, interval, checks };
}
