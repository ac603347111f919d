/** Hashes of the settings behind answers and scores, so that no stage uses stale rows. */
import { InputError } from "../../errors.ts";
import { type Experiment, versionsAnswering } from "../../experiment/experiment.ts";
import { shownPath } from "../../experiment/folders.ts";
import { identityOf } from "../../experiment/versions.ts";
import { hashOf } from "../../hash.ts";
import type { Progress, RowSource } from "../../store/run.ts";
import { projectNotes } from "../prep/changed_files.ts";
import type { Prepared } from "../prep/prep.ts";
import { checkAppMetrics } from "./app_metrics.ts";

const QUERIES_AT_ONCE = 200;

/** Gives the rows' progress. It throws unless they were made under this experiment's settings. */
export function checkProgress(
  experiment: Prepared,
  { progress }: RowSource,
  wanted: "answers" | "scores",
): Progress {
  const missing = progress?.answersOf === answersFingerprint(experiment) ? [] : ["run"];
  if (
    wanted === "scores" &&
    (missing.length > 0 || progress!.scoresOf !== scoresFingerprint(experiment))
  ) {
    missing.push("judge");
  }
  if (missing.length === 0) {
    checkAppMetrics(progress!.appMetrics ?? [], experiment.scoring, experiment.settings.metric);
    return progress!;
  }
  const fault = `${shownPath(experiment.out)} holds no ${wanted} for these settings. ` +
    `Do ${missing.join(" and ")} first, with the same ones` +
    `${progress ? "" : ", or wait for a run that is under way"}.`;
  throw new InputError([fault, ...projectNotes(experiment)].join(" "));
}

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

export function scoresFingerprint({ settings, scoring, versions }: Prepared): string {
  const { scorers = {}, abstentions, baseline, judgeParams } = settings;
  const { judge, correctness, metrics, model } = scoring;
  // These two metrics follow from the queries, which the answers' fingerprint covers.
  const names = scoring.scorers.map(({ metric }) => metric.name)
    .filter((name) => !["valid_json", "tool_use"].includes(name) || scorers[name]);
  const revisions = scoring.scorers.flatMap(({ metric, own }) =>
    own ? [[metric.name, own.revision]] : []
  );
  return hashOf(
    judge,
    correctness && (settings.match === "offline" ? "auto" : settings.match),
    names,
    model?.identity,
    Object.values(scorers).map((
      { rubric, pairwise, range, steps },
    ) => [rubric, pairwise, range, ...steps === undefined ? [] : [steps]]),
    Object.fromEntries(revisions),
    abstentions,
    metrics.some(({ method }) => method === "pairwise") && versions.length > 2 && baseline,
    ...judgeParams ? [judgeParams] : [],
    ...correctness?.asksJudge ? ["judge"] : [],
    ...settings.criterion ? [settings.criterion] : [],
  );
}
