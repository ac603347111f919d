/** A verdict between any two tries, from their recorded rows. It calls no model. */
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { byQuery } from "../../experiment/imported_run.ts";
import type { Settings } from "../../experiment/settings.ts";
import type { Row } from "../../records.ts";
import type { Run } from "../../store/run.ts";
import type { TriedVersion, Try } from "../../store/tries.ts";
import { type Analysis, analyzeRun, scoresElsewhere } from "../analyze/analyze.ts";
import type { Series } from "./history.ts";

interface Side {
  tried: Try;
  version: TriedVersion;
  /** Its name in the comparison. */
  name: string;
}

/** `--compare 2,5` sets try 5's challenger against try 2's; `2:v1` names another version. */
export async function compareTries(series: Series, settings: Settings): Promise<Analysis> {
  const sides = settings.compare!.map((choice) => sideOf(choice, series));
  if (sides.length !== 2 || sides[0].name === sides[1].name) {
    throw new InputError("--compare takes two different tries, such as 2,5 or 1:v1,5.");
  }
  const [before, after] = sides;
  const { metric = after.tried.metric.name } = settings;
  const [earlier, later] = await Promise.all(sides.map(rowsOf));
  const [was, is] = [earlier, later].map(([row]) => String(row[`${metric}_scale`]).split(" ")[0]);
  if (before.tried !== after.tried && (was !== is || is === "pairwise")) {
    throw new InputError(`${before.name} and ${after.name} were not scored alike on ${metric}.`);
  }
  // An id may stand for another question in another file.
  const shared = byQuery([...earlier, ...later]).filter(({ query, rows }) =>
    rows[0].version !== rows.at(-1)!.version && (query.question || !rows[0].question)
  );
  if (shared.length === 0) throw new InputError(`${before.name} and ${after.name} share no query.`);

  const name = `${after.name} against ${before.name}`;
  const run: Run = {
    name: `${series.name}, ${name}`,
    out: join(series.folder, name.replace(/[^\p{L}\p{N}]+/gu, "-")),
    shown: name,
    versions: [before.name, after.name],
    eachRow(visit) {
      for (const { rows } of shared) rows.forEach(visit);
      return Promise.resolve(Object.keys(later[0]));
    },
    queries: (ids) => Promise.resolve(shared.filter(({ query }) => ids.has(query.id))),
  };
  const { range, better } = after.tried.metric;
  const declared = metric === after.tried.metric.name
    ? { range, lowerIsBetter: better === "lower" }
    : {};
  return await analyzeRun(run, {
    ...declared,
    ...settings,
    metric,
    baseline: undefined,
    design: undefined,
  }, {
    incomplete: null,
    // The best of many tries has had as many chances to be lucky.
    earlierTries: Math.max(before.tried.earlierTries, after.tried.earlierTries),
    facts: (rowFacts) =>
      Promise.resolve({
        versions: sides.map(({ name, version }) => ({ ...version, ...rowFacts.ofVersion(name) })),
        notes: before.tried.scoresOf === after.tried.scoresOf ? [] : [
          "The scoring settings differed between these tries, which may be the cause of a difference.",
        ],
      }),
    record: () => Promise.resolve(),
  });
}

function sideOf(choice: string, { tries }: Series): Side {
  const [number, ...rest] = choice.trim().split(":");
  const tried = tries.find((each) => `${each.number}` === number);
  if (!tried) {
    throw new InputError(
      `--compare: there is no try ${number}. The last is ${tries.at(-1)!.number}.`,
    );
  }
  const wanted = rest.join(":");
  const version = wanted ? tried.versions.find(({ name }) => name === wanted) : tried.versions[1];
  if (!version) {
    const names = tried.versions.map(({ name }) => name).join(", ");
    throw new InputError(`--compare: try ${number} has no version ${wanted}, only ${names}.`);
  }
  return {
    tried,
    version,
    name: `try ${number}${version === tried.versions[1] ? "" : ` ${wanted}`}`,
  };
}

async function rowsOf({ tried, version, name }: Side): Promise<Row[]> {
  const rows: Row[] = [];
  await scoresElsewhere({ results: tried.rows }).eachRow((row) => {
    if (row.version === version.name) rows.push({ ...row, version: name });
  });
  return rows;
}
