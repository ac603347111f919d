/** Messages name settings as flags. The library's user knows them as options. */
import { aboutSetting } from "./settings.ts";

/** A command to type, which keeps its flags, or else what may be a setting's name. */
const COMMAND_OR_SETTING =
  /(?:promptab|task ab)(?: [a-z]+)? --.*|(?<![^\s(])(--)?([a-z][a-z\d]*(?:-[a-z\d]+)*)(?![\w/-])/g;

/** `--max-tokens` and `max-tokens` as `maxTokens`, in backticks. Other programs' flags stay. */
export function speltAsOptions(text: string): string {
  return text.replace(COMMAND_OR_SETTING, (whole, dashes?: string, name = "", at?: number) => {
    const key = name.replace(/-(.)/g, (_: string, next: string) => next.toUpperCase());
    const isFileName = /^\.\w/.test(text.slice(at! + whole.length, at! + whole.length + 2));
    // A message that starts with a flag is about that one, even if it is misspelt.
    const isSetting = dashes
      ? at === 0 || aboutSetting(key)
      : key !== name && !isFileName && aboutSetting(key);
    return isSetting ? `\`${key}\`` : whole;
  });
}
