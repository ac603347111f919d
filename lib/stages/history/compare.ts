/** A verdict between any two tries, from their recorded rows. It calls no model. */
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import type { Settings } from "../../experiment/settings.ts";
import { describedIn, scaleColumns } from "../../metrics.ts";
import type { QueryRows } from "../../records.ts";
import { isByLabels } from "../../report/history.ts";
import type { Run } from "../../store/run.ts";
import { type Analysis, analyzeRun } from "../analyze/analyze.ts";
import { isRelative } from "./edits.ts";
import type { Series } from "./history.ts";
import { sharedQueries, type Side } from "./rows.ts";

const REMEDY = "Run the two against each other.";

/** `--compare 2,5` sets try 5's challenger against try 2's; `2:v1` names another version. */
export async function compareTries(series: Series, settings: Settings): Promise<Analysis> {
  const sides = settings.compare!.map((choice) => sideOf(choice, series));
  if (sides.length !== 2 || sides[0].name === sides[1].name) {
    throw new InputError("--compare takes two different tries, such as 2,5 or 1:v1,5.");
  }
  const [before, after] = sides;
  const { metric = after.tried.metric.name } = settings;
  const shared = await sharedQueries(before, after);
  if (shared.length === 0) throw new InputError(`${before.name} and ${after.name} share no query.`);
  if (before.tried !== after.tried) makeComparable(before, after, metric, shared);

  const name = `${after.name} against ${before.name}`;
  const run: Run = {
    name: `${series.name}, ${name}`,
    out: join(series.folder, name.replace(/[^\p{L}\p{N}]+/gu, "-")),
    shown: name,
    versions: [before.name, after.name],
    eachRow(visit) {
      for (const { rows } of shared) rows.forEach(visit);
      return Promise.resolve(Object.keys(shared[0].rows.at(-1)!));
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
    // Picking the best of many tries is a multiple comparison, so the earlier tries still count.
    earlierTries: Math.max(before.tried.earlierTries, after.tried.earlierTries),
    facts: (rowFacts) =>
      Promise.resolve({
        versions: sides.map(({ name, version }) => ({ ...version, ...rowFacts.ofVersion(name) })),
        notes: before.tried.scoresOf === after.tried.scoresOf ? [] : [
          "The scoring settings differed between these tries, which may be the cause of a difference.",
        ],
      }),
    record: () => Promise.resolve(),
  }, { labelsInLooks: Boolean(before.tried.labelsOf && after.tried.labelsOf) });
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

/** Refuses tries that were scored differently. Win rates against one baseline become scores. */
function makeComparable(before: Side, after: Side, name: string, shared: QueryRows[]): void {
  const { rows } = shared[0];
  const [was, is] = [rows[0], rows.at(-1)!].map((row) => describedIn(row));
  const [first, second] = [was, is].map((metrics) => metrics.find((each) => each.name === name));
  const both = `${before.name} and ${after.name}`;
  if (first?.method !== second?.method) {
    throw new InputError(`${both} were not scored alike on ${name}.`);
  }
  if (isByLabels(before.tried) !== isByLabels(after.tried) && name === after.tried.metric.name) {
    throw new InputError(
      `Of ${both}, your labels decide one, and only a judge the other. ${REMEDY}`,
    );
  }
  const meetOneBaseline = before.tried.versions[0].hash === after.tried.versions[0].hash &&
    [before, after].every(({ tried, version }) => version !== tried.versions[0]);
  if (second && isRelative(second) && !meetOneBaseline) {
    throw new InputError(
      `${name} sets a challenger against its baseline, and ${both} did not meet the same one. ` +
        REMEDY,
    );
  }
  const scales = scaleColumns(
    is.filter(({ method }) => method === "pairwise")
      .map((metric) => ({
        ...metric,
        method: "rubric",
        better: meetOneBaseline ? "higher" : null,
      })),
  );
  for (const row of shared.flatMap(({ rows }) => rows)) Object.assign(row, scales);
}
