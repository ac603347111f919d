/** A judge against labels. */
import { join } from "node:path";
import { InputError, RunError } from "../errors.ts";
import { writeAtomically } from "../tables/write.ts";
import { DEFAULTS, type Settings } from "../experiment/settings.ts";
import { type Block, heading } from "../report/blocks.ts";
import { calibrationBlocks } from "../report/calibration.ts";
import { toMarkdown } from "../report/markdown.ts";
import { type Agreement, agreement } from "../scorers/agreement.ts";
import { describeJudge } from "./facts.ts";
import { judgeImported, readAnswers } from "./judge_imported.ts";

export interface Calibration extends Agreement {
  metric: string;
  judge: string;
}

const LABEL = "faithful";

export async function calibrateJudge(settings: Settings): Promise<Calibration> {
  const all = await readAnswers(settings, { numeric: [LABEL], require: [LABEL] });
  const answers = all.answers.filter(({ row }) => typeof row[LABEL] === "number");
  const odd = answers.find(({ row }) => row[LABEL] !== 0 && row[LABEL] !== 1)?.row;
  if (odd) {
    throw new InputError(
      `${all.shown}, id ${odd.query_id}: ${LABEL} is ${odd[LABEL]}, not 0 or 1.`,
    );
  }
  if (new Set(answers.map(({ row }) => row[LABEL])).size < 2) {
    throw new InputError(
      `${all.shown}: calibration needs answers labelled 0 and answers labelled 1.`,
    );
  }

  const { rows, out, scoring, incomplete } = await judgeImported(settings, { ...all, answers });
  if (incomplete) throw new RunError(incomplete);
  const metric = settings.metric ?? scoring.metrics[0];
  const scores = rows.map((row) => ({
    id: row.query_id,
    label: row[LABEL] as 0 | 1,
    score: row[metric] as number | null,
    answer: row.answer ?? "",
    reason: row[`${metric}_reason`] as string | undefined,
  }));
  const { confidence = 0.95, seed = DEFAULTS.seed } = settings;
  const judge = describeJudge(scoring) + (scoring.model ? `, on ${scoring.model.name}` : "");
  const calibration = { metric, judge, ...agreement(scores, { confidence, seed }) };
  await writeAtomically(join(out, "calibration.md"), toMarkdown(calibrationReport(calibration)));
  return calibration;
}

export function calibrationReport(calibration: Calibration): Block[] {
  const title = `Calibration of ${calibration.metric}: ${calibration.judge}`;
  return [heading(title), ...calibrationBlocks(calibration)];
}
