/** Files as bytes and as UTF-8 text. Text comes with no byte-order mark and with `\n` line ends. */
import { InputError, messageOf } from "../errors.ts";
import { LIMITS, MB, overLimit } from "./limits.ts";

/** Small enough that a chunk's rows die young, which keeps garbage collection cheap. */
const CHUNK_BYTES = 64 * 1024;

/** Reads a whole text file, such as a prompt. */
export async function readText(path: string, maxBytes = LIMITS.textBytes): Promise<string> {
  return (await Array.fromAsync(textChunks(path, maxBytes))).join("");
}

/** Reads a text file piece by piece. */
export async function* textChunks(path: string, maxBytes: number): AsyncGenerator<string> {
  using file = await openFile(path, maxBytes);
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const buffer = new Uint8Array(CHUNK_BYTES);
  let total = 0;
  let endedInReturn = false;
  for (let stream = true; stream;) {
    const size = file.readSync(buffer) ?? 0;
    stream = size > 0;
    // A pipe has no size to check beforehand.
    if ((total += size) > maxBytes) throw overLimit(path, maxBytes / MB, "MB");
    let text = decoded(() => decoder.decode(buffer.subarray(0, size), { stream }), path);
    if (endedInReturn && text[0] === "\n") text = text.slice(1);
    endedInReturn = text.endsWith("\r");
    yield withPlainLineEnds(text);
  }
}

/** Reads a file's bytes that came from elsewhere than the disk. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return withPlainLineEnds(decoded(() => decoder.decode(bytes), name));
}

function withPlainLineEnds(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** Opens a file for reading, or says why it cannot be read. */
export async function openFile(path: string, maxBytes: number): Promise<Deno.FsFile> {
  let info: Deno.FileInfo;
  try {
    info = await Deno.stat(path);
    if (!info.isDirectory && info.size <= maxBytes) return await Deno.open(path);
  } catch (error) {
    throw new InputError(
      error instanceof Deno.errors.NotFound
        ? `${path}: no such file. Check the path.`
        : `${path} cannot be read: ${messageOf(error)}`,
    );
  }
  if (info.isDirectory) throw new InputError(`${path} is a folder. Name a file in it.`);
  throw overLimit(path, maxBytes / MB, "MB");
}

function decoded(decode: () => string, path: string): string {
  try {
    const text = decode();
    if (!text.includes("\0")) return text;
  } catch {
    // Bytes that are no UTF-8 get the same advice as a NUL.
  }
  throw new InputError(
    `${path} is not UTF-8 text: it is binary, or in another encoding such as UTF-16 or ` +
      `Windows-1252. Save it as UTF-8 (in Excel: "CSV UTF-8").`,
  );
}
