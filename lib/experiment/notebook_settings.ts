/**
 * The bundled notebooks' one file of settings. It acts as flags do, so a run gets the same folder:
 * it may be empty, it may name a settings file, and it gives the experiment no name.
 */
import { dirname, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { isRecord } from "../tables/cells.ts";
import { readText } from "../tables/text.ts";
import { hashOfFile } from "./edits.ts";
import { NOTEBOOK_SETTINGS, shownPath } from "./folders.ts";
import { checkSettings } from "./load_settings.ts";
import { withCamelCaseKeys } from "./setting_values.ts";
import type { Settings } from "./settings.ts";
import { speltAsOptions } from "./spelling.ts";

/** Merges `above` over the file's settings, and returns the settings file that it names, if any. */
export async function overNotebookSettings(
  above: Settings,
): Promise<{ settingsFile?: string; given: Settings }> {
  const { parseYaml } = await import("../tables/yaml.ts");
  const [shown, folder] = [shownPath(NOTEBOOK_SETTINGS), dirname(NOTEBOOK_SETTINGS)];
  const raw = withCamelCaseKeys(parseYaml(await readText(shown), shown) ?? {});
  if (!isRecord(raw)) throw new InputError(`${shown}: expected lines such as "model: llama3.2".`);
  const { settingsFile, ...options } = raw;
  const below = await checkSettings(
    options,
    folder,
    (key) => `${shown}: ${speltAsOptions(`--${key}`)}`,
  );
  if (above.queries) delete below.queriesFile;
  if (above.queriesFile) delete below.queries;
  return {
    settingsFile: settingsFile ? resolve(folder, String(settingsFile)) : undefined,
    given: { ...below, ...above, notebookHash: await hashOfFile(NOTEBOOK_SETTINGS) },
  };
}
