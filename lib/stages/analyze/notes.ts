/** The sentences about a run that belong next to its verdict. */
import { modelNameOf } from "../../experiment/choose_models.ts";
import { DEFAULT_LOCAL_MODEL } from "../../models/local/transport.ts";
import { total } from "../../stats/descriptive.ts";
import type { Verdict } from "../../stats/verdict.ts";
import type { Progress } from "../../store/run.ts";
import {
  counted,
  formatCount,
  formatPercent,
  formatUsd,
  listed,
  truncate,
} from "../../text/format.ts";
import type { Prepared } from "../prep/prep.ts";
import type { RowFacts } from "./row_facts.ts";

const MOST_CAUSES = 3;

/** Whether a model was left to the default, and that is the small local one. */
function fellToSmallModel({ settings, versions, scoring }: Prepared): boolean {
  const usesDefault =
    versions.some((v) =>
      v.kind === "chat" && !v.model.endpoint && !settings.versions![v.name].model
    ) ||
    (scoring.model && !scoring.model.endpoint && !settings.judgeModel);
  return Boolean(usesDefault) && !settings.model &&
    modelNameOf({}, settings) === DEFAULT_LOCAL_MODEL;
}

export function modelNotes(experiment: Prepared): string[] {
  const { settings: { referencePrice, prices = {} }, versions } = experiment;
  const notes: string[] = [];
  if (fellToSmallModel(experiment)) {
    notes.push(
      "With no API key, this uses a very small local model. It shows the method, but it " +
        "reads only English, cannot judge, and says little of how a larger model will do. For " +
        "real work, set OPENAI_API_KEY, or pass --model and --base-url.",
    );
  }
  if (
    referencePrice &&
    versions.some(({ model }) => model && !model.endpoint && !(model.name in prices))
  ) {
    notes.push(`Costs are at a reference price, that of ${referencePrice}: a local model is free.`);
  }
  return notes;
}

export function changedModelNotes({ models }: RowFacts): string[] {
  return [...models].filter(([, counts]) => counts.size > 1).map(([version, counts]) =>
    `More than one model answered for ${version}: ` +
    `${listed([...counts].map(([model, count]) => `${model} (${counted(count, "answer")})`))}.`
  );
}

/** Why answers and scores are missing, the commonest causes first. */
export function errorNotes({ faults }: RowFacts): string[] {
  return [...faults].sort(([a], [b]) => a < b ? -1 : 1).flatMap(([what, causes]) =>
    [...causes].sort((a, b) => b[1] - a[1]).slice(0, MOST_CAUSES).map(([cause, count]) =>
      `${counted(count, "answer")} ${what}: ${truncate(cause, 300).replace(/\.$/, "")}.`
    )
  );
}

export function runNotes(
  experiment: Prepared,
  { progress, verdict, rowFacts, wasted }: {
    progress: Progress;
    verdict: Verdict;
    rowFacts: RowFacts;
    wasted: number;
  },
): string[] {
  const refused = experiment.versions
    .filter((version) => version.kind === "chat" && rowFacts.ownTemperature.has(version.name))
    .map(({ name }) => name);
  return [
    progress.incomplete,
    !progress.incomplete && progress.scored < experiment.queries.length &&
    savings(experiment, progress, verdict),
    ...modelNotes(experiment),
    ...experiment.warnings,
    refused.length > 0 &&
    `The model of ${listed(refused)} refused the temperature, and ran at its own default.`,
    wasted > 0 && `Up to ${formatUsd(wasted)} more went to calls that gave nothing usable.`,
    ...appNotes(experiment, progress, rowFacts),
  ].filter((note) => typeof note === "string");
}

/** Warnings about versions that are the user's own apps. */
function appNotes(
  { versions }: Prepared,
  { resumedFrom }: Progress,
  { models }: RowFacts,
): string[] {
  const apps = versions.filter((version) => version.kind !== "chat");
  const unnamed = apps.filter(({ name, settings, model }) =>
    settings.model && !settings.model.startsWith("local:") && !model && !models.has(name)
  ).map(({ name }) => name);
  const unpinned = apps.filter(({ revision }) => !revision).map(({ name }) => name);
  return [
    unnamed.length > 0 &&
    `The versions differ in their model, but ${
        listed(unnamed)
      } returned none. So it is not known ` +
      "which model answered, and its tokens have no price. Return `model` beside `usage`.",
    resumedFrom &&
    `This went on with a run that began at ${resumedFrom.slice(0, 16).replace("T", " ")} UTC. If ` +
      `${listed(unpinned)} has been deployed since, some answers are from before: run again.`,
  ].filter((note) => typeof note === "string");
}

function savings({ queries, scoring }: Prepared, { scored }: Progress, verdict: Verdict): string {
  const summaries = Object.values(verdict.versions);
  const savedPerMade = queries.length / scored - 1;
  const answers = savedPerMade * total(summaries.map(({ answers }) => answers));
  const usd = savedPerMade * total(
    summaries.map(({ cost, judgeCost }) =>
      (cost ?? NaN) + (judgeCost ?? (scoring.model ? NaN : 0))
    ),
  );
  return `Stopped early, after ${formatCount(scored)} of ${formatCount(queries.length)} queries. ` +
    `That saved ${formatPercent(1 - scored / queries.length)} of the calls: ` +
    `${counted(Math.round(answers), "answer")}${
      Number.isNaN(usd) ? "" : ` and about ${formatUsd(usd)}`
    }.`;
}
