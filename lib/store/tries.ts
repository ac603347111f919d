/**
 * The record of a series' tries: for each analysis a JSON file, beside its scored rows. No file is
 * rewritten, and no two people's files share a name, so git can merge the records.
 */
import { existsSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import type { Metric } from "../metrics.ts";
import type { VerdictOutcome } from "../stats/verdict.ts";
import { writeAtomically } from "../tables/write.ts";
import { parseJson } from "../text/json.ts";

const FORMAT = 2;
/** A record's file name: the try's number, the analysis's number and, from format 2, a hash. */
const RECORD = /^\d+-\d+(-[\da-f]+)?\.json$/;
/** All that `history` makes in the folder can be made again, and would only conflict. */
const GIT_IGNORES = ".lock\nhistory.html\n*/\n";

export interface TriedVersion {
  name: string;
  /** A hash of everything that decides the version's answers. Its name is left out. */
  hash: string;
  model: string | null;
  prompt: string | null;
  temperature: number | null;
  mean: number | null;
  /** The comparison with the baseline, for challengers. `difference` is `mean - baselineMean`. */
  baselineMean?: number | null;
  difference?: number | null;
  interval?: [number, number] | null;
  checks?: { name: string; status: string }[];
}

/** What a try found when it was last analysed. */
export interface Findings {
  /** ISO 8601: when its last answer came. */
  at: string;
  /** ISO 8601: when it was first analysed. Earlier tries are counted in this order. */
  recordedAt: string;
  /** The name of its folder. */
  folder: string;
  /** One id for each challenger's comparison with the baseline: each is a chance to be lucky. */
  comparisonIds: string[];
  /** How many comparisons were made on these queries before it. */
  earlierTries: number;
  metric: Metric;
  /** The other metrics that its guardrails check. */
  checked: Metric[];
  /** Hashes of how it was scored, and of what people's labels said. */
  scoresOf: string | null;
  labelsOf?: string;
  outcome: VerdictOutcome;
  winner: string | null;
  recommended: string | null;
  /** Absent in records of format 1. */
  bet?: string;
  noiseFloor: number | null;
  /** The baseline, then the challenger that the verdict is about, then any others. */
  versions: TriedVersion[];
  /** USD, judge included, that was spent anew on it; `null` where a price is unknown. */
  paid: number | null;
  /** The `gistOf` each query. */
  queries: string[];
}

export interface Try extends Findings {
  /** Its place in the record. Merging another's record may move it on. */
  number: number;
  /** How often it has been analysed anew. */
  analysis: number;
  /** The file of its scored rows: JSON Lines, or in format 1 CSV. */
  rows: string;
}

/** In order, each as it was last analysed. */
export function readTries(folder: string): Try[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => RECORD.test(name)) : [];
  const all = names.sort().map((name) => readRecord(folder, name)).sort((a, b) =>
    a.analysis - b.analysis
  );
  const latest = new Map(all.map((each) => [each.comparisonIds.join(), each]));
  let last = 0;
  return [...latest.values()].sort((a, b) => a.number - b.number || byTime(a, b))
    .map((each) => ({ ...each, number: last = Math.max(last + 1, each.number) }));
}

export function isSameTry(
  one: Findings,
  { comparisonIds }: Pick<Findings, "comparisonIds">,
): boolean {
  return one.comparisonIds.join() === comparisonIds.join();
}

/** Adds a try, or a further analysis of one if that differs. The caller holds the record's lock. */
export async function recordTry(
  folder: string,
  findings: Findings,
  writeRows: (path: string) => Promise<void>,
): Promise<void> {
  const tries = readTries(folder);
  const before = tries.find((each) => isSameTry(each, findings));
  if (before && hashOf(before) === hashOf({ ...before, ...findings })) return;
  // A try keeps the number in its files' names, even where a merge has moved it on.
  const number = before ? parseInt(basename(before.rows)) : (tries.at(-1)?.number ?? 0) + 1;
  const name = `${number}-${(before?.analysis ?? 0) + 1}-${hashOf(findings).slice(0, 8)}`;
  await Deno.mkdir(folder, { recursive: true });
  if (!existsSync(join(folder, ".gitignore"))) {
    await Deno.writeTextFile(join(folder, ".gitignore"), GIT_IGNORES);
  }
  await writeRows(join(folder, `${name}.jsonl`));
  const record = JSON.stringify({ format: FORMAT, ...findings });
  await writeAtomically(join(folder, `${name}.json`), `${record}\n`);
  // Only the last analysis is ever shown, and the one before holds the same answers.
  if (before?.rows.endsWith(".jsonl")) await rm(before.rows, { force: true });
}

export function byTime(one: Findings, other: Findings): number {
  return Date.parse(one.recordedAt) - Date.parse(other.recordedAt);
}

function readRecord(folder: string, name: string): Try {
  const path = join(folder, name);
  const [number, analysis] = name.split("-").map((part) => parseInt(part));
  const { format, ...record } = {
    ...Object(parseJson(Deno.readTextFileSync(path))),
    number,
    analysis,
  };
  if (format === FORMAT) return { ...record, rows: path.replace(/json$/, "jsonl") };
  if (format === 1) {
    const { chances: comparisonIds, at, paid, ...same } = record;
    const rows = path.replace(/json$/, "csv");
    // Format 1 wrote 0 for an unknown price.
    return { ...same, comparisonIds, at, recordedAt: at, paid: paid || null, rows };
  }
  throw new InputError(
    format > FORMAT
      ? `${path} was written by a newer promptab. Upgrade, or choose another --out.`
      : `${path} is damaged. Remove it to go on without that record.`,
  );
}
