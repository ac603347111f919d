/** The verdict alone, with no folder and no reports. */
import { z } from "npm:zod@4.6.7";
import { InputError } from "../../errors.ts";
import { SETTINGS, type Settings } from "../../experiment/settings.ts";
import type { Declaration } from "../../metrics.ts";
import type { Row } from "../../records.ts";
import { withDisplay } from "../../report/notebook.ts";
import { summaryBlocks } from "../../report/summary.ts";
import { decideTable } from "../../stats/decide.ts";
import type { TrialOptions, Verdict } from "../../stats/verdict.ts";
import { LABEL_CALL } from "../label/command.ts";
import { RowSurvey } from "./survey.ts";

/** The settings that affect a verdict. `range` and `lowerIsBetter` describe `metric`. */
export type DecideOptions =
  & Omit<TrialOptions, "metrics" | "checks">
  & Declaration
  & Pick<Settings, "metric" | "scorers" | "abstentions" | "checks">;

const FLAGS = SETTINGS.extend({ earlierTries: z.int().min(0).optional() }).loose();

/**
 * The verdict on rows like those of `results_with_metrics.csv`, with `null` for a missing score.
 * Only `query_id`, `version` and the metric are required. It reads and writes nothing.
 */
export function decide(rows: Iterable<Row>, options: DecideOptions = {}): Verdict {
  const { versions, promptLengths, look, labelsInLooks, earlierTries, scorers, ...flags } = options;
  const { data, error } = FLAGS.safeParse({ ...flags, earlierTries });
  if (error) throw new InputError(`${error.issues[0].path.join(".")}: ${error.issues[0].message}.`);
  const survey = new RowSurvey({ ...data, scorers } as Settings);
  for (const row of rows) survey.add(row);
  const run = { versions, promptLengths, look, labelsInLooks, earlierTries };
  const verdict = decideTable(survey.table, survey.options(run));
  const facts = { name: "", labelCommand: LABEL_CALL };
  return withDisplay(verdict, () => summaryBlocks({ verdict, facts }));
}
