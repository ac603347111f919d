/** The record of a series' tries: for each, a JSON file and its scored rows. None is ever rewritten. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../errors.ts";
import type { Metric } from "../metrics.ts";
import type { VerdictOutcome } from "../stats/verdict.ts";
import { writeAtomically } from "../tables/write.ts";
import { parseJson } from "../text/json.ts";

const FORMAT = 1;
/** A try's number, then that of its analysis. */
const RECORD = /^(\d+)-(\d+)\.json$/;

export interface TriedVersion {
  name: string;
  /** Of all that decides its answers, whatever it is called. */
  hash: string;
  model: string | null;
  prompt: string | null;
  temperature: number | null;
  mean: number | null;
  /** Against the baseline, which has none of these. */
  difference?: number | null;
  interval?: [number, number] | null;
  checks?: { name: string; status: string }[];
}

/** What a try found when it was last analysed. */
export interface Findings {
  /** ISO 8601: when its last answer came. */
  at: string;
  /** A hash of its versions. */
  id: string;
  /** The name of its folder. */
  folder: string;
  /** Each challenger with its baseline, queries and answers, hashed: one chance to be lucky. */
  chances: string[];
  /** The chances that were spent before it. */
  earlierTries: number;
  metric: Metric;
  /** The other scores that its checks hold it to. */
  checked: Metric[];
  /** A hash of how it was scored. */
  scoresOf: string | null;
  outcome: VerdictOutcome;
  winner: string | null;
  recommended: string | null;
  noiseFloor: number | null;
  /** The baseline, then the challenger that the verdict is about, then any others. */
  versions: TriedVersion[];
  /** USD, judge included, that was spent anew on it. */
  paid: number;
  /** Its queries' contents, hashed. */
  queries: string[];
}

export interface Try extends Findings {
  number: number;
  /** The CSV file of its scored rows. */
  rows: string;
}

/** In order, each as it was last analysed. */
export function readTries(folder: string): Try[] {
  return [...latestAnalyses(folder)].map(([number, analysis]) => {
    const path = join(folder, `${number}-${analysis}.json`);
    const record = parseJson(Deno.readTextFileSync(path)) as Try & { format: number } | undefined;
    if (record?.format === FORMAT) return { ...record, rows: join(folder, record.rows) };
    throw new InputError(
      record?.format! > FORMAT
        ? `${path} was written by a newer promptab. Upgrade, or choose another --out.`
        : `${path} is damaged. Remove it to go on without that record.`,
    );
  });
}

export function isSameTry(
  one: Pick<Findings, "chances">,
  other: Pick<Findings, "chances">,
): boolean {
  return one.chances.join() === other.chances.join();
}

/** Adds a try, or a further analysis of one if that differs, and gives its number. */
export async function recordTry(
  folder: string,
  findings: Findings,
  csvPath: string,
): Promise<number> {
  await Deno.mkdir(folder, { recursive: true });
  // Two tries of a series may end at the same moment.
  using lock = await Deno.open(join(folder, ".lock"), { write: true, create: true });
  await lock.lock(true);
  const tries = readTries(folder);
  const before = tries.find((each) => isSameTry(each, findings));
  if (before && JSON.stringify(before) === JSON.stringify({ ...before, ...findings })) {
    return before.number;
  }
  const number = before?.number ?? (tries.at(-1)?.number ?? 0) + 1;
  const name = `${number}-${(latestAnalyses(folder).get(number) ?? 0) + 1}`;
  // A try still counts where its CSV file has been removed.
  if (existsSync(csvPath)) await Deno.copyFile(csvPath, join(folder, `${name}.csv`));
  const record = { format: FORMAT, number, rows: `${name}.csv`, ...findings };
  await writeAtomically(join(folder, `${name}.json`), `${JSON.stringify(record)}\n`);
  return number;
}

function latestAnalyses(folder: string): Map<number, number> {
  const names = existsSync(folder) ? [...Deno.readDirSync(folder)] : [];
  const pairs = names.flatMap(({ name }): [number, number][] => {
    const found = RECORD.exec(name);
    return found ? [[Number(found[1]), Number(found[2])]] : [];
  });
  return new Map(pairs.sort((a, b) => a[0] - b[0] || a[1] - b[1]));
}
