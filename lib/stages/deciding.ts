/** How an experiment's settings reach the statistics. */
import type { Experiment } from "../experiment/experiment.ts";
import { checkMetric, MEASURES } from "../experiment/scoring.ts";
import type { Settings } from "../experiment/settings.ts";
import { promptText } from "../experiment/messages.ts";
import { INAPPLICABLE, type Table } from "../stats/table.ts";
import type { DecideOptions } from "../stats/verdict.ts";

/** The columns that a `Table` of this experiment keeps, beside the standard ones. */
export function tableColumns({ scoring, settings }: Experiment): string[] {
  const disagreements = scoring.pairwiseMetrics.map((metric) => `${metric}_disagreed`);
  return [...new Set([...scoring.metrics, ...disagreements, settings.metric ?? []].flat())];
}

/** The statistical flags. A function scorer brings its own range and direction. */
export function statisticalOptions(settings: Settings, metric = settings.metric): DecideOptions {
  const { design, rule, baseline, margin, weights, ignoreUnscored, ongoing, confidence, salt } =
    settings;
  const scorer = settings.scorers?.[metric!];
  const ownRange = MEASURES.includes(metric!) ? null : scorer?.range;
  return {
    ...{
      metric,
      design,
      rule,
      baseline,
      margin,
      weights,
      ignoreUnscored,
      ongoing,
      confidence,
      salt,
    },
    require: settings.require,
    range: settings.range === undefined ? ownRange : settings.range,
    lowerIsBetter: settings.lowerIsBetter ?? scorer?.lowerIsBetter ?? metric === "abstained",
  };
}

export function decideOptionsOf(experiment: Experiment, table?: Table): DecideOptions {
  const { settings, versions } = experiment;
  const lengths = versions.map((version) => [version.name, promptText(version)?.length]);
  return {
    ...statisticalOptions(settings, decidingMetric(experiment, table)),
    versions: versions.map(({ name }) => name),
    promptLengths: lengths.every(([, length]) => length) ? Object.fromEntries(lengths) : undefined,
  };
}

/** Whether a function brings a context, and so has a faithfulness, shows only in its rows. */
function decidingMetric({ settings, scoring, versions }: Experiment, table?: Table): string {
  if (settings.metric) return settings.metric;
  const lacksContexts = table?.column("faithfulness")?.includes(INAPPLICABLE) &&
    versions.some(({ name }) => table.values(name, "faithfulness").length === 0);
  const metrics = scoring.metrics.filter((metric) => metric !== "faithfulness" || !lacksContexts);
  checkMetric(undefined, { ...scoring, metrics });
  return metrics[0];
}
