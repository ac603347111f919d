/** Scores for answers that were made elsewhere: `judge --results`. */
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { withDefaults } from "../experiment/experiment.ts";
import { csvLines } from "../tables/csv.ts";
import { sourceName } from "../tables/read.ts";
import { writeAtomically } from "../tables/write.ts";
import { readQueries } from "../experiment/queries.ts";
import { readResults, type ResultOptions } from "../experiment/results.ts";
import { checkMetric, chooseScoring, type Scoring } from "../experiment/scoring.ts";
import type { Settings } from "../experiment/settings.ts";
import { QUERY_COLUMNS, withQuery } from "../experiment/store.ts";
import { BudgetReached } from "../models/budget.ts";
import { Journal } from "../store/journal.ts";
import type { Row } from "../records.ts";
import { counted } from "../text/format.ts";
import { announce } from "../report/progress.ts";
import { paragraph } from "../report/blocks.ts";
import { judgeCallsAnAnswer, judgeCostEstimator, sampleOf } from "./prep/estimate.ts";
import { describeJudge } from "./facts.ts";
import { type Answered, judger, scoreColumns } from "./judge/judging.ts";
import { budgetNote } from "./notes.ts";
import { SCORED_CSV } from "./pass.ts";
import { Runner } from "./run/runner.ts";
import { inOrder } from "./run/in_order.ts";
import { queryOf, sourceOf } from "./analyze_imported.ts";

interface Answers {
  answers: Answered[];
  columns: string[];
  /** The file, as messages name it. */
  shown: string;
}

export interface Judged {
  rows: Row[];
  out: string;
  scoring: Scoring;
  incomplete: string | null;
}

/** Scores answers, keeps their other columns, and writes `results_with_metrics.csv`. */
export async function judgeImported(
  given: Settings,
  { answers, columns }: Answers,
): Promise<Judged> {
  const settings = withDefaults(given);
  const { out } = sourceOf(settings);
  const scoring = await chooseScoring(settings, answers.map(({ query }) => query));
  checkMetric(settings.metric, scoring);
  const versions = [...new Set(answers.map(({ row }) => row.version))];
  if (scoring.pairwiseMetrics.length > 0 && versions.length !== 2) {
    throw new InputError(`scorers.${scoring.pairwiseMetrics[0]}: pairwise needs two versions.`);
  }
  const byQuery = [...Map.groupBy(answers, ({ query }) => query.id).values()];
  const judgeCost = await judgeCostEstimator(scoring, settings);
  const answersEach = answers.length / byQuery.length;
  const each = {
    calls: answersEach * Math.max(1, judgeCallsAnAnswer(scoring)),
    cost: answersEach *
      Math.max(...sampleOf(answers).map(({ query }) => judgeCost(query, settings.maxTokens) || 0)),
  };
  if (!settings.quiet) {
    const model = scoring.model ? `, on ${scoring.model.name}` : "";
    await announce([
      paragraph(
        `Scoring ${counted(answers.length, "answer")} with ${describeJudge(scoring)}${model}.`,
      ),
    ]);
  }

  using journal = new Journal(out);
  if (settings.fresh) journal.startGeneration("judge");
  let done = 0;
  let incomplete: string | null = null;
  {
    await using runner = new Runner(journal, settings, answers.length);
    const score = await judger(scoring, runner, versions);
    try {
      for await (const [, rows] of inOrder(byQuery, score, runner, each)) {
        done++;
        runner.display.done += rows.length;
      }
    } catch (error) {
      if (!(error instanceof BudgetReached)) throw error;
      incomplete = budgetNote(runner, done, byQuery.length);
    }
  }
  // An answer that the budget did not reach is kept, but not with a score that it came with.
  for (const { row } of byQuery.slice(done).flat()) {
    for (const metric of scoring.metrics) {
      [row[metric], row[`${metric}_reason`]] = [null, "over budget"];
    }
  }
  const rows = answers.map(({ row }) => row);
  const header = [...new Set([...columns, ...scoreColumns(scoring)])];
  await writeAtomically(join(out, SCORED_CSV), csvLines(header, rows));
  return { rows, out, scoring, incomplete };
}

/** With a query file too, each answer takes what it lacks from the query of its id. */
export async function readAnswers(
  settings: Settings,
  { numeric, require = [] }: ResultOptions = {},
): Promise<Answers> {
  const { source } = sourceOf(settings);
  const querySource = settings.queries ?? settings.queriesFile;
  const { queries = [] } = querySource
    ? await readQueries(querySource, { match: settings.match })
    : {};
  const byId = new Map(queries.map((query) => [query.id, query]));
  const answers: Answered[] = [];
  const reading = {
    columns: settings.columns,
    match: settings.match,
    numeric,
    require: ["answer", ...require],
  };
  const { columns } = await readResults(source, reading, (row) => {
    const query = { ...byId.get(row.query_id), ...queryOf(row) };
    // The group above all must reach the verdict, or related rows would count as independent.
    if (querySource) withQuery([row], query);
    answers.push({ row, query });
  });
  const added = QUERY_COLUMNS.filter((name) => queries.some((query) => query[name]));
  return { answers, columns: [...new Set([...columns, ...added])], shown: sourceName(source) };
}
