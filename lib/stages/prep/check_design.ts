import { InputError } from "../../errors.ts";
import { type Experiment, versionsAnswering } from "../../experiment/experiment.ts";
import type { Scoring } from "../../scorers/scoring.ts";

/** Refuses settings that are each valid, but do not fit together. */
export function checkDesign(experiment: Experiment, { metrics }: Scoring): void {
  const { settings, versions, queries } = experiment;
  const names = versions.map(({ name }) => name);
  const refuse = (message: string): never => {
    throw new InputError(message);
  };
  if (names.length < 2) refuse("An experiment needs two versions. For one, use the noise command.");
  if (settings.baseline && !names.includes(settings.baseline)) {
    refuse(`--baseline ${settings.baseline} is none of the versions: ${names.join(", ")}.`);
  }
  const pairwise = metrics.find(({ method }) => method === "pairwise");
  if (pairwise && settings.design === "split") {
    refuse(`scorers.${pairwise.name}: pairwise needs --design paired.`);
  }
  if (settings.batch && settings.metric === "latency_sec") refuse("--batch measures no latency.");
  if (settings.batch && settings.earlyStop) {
    refuse("--batch cannot be used with --early-stop: each look could take a day.");
  }
  if (settings.batch && settings.queue) refuse("Choose one of --batch and --queue.");
  if (settings.earlyStop && (settings.ongoing || (settings.rule ?? "default") !== "default")) {
    refuse("--early-stop has its own test, and cannot be used with --rule or --ongoing.");
  }
  // It throws for weights that do not fit the versions.
  versionsAnswering(experiment)(queries[0]);
}
