/** Which metric is meant to decide, before any row is seen. */
import { InputError } from "../../errors.ts";
import { BETTER } from "../../experiment/criteria.ts";
import type { Experiment } from "../../experiment/experiment.ts";
import { columnsUsedBy } from "../../experiment/messages.ts";
import { truthCandidates } from "../../experiment/queries.ts";
import type { Settings } from "../../experiment/settings.ts";
import { checkMetric, type Scoring } from "../../scorers/scoring.ts";
import { quote } from "../../tables/cells.ts";
import { PREFERENCE } from "../label/criterion.ts";

export function decidingName(
  { settings, scoring }: { settings: Settings; scoring: Scoring },
): string {
  return settings.metric ?? scoring.metrics[0]?.name ?? PREFERENCE;
}

/** Throws unless something can decide, and gives warnings. `isNoise` is for the noise command. */
export function settleDeciding(
  experiment: Experiment,
  scoring: Scoring,
  isNoise: boolean,
): string[] {
  const { settings } = experiment;
  const wantsBetter = (settings.metric ?? (settings.criterion && BETTER)) === BETTER;
  // With no model that can judge, a person chooses between the answers.
  if (wantsBetter && !scoring.metrics.some(({ name }) => name === BETTER)) {
    settings.metric = PREFERENCE;
  }
  const name = decidingName({ settings, scoring });
  const hint = scoring.correctness ? "" : truthHint(experiment);
  if (name === PREFERENCE && !settings.scorers?.[PREFERENCE]) checkPreference(settings, isNoise);
  else checkMetric(settings.metric, scoring.metrics, hint);

  const isLastResort = !settings.metric && !settings.criterion &&
    [BETTER, PREFERENCE].includes(name);
  return isLastResort && hint ? [hint] : [];
}

function checkPreference({ design, earlyStop }: Settings, isNoise: boolean): void {
  const clash = (isNoise && "noise") || (earlyStop && "--early-stop") ||
    (design === "split" && "--design split");
  if (!clash) return;
  throw new InputError(
    `${clash} cannot go by preference, which is your choice between two answers to one query, ` +
      "made after the run. It needs a metric that is scored: by a ground_truth or context " +
      "column, or by a rubric under scorers.",
  );
}

function truthHint(experiment: Experiment): string {
  const used = experiment.versions.flatMap((version) =>
    version.kind === "chat" ? columnsUsedBy(version) : []
  );
  const names = truthCandidates(experiment, used).map(quote);
  if (names.length === 0) return "";
  return `If the right answers are in ${names.join(" or ")}, say so with ` +
    `--columns ground_truth=${names[0]}.`;
}
