/** What a report says of an experiment that promptab ran, beyond its rows. */
import { basename } from "node:path";
import { projectFolder, shownPath } from "../../experiment/folders.ts";
import { mapValues } from "../../experiment/load_settings.ts";
import { promptText } from "../../experiment/messages.ts";
import { dashed, SETTINGS, type Settings, withoutScope } from "../../experiment/settings.ts";
import { lastingSettings } from "../../experiment/stored_experiment.ts";
import { describeScoring } from "../../scorers/scoring.ts";
import type { Journal } from "../../store/journal.ts";
import type { Progress } from "../../store/run.ts";
import type { Prepared } from "../prep/prep.ts";
import { tryInSeries } from "../history/record.ts";
import { runOptionsOf } from "../run/experiment_rows.ts";
import type { Background } from "./analyze.ts";
import { runNotes } from "./notes.ts";

export function backgroundOf(
  experiment: Prepared,
  progress: Progress,
  journal: Journal,
): Background {
  const { wasted, triesBefore, record } = tryInSeries(experiment, progress, journal);
  const { scoring, versions } = experiment;
  const judgeName = scoring.model?.name ?? null;
  // A server reports a fuller name than it was asked by, and the report compares the two.
  const twin = versions.find(({ model }) => model && model.name === judgeName);
  return {
    ...runOptionsOf(experiment),
    look: progress.look ?? undefined,
    incomplete: progress.incomplete,
    triesBefore,
    record,
    facts: async (rowFacts, verdict) => ({
      versions: versions.map((version) => ({
        model: version.model?.name,
        ...rowFacts.ofVersion(version.name),
        prompt: promptText(version),
        temperature: version.kind === "chat" ? version.temperature : null,
      })),
      judge: {
        // Only an app's rows show whether it returns a context, and so has a faithfulness score.
        description: describeScoring(
          verdict.metrics.some(({ name }) => name === "faithfulness")
            ? scoring
            : { ...scoring, judge: null },
        ),
        model: (twin && rowFacts.ofVersion(twin.name).model) ?? judgeName,
      },
      notes: runNotes(experiment, { progress, verdict, rowFacts, wasted }),
      settings: await asYaml(experiment),
    }),
  };
}

/** A settings file that repeats the run. It shows no path outside the project. */
async function asYaml({ name, settings, versions, rounds, scoring }: Prepared): Promise<string> {
  const { stringify } = await import("npm:yaml@2.9.1");
  const [{ model }] = versions.filter(({ name }) => !settings.versions![name].model).concat(
    versions,
  );
  // A default model with parameters of its own is left out, so that a rerun gets them too.
  const defaulted = model?.params?.reasoning_effort
    ? undefined
    : model?.endpoint
    ? model.name
    : model && `local:${model.name}`;
  const lasting = lastingSettings(
    {
      name,
      model: defaulted,
      ...withoutScope(settings, "pace"),
      rounds,
      judge: scoring.judge ?? undefined,
    },
    (path) =>
      shownPath(path, projectFolder()) === path ? basename(path) : shownPath(path, projectFolder()),
  );
  const withDashes = (record: object): object =>
    Object.fromEntries(
      Object.entries(record)
        .map(([key, value]) => [dashed(key), key === "range" ? value?.join(":") ?? "none" : value]),
    );
  // The order is fixed, so that it does not depend on the stage at which a setting was given.
  const entries = Object.keys(SETTINGS.shape).map((key) => [key, lasting[key as keyof Settings]])
    .filter(([, value]) => value !== undefined).map(([key, value]) =>
      ["versions", "scorers", "prices", "checks"].includes(key as string)
        ? [key, mapValues(value as object, (each) => withDashes(each as object))]
        : [key, value]
    );
  // The prompts are written in full, so the files that they were read from are left out.
  const withoutFiles = (key: string, value: unknown) =>
    /^(prompt|system|content)-?file$/i.test(key) ? undefined : value;
  return stringify(withDashes(Object.fromEntries(entries)), withoutFiles, { lineWidth: 0 });
}
