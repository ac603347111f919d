/** An experiment as one try of its series: what it may reuse, and how many came before it. */
import type { Experiment } from "../../experiment/experiment.ts";
import { seriesFile, seriesFolders } from "../../experiment/series.ts";
import { identityOf, type Version } from "../../experiment/versions.ts";
import { hashOf } from "../../hash.ts";
import type { TryScope } from "../../models/reuse.ts";
import type { Query } from "../../records.ts";
import type { Journal, Purpose } from "../../store/journal.ts";
import { type Findings, isSameTry, readTries } from "../../store/tries.ts";

export function triesFolder(out: string): string {
  return seriesFile(out, "tries");
}

/** All that decides a version's answers, whatever it is called. */
function textOf(version: Version): string {
  return hashOf(identityOf({ ...version, name: "" }));
}

export function scopeOf({ out, settings, versions }: Experiment, asksVersions = true): TryScope {
  const texts = versions.map(textOf);
  const copiesBefore = (at: number): number =>
    texts.slice(0, at).filter((text) => text === texts[at]).length;
  // Latencies from different times cannot be compared.
  const asksAnew = asksVersions && (settings.fresh || settings.metric === "latency_sec");
  return {
    id: hashOf(versions.map(identityOf)),
    folders: seriesFolders(out),
    samples: Object.fromEntries(
      versions.map(({ name }, at) => [name, [settings.seed, copiesBefore(at)]]),
    ),
    fresh: [...asksAnew ? ["answer"] : [], ...settings.fresh ? ["judge"] : []] as Purpose[],
  };
}

export type Place = Pick<Findings, "chances" | "earlierTries" | "queries">;

/** Counts the challengers and looks that these queries have seen since a challenger last won. */
export function placeInSeries(experiment: Experiment, journal: Journal): Place {
  const { out, settings, versions, rounds } = experiment;
  const queries = experiment.queries.map(contentOf).sort();
  const baseline = versions.find(({ name }) => name === settings.baseline) ?? versions[0];
  const { generation } = journal.find("", "answer");
  const answers = hashOf(
    queries,
    rounds,
    settings.seed,
    settings.design,
    settings.salt,
    generation,
  );
  const chances = versions.filter((version) => version !== baseline)
    .map((version) => hashOf([textOf(baseline), textOf(version)].sort(), answers)).sort();

  const tries = readTries(triesFolder(out));
  const same = tries.find((each) => isSameTry(each, { chances }));
  if (same) return { chances, queries, earlierTries: same.earlierTries };
  const own = new Set(queries);
  const sharing = tries.filter((each) => each.queries.some((query) => own.has(query)));
  const lastWin = sharing.findLastIndex(({ winner, versions }) =>
    winner && winner !== versions[0].name
  );
  const spent = new Set(sharing.slice(lastWin + 1).flatMap((each) => each.chances));
  return { chances, queries, earlierTries: spent.difference(new Set(chances)).size };
}

/** A fresh file may use the ids of an old one again, and an old query may get a new id. */
function contentOf({ id, ground_truth: _, category: __, group: ___, ...columns }: Query): string {
  const inputs = columns.question ? [columns.question, columns.context] : Object.values(columns);
  return hashOf(inputs.length > 0 ? inputs : id).slice(0, 12);
}
