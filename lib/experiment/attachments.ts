/** The pictures and PDFs that the columns of `attach:` name. No other cell is read as a path. */
import { hash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { InputError } from "../errors.ts";
import type { Attachment, FileReference, Query } from "../records.ts";
import { isBlank, quote, textOf } from "../tables/cells.ts";
import { findName, suggestColumn } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";

/** The limit for all the files of one query. Providers refuse a request that is much larger. */
const MOST_MEGABYTES = 20;

/** The supported media types, by their magic bytes, since a file's extension may be wrong. */
const MEDIA_TYPES: Record<string, RegExp> = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /^%PDF-/,
};

/** Adds each attached file's type and current hash to its query. `folder` holds the query file. */
export function withAttachments(
  { queries, columns }: { queries: Query[]; columns: string[] },
  attach: string[],
  { folder, source }: { folder: string; source: string },
): Query[] {
  const attached = attach.map((name) => {
    const column = findName(name, columns);
    if (column) return column;
    throw new InputError(
      `attach: ${source} has no column "${name}". ${suggestColumn(name, columns)}`,
    );
  });
  const known = new Map<string, Pick<FileReference, "mediaType" | "hash">>();

  return queries.map(({ __attachments: _, ...query }) => {
    let bytes = 0;
    const files = attached.flatMap((column) =>
      namesIn(query[column]).map((name) => {
        const fault = (cause: string): InputError =>
          new InputError(`${source}, query ${query.id}: ${column} ${quote(name)} ${cause}.`);
        const path = pathBelow(folder, name, fault);
        bytes += statSync(path).size;
        if (bytes > MOST_MEGABYTES * 1e6) {
          throw fault(`takes the query's files past ${MOST_MEGABYTES} MB. Make them smaller`);
        }
        return { column, name, ...known.getOrInsertComputed(path, () => identify(path, fault)) };
      })
    );
    return files.length > 0 ? { ...query, __attachments: files } : query;
  });
}

/** A cell holds one path, or a list of them. */
function namesIn(cell: unknown): string[] {
  return [structureOf(cell)].flat().filter((name) => !isBlank(name))
    .map((name) => textOf(name).trim().replaceAll("\\", "/"));
}

/** A query file from someone else must not be able to send a file from elsewhere on the machine. */
function pathBelow(folder: string, name: string, fault: (cause: string) => Error): string {
  if (/^\w{2,}:/.test(name)) throw fault("is an address. Save the file beside the queries");
  const path = resolve(folder, name);
  if (!existsSync(path) || !statSync(path).isFile()) {
    throw fault("is no file. Its path starts in the query file's folder");
  }
  if (realpathSync(path).startsWith(join(realpathSync(folder), sep))) return path;
  throw fault("lies outside the query file's folder. Copy it there");
}

function identify(
  path: string,
  fault: (cause: string) => Error,
): Pick<FileReference, "mediaType" | "hash"> {
  const bytes = readFileSync(path);
  const start = bytes.toString("latin1", 0, 12);
  const mediaType = Object.keys(MEDIA_TYPES).find((type) => MEDIA_TYPES[type].test(start));
  if (!mediaType) throw fault("is not a PNG, JPEG, GIF, WebP or PDF. Convert it to one");
  return { mediaType, hash: hash("sha256", bytes).slice(0, 32) };
}

function copyOf({ hash, mediaType }: FileReference, copies: string): string {
  return join(copies, `${hash}.${basename(mediaType)}`);
}

/** The path of the stored copy, which the model saw, or of the original if there is no copy. */
export function fileOf(file: FileReference, folders: { source: string; copies: string }): string {
  const copy = copyOf(file, folders.copies);
  return existsSync(copy) ? copy : resolve(folders.source, file.name);
}

/** Keeps one copy of each file, however many queries and tries use it. */
export function keepCopies(attachments: Attachment[], copies: string): void {
  for (const attachment of attachments) {
    const copy = copyOf(attachment, copies);
    if (existsSync(copy)) continue;
    Deno.mkdirSync(copies, { recursive: true });
    // Copy and then rename, so that an interrupted copy never gets the final name.
    const partial = `${copy}.${Deno.pid}.tmp`;
    Deno.copyFileSync(attachment.file, partial);
    Deno.renameSync(partial, copy);
  }
}

export function dataUrl({ mediaType, file }: Attachment): string {
  return `data:${mediaType};base64,${readFileSync(file, "base64")}`;
}

/** An attachment as a content part of a chat message. */
export function contentPart(attachment: Attachment): object {
  const url = dataUrl(attachment);
  // The file's own name could give the answer away, and renaming it should cost no call.
  return attachment.mediaType === "application/pdf"
    ? { type: "file", file: { filename: `${attachment.column}.pdf`, file_data: url } }
    : { type: "image_url", image_url: { url } };
}
