/** Numbers as programs, people and spreadsheets write them. */

const WORDS = new Map<string, number | null>([
  ...["true", "yes", "y", "pass", "passed", "истина", "да", "是"].map((word) => [word, 1] as const),
  ...["false", "no", "n", "fail", "failed", "ложь", "нет", "否"].map((word) => [word, 0] as const),
  ...["", "nan", ".nan", "na", "n/a", "#n/a", "<na>", "null", "none", "\\n", "-", "–", "—"]
    .map((word) => [word, null] as const),
]);

/** A number as programs write it, which nearly every cell is. */
const PLAIN = /^-?\d{1,40}(?:\.\d{1,40})?(?:[eE][-+]?\d{1,2})?$/;
const UNIT = /%|\p{Sc}|usd/gu;
/** Either 1234 or a little over 1, depending on the country. */
const TWO_READINGS = /^[-+]?[1-9]\d{0,2}([.,])\d{3}$/;
const WITH_POINT = /^[-+]?(?:\d+|[1-9]\d{0,2}(?:[, '’]\d{3})+|(?=\.\d))(?:\.\d*)?(?:e[-+]?\d+)?$/;
const WITH_COMMA = /^[-+]?(?:\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+|(?=,\d))(?:,\d*)?(?:e[-+]?\d+)?$/;
const MAX_CHARS = 100;

/** A count has no fraction, so `1,234` is 1234. A cost must be in dollars. */
export type NumberKind = "count" | "dollars" | "any";

/** A cell that is not one definite number. The message completes "the value …". */
export class NumberError extends Error {}

/** Reads one column, whose other cells settle what `1,234` means. */
export class NumberReader {
  #kind: NumberKind;
  #decimalMarks = new Set<string>();
  #unit?: string;
  #hasComma = false;

  /** `sample` is the column's first cells, and `neighbours` those of the file's other numbers. */
  constructor(kind: NumberKind, sample: unknown[], neighbours: unknown[]) {
    this.#kind = kind;
    for (const cell of sample) {
      if (typeof cell !== "string") continue;
      const { digits, unit } = split(cell);
      if (unit === "%") this.#unit = unit;
      this.#noteMark(digits);
    }
    if (this.#decimalMarks.size > 0) return;
    for (const cell of neighbours) {
      if (typeof cell !== "string" || !cell.includes(",")) continue;
      this.#noteMark(split(cell).digits);
    }
  }

  read(cell: unknown): number | null {
    if (typeof cell === "string") {
      if (cell === "") return null;
      const mayBeThousands = (this.#hasComma || this.#kind === "count") && cell.at(-4) === ".";
      const isPlain = !mayBeThousands && this.#unit !== "%" && PLAIN.test(cell);
      return isPlain ? Number(cell) : this.#readText(cell);
    }
    if (cell === null || cell === undefined || Number.isNaN(cell)) return null;
    if (typeof cell === "boolean" || typeof cell === "bigint") return Number(cell);
    if (Number.isFinite(cell)) return cell as number;
    throw new NumberError("is not a number");
  }

  #readText(cell: string): number | null {
    const word = WORDS.get(cell.trim().toLowerCase());
    if (word !== undefined) return word;
    const { digits, unit } = split(cell);
    const mark = this.#noteMark(digits) ?? this.#settleMark(digits);
    const value = Number(
      digits.replace(mark === "." ? /[, '’]/g : /[. '’]/g, "").replace(",", "."),
    );
    if (!Number.isFinite(value)) throw new NumberError("is not a finite number");

    if (unit && this.#kind !== "any" && !(this.#kind === "dollars" && unit === "$")) {
      throw new NumberError(this.#kind === "dollars" ? "is not in US dollars" : "is not a count");
    }
    const before = this.#unit;
    if (unit ? unit !== (this.#unit ??= unit) : before === "%" && Math.abs(value) > 1) {
      throw new NumberError(`is not in ${before}, unlike others in its column`);
    }
    return unit === "%" ? Number((value / 100).toPrecision(15)) : value;
  }

  /** The decimal mark, if only one of the two can be. */
  #noteMark(digits: string): string | undefined {
    const point = WITH_POINT.test(digits);
    if (point === WITH_COMMA.test(digits)) return undefined;
    this.#decimalMarks.add(point ? "." : ",");
    this.#hasComma ||= !point;
    return point ? "." : ",";
  }

  #settleMark(digits: string): string {
    if (!WITH_POINT.test(digits)) throw new NumberError("is not a number");
    const mark = TWO_READINGS.exec(digits)?.[1];
    if (!mark) return ".";
    const marks = this.#decimalMarks;
    if (this.#kind === "count") {
      if (mark === "," && !this.#hasComma) return ".";
      if (mark === "." && marks.size === 1) return this.#hasComma ? "," : ".";
    } else {
      if (mark === "." && !this.#hasComma) return ".";
      if (mark === "," && marks.size === 1) return this.#hasComma ? "," : ".";
    }
    throw new NumberError(
      `could be ${digits.replace(mark, "")} or ${digits.replace(mark, ".")}. ` +
        `Save the column with decimal points and no thousands separators`,
    );
  }
}

/** Separates a percent or currency sign from the number. */
function split(cell: string): { digits: string; unit?: string } {
  if (cell.length > MAX_CHARS) return { digits: "" };
  const text = cell.toLowerCase().replace(/\s/g, " ").replace("−", "-").trim();
  const units = text.match(UNIT);
  if (units?.length !== 1) return { digits: text };
  const [before, after] = text.split(units[0]).map((part) => part.trim());
  const isAtAnEnd = after === "" || /^[-+]?$/.test(before);
  return { digits: isAtAnEnd ? before + after : text, unit: units[0].replace("usd", "$") };
}
