/** Fills in missing queries and prompts from a stored experiment, or from the bundled example. */
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { SCORED_CSV } from "../store/run.ts";
import { EXAMPLE_SETTINGS, isFile, shownPath } from "./folders.ts";
import { readSettingsFile } from "./load_settings.ts";
import type { Settings } from "./settings.ts";
import {
  type Part,
  PARTS,
  readStoredExperiment,
  type StoredExperiment,
} from "./stored_experiment.ts";

export interface Inherited {
  settings: Settings;
  stored?: StoredExperiment;
  /** The parts that come from the bundled example. */
  borrowed: Part[];
}

/** `resumes` is true for a stage that runs alone, which continues the experiment in its folder. */
export async function inheritedBy(given: Settings, resumes: boolean): Promise<Inherited> {
  const { queriesFile, queries, versions, promptV1, promptV2, systemV1, systemV2, out } = given;
  const has = [
    queriesFile ?? queries,
    versions ?? promptV1 ?? systemV1,
    versions ?? promptV2 ?? systemV2,
  ];
  const missing = PARTS.filter((_, index) => !has[index]);
  // A full run writes the experiment anew, and so mends one that is damaged.
  const reading = out ? readStoredExperiment(out) : undefined;
  const stored = await (missing.length > 0 ? reading : reading?.catch(() => undefined));
  const kept = stored && !given.fresh ? { hostedModel: stored.settings.hostedModel } : {};
  if (missing.length === 0) return { settings: kept, borrowed: [] };

  // The example must never take the place of the user's own queries or prompts.
  if (
    stored?.settings.versions &&
    (resumes || missing.some((part) => !stored.borrowed.includes(part)))
  ) {
    const borrowed = stored.borrowed.filter((part) => missing.includes(part));
    return { settings: stored.settings, stored, borrowed };
  }
  if (versions) throw new InputError("There are versions but no queries: name a queries-file.");
  if (systemV1 || systemV2) {
    throw new InputError(
      "A system prompt needs a --queries-file, and both versions: give --system-v1 and --system-v2.",
    );
  }
  if (
    out && !stored?.settings.versions && !has.some(Boolean) && await isFile(join(out, SCORED_CSV))
  ) {
    throw new InputError(
      `${shownPath(out)} holds results that were made elsewhere, and no queries or prompts. ` +
        "To score them again, name their file with --results.",
    );
  }
  const example = await readSettingsFile(EXAMPLE_SETTINGS);
  return {
    settings: { ...kept, ...has[0] ? { versions: example.versions } : example },
    borrowed: missing,
  };
}

/** Warns when an experiment is partly the user's and partly the example's. */
export function borrowingWarnings(borrowed: Part[]): string[] {
  if (borrowed.length === 0 || borrowed.length === PARTS.length) return [];
  return [`This uses the bundled example's ${borrowed.join(" and ")}, as you gave none.`];
}
