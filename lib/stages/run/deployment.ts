/** A service cannot be seen to change. With no `revision`, its answers last for one try alone. */
import type { Experiment } from "../../experiment/experiment.ts";
import type { Journal } from "../../store/journal.ts";

export interface Deployment {
  /** Stands for the revision of every service that has none. */
  id: string;
  /** ISO 8601. */
  began: string;
  /** `resumed` when an earlier command began it, and did not finish. */
  state: "begun" | "resumed" | "finished";
}

/** The one of an unfinished run, or else a new one. `undefined` where no version needs it. */
export function openDeployment(
  journal: Journal,
  { versions, settings }: Experiment,
): Deployment | undefined {
  if (!versions.some((version) => version.kind !== "chat" && !version.revision)) return undefined;
  // A gate must not pass on what an earlier deployment answered.
  const last = !settings.fresh && !settings.require && journal.read<Deployment>("deployment");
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
