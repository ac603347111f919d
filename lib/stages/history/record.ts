/** Puts an analysed try in its series' record. */
import { basename, join } from "node:path";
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
import { type Place, triesFolder } from "../run/tries.ts";
import { lastAnsweredAt, writeHistoryLine } from "./line.ts";

/** `charged` is all the USD that these versions have cost, also in tries with fewer queries or rounds. */
export async function recordOwnTry(
  analysis: Analysis,
  { id, place, charged, scoresOf }: Pick<Findings, "id" | "scoresOf"> & {
    place: Place;
    charged: number;
  },
): Promise<void> {
  const { out, verdict, facts } = analysis;
  const { baseline, order, metrics: [metric], outcome, winner, recommended, noiseFloor } = verdict;
  const folder = basename(out);
  const inFolder = readTries(triesFolder(out)).filter((each) => each.folder === folder);
  const others = inFolder.filter((each) => each.id === id && !isSameTry(each, place));
  const number = await recordTry(triesFolder(out), {
    ...{
      at: lastAnsweredAt(facts),
      id,
      folder,
      metric,
      scoresOf,
      outcome,
      winner,
      recommended,
      noiseFloor,
    },
    versions: [...new Set([baseline, mainComparison(verdict).version, ...order])]
      .map((name) => triedVersion(name, analysis)),
    paid: Math.max(0, tidy(others.reduce((left, { paid }) => left - paid, charged))!),
    ...place,
  }, join(out, SCORED_CSV));
  const isFirst = number === (inFolder[0]?.number ?? number);
  await writeHistoryLine(analysis, isFirst ? folder : `${folder}, try ${number}`);
}

function triedVersion(name: string, { verdict, facts }: Analysis): TriedVersion {
  const { model = null, prompt = null, temperature = null } = facts.versions!.find((each) =>
    each.name === name
  )!;
  const comparison = verdict.comparisons.find(({ version }) => version === name);
  return {
    ...{ name, model, prompt, temperature, mean: verdict.versions[name].mean },
    ...comparison && {
      difference: comparison.difference,
      interval: comparison.interval,
    },
  };
}
