/** A `.json` file, which is often JSON Lines in fact. */
import type { Batch } from "./batch.ts";
import type { Reading } from "./format.ts";
import { batches as lineBatches } from "./json_lines.ts";
import { parseJsonText } from "./json_text.ts";
import { LIMITS } from "./limits.ts";
import { readText } from "./text.ts";

export async function* batches(path: string, reading: Reading): AsyncGenerator<Batch> {
  const text = await readText(path, Math.min(reading.maxBytes, LIMITS.wholeBytes));
  const isLines = /^\s*\{.*\}[ \t]*\n\s*\{/.test(text);
  if (isLines) yield* lineBatches(path, reading);
  else yield reading.table.whole(parseJsonText(text, () => path));
}
