/** The command that labels a run, for its verdict to end with. */
import { join, sep } from "node:path";
import { PACKAGE_ROOT, projectFolder, shownPath } from "../../experiment/folders.ts";
import { importedRun } from "../../experiment/imported_run.ts";
import { dashed, SETTING_GROUPS, type Settings } from "../../experiment/settings.ts";
import type { Run } from "../../store/run.ts";

const VERDICT_SETTINGS = Object.keys(SETTING_GROUPS.Verdict)
  .filter((key) => key !== "checks" && key !== "require");
const RESULTS_SETTINGS = ["columns", "match", "design", "salt", "name", "criterion"];

/** No command can reach rows that are only in memory. */
export const LABEL_CALL = "label()";

/** Builds the command. `given` holds the settings that are not stored in the folder. */
export function labelCommand({ out }: Run, given: Settings): string {
  const paths = [given.results ?? []].flat();
  if (paths.some((path) => typeof path !== "string")) return LABEL_CALL;
  const keys = [
    ...VERDICT_SETTINGS,
    ...given.results ? RESULTS_SETTINGS : [],
  ] as (keyof Settings)[];
  const isUsual = given.results && importedRun({ ...given, out: undefined }, {}).out === out;
  // It is typed at the project's root, and the reports that hold it must name no folder above that.
  const shown = (path: string): string => shownPath(path, projectFolder());
  // In a clone of promptab itself, the command is not installed.
  const isClone = (projectFolder() + sep).startsWith(join(PACKAGE_ROOT, sep));
  return [
    ...isClone ? ["deno", "task", "ab"] : ["promptab"],
    "label",
    // Only a settings file can give the words of a rubric, and the checks.
    ...given.results && given.settingsFile ? [shown(given.settingsFile)] : [],
    ...paths.flatMap((path) => ["--results", shown(path as string)]),
    ...keys.flatMap((key) => flagFor(key, given[key])),
    ...isUsual ? [] : ["--out", shown(out)],
  ].map(quoted).join(" ");
}

function flagFor(key: string, value: unknown): string[] {
  if (value === undefined || value === false) return [];
  const flag = `--${dashed(key)}`;
  if (value === true) return [flag];
  if (value === null) return [flag, "none"];
  if (Array.isArray(value)) return [flag, value.join(":")];
  if (typeof value !== "object") return [flag, `${value}`];
  return [flag, Object.entries(value).map((pair) => pair.join("=")).join(",")];
}

function quoted(word: string): string {
  if (/^[\p{L}\p{N}_.,:=/-]+$/u.test(word)) return word;
  return Deno.build.os === "windows" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
