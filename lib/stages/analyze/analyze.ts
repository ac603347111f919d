/** The last stage: from a run's scored rows to a verdict and its reports. */
import { join } from "node:path";
import { InputError, messageOf } from "../../errors.ts";
import { importedRun } from "../../experiment/imported_run.ts";
import type { Settings } from "../../experiment/settings.ts";
import { type RunFacts, tellingQueries } from "../../report/facts.ts";
import { writeReports } from "../../report/files.ts";
import { withSummary } from "../../report/notebook_tables.ts";
import { decideTable } from "../../stats/decide.ts";
import type { Table } from "../../stats/table.ts";
import type { Verdict } from "../../stats/verdict.ts";
import type { Run } from "../../store/run.ts";
import { writeAtomically } from "../../tables/write.ts";
import { writeHistoryLine } from "../history/line.ts";
import { changedModelNotes, errorNotes } from "./notes.ts";
import type { RowFacts } from "./row_facts.ts";
import { NoMetric, RowSurvey, type RunOptions, scoresNamedBy } from "./survey.ts";

/** A verdict, with what the charts and reports are drawn from. */
export interface Analysis {
  /** The contents of `verdict.json`. */
  verdict: Verdict;
  /** The folder with the reports. */
  out: string;
  /** Why the run is incomplete, as a sentence; `null` when it is complete. */
  incomplete: string | null;
  table: Table;
  facts: RunFacts;
}

/** What is known of a run that promptab made, beside its rows. */
export interface Background extends RunOptions {
  incomplete: string | null;
  facts(rowFacts: RowFacts, verdict: Verdict): Promise<Partial<RunFacts>>;
  /** Records the analysis in the history. */
  record(analysis: Analysis, run: Run): Promise<void>;
  /** The tries already spent on these queries, which depends on the metric that decides. */
  triesBefore?(metric: string): number;
}

/** What is known of a run's stored labels, beside its rows. */
export type AboutLabels =
  & Pick<RunFacts, "labelCommand" | "notes">
  & Pick<RunOptions, "labelsInLooks">;

/** Opens `--results` as a run to analyse. `needed` names columns that it must have. */
export function importedScores(settings: Settings, needed = [settings.metric ?? []].flat()): Run {
  const require = ["query_id", "version", ...needed];
  return importedRun(settings, { numeric: scoresNamedBy(settings), require });
}

/** Decides, and writes the reports, `verdict.json` and the line in `history.csv`. */
export async function analyzeRun(
  run: Run,
  settings: Settings,
  background?: Background,
  { labelCommand, labelsInLooks, notes = [] }: AboutLabels = {},
): Promise<Analysis> {
  const options = { ...background, labelsInLooks };
  const { survey, verdict, columns } = await decideRun(run, settings, options);
  const { table } = survey;
  const known = await background?.facts(survey.facts, verdict);
  const facts: RunFacts = {
    name: run.name,
    versions: verdict.order.map((name) => survey.facts.ofVersion(name)),
    ...known,
    labelCommand,
    notes: [...known?.notes ?? [], ...notes, ...changedModelNotes(survey.facts)],
    errors: errorNotes(survey.facts),
    offline: settings.match === "offline",
    examples: columns.includes("answer") ? await run.queries(tellingQueries(table, verdict)) : [],
    totalQueries: verdict.queries,
  };
  const { out } = run;
  const analysis = { verdict, out, incomplete: background?.incomplete ?? null, table, facts };
  await writeReports(out, analysis);
  await writeAtomically(join(out, "verdict.json"), verdictJson(analysis));
  // The history lies outside the folder that the user chose, and the verdict does not need it.
  await (background ? background.record(analysis, run) : writeHistoryLine(analysis))
    .catch((error) => console.error("The history was not updated: %s.", messageOf(error)));
  return withSummary(analysis);
}

/** The verdict alone. It writes nothing. */
export async function decideRun(
  run: Run,
  settings: Settings,
  known: RunOptions & Pick<Background, "triesBefore"> = {},
): Promise<{ survey: RowSurvey; verdict: Verdict; columns: string[] }> {
  const survey = new RowSurvey(settings);
  const columns = await run.eachRow(survey.add);
  const { table } = survey;
  const versions = versionsKnown(run, settings, table);
  try {
    const options = survey.options({ ...known, versions });
    const earlierTries = known.triesBefore?.(options.metrics[0].name) ?? known.earlierTries;
    const verdict = decideTable(table, { ...options, earlierTries });
    return { survey, verdict, columns };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The statistics know the row, but not the file.
    const choices = error instanceof NoMetric ? `: ${columns.slice(2).join(", ")}` : "";
    throw new InputError(`${run.shown}: ${error.message}${choices}.`);
  }
}

/** The versions' order, as far as the run or the settings give it. */
export function versionsKnown(run: Run, settings: Settings, table: Table): string[] | undefined {
  const [first] = Object.keys(settings.versions ?? {});
  return run.versions ?? (table.versions.list.includes(first) ? [first] : undefined);
}

export function verdictJson({ verdict, facts, incomplete }: Analysis): string {
  const { outcome, winner, recommended, bet, ...rest } = verdict;
  const models = Object.fromEntries(
    facts.versions?.map(({ name, model }) => [name, model ?? null]) ?? [],
  );
  const complete = incomplete === null;
  const notes = [...facts.notes ?? [], ...facts.errors ?? []];
  const whole = { outcome, winner, recommended, bet, ...rest, complete, models, notes };
  return `${JSON.stringify(whole, null, 2)}\n`;
}
