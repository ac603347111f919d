/** Which of an experiment's answers its series has already, for the plan. */
import type { Version } from "../../experiment/versions.ts";
import { EarlierReplies, requestKey } from "../../models/earlier_replies.ts";
import { identityOfApp } from "../../models/routes.ts";
import type { Query } from "../../records.ts";
import { Journal, wasWrittenWithin } from "../../store/journal.ts";
import { StoredRows } from "../../store/run.ts";
import { requestsOf } from "../run/answering.ts";
import { answersFingerprint, scoresFingerprint } from "../run/fingerprints.ts";
import { scopeOf } from "../run/tries.ts";
import type { Prepared } from "./prep.ts";

/** For each version and each of these queries, the share of the rounds that need no call. */
export function reusableShares(experiment: Prepared, queries: Query[]): Map<Version, number[]> {
  const { out, rounds, versions, settings } = experiment;
  if (settings.fresh) return new Map();
  const scope = scopeOf(experiment);
  using journal = new Journal(out, "read");
  using earlier = new EarlierReplies(journal, scope, true);
  if (earlier.isEmpty) return new Map();
  const allRounds = Array.from({ length: rounds }, (_, index) => index + 1);
  const reusable = versions.filter((version) => version.kind === "chat" || !version.askedEachRun);
  return new Map(reusable.map((version) => {
    const identity = version.kind === "chat" ? version.model.identity : identityOfApp(version.code);
    // Whether a function takes its settings is not known until it is loaded.
    const builders = [requestsOf(version), requestsOf(version, true)];
    const isStored = (query: Query, round: number): boolean =>
      builders.some((requestFor) => {
        const asked = { identity, request: requestFor(query, 0, round), query: query.id, round };
        return earlier.find(requestKey(asked, scope), version.name);
      });
    const shareOf = (query: Query) => allRounds.filter((round) => isStored(query, round)).length;
    return [version, queries.map((query) => shareOf(query) / rounds)];
  }));
}

/**
 * Whether the reusable answers were scored as this experiment would score them. It checks the
 * experiment's folder if that holds these answers, and otherwise any recent folder in the series.
 */
export function wereScored(experiment: Prepared): boolean {
  const [own, ...others] = scopeOf(experiment).folders;
  const progressIn = (folder: string) =>
    Journal.peek(folder, (journal) => new StoredRows(journal).progress);
  const scoresOf = scoresFingerprint(experiment);
  const progress = progressIn(own);
  if (progress?.scoresOf === scoresOf) return !progress.lacksScores;
  return progress?.answersOf !== answersFingerprint(experiment) &&
    others.some((each) => wasWrittenWithin(1, each) && progressIn(each)?.scoresOf === scoresOf);
}
