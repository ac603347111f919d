/** JSON as programs write it, with errors that locate the fault. */
import { InputError, messageOf } from "../errors.ts";
import { parseKeepingDigits } from "../text/json.ts";
import { isBlank } from "./cells.ts";
import { LIMITS, overLimit } from "./limits.ts";

const STRING_OR_NAN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\bNaN\b/g;

export function parseJsonText(text: string, where: () => string): unknown {
  if (isBlank(text)) return undefined;
  try {
    // Python writes a missing number as NaN, which JSON lacks.
    const json = text.includes("NaN")
      ? text.replace(STRING_OR_NAN, (found) => found === "NaN" ? "null" : found)
      : text;
    return parseKeepingDigits(json);
  } catch (error) {
    if (error instanceof RangeError) throw overLimit(where(), LIMITS.nesting, "levels of nesting");
    throw new InputError(syntaxFault(messageOf(error), text, where()));
  }
}

/** V8 gives the line of some faults, and of the others only the text around them. */
function syntaxFault(message: string, text: string, where: string): string {
  const around = /\.\.\."(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message)?.[1];
  const before = text.slice(0, around ? text.indexOf(around) + 10 : 0);
  const line = /\(line (\d+)/.exec(message)?.[1] ?? (around && before.split("\n").length);
  const cause = message.replace(/ (in JSON )?at position .*| is not valid JSON$/, "");
  return `${where}${line && text.includes("\n") ? `, line ${line}` : ""}: not valid JSON: ` +
    `${cause.replace(/[\s\p{Cc}]+/gu, " ")}. JSON allows no comments and no trailing commas.`;
}
