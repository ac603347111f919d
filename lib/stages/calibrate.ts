/** Measures how well a judge agrees with people's labels. */
import { join } from "node:path";
import { InputError, RunError } from "../errors.ts";
import { importedRun } from "../experiment/imported_run.ts";
import { DEFAULTS, type Settings } from "../experiment/settings.ts";
import { asksModel, type Metric, metricNamed } from "../metrics.ts";
import type { Row } from "../records.ts";
import { heading } from "../report/blocks.ts";
import { calibrationBlocks } from "../report/calibration.ts";
import { toMarkdown } from "../report/markdown.ts";
import { withDisplay } from "../report/notebook.ts";
import { type Agreement, agreement } from "../scorers/agreement.ts";
import { describeScoring, type Scoring } from "../scorers/scoring.ts";
import type { Run } from "../store/run.ts";
import { writeAtomically } from "../tables/write.ts";
import { judgeImported } from "./judge/imported.ts";
import { scoresOf } from "./label/cards.ts";
import { labelCommand } from "./label/command.ts";
import { PREFERENCE } from "./label/criterion.ts";
import { hasStoredLabels } from "./label/stored.ts";
import { decidingList, itemsOf, worklistsOf } from "./label/worklists.ts";
import { openScored, type Start } from "./stages.ts";

export interface Calibration extends Agreement {
  metric: string;
  judge: string;
}

/** Scored answers, each with a label of 0 or 1 in the column `LABEL`. */
interface Evidence {
  rows: Row[];
  metric: Metric;
  out: string;
  /** Absent for scores that came with the results. */
  scoring?: Scoring;
}

const LABEL = "faithful";

export async function calibrateJudge(start: Start): Promise<Calibration> {
  const { rows, metric: described, out, scoring } = await fromColumn(start.settings) ??
    await fromStore(start);
  const { name: metric, range, method } = described;
  const [low, high] = range ?? [0, 1];
  const scores = rows.map((row) => ({
    id: row.query_id,
    label: row[LABEL] as 0 | 1,
    score: typeof row[metric] === "number" ? (row[metric] - low) / (high - low) : null,
    answer: row.answer ?? "",
    reason: row[`${metric}_reason`] as string | undefined ?? undefined,
  }));
  const { confidence = 0.95, seed = DEFAULTS.seed } = start.settings;
  const judge = scoring ? judgeOf(described, scoring) : "the scores in the results";
  // These judges score the share of supported statements, so anything under 1 is unfaithful.
  const threshold = method === "llm" || method === "claims" ? 1 : 0.5;
  const calibration = { metric, judge, ...agreement(scores, { confidence, seed, threshold }) };
  const blocks = [
    heading(`Calibration of ${metric}: ${judge}`),
    ...calibrationBlocks(calibration, metric),
  ];
  await writeAtomically(join(out, "calibration.md"), toMarkdown(blocks));
  return withDisplay(calibration, () => blocks);
}

function judgeOf(metric: Metric, scoring: Scoring): string {
  const { name, method } = metric;
  const alone = {
    ...scoring,
    judge: name === "faithfulness" && method !== "match" ? scoring.judge : null,
    correctness: method === "match" ? scoring.correctness : null,
    metrics: [metric],
  };
  const usesModel = asksModel(metric) || alone.correctness?.asksJudge;
  return describeScoring(alone) + (usesModel ? `, on ${scoring.model!.name}` : "");
}

/** The labels in the column `faithful` of `--results`, if it has one. */
async function fromColumn(settings: Settings): Promise<Evidence | undefined> {
  if (!settings.results) return undefined;
  const run = importedRun(settings, { numeric: [LABEL], require: ["answer"] });
  const rows: Row[] = [];
  const columns = await run.eachRow((row) => typeof row[LABEL] === "number" && rows.push(row));
  if (!columns.includes(LABEL)) {
    const hasOthers = columns.some((column) => column.endsWith("_label")) ||
      hasStoredLabels(run.out);
    if (hasOthers) return undefined;
    throw new InputError(
      `${run.shown} has no column "${LABEL}", and no stored labels. Do label first, or name the ` +
        `column of labels in the settings: columns: { ${LABEL}: NAME }`,
    );
  }
  const odd = rows.find((row) => row[LABEL] !== 0 && row[LABEL] !== 1);
  if (odd) {
    throw new InputError(
      `${run.shown}, id ${odd.query_id}: ${LABEL} is ${odd[LABEL]}, not 0 or 1.`,
    );
  }
  checkBothLabels(rows, run);
  return await judged(run, run.out, rows, settings);
}

/** Every label of the run's answers, stored or in `<metric>_label`, whether it counts yet or not. */
async function fromStore(start: Start): Promise<Evidence> {
  using scored = await openScored(start, "to label");
  const { run, settings, experiment } = scored;
  const list = decidingList(await worklistsOf(scored), run);
  const { criterion: { metric }, units, commonBaseline } = list;
  const middle = (metric.range[0] + metric.range[1]) / 2;
  const items = new Map(itemsOf(units).map((item) => [item.key, item]));
  const rows = [...items.values()].flatMap((item): Row[] => {
    const [row, stored] = scoresOf(item, item.label ?? { score: null })
      .find(([{ version }]) => version !== commonBaseline)!;
    const score = stored ?? row[`${metric.name}_label`] as number | null ?? null;
    // A tie, or "partly", is on neither side.
    return score === null || score === middle ? [] : [{ ...row, [LABEL]: +(score > middle) }];
  });
  checkBothLabels(rows, run, ` Give them with: ${labelCommand(run, start.settings)}`);
  const namesJudge = start.settings.results && metric.name === "faithfulness" &&
    (settings.judge || settings.judgeModel);
  if (metric.method !== "label" && !namesJudge) {
    return { rows, metric, out: run.out, scoring: experiment?.scoring };
  }
  if (experiment || metric.name === PREFERENCE) {
    throw new InputError(
      `${run.shown}: no judge scores ${metric.name}, so there is none to check.`,
    );
  }
  // The folder may hold scores of all the answers, which these must not replace.
  return await judged(run, join(run.out, "calibration"), rows, {
    ...settings,
    metric: metric.name,
  });
}

function checkBothLabels(rows: Row[], { shown }: Run, remedy = ""): void {
  if (new Set(rows.map((row) => row[LABEL])).size === 2) return;
  throw new InputError(
    `${shown}: calibration needs answers labelled 0 (no) and answers labelled 1 (yes).${remedy}`,
  );
}

/** Has the judge score the labelled rows, with its journal in `folder`. */
async function judged(run: Run, folder: string, own: Row[], settings: Settings): Promise<Evidence> {
  const eachRow: Run["eachRow"] = (visit) => {
    own.forEach(visit);
    return Promise.resolve([...new Set(own.flatMap(Object.keys))]);
  };
  const { rows, scoring, incomplete } = await judgeImported(
    { ...run, out: folder, eachRow },
    settings,
  );
  if (incomplete) throw new RunError(incomplete);
  const metric = metricNamed(settings.metric ?? scoring.metrics[0].name, scoring.metrics);
  return { rows, scoring, metric, out: run.out };
}
