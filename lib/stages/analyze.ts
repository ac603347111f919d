/** The last stage: from scored rows to a verdict and its reports. */
import { join } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { shownPath } from "../experiment/folders.ts";
import type { Experiment } from "../experiment/experiment.ts";
import { writeAtomically } from "../tables/write.ts";
import { type RowSource, storedRows } from "../experiment/store.ts";
import type { Journal } from "../store/journal.ts";
import { type RunFacts, tellingQueries } from "../report/facts.ts";
import { writeReports } from "../report/files.ts";
import { decideTable } from "../stats/decide.ts";
import { Table } from "../stats/table.ts";
import type { Verdict } from "../stats/verdict.ts";
import { decideOptionsOf, tableColumns } from "./deciding.ts";
import { factsOf, RowSurvey } from "./facts.ts";
import { recordInHistory } from "./history.ts";
import { runNotes } from "./notes.ts";
import { answersFingerprint, scoresFingerprint } from "./fingerprints.ts";
import { finishedQueries } from "./order.ts";

/** A verdict, with what the charts and reports are drawn from. */
export interface Analysis {
  /** The contents of `verdict.json`. */
  verdict: Verdict;
  /** The folder with the reports. */
  out: string;
  /** Why the run is not whole, as a sentence; `null` when it is. */
  incomplete: string | null;
  table: Table;
  facts: RunFacts;
}

/** Throws unless the rows were answered and scored under this experiment's settings. */
export function checkScored({ progress }: RowSource, experiment: Experiment): void {
  const isAnswered = progress?.answersOf === answersFingerprint(experiment);
  if (isAnswered && progress.scoresOf === scoresFingerprint(experiment)) return;
  throw new InputError(
    `${shownPath(experiment.out)} holds no scores for these settings. ` +
      `Do ${isAnswered ? "judge" : "run and judge"} first, with the same ones.`,
  );
}

export async function analyzeScored(
  journal: Journal,
  experiment: Experiment,
  source: RowSource = storedRows(journal),
): Promise<Analysis> {
  const { out, scoring, queries } = experiment;
  const progress = source.progress!;
  const finished = finishedQueries(experiment, progress.scored);
  const table = new Table(tableColumns(experiment));
  const survey = new RowSurvey(scoring.metrics);
  for (const query of finished) {
    for (const row of source.rowsOf(query)) {
      table.add(row);
      survey.add(row);
    }
  }
  const verdict = decideTable(table, {
    ...decideOptionsOf(experiment, table),
    look: progress.look ?? undefined,
  });

  const telling = tellingQueries(table, verdict);
  const facts: RunFacts = {
    ...await factsOf(experiment, survey, verdict.metric),
    notes: runNotes(experiment, { progress, verdict, survey, wasted: journal.charges().wasted }),
    examples: queries.filter(({ id }) => telling.has(id))
      .map((query) => ({ query, rows: source.rowsOf(query) })),
    totalQueries: finished.length,
  };
  return await publish({ verdict, out, incomplete: progress.incomplete, table, facts });
}

/** Writes the reports, `verdict.json` and the line in `history.csv`. */
export async function publish(analysis: Analysis): Promise<Analysis> {
  const { out, verdict, facts } = analysis;
  await writeReports(out, analysis);
  await writeAtomically(join(out, "verdict.json"), verdictJson(analysis));
  // The history lies outside the folder that the user chose, and the verdict does not need it.
  await recordInHistory(out, verdict, facts)
    .catch((error) => console.error("The history was not updated: %s.", messageOf(error)));
  return analysis;
}

export function verdictJson({ verdict, facts, incomplete }: Analysis): string {
  const { outcome, winner, recommended, ...rest } = verdict;
  const models = Object.fromEntries(
    facts.versions?.map(({ name, model }) => [name, model ?? null]) ?? [],
  );
  const complete = incomplete === null;
  const whole = { outcome, winner, recommended, ...rest, complete, models, notes: facts.notes };
  return `${JSON.stringify(whole, null, 2)}\n`;
}
