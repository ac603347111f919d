/** The metric `better`: the pairwise judge, for work that needs no set-up. */
import { InputError } from "../errors.ts";
import { modelNameOf } from "../experiment/choose_models.ts";
import { BETTER, GENERAL_CRITERION } from "../experiment/criteria.ts";
import type { Settings } from "../experiment/settings.ts";
import { listed } from "../text/format.ts";
import { pairwiseScorer } from "./by_criterion.ts";
import type { Score, Scorer } from "./scorer.ts";

const HAS_CONTEXT: Score = { value: null, applies: false, reason: "faithfulness decides" };

/** With `unlessRetrieved`, it scores only an app that turns out to bring no context to judge by. */
export function betterScorer(settings: Settings, unlessRetrieved: boolean): Scorer {
  if (settings.scorers?.[BETTER]) {
    throw new InputError(`--criterion and scorers.${BETTER} both define ${BETTER}. Keep one.`);
  }
  const models = new Set(
    Object.values(settings.versions ?? {}).map((version) => modelNameOf(version, settings)),
  );
  if (models.size > 1 && !settings.judgeModel && !settings.judgeBaseUrl) {
    throw new InputError(
      `The versions use ${listed([...models])}, and a model favours its own answers. ` +
        "Name the judge with --judge-model: at best, a model of another family.",
    );
  }
  const scorer = pairwiseScorer(BETTER, settings.criterion ?? GENERAL_CRITERION);
  if (!unlessRetrieved) return scorer;
  return {
    ...scorer,
    score: (sample, ask) => sample.context ? HAS_CONTEXT : scorer.score(sample, ask),
  };
}
