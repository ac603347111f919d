/** `history.csv`: a line an experiment, beside the experiments' folders. */
import { basename, dirname, join } from "node:path";
import { csvLines } from "../../tables/csv.ts";
import { writeAtomically } from "../../tables/write.ts";
import type { RunFacts, VersionFacts } from "../../report/facts.ts";
import { formatScore, oneLine, plainText, truncate } from "../../text/format.ts";
import type { Verdict } from "../../stats/verdict.ts";

const COLUMNS = [
  ...["experiment", "date", "what_differs", "metric", "means", "noise_floor", "outcome"],
  "recommended",
];
const MOST_CHANGE_CHARS = 160;

/** Adds the experiment's line, or renews it. */
export async function recordInHistory(
  out: string,
  verdict: Verdict,
  facts: RunFacts,
): Promise<void> {
  const { metric, versions, order, noiseFloor, outcome, recommended } = verdict;
  const answeredAt = facts.versions?.flatMap((version) => version.lastAnsweredAt ?? []).sort().at(
    -1,
  );
  const entry = {
    experiment: inCell(basename(out)),
    date: (answeredAt ?? new Date().toISOString()).slice(0, 10),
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
  const before = await Deno.readTextFile(path).catch((error) => {
    if (error instanceof Deno.errors.NotFound) return header;
    throw error;
  });
  const lines = before.replace(/^\uFEFF/, "").split(/\r?\n/).filter(Boolean).map((text) =>
    `${text}\n`
  );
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
    const changes = [
      version.model !== baseline!.model && version.model && `model ${version.model}`,
      version.temperature !== baseline!.temperature &&
      `temperature ${version.temperature ?? "unknown"}`,
      sentencesOnlyIn(version, baseline!, "adds"),
      sentencesOnlyIn(baseline!, version, "drops"),
    ].filter(Boolean);
    return changes.length > 0 ? `${version.name}: ${changes.join(", ")}` : "";
  }).filter(Boolean).join("; ");
}

function sentencesOnlyIn(one: VersionFacts, other: VersionFacts, verb: string): string | false {
  const sentencesOf = ({ prompt }: VersionFacts): Set<string> =>
    new Set(
      (prompt ?? "").split(/\n|(?<=[.!?] |[。！？])/).map((text) => text.trim()).filter(Boolean),
    );
  const own = [...sentencesOf(one).difference(sentencesOf(other))];
  return own.length > 0 && `${verb} "${truncate(own.join(" "), MOST_CHANGE_CHARS)}"`;
}
