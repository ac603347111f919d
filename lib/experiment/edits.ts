/** Detects edits to an experiment's files since it was read. A deleted file is not an edit. */
import { hash } from "node:crypto";
import { InputError } from "../errors.ts";
import { isFile, NOTEBOOK_SETTINGS, shownPath } from "./folders.ts";
import { rereadPromptFiles } from "./prompt_files.ts";
import type { Settings } from "./settings.ts";

export async function hashOfFile(path?: string): Promise<string | undefined> {
  return path && await isFile(path) ? hash("sha256", await Deno.readFile(path)) : undefined;
}

export interface Edits {
  /** The paths of the edited files, shortened for display. */
  paths: string[];
  queriesEdited: boolean;
  /** The settings with the prompt files read again. Throws if the settings file was edited. */
  current(): Settings;
}

export async function editsTo(settings: Settings): Promise<Edits> {
  const { settingsFile, settingsHash, notebookHash, queriesFile, queriesHash } = settings;
  const differs = async (path?: string, was?: string): Promise<boolean> =>
    (await hashOfFile(path) ?? was) !== was;
  const editedSettings = notebookHash && await differs(NOTEBOOK_SETTINGS, notebookHash)
    ? NOTEBOOK_SETTINGS
    : await differs(settingsFile, settingsHash) && settingsFile;
  const queriesEdited = await differs(queriesFile, queriesHash);
  // Release 0.1.0 stored no hash, so its query file may well be the same.
  const paths = [editedSettings, queriesEdited && queriesHash && queriesFile];

  const versions = { ...settings.versions };
  for (const [name, version] of Object.entries(versions)) {
    const { current, edited } = await rereadPromptFiles(version, `versions.${name}`);
    paths.push(...edited);
    versions[name] = current;
  }
  return {
    paths: [...new Set(paths)].flatMap((path) => path ? shownPath(path) : []),
    queriesEdited,
    current() {
      if (!editedSettings) return { ...settings, versions };
      throw new InputError(
        `${shownPath(editedSettings)} has been edited since this experiment was read from it. ` +
          "Name the file again, to use it as it is now: in a notebook, run the cell with prep again.",
      );
    },
  };
}
