/** Turns a settings file, flags or a library's options into checked settings. */
import { dirname, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { isFile, shownPath } from "./folders.ts";
import { isRecord } from "../tables/cells.ts";
import { readText } from "../tables/text.ts";
import { respelt } from "./setting_values.ts";
import { aboutSetting, dashed, SETTINGS, type Settings, withoutScope } from "./settings.ts";
import type { VersionSettings } from "./version_settings.ts";

/** Text that names a file, and would be no prompt if the file were missing. */
const LOOKS_LIKE_PATH =
  /^[^\n{}]*\.(txt|md|prompt|tmpl|tpl|j2|jinja2?)$|^[\w.~-]*[\\/][\w./\\-]+$/i;

export async function readSettingsFile(path: string): Promise<Settings> {
  const { firstKeyUnder, parseYaml } = await import("../tables/yaml.ts");
  const shown = shownPath(path);
  const text = await readText(shown);
  const raw = parseYaml(text, shown);
  if (!isRecord(raw)) {
    throw new InputError(`${shown} holds no settings. Queries go after --queries-file.`);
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
  const { data, error } = SETTINGS.safeParse(respelt(raw));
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
      : "docs/commands.md lists the settings.";
    throw new InputError(`${key(...path, issue.keys[0])} is not a setting. ${advice}`);
  }

  const settings = mapPaths(data, (path) => resolve(folder, path));
  for (const key of ["promptV1", "promptV2"] as const) {
    if (!settings[key]) continue;
    const { prompt, promptFile } = await readPrompt(settings[key], folder, locate(dashed(key)));
    settings[key] = prompt;
    settings.promptFiles = { ...settings.promptFiles, [key]: promptFile };
  }
  for (const [name, version] of Object.entries(settings.versions ?? {})) {
    if (!version.prompt) continue;
    Object.assign(version, await readPrompt(version.prompt, folder, locate(`versions.${name}`)));
  }
  return settings;
}

/** `given` is a file's path, or the text itself. */
export async function readPrompt(
  given: string,
  folder: string,
  where: string,
): Promise<Pick<VersionSettings, "prompt" | "promptFile">> {
  const path = resolve(folder, given);
  if (!await isFile(path)) {
    if (!LOOKS_LIKE_PATH.test(given.trim())) return { prompt: given };
    throw new InputError(`${where}: there is no file ${shownPath(path)}.`);
  }
  // Editors end a file with a line break that its author never typed.
  const prompt = (await readText(shownPath(path))).replace(/\n$/, "");
  if (!prompt.trim()) throw new InputError(`${where}: ${shownPath(path)} is empty.`);
  return { prompt, promptFile: path };
}

/**
 * Lays `above` over `below`, and folds `--prompt-v1` and `--prompt-v2` into the versions.
 * `decided` is the metric that `below` speaks of.
 */
export function overlay(below: Settings, above: Settings, decided = below.metric): Settings {
  if (decided && above.metric && above.metric !== decided) below = withoutScope(below, "metric");
  const { promptV1, promptV2, promptFiles, ...settings } = { ...below, ...above };
  if (above.queriesFile && !above.queries) delete settings.queries;
  if (above.queries && !above.queriesFile) delete settings.queriesFile;
  if (!promptV1 && !promptV2) return settings;

  const versions = Object.entries(settings.versions ?? {});
  const byName: Record<string, VersionSettings> = Object.fromEntries(versions);
  [promptV1, promptV2].forEach((prompt, index) => {
    if (!prompt) return;
    const own = `v${index + 1}`;
    const isNamedOtherwise = versions[index] && !/^v[12]$/.test(versions[index][0]);
    const name = isNamedOtherwise && !(own in byName) ? versions[index][0] : own;
    // Nothing of a service is kept: its key must not go to a model's server.
    const replaced = byName[name]?.url ? {} : byName[name] ?? {};
    const { messages: _messages, function: _function, ...kept } = replaced;
    byName[name] = { ...kept, prompt, promptFile: promptFiles?.[index ? "promptV2" : "promptV1"] };
  });
  return { ...settings, versions: byName };
}

/** A copy of the settings with `change` applied to every path in them. */
export function mapPaths(settings: Settings, change: (path: string) => string): Settings {
  const withPaths = <T extends object>(record: T): T =>
    mapValues(record, (value, key) => {
      const isPath = aboutSetting(key)?.isPath || key === "function" || key.endsWith("File");
      if (isPath && Array.isArray(value) && typeof value[0] === "string") return value.map(change);
      if (typeof value !== "string") return value;
      if (isPath) return change(value);
      // `local:OWNER/NAME` is on the hub; a file is told from it by its ending or its start.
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
