/** A service with no `revision`, say, can change unnoticed, so its answers last only one try. */
import type { Experiment } from "../../experiment/experiment.ts";
import type { Journal } from "../../store/journal.ts";

export interface Deployment {
  /** Hashed into the revision of every app that each run must ask again. */
  id: string;
  /** ISO 8601. */
  began: string;
  /** `resumed` when an earlier command began it, and did not finish. */
  state: "begun" | "resumed" | "finished";
}

/** The last run's deployment. `undefined` where no version needs one. */
export function storedDeployment(journal: Journal, experiment: Experiment): Deployment | undefined {
  return needsDeployment(experiment) ? journal.read<Deployment>("deployment") : undefined;
}

function needsDeployment({ versions }: Experiment): boolean {
  return versions.some((version) => version.kind !== "chat" && version.askedEachRun);
}

/** Resumes an unfinished run's deployment, or begins one. `undefined` if no version needs it. */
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
  // Clear the progress, so that if this run stops early no stage uses the previous run's rows.
  journal.write([{ kind: "deployment", value }, { kind: "progress", value: null }]);
  return value;
}

export function closeDeployment(journal: Journal, deployment: Deployment): void {
  journal.write([{ kind: "deployment", value: { ...deployment, state: "finished" } }]);
}
