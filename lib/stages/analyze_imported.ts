/** A verdict from results that were made elsewhere: `analyze --results`. */
import { InputError } from "../errors.ts";
import { shownPath } from "../experiment/folders.ts";
import { defaultOut, stemOf } from "../experiment/experiment.ts";
import { sourceName } from "../tables/read.ts";
import { readResults, type ResultOptions } from "../experiment/results.ts";
import type { Settings } from "../experiment/settings.ts";
import type { Query, Row } from "../records.ts";
import { type Example, tellingQueries } from "../report/facts.ts";
import { decideTable } from "../stats/decide.ts";
import { Table } from "../stats/table.ts";
import type { Verdict } from "../stats/verdict.ts";
import { type Analysis, publish } from "./analyze.ts";
import { statisticalOptions } from "./deciding.ts";
import { RowSurvey } from "./facts.ts";
import { failureNotes } from "./notes.ts";

/** The results, the name of their experiment and its folder. */
export function sourceOf(
  { results, name, out }: Settings,
): { source: string | object[]; name: string; out: string } {
  if (!results) throw new InputError("--results is needed: the file with the answers.");
  const source = typeof results === "string" ? shownPath(results) : results;
  name ??= typeof source === "string" ? stemOf(source) : "results";
  return {
    source,
    name,
    out: out ?? defaultOut(name, typeof results === "string" ? results : name),
  };
}

/** Streams results into a table. With no `metric` named, it is the one score that they have. */
export async function readTable(
  settings: Settings,
): Promise<{ table: Table; survey: RowSurvey; metric: string; hasAnswers: boolean }> {
  const { source } = sourceOf(settings);
  const metrics = settings.metric ? [settings.metric] : ["faithfulness", "correctness", "score"];
  const table = new Table(metrics);
  const survey = new RowSurvey(metrics);
  const { columns } = await readResults(source, readingOf(settings), (row) => {
    table.add(row);
    survey.add(row);
  });
  const metric = settings.metric ??
    metrics.find((name) => table.versions.list.some((v) => table.values(v, name).length > 0));
  if (metric) return { table, survey, metric, hasAnswers: columns.includes("answer") };
  throw new InputError(
    `${sourceName(source)} has no faithfulness, correctness or score. ` +
      `Name the column that decides with --metric: ${columns.slice(2).join(", ")}.`,
  );
}

function readingOf({ columns, match, metric }: Settings): ResultOptions {
  const require = ["query_id", "version", ...metric ? [metric] : []];
  return { columns, match, numeric: [metric ?? "score"], require };
}

export async function analyzeImported(settings: Settings): Promise<Analysis> {
  const { source, name, out } = sourceOf(settings);
  const { table, survey, metric, hasAnswers } = await readTable(settings);
  const [first] = Object.keys(settings.versions ?? {});
  const baseline = settings.baseline ?? table.versions.list.find((name) => name === first);
  let verdict: Verdict;
  try {
    verdict = decideTable(table, { ...statisticalOptions(settings, metric), baseline });
  } catch (error) {
    // The statistics know the row, but not the file.
    throw error instanceof InputError
      ? new InputError(`${sourceName(source)}: ${error.message}.`)
      : error;
  }

  const examples = new Map<string, Example>();
  if (hasAnswers) {
    const only = tellingQueries(table, verdict);
    await readResults(source, { ...readingOf(settings), only }, (read) => {
      // A copy, because each text is a view of its piece of the file, and would keep it in memory.
      const row = typeof source === "string" ? structuredClone(read) : read;
      examples.getOrInsertComputed(row.query_id, () => ({ query: queryOf(row), rows: [] })).rows
        .push(row);
    });
  }
  const facts = {
    name,
    versions: verdict.order.map((name) => survey.versions.get(name) ?? { name }),
    notes: failureNotes(survey),
    examples: [...examples.values()],
    totalQueries: verdict.queries,
  };
  return await publish({ verdict, out, incomplete: null, table, facts });
}

/** The query that a row answers. Whatever would tell its version is left out. */
export function queryOf({ version: _version, model: _model, ...row }: Row): Query {
  const fields = Object.entries(row).filter(([, value]) => value !== null);
  return { ...Object.fromEntries(fields), id: row.query_id };
}
