/** Reads a text that is one value and nothing else, and compares two values of one kind. */

/** `undefined` where two values may or may not mean the same. */
export type Sameness = boolean | undefined;

const YES = new Set("yes true ja oui sí sì sim да 是 是的 はい 네 نعم".split(" "));
const NO = new Set("no false nein non não нет 否 不是 いいえ 아니요 لا".split(" "));
const DECORATION = /^[\s*`]{1,8}|[\s*`.!。]{1,8}$/g;
const QUOTES = /^["'“「]|\.?["'”」]$/g;

/** A value without the Markdown and full stop around it. Quotes stay, since `'7'` is not `7`. */
export function undecorated(text: string): string {
  return text.replace(DECORATION, "");
}

/** Normalises a label, so that `Not_Spam.` equals "not spam". */
export function labelKey(label: string): string {
  return undecorated(label.normalize("NFKC")).replace(QUOTES, "").toLowerCase()
    .replace(/_|(?<=\p{L})-(?=\p{L})/gu, " ");
}

/** `true` for a yes or a true, `false` for a no or a false. */
export function booleanOf(text: string): boolean | undefined {
  const word = undecorated(text).toLowerCase();
  return YES.has(word) ? true : NO.has(word) ? false : undefined;
}

export interface Quantity {
  value: number;
  /** The number in canonical form. It tells apart long ids that round to the same float. */
  digits: string;
  /** The value of the last decimal place that was written: 0.01 for 3.14, and 0 for a fraction. */
  precision: number;
  currency: string;
  /** Whatever follows the number: "%", "kg" or "million". */
  unit: string;
}

const QUANTITY =
  /^(?<sign>[-−+]?)(?<currency>[$€£¥₹]?)(?<whole>0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.(?<decimals>\d+)|\/(?<over>[1-9]\d*))? ?(?<unit>%|\p{L}{1,20})?$/u;
const LATEX_MATH = /^\$(.+)\$$|^\\\((.+)\\\)$/;
const LATEX_FRACTION = /(?<!\d)\\[dt]?frac\{(\d+)\}\{(\d+)\}/;
/** Two numbers within this share of each other may be one result, rounded on the way. */
const ROUNDING = 0.05;

/** Such as "$1,200", "3/7" or "5 kg". A decimal comma is not read, as it may be a list. */
export function quantityOf(text: string): Quantity | undefined {
  const plain = undecorated(text).replace(LATEX_MATH, "$1$2").replace(/\\(?=[$%])/g, "")
    .replace(LATEX_FRACTION, "$1/$2");
  const parts = plain.match(QUANTITY)?.groups;
  if (!parts) return undefined;
  const { sign, currency, whole, decimals = "", over, unit = "" } = parts;
  const number = `${sign && sign !== "+" ? "-" : ""}${whole.replaceAll(",", "")}`;
  const value = Number(`${number}.${decimals}`) / Number(over ?? 1);
  const significant = decimals.replace(/0+$/, "");
  return {
    value,
    digits: over ? String(value) : significant ? `${number}.${significant}` : number,
    precision: over ? 0 : 10 ** -decimals.length,
    currency,
    unit,
  };
}

export function sameQuantity(a: Quantity, b: Quantity): Sameness {
  if (a.unit !== b.unit || (a.currency && b.currency && a.currency !== b.currency)) {
    return undefined;
  }
  if (a.digits === b.digits) return true;
  // A sign may be a convention, as for a cost, and a power of ten a scale, as for "in millions".
  const [x, y] = [Math.abs(a.value), Math.abs(b.value)];
  const scale = x && y ? 10 ** Math.round(Math.log10(x / y)) : 1;
  const isRounded = a.precision !== b.precision &&
    Math.abs(x - y) < Math.max(a.precision, b.precision);
  return isRounded || Math.abs(x - y * scale) <= ROUNDING * x ? undefined : false;
}

const MONTHS =
  "january february march april may june july august september october november december"
    .split(" ");
const DATE_FORMS = [
  /^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th)? (?<month>[a-z]{3,9})\.?,? (?<year>\d{4})$/,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/,
];

/** A whole date, as "2024-1-31". 03/04/2024 is not read, as it is two different days. */
export function dateOf(text: string): string | undefined {
  const plain = undecorated(text).toLowerCase();
  for (const form of DATE_FORMS) {
    const { year, month, day } = plain.match(form)?.groups ?? {};
    const number = month &&
      (Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1);
    if (number) return `${year}-${number}-${Number(day)}`;
  }
}
