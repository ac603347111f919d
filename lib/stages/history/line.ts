/** `history.csv`: one line for each try, beside the experiments' folders. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDefaultFolder } from "../../experiment/series.ts";
import { mergeByUnion } from "../../store/labels.ts";
import { csvLines } from "../../tables/csv.ts";
import { writeAtomically } from "../../tables/write.ts";
import { editBetween } from "../../report/edits.ts";
import type { RunFacts, VersionFacts } from "../../report/facts.ts";
import { formatScore, oneLine, plainText } from "../../text/format.ts";
import type { Verdict } from "../../stats/verdict.ts";

const COLUMNS = [
  ...["experiment", "date", "what_differs", "metric", "means", "noise_floor", "outcome"],
  "recommended",
];

/** The time of the last answer, in ISO 8601. It is now for imported results with no times. */
export function lastAnsweredAt({ versions = [] }: RunFacts): string {
  return versions.flatMap((version) => version.lastAnsweredAt ?? []).sort().at(-1) ??
    new Date().toISOString();
}

/** Adds the experiment's line, or replaces the one with the same name. */
export async function writeHistoryLine(
  { out, verdict, facts }: { out: string; verdict: Verdict; facts: RunFacts },
  name = basename(out),
): Promise<void> {
  const { metric, versions, order, noiseFloor, outcome, recommended } = verdict;
  const entry = {
    experiment: inCell(name),
    date: lastAnsweredAt(facts).slice(0, 10),
    what_differs: inCell(differences(facts.versions ?? [], verdict.baseline)),
    metric: inCell(metric),
    means: inCell(order.map((name) => `${name}: ${formatScore(versions[name].mean)}`).join("; ")),
    noise_floor: noiseFloor && Number(noiseFloor.toPrecision(3)),
    outcome,
    recommended: recommended && inCell(recommended),
  };
  const [header, line] = csvLines(COLUMNS, [entry]);
  const [, firstCell] = csvLines(["experiment"], [entry]);
  const ownStart = firstCell.replace(/\n$/, ",");

  const path = join(dirname(out), "history.csv");
  // Experiments in other folders share the file, and may finish at the same moment.
  using lock = await Deno.open(join(dirname(out), ".history.lock"), { write: true, create: true });
  await lock.lock(true);
  // Leave .gitattributes alone in a folder that the user chose, as it may be among their files.
  if (isDefaultFolder(out)) mergeByUnion(dirname(out), "history.csv");
  const before = existsSync(path) ? await Deno.readTextFile(path) : header;
  const lines = before.replace(/^\uFEFF/, "").split(/\r?\n/).filter(Boolean)
    .map((text) => `${text}\n`);
  if (lines[0] !== header) throw new Error(`${path} has other columns than promptab writes`);
  const index = lines.findIndex((text, at) => at > 0 && text.startsWith(ownStart));
  await writeAtomically(path, index < 0 ? [...lines, line] : lines.with(index, line));
}

function inCell(text: string): string {
  return oneLine(plainText(text));
}

function differences(versions: VersionFacts[], baselineName: string): string {
  const baseline = versions.find(({ name }) => name === baselineName);
  return versions.filter((version) => baseline && version !== baseline).map((version) => {
    const edit = editBetween(baseline!, version);
    return edit && `${version.name}: ${edit}`;
  }).filter(Boolean).join("; ");
}
