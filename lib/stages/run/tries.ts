/** An experiment as one try among others: what it may reuse, and how many came before it. */
import type { Experiment } from "../../experiment/experiment.ts";
import {
  hashOfComparison,
  hashOfVersion,
  hashOfVersions,
  possibleGistsOf,
} from "../../experiment/identity.ts";
import { foldersBeside, triesFoldersBeside } from "../../experiment/series.ts";
import { hashOf } from "../../hash.ts";
import type { TryScope } from "../../models/earlier_replies.ts";
import type { Row } from "../../records.ts";
import type { TryKeys } from "../../store/journal.ts";
import type { Progress } from "../../store/run.ts";
import { byTime, isSameTry, readTries } from "../../store/tries.ts";

/** The facts about a try's answers that identify the try. */
export type TryAnswers = Required<Pick<Progress, "design" | "answerTimes">>;

const TIMES_KEPT = 50;
/** The answer whose time marks a try. A later run may ask the first again, to check the model. */
const MARKER_INDEX = 10;

export function scopeOf({ out, settings, versions }: Experiment): TryScope {
  const byText = Map.groupBy(versions, hashOfVersion);
  return {
    id: hashOfVersions(versions),
    folders: foldersBeside(out),
    seed: settings.seed,
    twins: [...byText.values()].filter(({ length }) => length > 1).flat().map(({ name }) => name),
    isTimed: settings.metric === "latency_sec",
  };
}

export function keysOf({ versions }: Experiment, design: string): TryKeys {
  const hash = hashOfVersions(versions);
  return { versions: hash, try: hashOf(hash, design) };
}

/** Rows must come in the seeded order, so that a resumed run notes the same answers first. */
export function noteAnswerTimes(answerTimes: TryAnswers["answerTimes"], rows: Row[]): void {
  for (const { version, answered_at: at } of rows) {
    if (!Object.hasOwn(answerTimes, version)) answerTimes[version] = [];
    if (at && answerTimes[version].length < TIMES_KEPT) answerTimes[version].push(at);
  }
}

export interface TryCount {
  comparisonIds: string[];
  /** The earlier comparisons on these queries, since a challenger last won on `metric`. */
  triesBefore(metric: string): number;
}

export function countTries(experiment: Experiment, answers: TryAnswers): TryCount {
  const tries = triesFoldersBeside(experiment.out).flatMap(readTries).sort(byTime);
  const comparisonIds = comparisonIdsOf(
    experiment,
    answers,
    tries.flatMap((each) => each.comparisonIds),
  );
  const own = tries.findIndex((each) => isSameTry(each, { comparisonIds }));
  const earlier = own < 0 ? tries : tries.slice(0, own);
  const gists = new Set(earlier.length > 0 ? experiment.queries.flatMap(possibleGistsOf) : []);
  const sharing = earlier.filter(({ queries }) => queries.some((gist) => gists.has(gist)));
  return {
    comparisonIds,
    triesBefore(metric) {
      // A win on another metric, such as the cost, ends no search on this one.
      const lastWin = sharing.findLastIndex((each) =>
        each.winner && each.winner !== each.versions[0].name && each.metric.name === metric
      );
      const spent = new Set(sharing.slice(lastWin + 1).flatMap((each) => each.comparisonIds));
      return spent.difference(new Set(comparisonIds)).size;
    },
  };
}

/**
 * A comparison's id is its hash, then the time of one answer of each side. So it keeps a
 * recorded id while it still has those answers, and gets a new one once they were asked again.
 */
function comparisonIdsOf(
  { settings, versions }: Experiment,
  { design, answerTimes }: TryAnswers,
  recorded: string[],
): string[] {
  const baseline = versions.find(({ name }) => name === settings.baseline) ?? versions[0];
  return versions.filter((version) => version !== baseline).map((challenger) => {
    const comparison = hashOfComparison([baseline, challenger], design);
    const sides = [baseline, challenger].map(({ name }) => answerTimes[name] ?? []);
    const known = recorded.find((id) => {
      const [hash, ...times] = id.split(" ");
      return hash === comparison && times.every((time) => sides.flat().includes(time));
    });
    const marks = sides.flatMap((times) => times[MARKER_INDEX] ?? times.slice(-1));
    return known ?? [comparison, ...marks].join(" ");
  }).sort();
}
