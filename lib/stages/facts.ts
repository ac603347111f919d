/** What a report says of a run beyond its statistics. */
import { basename } from "node:path";
import { projectFolder, shownPath } from "../experiment/folders.ts";
import type { Experiment } from "../experiment/experiment.ts";
import { mapPaths, mapValues } from "../experiment/load_settings.ts";
import type { Scoring } from "../experiment/scoring.ts";
import { dashed } from "../experiment/settings.ts";
import { lastingSettings } from "../experiment/store.ts";
import { promptText } from "../experiment/messages.ts";
import { NOT_APPLICABLE, type Row } from "../records.ts";
import type { RunFacts, VersionFacts } from "../report/facts.ts";

/** Causes may hold an id or a time, and so be all different. */
const MOST_DISTINCT_CAUSES = 100;
/** They change how fast a run goes, and not what it finds. */
const PACE_SETTINGS = ["concurrency", "requestsPerMinute", "tokensPerMinute", "timeout", "retries"];

/** What the rows tell in passing, as they stream into the statistics. */
export class RowSurvey {
  readonly versions: Map<string, VersionFacts> = new Map();
  /** Counts by cause: of failed calls, and for each metric of answers that it did not score. */
  readonly failures: Map<string, number> = new Map();
  readonly unscored: Map<string, Map<string, number>>;
  /** Versions with an answer at no known temperature. */
  readonly ownTemperature: Set<string> = new Set();

  constructor(private readonly metrics: string[]) {
    this.unscored = new Map(metrics.map((metric) => [metric, new Map()]));
  }

  add(row: Row): void {
    if (row.error) return countCause(this.failures, row.error);
    const { model, answered_at: at } = row;
    if (model || at) {
      const facts = this.versions.getOrInsertComputed(row.version, (name) => ({ name }));
      facts.model ??= model;
      if (at && !(facts.firstAnsweredAt! <= at)) facts.firstAnsweredAt = at;
      if (at && !(facts.lastAnsweredAt! >= at)) facts.lastAnsweredAt = at;
    }
    if (row.temperature === null) this.ownTemperature.add(row.version);
    for (const metric of this.metrics) {
      const reason = row[metric] === null && row[`${metric}_reason`];
      if (typeof reason === "string" && !reason.startsWith(NOT_APPLICABLE)) {
        countCause(this.unscored.get(metric)!, reason);
      }
    }
  }
}

function countCause(counts: Map<string, number>, cause: string): void {
  // What a cause quotes differs from row to row, and is in the row itself.
  const [kind] = cause.split(': "', 1);
  const name = counts.has(kind) || counts.size < MOST_DISTINCT_CAUSES ? kind : "various causes";
  counts.set(name, (counts.get(name) ?? 0) + 1);
}

export function describeJudge({ judge, match, modelMetrics }: Scoring): string {
  if (judge) return `the ${judge} judge`;
  if (modelMetrics.length > 0) return "a model judge";
  return match ? `a match with the ground truth (${match})` : "your own scorers";
}

export async function factsOf(
  experiment: Experiment,
  survey: RowSurvey,
  metric: string,
): Promise<RunFacts> {
  const { name, scoring, versions } = experiment;
  const judgeName = scoring.model?.name ?? null;
  // A server reports a fuller name than it was asked by, and the report compares the two.
  const twin = versions.find(({ model }) => model && model.name === judgeName);
  return {
    name,
    versions: versions.map((version) => ({
      name: version.name,
      model: version.model?.name,
      ...survey.versions.get(version.name),
      prompt: promptText(version),
      temperature: "code" in version ? null : version.temperature,
    })),
    judge: {
      description: describeJudge(scoring),
      model: (twin && survey.versions.get(twin.name)?.model) ?? judgeName,
    },
    judgedByModel: scoring.modelMetrics.includes(metric),
    pairwiseMetrics: scoring.pairwiseMetrics,
    settings: await recipeOf(experiment),
  };
}

/** A settings file that repeats the run. It shows no path outside the project. */
async function recipeOf(
  { name, settings, versions, rounds, scoring }: Experiment,
): Promise<string> {
  const { stringify } = await import("npm:yaml@2.9.1");
  const { versions: given, scorers, prices, hadOpenAiKey: _hadKey, hostedModel: _hosted, ...rest } =
    mapPaths(
      lastingSettings({ name, ...settings, rounds, judge: scoring.judge ?? undefined }),
      (path) =>
        shownPath(path, projectFolder()) === path
          ? basename(path)
          : shownPath(path, projectFolder()),
    );
  const withDashes = (record: object): object =>
    Object.fromEntries(
      Object.entries(record).filter(([key]) => !PACE_SETTINGS.includes(key))
        .map(([key, value]) => [dashed(key), key === "range" ? value?.join(":") ?? "none" : value]),
    );
  const eachWithDashes = (records?: object) =>
    records && mapValues(records, (r) => withDashes(r as object));
  const [{ model }] = versions.filter(({ name }) => !given![name].model).concat(versions);
  const defaulted = model?.endpoint ? model.name : model && `local:${model.name}`;
  return stringify({
    ...withDashes({ ...rest, model: rest.model ?? defaulted }),
    versions: eachWithDashes(given),
    scorers: eachWithDashes(scorers),
    prices: eachWithDashes(prices),
  }, { lineWidth: 0 });
}
