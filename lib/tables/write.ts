import { basename, dirname, join } from "node:path";
import { RunError } from "../errors.ts";

const BUFFER_CHARS = 64 * 1024;

/** Writes a file so that it is either whole or as it was before, whatever stops the process. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array | Iterable<string>,
): Promise<void> {
  const folder = dirname(path);
  const prefix = `.${basename(path)}.`;
  const temporary = join(folder, `${prefix}${crypto.randomUUID()}.tmp`);
  try {
    await Deno.mkdir(folder, { recursive: true });
    await removeAbandoned(folder, prefix);
    using file = await Deno.open(temporary, { write: true, createNew: true });
    // The lock dies with the process, which is how others tell an abandoned file from a live one.
    // Some network drives have no locks.
    await file.lock(true).catch(() => {});
    for (const bytes of encode(content)) {
      for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
    }
    await file.syncData();
    await Deno.rename(temporary, path);
  } catch (error) {
    await Deno.remove(temporary).catch(() => {});
    throw explain(error, path);
  }
}

function* encode(content: string | Uint8Array | Iterable<string>): Generator<Uint8Array> {
  if (content instanceof Uint8Array) return yield content;
  const encoder = new TextEncoder();
  let buffered = "";
  for (const piece of typeof content === "string" ? [content] : content) {
    buffered += piece;
    if (buffered.length < BUFFER_CHARS) continue;
    yield encoder.encode(buffered);
    buffered = "";
  }
  yield encoder.encode(buffered);
}

/** Removes the temporary files of writers that were killed. */
async function removeAbandoned(folder: string, prefix: string): Promise<void> {
  for await (const { name } of Deno.readDir(folder)) {
    if (!name.startsWith(prefix) || !/^[\da-f-]{36}\.tmp$/.test(name.slice(prefix.length))) {
      continue;
    }
    const path = join(folder, name);
    try {
      using file = await Deno.open(path);
      // A live writer's file is unlocked only while it is new and empty.
      const { size, mtime } = await file.stat();
      const isNew = size === 0 && Date.now() - Number(mtime) < 60_000;
      if (!isNew && await file.tryLock(true)) await Deno.remove(path);
    } catch {
      // Its writer has just finished, or it is another user's to remove.
    }
  }
}

/** Rewords an error of the system. One that the content's iterator threw is kept as it is. */
function explain(error: unknown, path: string): unknown {
  if (!(error instanceof Error) || !error.message.includes("(os error")) return error;
  const cause = (error as { code?: string }).code === "ENOSPC"
    ? "the disk is full. Free some space and run again."
    : error.message;
  return new RunError(`Cannot write ${path}: ${cause}`, { cause: error });
}
