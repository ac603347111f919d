/** A judge against labels. */
import { join } from "node:path";
import { InputError, RunError } from "../errors.ts";
import { importedRun } from "../experiment/imported_run.ts";
import { DEFAULTS } from "../experiment/settings.ts";
import type { Row } from "../records.ts";
import { heading } from "../report/blocks.ts";
import { calibrationBlocks } from "../report/calibration.ts";
import { toMarkdown } from "../report/markdown.ts";
import { withDisplay } from "../report/notebook.ts";
import { type Agreement, agreement } from "../scorers/agreement.ts";
import { describeScoring } from "../scorers/scoring.ts";
import type { Run } from "../store/run.ts";
import { writeAtomically } from "../tables/write.ts";
import { judgeImported } from "./judge/imported.ts";
import type { Start } from "./stages.ts";

export interface Calibration extends Agreement {
  metric: string;
  judge: string;
}

const LABEL = "faithful";

export async function calibrateJudge({ settings }: Start): Promise<Calibration> {
  const run = importedRun(settings, { numeric: [LABEL], require: ["answer", LABEL] });
  const { rows, scoring, incomplete } = await judgeImported(await labelledIn(run), settings);
  if (incomplete) throw new RunError(incomplete);
  const metric = settings.metric ?? scoring.metrics[0].name;
  const scores = rows.map((row) => ({
    id: row.query_id,
    label: row[LABEL] as 0 | 1,
    score: row[metric] as number | null,
    answer: row.answer ?? "",
    reason: row[`${metric}_reason`] as string | undefined,
  }));
  const { confidence = 0.95, seed = DEFAULTS.seed } = settings;
  const judge = describeScoring(scoring) + (scoring.model ? `, on ${scoring.model.name}` : "");
  const calibration = { metric, judge, ...agreement(scores, { confidence, seed }) };
  const blocks = [heading(`Calibration of ${metric}: ${judge}`), ...calibrationBlocks(calibration)];
  await writeAtomically(join(run.out, "calibration.md"), toMarkdown(blocks));
  return withDisplay(calibration, () => blocks);
}

/** The run's answers that have a label. */
async function labelledIn(run: Run): Promise<Run> {
  const rows: Row[] = [];
  const columns = await run.eachRow((row) => typeof row[LABEL] === "number" && rows.push(row));
  const odd = rows.find((row) => row[LABEL] !== 0 && row[LABEL] !== 1);
  if (odd) {
    throw new InputError(
      `${run.shown}, id ${odd.query_id}: ${LABEL} is ${odd[LABEL]}, not 0 or 1.`,
    );
  }
  if (new Set(rows.map((row) => row[LABEL])).size < 2) {
    throw new InputError(
      `${run.shown}: calibration needs answers labelled 0 and answers labelled 1.`,
    );
  }
  return {
    ...run,
    eachRow(visit) {
      rows.forEach(visit);
      return Promise.resolve(columns);
    },
  };
}
