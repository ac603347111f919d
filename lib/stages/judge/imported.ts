/** Scores for answers that were made elsewhere: `judge --results`. */
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { withDefaults } from "../../experiment/experiment.ts";
import { shownPath } from "../../experiment/folders.ts";
import { byQuery, inputsIn } from "../../experiment/imported_run.ts";
import { inputOf, likelyInputColumns, withInputScope } from "../../experiment/input.ts";
import { readQueries } from "../../experiment/queries.ts";
import type { Settings } from "../../experiment/settings.ts";
import { readStoredExperiment, storeExperiment } from "../../experiment/stored_experiment.ts";
import { scaleColumns } from "../../metrics.ts";
import type { Query, Row } from "../../records.ts";
import { checkMetric, chooseScoring, scoreColumns, type Scoring } from "../../scorers/scoring.ts";
import { Journal } from "../../store/journal.ts";
import { QUERY_COLUMNS, type Run, SCORED_CSV, withQuery } from "../../store/run.ts";
import { csvLines } from "../../tables/csv.ts";
import { writeAtomically } from "../../tables/write.ts";
import { announceScoring } from "../prep/announce.ts";
import { checkCheckNames } from "../analyze/survey.ts";
import { estimateJudging } from "../prep/estimate.ts";
import { decidingName } from "../prep/prep.ts";
import { runJob } from "../run/pipeline.ts";

export interface Judged {
  rows: Row[];
  scoring: Scoring;
  incomplete: string | null;
}

/** Scores answers, keeps their other columns, and writes `results_with_metrics.csv`. */
export async function judgeImported(run: Run, given: Settings): Promise<Judged> {
  const { out } = run;
  if ((await readStoredExperiment(out))?.settings.versions) {
    throw new InputError(
      `${
        shownPath(out)
      } holds an experiment, whose results these would replace. Choose another --out.`,
    );
  }
  const settings = await withDefaults(given);
  const rows: Row[] = [];
  const columns = await run.eachRow((row) => rows.push(row));
  // The old `correctness_by` does not describe the new score.
  if (columns.includes("correctness_by")) { for (const row of rows) row.correctness_by = null; }
  const answered = byQuery(rows);
  const known = await knownQueries(settings);
  for (const each of answered) {
    const query = known.get(each.query.id);
    // The group above all must reach the verdict, or related rows would count as independent.
    if (!query) continue;
    const whole = { ...query, ...each.query };
    each.query = withInputScope(whole, {
      columns: [...likelyInputColumns(query), ...Object.keys(inputOf(each.query).columns)],
    });
    withQuery(each.rows, each.query);
  }
  const scoring = await chooseScoring(
    settings,
    answered.flatMap(({ query, rows }) => [
      { ...query, ...inputsIn(rows[0]) },
      ...query.ground_truth ? [] : rows.slice(1).map((row) => ({ ...query, ...inputsIn(row) })),
    ]),
  );
  checkMetric(settings.metric, scoring.metrics);
  checkCheckNames(settings.checks, [...scoring.metrics.map(({ name }) => name), ...columns]);
  const versions = [...new Set(rows.map(({ version }) => version))];
  const pairwise = scoring.metrics.find(({ method }) => method === "pairwise");
  if (pairwise && versions.length !== 2) {
    throw new InputError(`scorers.${pairwise.name}: pairwise needs two versions.`);
  }

  const estimate = await estimateJudging(answered, scoring, settings);
  await announceScoring({ settings, scoring }, estimate);
  using journal = new Journal(out);
  if (settings.fresh) journal.startGeneration("judge");
  const unscored = new Map(answered.map(({ query, rows }) => [query.id, rows]));
  const { incomplete } = await runJob({
    ...{ journal, settings, versions, estimate, scoring },
    queries: answered.map(({ query }) => query),
    answers: () => (query) => unscored.get(query.id)!,
    onQuery: ({ query }) => unscored.delete(query.id),
  });
  // Keep an answer that the budget did not reach, but clear any score that it came with.
  for (const row of [...unscored.values()].flat()) {
    for (const { name } of scoring.metrics) {
      [row[name], row[`${name}_reason`]] = [null, "over budget"];
    }
  }
  const scales = scaleColumns(scoring.metrics);
  for (const row of rows) Object.assign(row, scales);

  const added = QUERY_COLUMNS.filter((name) => known.values().some((query) => query[name]));
  const header = [...new Set([...columns, ...added, ...scoreColumns(scoring)])];
  await writeAtomically(join(out, SCORED_CSV), csvLines(header, rows));
  storeExperiment(journal, out, {
    settings: settingsToKeep(given, run),
    decides: decidingName({ settings, scoring }),
    ...{ columns: header, queries: [], borrowed: [], revisions: { versions: {}, scorers: {} } },
  });
  return { rows, scoring, incomplete };
}

/** The query file's queries by id, if there is one. They fill in columns that answers lack. */
async function knownQueries(
  { queries, queriesFile, match }: Settings,
): Promise<Map<string, Query>> {
  const source = queries ?? queriesFile;
  const read = source ? (await readQueries(source, { match })).queries : [];
  return new Map(read.map((query) => [query.id, query]));
}

/** The settings for a later `analyze` of the CSV, whose columns need no mapping. */
function settingsToKeep({ versions: _, columns: __, ...settings }: Settings, run: Run): Settings {
  return { ...settings, name: run.name, baseline: settings.baseline ?? run.versions?.[0] };
}
