/** Turns a settings file, flags or a library's options into checked settings. */
import { dirname, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { isFile, shownPath } from "./folders.ts";
import { isRecord } from "../tables/cells.ts";
import { readText } from "../tables/text.ts";
import { dashed, SETTINGS, type Settings, type VersionSettings } from "./settings.ts";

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
  const { data, error } = SETTINGS.safeParse(respell(raw));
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
  const readPrompt = async (prompt: string, key: string): Promise<string> => {
    const path = resolve(folder, prompt);
    if (!await isFile(path)) {
      if (!LOOKS_LIKE_PATH.test(prompt.trim())) return prompt;
      throw new InputError(`${locate(key)}: there is no file ${shownPath(path)}.`);
    }
    // Editors end a file with a line break that its author never typed.
    const text = (await readText(shownPath(path))).replace(/\n$/, "");
    if (!text.trim()) throw new InputError(`${locate(key)}: ${shownPath(path)} is empty.`);
    return text;
  };
  for (const key of ["promptV1", "promptV2"] as const) {
    if (settings[key]) settings[key] = await readPrompt(settings[key], dashed(key));
  }
  for (const [name, version] of Object.entries(settings.versions ?? {})) {
    if (version.prompt) version.prompt = await readPrompt(version.prompt, `versions.${name}`);
  }
  return settings;
}

/** Lays `above` over `below`, and folds `--prompt-v1` and `--prompt-v2` into the versions. */
export function overlay(below: Settings, above: Settings): Settings {
  const { promptV1, promptV2, ...settings } = { ...below, ...above };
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
    const { messages: _messages, function: _function, ...kept } = byName[name] ?? {};
    byName[name] = { ...kept, prompt };
  });
  return { ...settings, versions: byName };
}

/** A copy of the settings with `change` applied to every path in them. */
export function mapPaths(settings: Settings, change: (path: string) => string): Settings {
  const withPaths = <T extends object>(record: T): T =>
    mapValues(record, (value, key) => {
      if (typeof value !== "string") return value;
      if (["queriesFile", "out", "results", "pilot", "function"].includes(key)) {
        return change(value);
      }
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

/** Gives `max-tokens` and `max_tokens` as `maxTokens`, and leaves the user's own names alone. */
function respell(raw: object): Record<string, unknown> {
  const respellKeys = (record: object): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(record)
        .filter(([key, value]) => value !== undefined && (value !== null || key === "range"))
        .map(([key, value]) => [key.replace(/[-_](.)/g, (_, next) => next.toUpperCase()), value]),
    );
  const settings = respellKeys(raw);
  for (const key of ["versions", "scorers", "prices"]) {
    if (!isRecord(settings[key])) continue;
    settings[key] = mapValues(
      settings[key],
      (entry) => isRecord(entry) ? respellKeys(entry) : entry,
    );
  }
  return settings;
}

export function mapValues(
  record: object,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, change(value, key)]),
  );
}
