/** What a cell holds, whichever format it came from. */

export function isBlank(cell: unknown): boolean {
  return typeof cell === "string" ? cell.trim() === "" : cell === null || cell === undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A record's field, or a list's item, where `-1` is the last. */
export function fieldOf(value: unknown, name: string): unknown {
  if (Array.isArray(value)) return /^-?\d+$/.test(name) ? value.at(Number(name)) : undefined;
  return isRecord(value) && Object.hasOwn(value, name) ? value[name] : undefined;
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
