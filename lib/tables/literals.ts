/** Lists and objects that were saved as the text of a cell. */
import { parseJson } from "../text/json.ts";
import { LIMITS } from "./limits.ts";

const TEXT = String.raw`'([^'\\]*(?:\\.[^'\\]*)*)'|"([^"\\]*(?:\\.[^"\\]*)*)"`;
/** Commas are skipped with what NumPy puts around a list, since NumPy may leave them out. */
const TOKEN = new RegExp(
  String.raw`${TEXT}|[\s,)]+|array\(|dtype=[\w<>'|]+|([[\]{}:])|([-+\w.]+)`,
  "y",
);
const WORDS = new Map([["True", "true"], ["False", "false"], ["None", "null"], ["nan", "null"]]);

/** Parses a list or object written as JSON, Python or NumPy text. Other cells are unchanged. */
export function structureOf(cell: unknown): unknown {
  if (typeof cell !== "string") return cell;
  const text = cell.trim();
  if (!["[]", "{}"].includes(text[0] + text.at(-1))) return cell;
  const mayBeJson = /^[[{\s]+"/.test(text) && text.match(/[[{]/g)!.length <= LIMITS.nesting;
  return (mayBeJson ? parseJson(text) : undefined) ?? parseJson(asJsonText(text)) ?? cell;
}

/** The value that a spreadsheet's text spells. A leading zero marks a code, such as 02134. */
export function typedCell(cell: unknown): unknown {
  if (typeof cell !== "string") return cell;
  if (/^(true|false)$/i.test(cell)) return cell.toLowerCase() === "true";
  return /^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(cell) ? Number(cell) : structureOf(cell);
}

/** A Python or NumPy literal as JSON, or an empty text if it is no literal. */
function asJsonText(text: string): string {
  let json = "";
  let depth = 0;
  let followsValue = false;
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length;) {
    const found = TOKEN.exec(text);
    if (!found) return "";
    const [, single, double, mark, word] = found;
    const quoted = (single ?? double)?.replace(ESCAPE, unescaped);
    const token = mark ?? WORDS.get(word) ?? word ?? JSON.stringify(quoted);
    if (token === undefined) continue;
    const [opens, closes] = [mark === "[" || mark === "{", mark === "]" || mark === "}"];
    if ((depth += +opens - +closes) > LIMITS.nesting) return "";
    json += followsValue && !closes && mark !== ":" ? `,${token}` : token;
    followsValue = !mark || closes;
  }
  return json;
}

const ESCAPE = /\\(x\p{AHex}{2}|u\p{AHex}{4}|U000\p{AHex}{5}|[nrtbf\\/'"])/gu;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

function unescaped(_: string, code: string): string {
  if (code.length === 1) return CONTROLS[code] ?? code;
  return String.fromCodePoint(parseInt(code.slice(1), 16));
}
