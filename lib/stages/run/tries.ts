/** An experiment as one try of its series: what it may reuse, and how many came before it. */
import type { Experiment } from "../../experiment/experiment.ts";
import { inputColumns } from "../../experiment/query_identity.ts";
import { seriesFile, seriesFolders } from "../../experiment/series.ts";
import { identityOf, type Version } from "../../experiment/versions.ts";
import { hashOf } from "../../hash.ts";
import type { TryScope } from "../../models/reuse.ts";
import type { Query } from "../../records.ts";
import type { Journal } from "../../store/journal.ts";
import { type Findings, isSameTry, readTries } from "../../store/tries.ts";
import { textOf } from "../../tables/cells.ts";
import { decidingName, type Prepared } from "../prep/prep.ts";
import type { Deployment } from "./deployment.ts";

export function triesFolder(out: string): string {
  return seriesFile(out, "tries");
}

/** All that decides a version's answers, whatever it is called. */
export function hashOfVersion(version: Version): string {
  return hashOf(identityOf({ ...version, name: "" }), version.kind !== "chat" && version.settings);
}

export function scopeOf({ out, settings, versions }: Experiment, asksVersions = true): TryScope {
  const byText = Map.groupBy(versions, hashOfVersion);
  return {
    id: hashOf(versions.map((version) => [version.name, hashOfVersion(version)])),
    folders: seriesFolders(out),
    seed: settings.seed,
    twins: [...byText.values()].filter(({ length }) => length > 1).flat().map(({ name }) => name),
    isTimed: settings.metric === "latency_sec",
    fresh: !settings.fresh ? [] : asksVersions ? ["answer", "judge"] : ["judge"],
  };
}

export type PlaceInSeries = Pick<Findings, "chances" | "earlierTries" | "queries">;

/** Counts the challengers and looks that these queries have seen since a challenger last won. */
export function placeInSeries(experiment: Prepared, journal: Journal): PlaceInSeries {
  const { out, settings, versions, rounds } = experiment;
  const queries = experiment.queries.map(contentOf).sort();
  const baseline = versions.find(({ name }) => name === settings.baseline) ?? versions[0];
  const inputs = inputColumns(versions, experiment.columns).sort();
  const answers = hashOf(
    experiment.queries.map((query) => hashOf(query.id, inputs.map((name) => query[name]))).sort(),
    ...[
      rounds,
      settings.seed,
      settings.design,
      settings.salt,
      settings.weights,
      journal.generations.answer,
    ],
    // A service with no revision is asked anew by every run.
    versions.some((each) => each.kind !== "chat" && !each.revision) &&
      journal.read<Deployment>("deployment")?.id,
  );
  const chances = versions.filter((version) => version !== baseline)
    .map((version) => hashOf([hashOfVersion(baseline), hashOfVersion(version)].sort(), answers))
    .sort();

  const tries = readTries(triesFolder(out));
  const same = tries.find((each) => isSameTry(each, { chances }));
  if (same) return { chances, queries, earlierTries: same.earlierTries };
  const own = new Set(queries);
  const sharing = tries.filter((each) => each.queries.some((query) => own.has(query)));
  // A win on another metric, as when a try is looked at by its cost, ends no search on this one.
  const lastWin = sharing.findLastIndex(({ winner, versions, metric }) =>
    winner && winner !== versions[0].name && metric.name === decidingName(experiment)
  );
  const spent = new Set(sharing.slice(lastWin + 1).flatMap((each) => each.chances));
  return { chances, queries, earlierTries: spent.difference(new Set(chances)).size };
}

/**
 * A fresh file may use the ids of an old one again, and an old query may get a new id or column.
 * So a query is known by its question and context or, with no question, by its longest cell.
 */
function contentOf({ id, ground_truth: _, category: __, group: ___, ...columns }: Query): string {
  const longest = (): string =>
    Object.values(columns).map(textOf).sort((a, b) => b.length - a.length)[0] ?? id;
  return hashOf(columns.question || longest(), columns.context || null).slice(0, 12);
}
