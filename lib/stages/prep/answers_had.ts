/** Which of an experiment's answers its series has already, for the plan. */
import type { Version } from "../../experiment/versions.ts";
import { chooseAmong, requestKey, reusableSince } from "../../models/reuse.ts";
import { identityOfApp } from "../../models/routes.ts";
import type { Query } from "../../records.ts";
import { EarlierCalls } from "../../store/earlier_calls.ts";
import { Journal, wasWrittenSince } from "../../store/journal.ts";
import type { Progress } from "../../store/run.ts";
import { appRequestsOf, requestsOf } from "../run/answering.ts";
import { answersFingerprint, scoresFingerprint } from "../run/fingerprints.ts";
import { scopeOf } from "../run/tries.ts";
import type { Prepared } from "./prep.ts";

/** A year after every call. */
const NEVER = "9999";

export interface AnswersHad extends Disposable {
  /** The share of the rounds. */
  shareOf(version: Version, query: Query): number;
  /** Whether those answers were scored as this experiment would score them. */
  areScored: boolean;
}

export function answersHad(experiment: Prepared): AnswersHad {
  const { out, rounds, versions, settings } = experiment;
  const scope = scopeOf(experiment);
  using journal = new Journal(out, "read");
  const since = scope.isTimed ? NEVER : reusableSince(journal, scope, "answer");
  const earlier = new EarlierCalls(settings.fresh ? [] : scope.folders, since, scope.id);
  const builders = new Map(versions.map((version) => [version, buildersOf(version)]));
  return {
    areScored: !earlier.isEmpty && wereScored(experiment, scope.folders, Date.parse(since)),
    shareOf(version, query) {
      if (earlier.isEmpty || (version.kind !== "chat" && version.askedEachRun)) return 0;
      const identity = version.kind === "chat"
        ? version.model.identity
        : identityOfApp(version.code);
      const isHad = (round: number): boolean =>
        builders.get(version)!.some((requestFor) => {
          const asked = { identity, request: requestFor(query, 0, round), query: query.id, round };
          return chooseAmong(earlier.find(requestKey(asked, scope)), version.name, scope);
        });
      return Array.from({ length: rounds }, (_, index) => index + 1).filter(isHad).length / rounds;
    },
    [Symbol.dispose]: () => earlier[Symbol.dispose](),
  };
}

/** Its own folder tells, if that holds these answers. Otherwise any recent one that scored alike. */
function wereScored(experiment: Prepared, [own, ...others]: string[], since: number): boolean {
  const progressIn = (folder: string) => Journal.peek<Progress | null>(folder, "progress");
  const scoresOf = scoresFingerprint(experiment);
  const progress = progressIn(own);
  if (progress?.scoresOf === scoresOf) return true;
  return progress?.answersOf !== answersFingerprint(experiment) &&
    others.some((each) => wasWrittenSince(each, since) && progressIn(each)?.scoresOf === scoresOf);
}

/** Whether a function takes its settings is not known until it is loaded. */
function buildersOf(version: Version): ReturnType<typeof appRequestsOf | typeof requestsOf>[] {
  return version.kind === "chat"
    ? [requestsOf(version)]
    : [false, true].map((takesSettings) => appRequestsOf(version, { takesSettings }));
}
