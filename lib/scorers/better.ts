/** The metric `better`: a pairwise judge that needs no context, ground truth or rubric. */
import { InputError } from "../errors.ts";
import { modelNameOf } from "../experiment/choose_models.ts";
import { BETTER, GENERAL_CRITERION } from "../experiment/criteria.ts";
import { inputOf, inputParts } from "../experiment/input.ts";
import type { Settings } from "../experiment/settings.ts";
import type { Query } from "../records.ts";
import { listed } from "../text/format.ts";
import { pairwiseScorer } from "./by_criterion.ts";
import type { Score, Scorer } from "./scorer.ts";

const HAS_CONTEXT: Score = { value: null, applies: false, reason: "faithfulness decides" };

/** The `better` scorer, if the user asks for it or none of `others` would score the answers. */
export function betterScorer(
  settings: Settings,
  queries: Query[],
  others: Scorer[],
): Scorer | undefined {
  const isAskedFor = settings.criterion ||
    (settings.metric === BETTER && !settings.scorers?.[BETTER]);
  if (isAskedFor) return byCriterion(settings);
  // An app has faithfulness only if it returns a context, which is unknown until it runs.
  const isUnscored = others.every(({ metric }) => metric.name === "faithfulness") &&
    !queries.some((query) => query.context);
  if (!isUnscored || settings.metric || settings.design !== "paired" || !queries.some(hasInput)) {
    return undefined;
  }
  const scorer = byCriterion(settings);
  return {
    ...scorer,
    score: (sample, ask) => sample.context ? HAS_CONTEXT : scorer.score(sample, ask),
  };
}

/** With no input, a judge could only compare two answers to nothing. */
function hasInput(query: Query): boolean {
  const input = inputOf(query);
  return inputParts(input).length > 0 || input.attachments.length > 0;
}

function byCriterion(settings: Settings): Scorer {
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
  return pairwiseScorer(BETTER, settings.criterion ?? GENERAL_CRITERION);
}
