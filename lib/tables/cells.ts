/** What a cell holds, whichever format it came from. */
import { createHash } from "node:crypto";

export function isBlank(cell: unknown): boolean {
  return typeof cell === "string" ? cell.trim() === "" : cell === null || cell === undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A cell as text: nothing for an absent value, JSON for a list or an object. */
export function textOf(cell: unknown): string {
  if (typeof cell === "string") return cell;
  if (cell instanceof Date) return cell.toISOString().replace("T00:00:00.000Z", "");
  if (cell === null || cell === undefined) return "";
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

/** A value for an error message: short, and with no control characters. */
export function quote(cell: unknown): string {
  const text = textOf(cell);
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text)
    .replace(/\p{Cc}/gu, "\uFFFD");
}

/** An id for a row that has none. */
export function contentId(content: unknown): string {
  return createHash("sha256").update(JSON.stringify(content)).digest("hex").slice(0, 12);
}

/** A context, with the passages of a list joined by blank lines. */
export function contextOf(cell: unknown): string | undefined {
  const passages = (typeof cell === "string" ? textList(cell) : undefined) ?? [cell].flat();
  return passages.filter((passage) => !isBlank(passage)).map(textOf).join("\n\n") || undefined;
}

/**
 * A ground truth, or several acceptable ones. Under `--match json` a list is the expected answer
 * itself, unless each of its items is the text of a JSON object.
 */
export function groundTruthOf(cell: unknown, match?: string): string | string[] | undefined {
  // SQuAD and its descendants hold the answers beside their positions.
  if (isRecord(cell) && "answer_start" in cell) cell = cell.text;
  const list = typeof cell === "string" ? textList(cell) : cell;
  const areSeveral = Array.isArray(list) &&
    (match === "json"
      ? list.length > 0 && list.every((item) => typeof item === "string" && item[0] === "{")
      : list.every((item) => item === null || typeof item !== "object"));
  const truths = (areSeveral ? list : [cell]).map((truth) => textOf(truth).trim()).filter(Boolean);
  return truths.length > 1 ? truths : truths[0];
}

/** The items of a list of strings as JSON, Python (`['a', 'b']`) or NumPy (`['a' 'b']`) writes it. */
function textList(cell: string): string[] | undefined {
  const text = cell.trim();
  if (text[0] !== "[" || text.at(-1) !== "]") return undefined;
  const item = /\s*(?:'([^'\\]*(?:\\.[^'\\]*)*)'|"([^"\\]*(?:\\.[^"\\]*)*)")\s*,?/y;
  const items: string[] = [];
  let end = item.lastIndex = 1;
  for (let found; (found = item.exec(text)); end = item.lastIndex) {
    items.push((found[1] ?? found[2]).replace(ESCAPE, unescaped));
  }
  return text.slice(end, -1).trim() === "" ? items : undefined;
}

const ESCAPE = /\\(x\p{AHex}{2}|u\p{AHex}{4}|U000\p{AHex}{5}|[nrtbf\\/'"])/gu;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

function unescaped(_: string, code: string): string {
  if (code.length === 1) return CONTROLS[code] ?? code;
  return String.fromCodePoint(parseInt(code.slice(1), 16));
}
