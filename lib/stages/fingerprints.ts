/** Hashes of what decides the answers and the scores: a later stage must not take another's rows. */
import { type Experiment, versionsAnswering } from "../experiment/experiment.ts";
import { identityOf } from "../experiment/versions.ts";
import { hashOf } from "../hash.ts";

const QUERIES_AT_ONCE = 200;

export function answersFingerprint(experiment: Experiment): string {
  const { settings: { seed, prices, referencePrice }, queries, versions, rounds } = experiment;
  const versionsOf = versionsAnswering(experiment);
  let hash = hashOf(versions.map(identityOf), rounds, seed, prices, referencePrice);
  for (let at = 0; at < queries.length; at += QUERIES_AT_ONCE) {
    const some = queries.slice(at, at + QUERIES_AT_ONCE);
    hash = hashOf(hash, some, some.map((query) => versionsOf(query).map(({ name }) => name)));
  }
  return hash;
}

export function scoresFingerprint({ settings, scoring, versions }: Experiment): string {
  const { scorers = {}, abstentions, baseline } = settings;
  const { judge, match, metrics, model, revisions, pairwiseMetrics } = scoring;
  const definitions = Object.values(scorers).map((s) => [s.rubric, s.pairwise, s.range]);
  const yardstick = pairwiseMetrics.length > 0 && versions.length > 2 && baseline;
  return hashOf(
    judge,
    match,
    metrics,
    model?.identity,
    definitions,
    revisions,
    abstentions,
    yardstick,
    ...settings.judgeParams ? [settings.judgeParams] : [],
  );
}
