/** Turns a settings file, flags or a library's options into checked settings. */
import { dirname, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { shownPath } from "./folders.ts";
import { isRecord } from "../tables/cells.ts";
import { readText } from "../tables/text.ts";
import { readPromptFiles } from "./prompt_files.ts";
import { LET_PROMPTFOO_RUN } from "./promptfoo_tests.ts";
import { withCamelCaseKeys } from "./setting_values.ts";
import { aboutSetting, dashed, SETTINGS, type Settings, withoutScope } from "./settings.ts";
import type { VersionSettings } from "./version_settings.ts";

export async function readSettingsFile(path: string): Promise<Settings> {
  const { firstKeyUnder, parseYaml } = await import("../tables/yaml.ts");
  const shown = shownPath(path);
  const text = await readText(shown);
  const raw = parseYaml(text, shown);
  if (!isRecord(raw)) {
    throw new InputError(`${shown} holds no settings. Queries go after --queries-file.`);
  }
  if (!raw.versions && ["providers", "prompts", "tests"].some((key) => key in raw)) {
    throw new InputError(
      `${shown} is promptfoo's, and holds no settings of ours. ${LET_PROMPTFOO_RUN} ` +
        "To run its tests on prompts of your own, give it as --queries-file.",
    );
  }
  const settings = await checkSettings(raw, dirname(path), (key) => `${shown}: ${key}`);
  const [first] = Object.keys(settings.versions ?? {});
  if (/^\d+$/.test(first)) settings.baseline ??= firstKeyUnder("versions", text, shown);
  return settings;
}

/** Checks settings, makes their paths absolute, and reads the prompts that are files. */
export async function checkSettings(
  raw: object,
  folder: string,
  locate: (key: string) => string,
): Promise<Settings> {
  const { data, error } = SETTINGS.safeParse(withCamelCaseKeys(raw));
  if (error) {
    const [issue] = error.issues;
    const path = issue.path.map(String);
    const key = (...keys: string[]): string =>
      locate(keys.map((key, depth) => depth === 1 ? key : dashed(key)).join("."));
    if (issue.code !== "unrecognized_keys") {
      const message = issue.message.replace(/^Invalid (input|option): /, "");
      throw new InputError(`${key(...path)}: ${message}.`);
    }
    const advice = /key$/i.test(issue.keys[0])
      ? "Keys come from the environment: name the variable in api-key-env."
      : "docs/reference.md lists the settings.";
    throw new InputError(`${key(...path, issue.keys[0])} is not a setting. ${advice}`);
  }

  const settings = mapPaths(data, (path) => resolve(folder, path));
  for (const flag of ["promptV1", "promptV2", "systemV1", "systemV2"] as const) {
    if (!settings[flag]) continue;
    const read = await readPromptFiles({ prompt: settings[flag] }, folder, locate(dashed(flag)));
    Object.assign(settings, { [flag]: read.prompt, [`${flag}File`]: read.promptFile });
  }
  for (const [name, version] of Object.entries(settings.versions ?? {})) {
    settings.versions![name] = await readPromptFiles(version, folder, locate(`versions.${name}`));
  }
  return settings;
}

/**
 * Merges `above` over `below`, and moves `--prompt-v1` and similar flags into the versions.
 * `decided` is the metric that the margin and range in `below` were given for.
 */
export function overlay(below: Settings, above: Settings, decided = below.metric): Settings {
  if (decided && above.metric && above.metric !== decided) below = withoutScope(below, "metric");
  const { promptV1, promptV1File, systemV1, systemV1File, ...rest } = { ...below, ...above };
  const { promptV2, promptV2File, systemV2, systemV2File, ...settings } = rest;
  if (above.queriesFile && !above.queries) delete settings.queries;
  if (above.queries && !above.queriesFile) delete settings.queriesFile;

  const names = Object.keys(settings.versions ?? {});
  [
    { prompt: promptV1, promptFile: promptV1File, system: systemV1, systemFile: systemV1File },
    { prompt: promptV2, promptFile: promptV2File, system: systemV2, systemFile: systemV2File },
  ].forEach((texts, index) => {
    if (!texts.prompt && !texts.system) return;
    const own = `v${index + 1}`;
    const isNamedOtherwise = names[index] && !/^v[12]$/.test(names[index]) && !names.includes(own);
    const name = isNamedOtherwise ? names[index] : own;
    const version = withTexts(settings.versions?.[name], texts);
    settings.versions = { ...settings.versions, [name]: version };
  });
  return settings;
}

/** Replaces a version's prompt or system prompt. An app that gets one becomes a chat version. */
function withTexts(
  version: VersionSettings = {},
  { prompt, promptFile, system, systemFile }: VersionSettings,
): VersionSettings {
  // Nothing of a service is kept: its key must not go to a model's server.
  const { function: _, messages, ...kept } = version.url ? {} as VersionSettings : version;
  return {
    ...kept,
    ...prompt ? { prompt, promptFile } : messages && { messages },
    ...system && { system, systemFile },
  };
}

/** A copy of the settings with `change` applied to every path in them. */
export function mapPaths(settings: Settings, change: (path: string) => string): Settings {
  const withPaths = <T extends object>(record: T): T =>
    mapValues(record, (value, key) => {
      const isPath = aboutSetting(key)?.isPath || key === "function" || key.endsWith("File");
      if (isPath && Array.isArray(value) && typeof value[0] === "string") return value.map(change);
      if (key === "messages") return (value as object[]).map(withPaths);
      if (typeof value !== "string") return value;
      if (isPath) return change(value);
      // `local:OWNER/NAME` is on the hub. A path starts with `.` or `/`, or ends in `.gguf`.
      const path = /[mM]odel$/.test(key) && /^local:([./].*|[^:]*\.gguf)$/i.exec(value)?.[1];
      return path ? `local:${change(path)}` : value;
    }) as T;
  return mapValues(
    withPaths(settings),
    (value, key) =>
      key === "versions" || key === "scorers"
        ? mapValues(value as object, (entry) => withPaths(entry as object))
        : value,
  );
}

export function mapValues(
  record: object,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, change(value, key)]),
  );
}
