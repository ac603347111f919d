/**
 * People's labels, a line of JSON each. They cannot be bought again, so they are kept apart from any
 * run. Lines are only added and their order means nothing, so two copies merge by joining them.
 */
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "npm:zod@4.6.7";
import { InputError, messageOf, RunError } from "../errors.ts";
import { LIMITS } from "../tables/limits.ts";
import { readText } from "../tables/text.ts";
import { parseJson } from "../text/json.ts";

export const LABELS_FILE = "labels.jsonl";

/** Old files must always open. Format 1 was `labels.sqlite`. */
const FORMAT = 2;

/** A merge with a conflict leaves these around lines that are all still good. */
const CONFLICT_MARKER = /^([<=>|])\1{6}/;

const LABEL = z.object({
  /** On the metric's scale. For a pair, it is the first answer's share. `null` is a skip. */
  score: z.number().nullable(),
  note: z.string().optional(),
});

/** What a label is about. It names no version and no query's id. */
const TARGET = z.object({
  /** The question's kind and the user's words. Built-in wording may change, so it is left out. */
  criterion: z.array(z.unknown()),
  /** The query's cells that the person saw. An attached file is stored as its hash. */
  query: z.record(z.string(), z.string()),
  answers: z.array(z.string()).min(1).max(2),
});

const STAMP = z.object({ id: z.string(), at: z.iso.datetime({ offset: true }) });

const STORED = STAMP.extend(LABEL.shape).extend(TARGET.shape).extend({
  /** The columns from which the random order of labelling was drawn. */
  order: z.array(z.string()),
  /** If it came from a sheet: which one, and what its row held. */
  sheet: z.string().optional(),
});

/** A label, or a line that takes the label with that id back. */
const LINE = z.union([STAMP.extend({ undoes: z.string() }), STORED]);

export type Label = z.infer<typeof LABEL>;
export type LabelTarget = z.infer<typeof TARGET>;
export type StoredLabel = z.infer<typeof STORED>;
export type LabelLine = z.infer<typeof LINE>;

/** The lines of these files, each once, the oldest first. */
export async function readLabelLines(paths: string[]): Promise<LabelLine[]> {
  const lines = (await Promise.all(paths.map(linesIn))).flat();
  return [...new Map(lines.map((line) => [line.id, line])).values()]
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || (a.id < b.id ? -1 : 1));
}

async function linesIn(path: string): Promise<LabelLine[]> {
  return (await readText(path, LIMITS.streamBytes)).split("\n").flatMap((text, index) => {
    if (!text.trim() || CONFLICT_MARKER.test(text)) return [];
    const value = parseJson(text) as { format?: number } | undefined;
    const where = `${path}, line ${index + 1}`;
    if (Number(value?.format) > FORMAT) {
      throw new InputError(`${where} was written by a newer promptab. Upgrade promptab.`);
    }
    const { data } = LINE.safeParse(value);
    if (data) return data;
    throw new InputError(`${where} is damaged, or is no promptab label. Restore or remove it.`);
  });
}

/** The labels that nobody has taken back. */
export function labelsIn(lines: LabelLine[]): StoredLabel[] {
  const undone = new Set(lines.map((line) => "undoes" in line && line.undoes));
  return lines.filter((line) => "score" in line).filter(({ id }) => !undone.has(id));
}

/** The id and the time of a new line. The time is after all `lines`, even if clocks disagree. */
export function stampAfter(lines: LabelLine[]): { id: string; at: string } {
  const latest = lines.length > 0 ? Date.parse(lines.at(-1)!.at) : 0;
  return { id: crypto.randomUUID(), at: new Date(Math.max(Date.now(), latest + 1)).toISOString() };
}

/** Returns once the lines are on disk. It is one append, so many processes may share the file. */
export function addLabelLines(path: string, lines: LabelLine[]): void {
  if (lines.length === 0) return;
  try {
    mkdirSync(dirname(path), { recursive: true });
    mergeByUnion(dirname(path), `*${LABELS_FILE}`);
    appendLines(path, lines.map((line) => JSON.stringify({ format: FORMAT, ...line })));
  } catch (error) {
    throw new RunError(`Cannot write ${path}: ${messageOf(error)}.`);
  }
}

/** Without this rule, git reports a conflict where two branches add lines at a file's end. */
export function mergeByUnion(folder: string, pattern: string): void {
  const [attributes, rule] = [join(folder, ".gitattributes"), `${pattern} merge=union`];
  if (!textIn(attributes).includes(rule)) appendLines(attributes, [rule]);
}

function textIn(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

function appendLines(path: string, lines: string[]): void {
  // An editor may have saved the file with no line end after its last line.
  const isEnded = ["", "\n"].includes(textIn(path).slice(-1));
  appendFileSync(path, `${isEnded ? "" : "\n"}${lines.join("\n")}\n`, { flush: true });
}
