/** Puts an analysed try in its series' record. */
import { basename, join } from "node:path";
import type { Version } from "../../experiment/versions.ts";
import { tidy } from "../../models/prices.ts";
import { mainComparison } from "../../report/main_comparison.ts";
import { SCORED_CSV } from "../../store/run.ts";
import {
  type Findings,
  isSameTry,
  readTries,
  recordTry,
  type TriedVersion,
} from "../../store/tries.ts";
import type { Analysis } from "../analyze/analyze.ts";
import { hashOfVersion, type PlaceInSeries, triesFolder } from "../run/tries.ts";
import { lastAnsweredAt, writeHistoryLine } from "./line.ts";

/** What a try's record holds beyond its analysis. */
export interface AboutTry extends Pick<Findings, "id" | "scoresOf"> {
  place: PlaceInSeries;
  versions: Version[];
  /** USD that these versions have cost, also in tries with fewer queries or rounds. */
  charged: number;
  /** The metric that the experiment was run for. */
  decides?: string;
}

export async function recordOwnTry(analysis: Analysis, about: AboutTry): Promise<void> {
  const { id, place, charged, scoresOf, decides } = about;
  const { out, verdict, facts } = analysis;
  const { baseline, order, outcome, winner, recommended, noiseFloor } = verdict;
  const [metric, ...others] = verdict.metrics;
  const tries = readTries(triesFolder(out));
  const same = tries.find((each) => isSameTry(each, place));
  // A look at a try by another metric leaves its record as it is.
  if (decides && metric.name !== decides && same) return;

  const checked = others.filter(({ name, range }) =>
    range && verdict.checks.some((check) => check.metric === name)
  );
  const folder = basename(out);
  const inFolder = tries.filter((each) => each.folder === folder);
  const smaller = inFolder.filter((each) => each.id === id && !isSameTry(each, place));
  const number = await recordTry(triesFolder(out), {
    ...{
      at: lastAnsweredAt(facts),
      id,
      folder,
      metric,
      checked,
      scoresOf,
      outcome,
      winner,
      recommended,
      noiseFloor,
    },
    versions: [...new Set([baseline, mainComparison(verdict).version, ...order])]
      .map((name) => triedVersion(name, analysis, about)),
    // With its versions renamed or swapped it is the same try, and was paid for then.
    paid: Math.max(
      same?.paid ?? 0,
      tidy(smaller.reduce((left, { paid }) => left - paid, charged))!,
    ),
    ...place,
  }, join(out, SCORED_CSV));
  const isFirst = number === (inFolder[0]?.number ?? number);
  await writeHistoryLine(analysis, isFirst ? folder : `${folder}, try ${number}`);
}

function triedVersion(
  name: string,
  { verdict, facts }: Analysis,
  { versions }: AboutTry,
): TriedVersion {
  const hash = hashOfVersion(versions.find((each) => each.name === name)!);
  const { model = null, prompt = null, temperature = null } = facts.versions!.find((each) =>
    each.name === name
  )!;
  const comparison = verdict.comparisons.find(({ version }) => version === name);
  return {
    ...{ name, hash, model, prompt, temperature, mean: verdict.versions[name].mean },
    ...comparison && {
      difference: comparison.difference,
      interval: comparison.interval,
      checks: verdict.checks.filter(({ version }) => version === name).map(({ name, status }) => ({
        name,
        status,
      })),
    },
  };
}
