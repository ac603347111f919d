/** Numbers and phrases as reports print them. What is unknown is never printed as 0. */

type Maybe = number | null | undefined;

export const UNKNOWN = "–";

/** Makes a formatter of known numbers accept unknown ones. */
function orUnknown(format: (value: number) => string): (value: Maybe) => string {
  return (value) => typeof value === "number" && Number.isFinite(value) ? format(value) : UNKNOWN;
}

// Written out because the first use of Intl.NumberFormat takes longer than a small report.
function grouped(value: number): string {
  return Math.round(value).toString().replace(/\B(?=(?:\d{3})+$)/g, ",");
}

/** A value of any metric: 0.725, 12.3, 1,204, 0.00042. */
export const formatScore = orUnknown((value) => {
  const size = Math.abs(value);
  // Sums of floats leave a rounding error where the true value is 0.
  if (size < 1e-12) return "0.000";
  if (size < 0.01) return value.toPrecision(2);
  if (size < 10) return value.toFixed(3);
  return size < 1000 ? value.toFixed(1) : grouped(value);
});

/** Adds a plus sign to a formatted number above zero. */
export function signed(value: Maybe, format = formatScore): string {
  return (value ?? 0) >= 1e-12 ? `+${format(value)}` : format(value);
}

/** $12.50, $0.043, $0.000017. */
export const formatUsd = orUnknown((value) => {
  const size = Math.abs(value);
  if (size < 1e-12) return "$0";
  const decimals = Math.max(2, 1 - Math.floor(Math.log10(size)));
  const digits = size >= 1000 ? grouped(size) : size.toFixed(decimals);
  return `${value < 0 ? "-" : ""}$${digits}`;
});

/** 0.32, 0.003, < 0.001. Three decimals near 0.05, so that 0.054 does not read as 0.05. */
export const formatP = orUnknown((p) => p < 0.001 ? "< 0.001" : p.toFixed(p < 0.1 ? 3 : 2));

/** "p = 0.003", or "p < 0.001". */
export function pPhrase(p: Maybe): string {
  const text = formatP(p);
  return text.startsWith("<") ? `p ${text}` : `p = ${text}`;
}

/** 12%, 0.4%, 99.6%: a share that is not 0 or 1 is never rounded to either. */
export const formatPercent = orUnknown((share) => {
  const percent = share * 100;
  const toEnd = Math.min(Math.abs(percent), Math.abs(100 - percent));
  return `${toEnd < 10 && toEnd > 1e-9 ? nearEnd(percent, toEnd) : grouped(percent)}%`;
});

function nearEnd(percent: number, toEnd: number): number {
  return Number(percent.toFixed(Math.max(1, -Math.floor(Math.log10(toEnd)))));
}

export const formatCount = orUnknown(grouped);

export function formatInterval(
  interval: readonly [number, number] | null | undefined,
  format = formatScore,
): string {
  return interval ? `${format(interval[0])} to ${format(interval[1])}` : UNKNOWN;
}

/** "1 query", "1,200 queries". */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${count === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
}

/** "a", "a and b", "a, b and c". */
export function listed(items: string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

/** Cuts text to at most `limit` UTF-16 units, never inside a character. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Text on one line. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

const QUOTED_CHARS = 60;

/** The start of a text in quotes, on one line, for the reason beside a score. */
export function quoted(text: string): string {
  return `"${
    truncate(oneLine(text.slice(0, 2 * QUOTED_CHARS)).trim(), QUOTED_CHARS).toWellFormed()
  }"`;
}

// Control characters but tab and newline, overrides of writing direction, and non-characters.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Writes control characters out as `\u001b`, so that no escape sequence survives. */
export function plainText(text: string): string {
  return text.toWellFormed().replaceAll("\r\n", "\n").replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
