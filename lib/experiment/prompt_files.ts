/** A prompt, a system prompt or a message's content is a file's path, or the text itself. */
import { resolve } from "node:path";
import { InputError } from "../errors.ts";
import { readText } from "../tables/text.ts";
import { isFile, shownPath } from "./folders.ts";
import { isGitPath, readGitFile } from "./git.ts";
import type { VersionSettings } from "./version_settings.ts";

const FILE_NAME = /^[^\n{}]*\.(txt|md|prompt|tmpl|tpl|j2|jinja2?)$/i;
const BARE_PATH = /^[\w.~-]*[\\/][\w./\\-]+$/;

/** Where a version keeps one of its texts. The path that it was read from is under `<key>File`. */
interface TextField {
  holder: Record<string, unknown>;
  key: "prompt" | "system" | "content";
}

/** A copy of the version, and the places in it that hold a text. */
function textFieldsOf(version: VersionSettings): [VersionSettings, TextField[]] {
  const copy = { ...version };
  if (copy.messages) copy.messages = copy.messages.map((message) => ({ ...message }));
  const fields: TextField[] = [
    { holder: copy, key: "prompt" },
    { holder: copy, key: "system" },
    ...(copy.messages ?? []).map((holder) => ({ holder, key: "content" as const })),
  ];
  return [copy, fields.filter(({ holder, key }) => holder[key])];
}

/** The version with each file's text in place of its path. `where` names it in errors. */
export async function readPromptFiles(
  version: VersionSettings,
  folder: string,
  where: string,
): Promise<VersionSettings> {
  const [read, fields] = textFieldsOf(version);
  for (const { holder, key } of fields) {
    const given = holder[key] as string;
    const path = resolve(folder, given);
    // A turn of an example chat may well read "N/A" or "yes/no".
    const isTurn = key === "content" && holder.role !== "system";
    if (isGitPath(given)) {
      holder[key] = tidied(readGitFile(given, folder, where), given, where);
    } else if (await isFile(path)) {
      holder[key] = await textIn(path, where);
      holder[`${key}File`] = path;
    } else if (FILE_NAME.test(given.trim()) || (!isTurn && BARE_PATH.test(given.trim()))) {
      throw new InputError(`${where}: there is no file ${shownPath(path)}.`);
    }
  }
  return read;
}

/** Reads a version's prompt files again, and lists the edited ones. Deleted files are skipped. */
export async function rereadPromptFiles(
  version: VersionSettings,
  where: string,
): Promise<{ current: VersionSettings; edited: string[] }> {
  const [current, fields] = textFieldsOf(version);
  const edited: string[] = [];
  for (const { holder, key } of fields) {
    const path = holder[`${key}File`] as string | undefined;
    if (!path || !await isFile(path)) continue;
    const text = await textIn(path, where);
    if (text !== holder[key]) edited.push(path);
    holder[key] = text;
  }
  return { current, edited };
}

async function textIn(path: string, where: string): Promise<string> {
  return tidied(await readText(shownPath(path)), shownPath(path), where);
}

function tidied(text: string, file: string, where: string): string {
  if (!text.trim()) throw new InputError(`${where}: ${file} is empty.`);
  // Editors end a file with a line break that its author never typed.
  return text.replace(/\n$/, "");
}
