/** A recorded try's rows: a line of JSON for each query, with its scores and counted labels. */
import { existsSync, writeFileSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { InputError } from "../../errors.ts";
import { contentOf } from "../../experiment/identity.ts";
import { byQuery } from "../../experiment/imported_run.ts";
import { likelyInputColumns, NOT_INPUT, withInputScope } from "../../experiment/input.ts";
import { hashOf } from "../../hash.ts";
import type { Query, QueryRows, Row } from "../../records.ts";
import { type Run, withoutQuery, withQuery } from "../../store/run.ts";
import type { TriedVersion, Try } from "../../store/tries.ts";
import { isRecord } from "../../tables/cells.ts";
import { parseJson } from "../../text/json.ts";
import { importedScores } from "../analyze/analyze.ts";
import type { Prepared } from "../prep/prep.ts";
import { judgedColumns } from "../run/experiment_rows.ts";

const QUERIES_AT_ONCE = 1000;

/** The record is meant to be shared, so it omits the columns that no version or judge saw. */
export async function writeTryRows(path: string, run: Run, experiment: Prepared): Promise<void> {
  const { queries } = experiment;
  const kept = [...NOT_INPUT, "question", "context", "__attachments", ...judgedColumns(experiment)];
  await using file = await open(path, "w");
  for (let at = 0; at < queries.length; at += QUERIES_AT_ONCE) {
    const ids = new Set(queries.slice(at, at + QUERIES_AT_ONCE).map(({ id }) => id));
    for (const { query, rows } of await run.queries(ids)) {
      const line = JSON.stringify({
        query: Object.fromEntries(kept.map((name) => [name, query[name]])),
        rows: rows.map((row) => withoutQuery(row, query)),
      });
      writeFileSync(file.fd, `${line}\n`);
    }
  }
}

/** One version in one try, with the name that it has in a comparison. */
export interface Side {
  tried: Try;
  version: TriedVersion;
  name: string;
}

/** The queries that both sides answered and that were not edited between them, with those rows. */
export async function sharedQueries(before: Side, after: Side): Promise<QueryRows[]> {
  const later = await readTryRows(after.tried);
  const earlier = before.tried === after.tried ? later : await readTryRows(before.tried);
  const rowsOf = ({ version, name }: Side, rows: Row[]): Row[] =>
    rows.filter((row) => row.version === version.name).map((row) => ({ ...row, version: name }));
  return [...later.values()].flatMap(({ query, rows }) => {
    const old = earlier.get(query.id);
    if (!old || !isUnchanged(old.query, query)) return [];
    const sides = [rowsOf(before, old.rows), rowsOf(after, rows)];
    return sides.every(({ length }) => length > 0) ? { query, rows: sides.flat() } : [];
  });
}

/** A try's rows by query id. A try whose file was removed still counts, and has no rows. */
async function readTryRows({ rows: path }: Try): Promise<Map<string, QueryRows>> {
  if (!existsSync(path)) return new Map();
  const read = await (path.endsWith(".csv") ? readCsv(path) : readLines(path));
  return new Map(read.map((each) => [each.query.id, each]));
}

async function readLines(path: string): Promise<QueryRows[]> {
  // The copies of attached files lie beside the record, under the same name.
  const copies = dirname(path).replace(/tries$/, "attachments");
  // A record may be longer than a string can be, and a line reader would also split at U+2028.
  const bytes = await readFile(path);
  const read: QueryRows[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf("\n", start);
    if (end < 0) end = bytes.length;
    const line = bytes.toString("utf8", start, end);
    const { query, rows } = Object(parseJson(line)) as QueryRows;
    if (!isRecord(query) || !Array.isArray(rows)) {
      throw new InputError(`${path} is damaged. Remove it to go on without that try's answers.`);
    }
    const scope = { columns: likelyInputColumns(query), files: { source: copies, copies } };
    read.push({ query: withInputScope(query, scope), rows: withQuery(rows, query) });
  }
  return read;
}

async function readCsv(path: string): Promise<QueryRows[]> {
  const rows: Row[] = [];
  await importedScores({ results: path }).eachRow((row) => rows.push(row));
  return byQuery(rows).map(({ query: { id, question, context, ground_truth }, rows }) => (
    { query: { id, question, context, ground_truth }, rows }
  ));
}

/** Whether two queries' scores can be compared: the same id may now mean another query. */
function isUnchanged(earlier: Query, later: Query): boolean {
  if (earlier === later) return true;
  const standardOf = ({ ground_truth, criteria, __assertions }: Query): string =>
    hashOf(ground_truth, criteria, __assertions);
  const [was, is] = [earlier, later].map(contentOf);
  // Each try keeps only the columns that it used, so compare only those that both have.
  return Object.keys(was).every((column) => was[column] === (is[column] ?? was[column])) &&
    standardOf(earlier) === standardOf(later);
}
