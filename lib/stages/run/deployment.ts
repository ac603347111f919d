/** Some apps cannot be seen to change, as a service with no `revision`. Their answers last one try. */
import type { Experiment } from "../../experiment/experiment.ts";
import type { Journal } from "../../store/journal.ts";

export interface Deployment {
  /** Joins the revision of every app that is asked by each run. */
  id: string;
  /** ISO 8601. */
  began: string;
  /** `resumed` when an earlier command began it, and did not finish. */
  state: "begun" | "resumed" | "finished";
}

/** That of the last run. `undefined` where no version needs one. */
export function storedDeployment(journal: Journal, experiment: Experiment): Deployment | undefined {
  return needsDeployment(experiment) ? journal.read<Deployment>("deployment") : undefined;
}

function needsDeployment({ versions }: Experiment): boolean {
  return versions.some((version) => version.kind !== "chat" && version.askedEachRun);
}

/** The one of an unfinished run, or else a new one. `undefined` where no version needs it. */
export function openDeployment(
  journal: Journal,
  experiment: Experiment,
): Deployment | undefined {
  if (!needsDeployment(experiment)) return undefined;
  const { settings } = experiment;
  // A gate must not pass on what an earlier deployment answered.
  const last = !settings.fresh && !settings.require && storedDeployment(journal, experiment);
  if (last && last.state !== "finished") return { ...last, state: "resumed" };
  const began = new Date().toISOString();
  const value: Deployment = { id: crypto.randomUUID(), began, state: "begun" };
  // Should this run stop short, no later stage may take the rows of the one before for its own.
  journal.write([{ kind: "deployment", value }, { kind: "progress", value: null }]);
  return value;
}

export function closeDeployment(journal: Journal, deployment: Deployment): void {
  journal.write([{ kind: "deployment", value: { ...deployment, state: "finished" } }]);
}
