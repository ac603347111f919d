/** Messages name settings as flags. This respells them as options, for users of the library. */
import { aboutSetting } from "./settings.ts";

/** Matches a whole shell command, whose flags are left as they are, or else a single flag. */
const COMMAND_OR_FLAG =
  /(?:promptab|task ab)(?: [a-z]+)? --.*|(?<![^\s(])--([a-z][\w-]*(?:\.[\w-]+)*)/g;

/** `--max-tokens` as `maxTokens`, in backticks. Other programs' flags stay. */
export function speltAsOptions(text: string): string {
  return text.replace(COMMAND_OR_FLAG, (whole, flag: string | undefined, at: number) => {
    // In `versions.NAME.max-tokens`, the name is the user's.
    const key = flag?.split(".").map((part, depth) =>
      depth === 1 ? part : part.replace(/-(.)/g, (_, next) => next.toUpperCase())
    ).join(".");
    // A message that starts with a flag is about that one, even if it is misspelt.
    return key && (at === 0 || aboutSetting(key)) ? `\`${key}\`` : whole;
  });
}
