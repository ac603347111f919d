/** Days of the calendar, and times of day. */
import type { Mention, Reader } from "./mentions.ts";
import { folded } from "./notation.ts";

/** What it may mean: "2024-1-31" or "15:30". "03/04/2024" has two readings, the American first. */
export type Moment = string[];

const LOCALES = "en de fr es pt it nl pl ru uk tr id ar hi".split(" ");
const NAME = "[\\p{L}\\p{M}]{3,12}";
const DAY = "(?<day>\\d{1,2})(?:st|nd|rd|th|er|\\.|º)?";
const YEAR = "(?<year>\\d{4})";
const FORMS = [
  "(?<year>\\d{4}) ?[-/.年년] ?(?<month>\\d{1,2}) ?[-/.月월] ?(?<day>\\d{1,2})(?!\\d)[日일]?",
  `(?<first>\\d{1,2})(?<mark>[-/.])(?<second>\\d{1,2})[-/.]${YEAR}`,
  `${DAY}[ -](?:of |de )?(?<month>${NAME})\\.?,?[ -](?:de )?${YEAR}`,
  `(?<!\\p{L})(?<month>${NAME})\\.? (?:the )?${DAY} ?,? ?${YEAR}`,
  "(?<hour>\\d{1,2})(?:[:h](?<minute>\\d\\d)(?::00)?(?![\\d:])|(?= ?[ap]\\.?m\\b))(?: ?(?<half>[ap])\\.?m\\b)?",
];
const MOMENT = new RegExp(`(?<![\\d:T])(?:${FORMS.join("|")})`, "giu");

let months: Map<string, number> | undefined;

function monthOf(name: string): number | undefined {
  months ??= new Map([["sept", 9], ...LOCALES.toReversed().flatMap(monthNames)]);
  return Number(name) || months.get(folded(name));
}

/** With a day too, as some languages then decline the month. */
function monthNames(locale: string): [string, number][] {
  return (["long", "short"] as const).flatMap((month) => {
    const format = new Intl.DateTimeFormat(locale, { month, day: "numeric", calendar: "gregory" });
    return Array.from({ length: 12 }, (_, i): [string, number] => {
      const parts = format.formatToParts(new Date(2001, i, 15));
      return [folded(parts.find(({ type }) => type === "month")!.value.replace(".", "")), i + 1];
    });
  });
}

function readingsOf(parts: Record<string, string>): Moment {
  const { year, month, day, first, second, mark, hour, minute = "00", half } = parts;
  if (hour) {
    const hours = half ? [+hour % 12 + (/p/i.test(half) ? 12 : 0)] : [+hour, +hour + 12];
    return hours.filter((hour) => hour < 24).map((hour) => `${hour}:${minute}`);
  }
  const orders = month
    ? [[monthOf(month) ?? NaN, +day]]
    : [...mark === "." ? [] : [[+first, +second]], [+second, +first]];
  return orders.filter(([month, day]) => month <= 12 && day <= 31)
    .map(([month, day]) => `${year}-${month}-${day}`);
}

function momentsIn(text: string): Mention<Moment>[] {
  if (!/\d/.test(text)) return [];
  return [...text.matchAll(MOMENT)].map(({ 0: { length }, index, groups }) => (
    { value: readingsOf(groups!), start: index, end: index + length }
  )).filter(({ value }) => value.length > 0);
}

export const dateReader: Reader<Moment> = {
  find: momentsIn,
  // Two that are ambiguous alike are read alike: 03/04 is not 04/03.
  same: (a, b) => a.length === b.length ? a[0] === b[0] : a.some((reading) => b.includes(reading)),
  computed: true,
};

/** The date or the time that a whole text is. */
export function asMoment(text: string): Moment | undefined {
  const [found] = text.length < 40 ? momentsIn(text) : [];
  return found?.start === 0 && /^(?: года| г)?\.?$/.test(text.slice(found.end))
    ? found.value
    : undefined;
}
