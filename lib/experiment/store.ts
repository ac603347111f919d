/** What the journal holds beside the calls, so that each stage can run alone. */
import { relative, resolve } from "node:path";
import { type Document, Journal, journalPath } from "../store/journal.ts";
import type { Query, Row } from "../records.ts";
import type { Look } from "../stats/verdict.ts";
import type { Part } from "./base.ts";
import { isFile } from "./folders.ts";
import type { Experiment } from "./experiment.ts";
import { mapPaths } from "./load_settings.ts";
import type { Settings } from "./settings.ts";

export interface StoredExperiment {
  settings: Settings;
  columns: string[];
  queries: Query[];
  borrowed: Part[];
  /** Of the user's functions, by name. */
  revisions: Record<"versions" | "scorers", Record<string, string>>;
}

/** How far the stored rows go. The counts are of queries, in the seeded order. */
export interface Progress {
  /** A hash of all that decided the answers. */
  answersOf: string;
  answered: number;
  /** A hash of all that decided the scores; `null` before judging. */
  scoresOf: string | null;
  scored: number;
  look: Look | null;
  /** Why the run is not whole, as a sentence. */
  incomplete: string | null;
}

/** Settings that describe one invocation, not the experiment. The queue's address may hold a password. */
const PASSING = [
  "out",
  "fresh",
  "verbose",
  "quiet",
  "json",
  "queue",
  "queries",
  "require",
  "environment",
];
export const QUERY_COLUMNS = ["group", "category", "question", "ground_truth", "context"] as const;
const QUERIES_A_DOCUMENT = 200;
const IN_THE_LIBRARY = "(a function passed to the library)";

export function lastingSettings(settings: Settings): Settings {
  const lasting = Object.entries(settings).filter(([key]) => !PASSING.includes(key));
  return JSON.parse(JSON.stringify(
    Object.fromEntries(lasting),
    (_, value) => typeof value === "function" ? IN_THE_LIBRARY : value,
  ));
}

export function storeExperiment(journal: Journal, experiment: Experiment): void {
  const { name, out, settings, columns, queries, versions, borrowed, scoring } = experiment;
  function* documents(): Generator<Document> {
    const value = {
      settings: mapPaths(
        lastingSettings({ ...settings, name }),
        (path) => path === IN_THE_LIBRARY ? path : relative(out, path),
      ),
      columns,
      queries: queries.length,
      borrowed,
      revisions: {
        versions: Object.fromEntries(
          versions.flatMap((v) => "code" in v ? [[v.name, v.revision]] : []),
        ),
        scorers: scoring.revisions,
      },
    };
    yield { kind: "experiment", value };
    for (let at = 0; at < queries.length; at += QUERIES_A_DOCUMENT) {
      yield { kind: "queries", name: `${at}`, value: queries.slice(at, at + QUERIES_A_DOCUMENT) };
    }
  }
  journal.write(documents());
}

export async function readStoredExperiment(out: string): Promise<StoredExperiment | undefined> {
  if (!await isFile(journalPath(out))) return undefined;
  using journal = new Journal(out);
  const stored = journal.read<Omit<StoredExperiment, "queries"> & { queries: number }>(
    "experiment",
  );
  if (!stored) return undefined;
  const queries: Query[] = [];
  while (queries.length < stored.queries) {
    queries.push(...journal.read<Query[]>("queries", `${queries.length}`)!);
  }
  const settings = mapPaths(
    stored.settings,
    (path) => path === IN_THE_LIBRARY ? path : resolve(out, path),
  );
  // Release 0.1.0 did not store its default.
  return { ...stored, settings: { hostedModel: "gpt-4o-mini", ...settings }, queries };
}

/** Stores rows, many queries to a transaction. A change voids the progress until it is stored anew. */
export class RowWriter {
  #journal: Journal;
  #waiting: Document[] = [];

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** Takes all the rows of one query. The query's own columns are stored only with the query. */
  add(query: Query, rows: Row[]): void {
    const value = rows.map((row) => {
      const own = { ...row };
      for (const column of QUERY_COLUMNS) {
        if (own[column] === query[column]) own[column] = undefined;
      }
      return own;
    });
    this.#waiting.push({ kind: "rows", name: query.id, value });
    if (this.#waiting.length >= QUERIES_A_DOCUMENT) this.flush();
  }

  flush(): void {
    this.#journal.write(this.#waiting.splice(0), { kind: "progress", value: null });
  }
}

/** Finished rows, and how far they go. */
export interface RowSource {
  progress: Progress | null;
  rowsOf(query: Query): Row[];
}

export function storedRows(journal: Journal): RowSource {
  return {
    progress: journal.read<Progress | null>("progress") ?? null,
    rowsOf: (query) => withQuery(journal.read<Row[]>("rows", query.id)!, query),
  };
}

/** Gives rows their query's columns, in place. A context that a function retrieved stays. */
export function withQuery(rows: Row[], query: Query): Row[] {
  for (const row of rows) {
    for (const column of QUERY_COLUMNS) row[column] ??= query[column] as string;
  }
  return rows;
}

export function storeProgress(journal: Journal, progress: Progress): void {
  journal.write([{ kind: "progress", value: progress }]);
}
