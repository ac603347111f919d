/** Which of an experiment's answers its series has already, for the plan. */
import type { Experiment } from "../../experiment/experiment.ts";
import type { Version } from "../../experiment/versions.ts";
import { requestKey, stateOf } from "../../models/reuse.ts";
import { identityOfApp } from "../../models/routes.ts";
import type { Query } from "../../records.ts";
import { EarlierCalls } from "../../store/earlier_calls.ts";
import { Journal } from "../../store/journal.ts";
import { appRequestsOf, requestsOf } from "../run/answering.ts";
import { scopeOf } from "../run/tries.ts";

export interface AnswersHad extends Disposable {
  /** The share of the rounds. */
  shareOf(version: Version, query: Query): number;
}

export function answersHad(experiment: Experiment): AnswersHad {
  const { out, rounds } = experiment;
  const scope = scopeOf(experiment);
  using journal = new Journal(out, "read");
  const earlier = new EarlierCalls(scope.folders, stateOf(journal, scope).since.answer);
  return {
    shareOf(version, query) {
      const identity = version.kind === "chat"
        ? version.model.identity
        : identityOfApp(version.code);
      // Whether a function takes its settings is not known until it is loaded.
      const builders = version.kind === "chat"
        ? [requestsOf(version)]
        : [false, true].map((takesSettings) => appRequestsOf(version, { takesSettings }));
      const isHad = (round: number): boolean =>
        builders.some((requestFor) => {
          const asked = { identity, request: requestFor(query, 0, round), query: query.id, round };
          return earlier.has(requestKey(asked, scope.samples[version.name]));
        });
      return Array.from({ length: rounds }, (_, index) => index + 1).filter(isHad).length / rounds;
    },
    [Symbol.dispose]: () => earlier[Symbol.dispose](),
  };
}
