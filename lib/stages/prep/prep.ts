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
import type { Settings } from "../../experiment/settings.ts";
import { type StoredExperiment, storeExperiment } from "../../experiment/stored_experiment.ts";
import { chooseScoring, type Scoring } from "../../scorers/scoring.ts";
import { canFailQuery } from "../../metrics.ts";
import type { Query } from "../../records.ts";
import type { Journal } from "../../store/journal.ts";
import { checkCheckNames } from "../analyze/survey.ts";
import { PREFERENCE } from "../label/criterion.ts";
import { checkDesign } from "./check_design.ts";
import { decidingName, settleDeciding } from "./deciding.ts";

/** An experiment that is ready to run. */
export interface Prepared extends Experiment {
  scoring: Scoring;
}

export async function prepare(
  given: Settings,
  options: LoadOptions & { origin?: Prepared } = {},
): Promise<Prepared> {
  const { experiment, stored } = await loadExperiment(given, options);
  const { settings, queries, versions } = experiment;
  // An experiment stored as decided by preference gets no judge unless the user asks for one.
  if (stored?.decides === PREFERENCE && !given.criterion && !given.scorers && !given.judgeModel) {
    settings.metric ??= PREFERENCE;
  }
  // A verdict does not need the scorers' code, whose project may have changed since they ran.
  const { origin } = options;
  const earlier = origin && origin.settings.scorers === given.scorers
    ? revisionsOf(origin)
    : given.scorers
    ? undefined
    : stored?.revisions;
  const scoring = await chooseScoring(settings, queries, {
    retrieves: versions.some(({ kind }) => kind !== "chat"),
    revisions: options.stage === "analyze" ? earlier?.scorers : undefined,
  });
  experiment.warnings.push(...settleDeciding(experiment, scoring, Boolean(options.reshape)));
  checkMustPass(queries, scoring);
  if (options.stage !== "analyze") checkModels(experiment, scoring);
  // An app's own metrics are not known until it answers.
  if (versions.every(({ kind }) => kind === "chat")) {
    checkCheckNames(settings.checks, [PREFERENCE, ...scoring.metrics.map(({ name }) => name)]);
  }
  checkDesign(experiment, scoring);
  return { ...experiment, scoring };
}

/** Refuses what a server would ignore, or a model cannot read. */
function checkModels({ versions, queries }: Experiment, { model }: Scoring): void {
  const chats = versions.filter((version) => version.kind === "chat");
  checkServersSeeDifference(chats);
  if (!queries.some((query) => query.__attachments)) return;
  for (const version of chats) checkTakesAttachments(version.model, version.name);
  if (model) checkTakesAttachments(model, "the judge");
}

/** Refuses a `must_pass` query that no scorer can fail, since it would protect nothing. */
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

function revisionsOf({ versions, scoring }: Prepared): StoredExperiment["revisions"] {
  return {
    versions: Object.fromEntries(
      versions.flatMap((version) =>
        version.kind === "chat" ? [] : [[version.name, version.revision]]
      ),
    ),
    scorers: Object.fromEntries(
      scoring.scorers.flatMap(({ metric, own }) => own ? [[metric.name, own.revision]] : []),
    ),
  };
}

export function storePrepared(journal: Journal, prepared: Prepared): void {
  const { name, out, settings, columns, queries, borrowed } = prepared;
  const attachments = queries.flatMap((query) =>
    query.__attachments ? inputOf(query).attachments : []
  );
  keepCopies(attachments, attachmentsFolder(out));
  storeExperiment(journal, out, {
    settings: { ...settings, name },
    columns,
    queries,
    borrowed,
    revisions: revisionsOf(prepared),
    decides: decidingName(prepared),
  });
}

export { decidingName };
