/** The experiment as its journal holds it, so that a later stage needs only the folder. */
import { relative, resolve } from "node:path";
import type { Query } from "../records.ts";
import { type Document, Journal, journalPath } from "../store/journal.ts";
import { isFile } from "./folders.ts";
import { mapPaths } from "./load_settings.ts";
import { type Settings, withoutScope } from "./settings.ts";

/** What an experiment may borrow from the bundled example. */
export const PARTS = ["queries", "first prompt", "second prompt"] as const;
export type Part = typeof PARTS[number];

export interface StoredExperiment {
  settings: Settings;
  /** The deciding metric's name. */
  decides?: string;
  columns: string[];
  queries: Query[];
  borrowed: Part[];
  /** The revisions of the user's functions, by name. */
  revisions: Record<"versions" | "scorers", Record<string, string>>;
}

const QUERIES_PER_DOCUMENT = 200;
const IN_THE_LIBRARY = "(a function passed to the library)";

/** The settings that outlast a command, as plain JSON, with `change` applied to their paths. */
export function lastingSettings(settings: Settings, change: (path: string) => string): Settings {
  const lasting = JSON.stringify(
    { ...withoutScope(settings, "command"), environment: undefined, notebookHash: undefined },
    (_, value) => typeof value === "function" ? IN_THE_LIBRARY : value,
  );
  return mapPaths(JSON.parse(lasting), (path) => path === IN_THE_LIBRARY ? path : change(path));
}

/** Paths are stored relative to the folder, so that it can be moved with its project. */
export function storeExperiment(journal: Journal, out: string, experiment: StoredExperiment): void {
  const { queries } = experiment;
  const settings = lastingSettings(experiment.settings, (path) => relative(out, path));
  function* documents(): Generator<Document> {
    yield { kind: "experiment", value: { ...experiment, settings, queries: queries.length } };
    for (let at = 0; at < queries.length; at += QUERIES_PER_DOCUMENT) {
      yield { kind: "queries", name: `${at}`, value: queries.slice(at, at + QUERIES_PER_DOCUMENT) };
    }
  }
  journal.write(documents());
}

/** The queries are read lazily. An experiment that `judge --results` stored has none. */
export async function readStoredExperiment(out: string): Promise<StoredExperiment | undefined> {
  if (!await isFile(journalPath(out))) return undefined;
  using journal = new Journal(out, "read");
  const stored = journal.read<Omit<StoredExperiment, "queries"> & { queries: number }>(
    "experiment",
  );
  let queries: Query[] | undefined;
  return stored && {
    ...stored,
    settings: lastingSettings(stored.settings, (path) => resolve(out, path)),
    get queries() {
      return queries ??= readStoredQueries(out, stored.queries);
    },
  };
}

function readStoredQueries(out: string, count: number): Query[] {
  using journal = new Journal(out, "read");
  const queries: Query[] = [];
  while (queries.length < count) {
    const some = journal.read<Query[]>("queries", `${queries.length}`);
    if (!some?.length) throw journal.damaged("queries");
    queries.push(...some);
  }
  return queries;
}
