/** The first stage: resolves an experiment and its metrics, and checks all before any call. */
import { InputError } from "../../errors.ts";
import { attachmentsFolder } from "../../experiment/asked.ts";
import { keepCopies } from "../../experiment/attachments.ts";
import { inputOf } from "../../experiment/input.ts";
import { type Experiment, loadExperiment, type LoadOptions } from "../../experiment/experiment.ts";
import {
  checkServersSeeDifference,
  checkTakesAttachments,
} from "../../experiment/choose_models.ts";
import { BETTER } from "../../experiment/criteria.ts";
import { columnsUsedBy } from "../../experiment/messages.ts";
import { truthCandidates } from "../../experiment/queries.ts";
import type { Settings } from "../../experiment/settings.ts";
import { storeExperiment } from "../../experiment/stored_experiment.ts";
import { checkMetric, chooseScoring, hasJudge, type Scoring } from "../../scorers/scoring.ts";
import { canFailQuery } from "../../metrics.ts";
import type { Query } from "../../records.ts";
import type { Journal } from "../../store/journal.ts";
import { quote } from "../../tables/cells.ts";
import { checkCheckNames } from "../analyze/survey.ts";
import { PREFERENCE } from "../label/criterion.ts";
import { checkDesign } from "./check_design.ts";

/** An experiment that is ready to run. */
export interface Prepared extends Experiment {
  scoring: Scoring;
}

export async function prepare(given: Settings, options: LoadOptions = {}): Promise<Prepared> {
  const { experiment, stored } = await loadExperiment(given, options);
  const { settings, queries, versions } = experiment;
  // An experiment that was left to a person's choice gains no judge behind their back.
  if (stored?.decides === PREFERENCE && !given.criterion && !given.scorers && !given.judgeModel) {
    settings.metric ??= PREFERENCE;
  }
  const scoring = await chooseScoring(settings, queries, {
    retrieves: versions.some(({ kind }) => kind !== "chat"),
    revisions: options.stage === "analyze" && !given.scorers
      ? stored?.revisions.scorers
      : undefined,
  });
  // With no model that can judge, a person chooses between the answers.
  const isUnjudged = !hasJudge(settings) && (settings.criterion || settings.metric === BETTER) &&
    !settings.scorers?.[BETTER];
  if (isUnjudged && (settings.metric ?? BETTER) === BETTER) settings.metric = PREFERENCE;
  const byPreference = settings.metric
    ? settings.metric === PREFERENCE && !settings.scorers?.[PREFERENCE]
    : scoring.metrics.length === 0;
  const hint = scoring.correctness ? "" : truthHint(experiment);
  if (byPreference) checkPreference(settings, options);
  else checkMetric(settings.metric, scoring.metrics, hint);
  const goesByTaste = decidingName({ settings, scoring }) === (byPreference ? PREFERENCE : BETTER);
  if (hint && goesByTaste && !settings.criterion) experiment.warnings.push(hint);
  checkMustPass(queries, scoring);
  if (options.stage !== "analyze") checkModels(experiment, scoring);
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
      "made after the run. It needs a metric that is scored: a ground_truth or context column, or a rubric under scorers.",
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

/** Refuses what a server would ignore, or a model cannot read. */
function checkModels({ versions, queries }: Experiment, { model }: Scoring): void {
  const chats = versions.filter((version) => version.kind === "chat");
  checkServersSeeDifference(chats);
  if (!queries.some((query) => query.__attachments)) return;
  for (const version of chats) checkTakesAttachments(version.model, version.name);
  if (model) checkTakesAttachments(model, "the judge");
}

/** A mark that no scorer can fail would protect nothing. */
function checkMustPass(queries: Query[], { scorers }: Scoring): void {
  const able = scorers.filter(({ metric }) => canFailQuery(metric));
  const bare = queries.find((query) =>
    query.must_pass && able.every(({ whyNot }) => whyNot?.(query))
  );
  if (!bare) return;
  throw new InputError(
    `Query ${bare.id} is marked must_pass, but no scorer could fail it. Give it a ground_truth or ` +
      "an assertion, or add a rubric or a function under scorers.",
  );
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
  const attachments = queries.flatMap((query) =>
    query.__attachments ? inputOf(query).attachments : []
  );
  keepCopies(attachments, attachmentsFolder(out));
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
