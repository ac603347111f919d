/** JSON Lines, streamed. */
import { InputError } from "../errors.ts";
import type { Batch } from "./batch.ts";
import { isBlank } from "./cells.ts";
import type { Reading } from "./format.ts";
import { parseJsonText } from "./json_text.ts";
import { LIMITS, overLimit } from "./limits.ts";
import { textChunks } from "./text.ts";

export async function* batches(
  path: string,
  { table, maxBytes, layouts }: Reading,
): AsyncGenerator<Batch> {
  let isFirst = true;
  for await (const { records, place } of recordsOf(path, maxBytes)) {
    const first: unknown = isFirst ? records.find((record) => !isBlank(record)) : undefined;
    if (Array.isArray(first)) {
      throw new InputError(`${path} holds a list, not an object on each line. Name it .json.`);
    }
    if (first !== undefined && layouts?.some(({ fits }) => fits(first))) {
      // A layout needs every record at once.
      const pieces = await Array.fromAsync(recordsOf(path, LIMITS.wholeBytes));
      return yield table.whole(pieces.flatMap(({ records }) => records));
    }
    isFirst &&= first === undefined;
    yield table.batch(records, place);
  }
}

async function* recordsOf(
  path: string,
  maxBytes: number,
): AsyncGenerator<{ records: unknown[]; place(index: number): string }> {
  let linesRead = 0;
  const parse = (lines: string[]) => {
    const first = linesRead + 1;
    linesRead += lines.length;
    const place = (index: number) => `line ${first + index}`;
    // The first line of an indented list is no JSON by itself.
    if (first === 1 && lines[0]?.trimStart().startsWith("[")) return { records: [[]], place };
    const records = lines.map((line, i) => parseJsonText(line, () => `${path}, ${place(i)}`));
    return { records, place };
  };

  let unfinished = "";
  for await (const chunk of textChunks(path, maxBytes)) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    yield parse(lines);
    if (unfinished.length > LIMITS.unfinishedChars) {
      throw overLimit(`${path}, line ${linesRead + 1}`, LIMITS.rowChars, "characters");
    }
  }
  yield parse([unfinished]);
}
