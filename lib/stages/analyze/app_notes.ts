/** What a report must say of versions that are the user's own apps. */
import type { Experiment } from "../../experiment/experiment.ts";
import type { Progress } from "../../store/run.ts";
import { listed } from "../../text/format.ts";
import type { RowFacts } from "./row_facts.ts";

export function appNotes(
  { versions }: Experiment,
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
