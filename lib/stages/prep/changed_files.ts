/** Names the changed files that invalidate an app's replies, so the user can ignore its output. */
import { dirname, relative, resolve } from "node:path";
import type { Experiment } from "../../experiment/experiment.ts";
import { shownPath } from "../../experiment/folders.ts";
import { foldersByLastUse } from "../../experiment/series.ts";
import { projectFilesOf } from "../../models/app/revision.ts";
import { TOO_LARGE } from "../../models/app/project_files.ts";
import { Journal } from "../../store/journal.ts";
import { formatCount, listed } from "../../text/format.ts";

/** File hashes, by path from the output folder's parent, which a whole series shares. */
type StoredHashes = Record<string, string>;

const KIND = "project files";
const MOST_NAMED = 3;

/** The versions and scorers that are functions in files. */
function functionsOf({ settings: { versions, scorers } }: Experiment) {
  return [...Object.entries(versions ?? {}), ...Object.entries(scorers ?? {})].flatMap((
    [name, own],
  ) =>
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

/** Notes for the plan on why a function will be called again. */
export function projectNotes(experiment: Experiment): string[] {
  const { settings, out } = experiment;
  const notes = functionsOf(experiment)
    .filter(({ target, revision }) => !revision && !projectFilesOf(target, settings))
    .map(({ name }) =>
      `The project of ${name} has ${TOO_LARGE}, so every run asks it afresh. ` +
      "To reuse its replies, give it a revision, and change that when the app changes."
    );
  const now = currentHashes(experiment);
  // The last run is this folder's or, where it is new, the last in its series.
  const last = now && foldersByLastUse(out).values()
    .map((folder) => ({
      folder,
      hashes: Journal.peek(folder, (run) => run.read<StoredHashes>(KIND)),
    }))
    .find(({ hashes }) => hashes);
  if (!last) return notes;
  const changed = Object.keys({ ...last.hashes, ...now })
    .filter((path) => last.hashes![path] !== now[path]).sort();
  if (changed.length === 0) return notes;
  const named = changed.slice(0, MOST_NAMED).map((path) => shownPath(resolve(dirname(out), path)));
  if (changed.length > MOST_NAMED) named.push(`${formatCount(changed.length - MOST_NAMED)} more`);
  return [
    ...notes,
    `Changed since the run in ${shownPath(last.folder)}: ${listed(named)}. A function is asked ` +
    "afresh after any change to its project. List the files that it writes in .gitignore.",
  ];
}
