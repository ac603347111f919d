/** The sentences about a run that belong next to its verdict. */
import { type Experiment, fellToSmallModel } from "../experiment/experiment.ts";
import type { Progress } from "../experiment/store.ts";
import {
  counted,
  formatCount,
  formatPercent,
  formatUsd,
  listed,
  truncate,
} from "../text/format.ts";
import type { Verdict } from "../stats/verdict.ts";
import { judgeCallsAnAnswer } from "./prep/estimate.ts";
import type { RowSurvey } from "./facts.ts";
import type { Runner } from "./run/runner.ts";

const MOST_CAUSES = 3;

export function modelNotes(experiment: Experiment): string[] {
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

/** Why answers and scores are missing, the commonest causes first. */
export function failureNotes({ failures, unscored }: RowSurvey): string[] {
  const describe = (causes: Map<string, number>, what: string): string[] =>
    [...causes].sort((a, b) => b[1] - a[1]).slice(0, MOST_CAUSES)
      .map(([cause, count]) =>
        `${counted(count, "answer")} ${what}: ${truncate(cause, 300).replace(/\.$/, "")}.`
      );
  return [
    ...describe(failures, "failed"),
    ...[...unscored].flatMap(([metric, causes]) => describe(causes, `got no ${metric}`)),
  ];
}

export function runNotes(
  experiment: Experiment,
  { progress, verdict, survey, wasted }: {
    progress: Progress;
    verdict: Verdict;
    survey: RowSurvey;
    wasted: number;
  },
): string[] {
  const refused = experiment.versions
    .filter((version) => !("code" in version) && survey.ownTemperature.has(version.name))
    .map(({ name }) => name);
  return [
    progress.incomplete,
    !progress.incomplete && progress.scored < experiment.queries.length &&
    savings(experiment, progress, verdict),
    ...modelNotes(experiment),
    ...experiment.warnings,
    refused.length > 0 &&
    `The model of ${listed(refused)} refused the temperature, and ran at its own default.`,
    ...failureNotes(survey),
    wasted > 0 && `A further ${formatUsd(wasted)} went to calls that gave nothing usable.`,
  ].filter((note) => typeof note === "string");
}

function savings({ queries, scoring }: Experiment, { scored }: Progress, verdict: Verdict): string {
  const summaries = Object.values(verdict.versions);
  const savedPerMade = queries.length / scored - 1;
  const saved = (made: (summary: typeof summaries[number]) => number): number =>
    savedPerMade * summaries.reduce((sum, summary) => sum + made(summary), 0);
  const answers = saved(({ answers }) => answers);
  const judgeCalls = answers * judgeCallsAnAnswer(scoring);
  const usd = saved(({ cost, judgeCost }) =>
    (cost ?? NaN) + (judgeCost ?? (scoring.model ? NaN : 0))
  );
  return `Stopped early, after ${formatCount(scored)} of ${formatCount(queries.length)} queries. ` +
    `That saved ${formatPercent(1 - scored / queries.length)} of the calls: ` + listed([
      counted(Math.round(answers), "answer"),
      ...judgeCalls > 0 ? [`up to ${counted(Math.round(judgeCalls), "judge call")}`] : [],
      ...Number.isNaN(usd) ? [] : [`about ${formatUsd(usd)}`],
    ]) + ".";
}

export function budgetNote({ budget, howToGoOn }: Runner, done: number, queries: number): string {
  const { limit, spent } = budget!;
  return `Incomplete: the budget of ${formatUsd(limit)} allowed ${formatCount(done)} of ` +
    `${formatCount(queries)} queries. ${formatUsd(spent)} is spent, and the next call might cost ` +
    `more than the rest. Raise --budget and ${howToGoOn}: only the new calls are paid for.`;
}
