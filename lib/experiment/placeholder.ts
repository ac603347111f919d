/** One placeholder: a column, perhaps a field inside it, and perhaps a Python format. */
import { InputError } from "../errors.ts";
import { fieldOf, isBlank, isRecord, quote, textOf } from "../tables/cells.ts";
import { findName } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";

export type TemplateValues = Record<string, unknown>;

/** The value of a column, under any spelling of its name. */
export function valueOf(name: string, values: TemplateValues): unknown {
  const column = Object.hasOwn(values, name) ? name : findName(name, Object.keys(values));
  return column === undefined ? undefined : values[column];
}

/** A list of plain values goes one to a line; anything nested is JSON. */
export function render(value: unknown): string {
  const isPlainList = Array.isArray(value) && value.every((item) => typeof item !== "object");
  return isPlainList ? value.map(textOf).join("\n") : textOf(value);
}

/** Splits `user.tags[0]` into `user`, `tags` and `0`. */
export function stepsOf(path: string): string[] {
  return path.match(/[^.[\]"']+/g)!;
}

/** The value that a path leads to. A column whose own name has dots comes first. */
export function valueAt(path: string, values: TemplateValues): unknown {
  const whole = valueOf(path, values);
  if (whole !== undefined) return whole;
  const [column, ...steps] = stepsOf(path);
  let value = valueOf(column, values);
  for (const step of steps) {
    if (isBlank(value)) return;
    const parts = structureOf(value);
    value = isRecord(parts) ? valueOf(step, parts) : fieldOf(parts, step);
    if (value === undefined) throw missingPart(path);
  }
  return value;
}

export function missingPart(path: string): InputError {
  return new InputError(
    `it has no ${path}. If some queries lack it, write {{ ${path} | default("") }}.`,
  );
}

/** Python's formats with a number of decimals, such as `.2f`, `,.0f` and `.1%`. */
export const DECIMALS = String.raw`,?\.\d{1,2}[f%]`;

/** A number as Python formats it. */
export function formatted(value: unknown, format: string): string {
  if (isBlank(value)) return "";
  const number = typeof value === "object" ? NaN : Number(value);
  if (!Number.isFinite(number)) {
    throw new InputError(
      `${quote(value)} is not a number, so it cannot take the format ${format}.`,
    );
  }
  const digits = Number(/\d+/.exec(format));
  const percent = format.endsWith("%") ? "%" : "";
  // Python rounds the exact binary value, and only a true tie to the even digit.
  const exact = (percent ? number * 100 : number).toFixed(100) as `${number}`;
  return new Intl.NumberFormat("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: "halfEven",
    useGrouping: format.startsWith(","),
  }).format(exact) + percent;
}
