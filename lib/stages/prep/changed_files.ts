/** Tells the user which files make an app be asked afresh, so that one it writes can be ignored. */
import { statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { shownPath } from "../../experiment/folders.ts";
import { seriesFolders } from "../../experiment/series.ts";
import { projectFilesOf } from "../../models/app/revision.ts";
import { TOO_LARGE } from "../../models/app/project_files.ts";
import { Journal, journalPath } from "../../store/journal.ts";
import { formatCount, listed } from "../../text/format.ts";
import type { Experiment } from "../../experiment/experiment.ts";

/** By their paths from beside the output folder, which all the folders of a series share. */
type StoredHashes = Record<string, string>;

const KIND = "project files";
const MOST_NAMED = 3;

/** The versions and scorers that are functions in files. */
function functionsOf({ settings: { versions, scorers } }: Experiment) {
  return Object.entries({ ...scorers, ...versions }).flatMap(([name, own]) =>
    typeof own.function === "string" ? [{ name, target: own.function, revision: own.revision }] : []
  );
}

function currentHashes(experiment: Experiment): StoredHashes | undefined {
  const { settings, out } = experiment;
  const files = new Map(
    functionsOf(experiment).flatMap(({ target }) => [...projectFilesOf(target, settings) ?? []]),
  );
  if (files.size === 0) return undefined;
  return Object.fromEntries([...files].map(([file, hash]) => [relative(dirname(out), file), hash]));
}

export function storeProjectFiles(journal: Journal, experiment: Experiment): void {
  const value = currentHashes(experiment);
  if (value) journal.write([{ kind: KIND, value }]);
}

/** Those of this folder's last run or, where it is new, of the last run in its series. */
function lastHashes(out: string): StoredHashes | undefined {
  const changedAt = (folder: string): number =>
    statSync(journalPath(folder), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const others = seriesFolders(out).slice(1).sort((a, b) => changedAt(b) - changedAt(a));
  for (const folder of [out, ...others].filter(changedAt)) {
    try {
      using journal = new Journal(folder, "read");
      const stored = journal.read<StoredHashes>(KIND);
      if (stored) return stored;
    } catch {
      // A damaged journal must not stop the run that would mend it.
    }
  }
}

/** Sentences for the plan. */
export function projectNotes(experiment: Experiment): string[] {
  const { settings, out } = experiment;
  const notes = functionsOf(experiment)
    .filter(({ target, revision }) => !revision && !projectFilesOf(target, settings))
    .map(({ name }) =>
      `The project of ${name} has ${TOO_LARGE}, so every run asks it afresh. ` +
      "To reuse its replies, give it a revision, and change that when the app changes."
    );
  const now = currentHashes(experiment);
  const before = now && lastHashes(out);
  if (!before) return notes;
  const changed = Object.keys({ ...before, ...now }).filter((path) => before[path] !== now[path]);
  if (changed.length === 0) return notes;
  const named = changed.slice(0, MOST_NAMED).map((path) => shownPath(resolve(dirname(out), path)));
  if (changed.length > MOST_NAMED) named.push(`${formatCount(changed.length - MOST_NAMED)} more`);
  return [
    ...notes,
    `Changed since the last run: ${listed(named)}. Any change to its project asks a function ` +
    "afresh, so list in .gitignore what only the app or a tool writes.",
  ];
}
