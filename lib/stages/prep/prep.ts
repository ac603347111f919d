/** The first stage: resolves an experiment and its metrics, and checks all before any call. */
import { InputError } from "../../errors.ts";
import { type Experiment, loadExperiment, type LoadOptions } from "../../experiment/experiment.ts";
import { isFile } from "../../experiment/folders.ts";
import { columnsUsedBy } from "../../experiment/messages.ts";
import { truthCandidates } from "../../experiment/queries.ts";
import { seriesFile } from "../../experiment/series.ts";
import type { Settings } from "../../experiment/settings.ts";
import { storeExperiment } from "../../experiment/stored_experiment.ts";
import { checkMetric, chooseScoring, type Scoring } from "../../scorers/scoring.ts";
import type { Journal } from "../../store/journal.ts";
import { LABELS_FILE } from "../../store/labels.ts";
import { quote } from "../../tables/cells.ts";
import { checkCheckNames } from "../analyze/survey.ts";
import { PREFERENCE } from "../label/criterion.ts";
import { checkDesign } from "./check_design.ts";

const BY_PREFERENCE =
  "To choose the better answers yourself, run with --metric preference, and then do label.";

/** An experiment that is ready to run. */
export interface Prepared extends Experiment {
  scoring: Scoring;
}

export async function prepare(given: Settings, options: LoadOptions = {}): Promise<Prepared> {
  const { experiment, stored } = await loadExperiment(given, options);
  const { settings, queries, versions } = experiment;
  const scoring = await chooseScoring(settings, queries, {
    retrieves: versions.some(({ kind }) => kind !== "chat"),
    revisions: options.stage === "analyze" && !given.scorers
      ? stored?.revisions.scorers
      : undefined,
  });
  // A stage that runs alone may be a step towards `label`. A whole run is meant to end in a verdict.
  const byPreference = settings.metric
    ? settings.metric === PREFERENCE && !settings.scorers?.[PREFERENCE]
    : scoring.metrics.length === 0 &&
      (options.stage || await isFile(seriesFile(experiment.out, LABELS_FILE)));
  if (byPreference) {
    checkPreference(settings, options);
  } else {
    const hints = [scoring.correctness ? "" : truthHint(experiment), BY_PREFERENCE];
    checkMetric(settings.metric, scoring.metrics, hints.filter(Boolean).join(". "));
  }
  // An app's own numbers are not known until it answers.
  if (versions.every(({ kind }) => kind === "chat")) {
    checkCheckNames(settings.checks, [PREFERENCE, ...scoring.metrics.map(({ name }) => name)]);
  }
  checkDesign(experiment, scoring);
  return { ...experiment, scoring };
}

function checkPreference({ design, earlyStop }: Settings, { reshape }: LoadOptions): void {
  const clash = reshape
    ? "noise"
    : earlyStop
    ? "--early-stop"
    : design === "split" && "--design split";
  if (!clash) return;
  throw new InputError(
    `${clash} cannot go by preference, which is your choice between two answers to one query, ` +
      "made after the run. It needs a metric that is scored, such as a rubric under scorers.",
  );
}

function truthHint(experiment: Experiment): string {
  const used = experiment.versions.flatMap((version) =>
    version.kind === "chat" ? columnsUsedBy(version) : []
  );
  const names = truthCandidates(experiment, used).map(quote);
  if (names.length === 0) return "";
  return `If the right answers are in ${names.join(" or ")}, say so in the settings: ` +
    `columns: { ground_truth: ${names[0]} }`;
}

export function storePrepared(journal: Journal, prepared: Prepared): void {
  const { name, out, settings, columns, queries, versions, borrowed, scoring } = prepared;
  const revisions = {
    versions: Object.fromEntries(
      versions.flatMap((version) =>
        version.kind === "chat" ? [] : [[version.name, version.revision]]
      ),
    ),
    scorers: Object.fromEntries(
      scoring.scorers.flatMap(({ metric, own }) => own ? [[metric.name, own.revision]] : []),
    ),
  };
  storeExperiment(journal, out, {
    ...{ settings: { ...settings, name }, columns, queries, borrowed, revisions },
    decides: decidingName(prepared),
  });
}

/** The metric that is meant to decide, before any row is seen. */
export function decidingName(
  { settings, scoring }: Pick<Prepared, "settings" | "scoring">,
): string {
  return settings.metric ?? scoring.metrics[0]?.name ?? PREFERENCE;
}
