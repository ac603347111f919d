/** JSON and JSON Lines. */
import { InputError, messageOf } from "../errors.ts";
import { isBlank } from "./cells.ts";
import { LIMITS, overLimit } from "./limits.ts";
import { recordsIn, type RecordTable } from "./record_table.ts";
import type { Batch } from "./read.ts";
import { readText, textChunks } from "./text.ts";

/** Reads a `.json` file, which is often JSON Lines in fact. */
export async function* readJson(
  path: string,
  table: RecordTable,
  maxBytes: number,
): AsyncGenerator<Batch> {
  const text = await readText(path, maxBytes);
  const isLines = /^\s*\{.*\}[ \t]*\n\s*\{/.test(text);
  if (isLines) yield* jsonLineBatches(path, table, maxBytes);
  else yield table.batch(recordsIn(parseJson(text, () => path), path));
}

export async function* jsonLineBatches(
  path: string,
  table: RecordTable,
  maxBytes: number,
): AsyncGenerator<Batch> {
  let linesRead = 0;
  const batchOf = (lines: string[]) => {
    if (linesRead === 0 && lines[0]?.trimStart().startsWith("[")) {
      throw new InputError(`${path} holds a list, not an object on each line. Name it .json.`);
    }
    const first = linesRead + 1;
    linesRead += lines.length;
    const place = (index: number) => `line ${first + index}`;
    const records = lines.map((line, index) => parseJson(line, () => `${path}, ${place(index)}`));
    return table.batch(records, place);
  };

  let unfinished = "";
  for await (const chunk of textChunks(path, maxBytes)) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    yield batchOf(lines);
    if (unfinished.length > LIMITS.rowChars) {
      throw overLimit(`${path}, line ${linesRead + 1}`, LIMITS.rowChars, "characters");
    }
  }
  yield batchOf([unfinished]);
}

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NAN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\bNaN\b/g;

function parseJson(text: string, where: () => string): unknown {
  if (isBlank(text)) return undefined;
  try {
    // Python writes a missing number as NaN, which JSON lacks.
    const json = text.includes("NaN")
      ? text.replace(STRING_OR_NAN, (found) => found === "NaN" ? "null" : found)
      : text;
    return LONG_INTEGER.test(json) ? JSON.parse(json, keepDigits) : JSON.parse(json);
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

/** Past 2^53 a number would round, and two ids could become one. */
function keepDigits(_: string, value: unknown, context?: { source?: string }): unknown {
  const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return rounded ? context?.source : value;
}
