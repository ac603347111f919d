/** Numbers as they are written, with their signs, fractions, multipliers and units. */
import { canonicalNumber } from "../numbers.ts";
import type { Mention, Reader } from "./mentions.ts";
import { ENGLISH_WORDS } from "./cues.ts";

export interface Quantity {
  /** Two where the separator is ambiguous, as in "65.000". NaN for a part of a formula. */
  readings: number[];
  /** As written. They tell a rounded number, and long ids that no float tells apart. */
  digits: string;
  unit?: string;
}

/** Each group of names, with the value that follows it. */
function table(text: string): Map<string, number> {
  return new Map(
    text.split(",").flatMap((group) => {
      const names = group.trim().split(/\s+/);
      const value = Number(names.pop());
      return names.map((name) => [name, value] as const);
    }),
  );
}

const MULTIPLIERS = table(`十 10, dozen 12, hundred 百 백 100,
  thousand k tausend mille mil тыс тысяч тысячи тысяча 千 천 ألف آلاف हज़ार हजार 1e3, 万 萬 만 1e4,
  lakh lakhs लाख 1e5, million millions millionen mio millón millones milhão milhões milioni млн
  миллион миллиона миллионов مليون 1e6, crore करोड़ 1e7, 亿 億 억 1e8, billion bn milliarde milliarden mrd
  milliard milliards млрд миллиард миллиарда миллиардов مليار 1e9, trillion 1e12`);
const NAMES = table(`null zéro cero 零 0, eins uno 1, zwei deux dos dois 2, drei trois tres três 3,
  vier quatre cuatro quatro 4, fünf cinq cinco 5, sechs seis 6, sieben siete sete 7,
  acht huit ocho oito 8, neun neuf nueve nove 9, zehn dix diez 10, zwölf douze doce 12`);
/** Units in which one quantity can be stated two ways, in the first of their kind. */
const UNITS = [
  "g gram gramm г грамм 克 1, kg kilogram kilo кг килограмм 公斤 千克 1e3, mg milligram 1e-3, tonne ton 1e6, " +
  "lb pound 453.59237, oz ounce 28.349523125",
  "m meter metre м метр 米 1, km kilometer kilometre км 公里 1e3, cm centimeter centimetre см 厘米 0.01, " +
  "mm millimeter millimetre мм 1e-3, mile 1609.344, ft foot feet 0.3048, inch inche 0.0254, yard 0.9144",
  "s sec second 秒 1, ms millisecond 1e-3, min minute минут 分钟 60, h hr hour stunde час часа часов 小时 3600, " +
  "day tag tage день дня дней 天 86400, week 604800, month 2629800, year 31557600",
  "l liter litre л 1, ml milliliter millilitre мл 1e-3, gallon 3.785411784",
  "byte 1, kb 1e3, mb 1e6, gb 1e9, tb 1e12",
  "°c 1",
  "°f 1",
].map(table);
const unitsOf = (unit = "") => UNITS.find((units) => units.has(unit));
const singular = (unit?: string) => unit?.toLowerCase().replace(/(?<=..)s$/, "");
const HUNDREDTHS = /^(?:%|percent|per|prozent|pour|por|процент.*|cent)$/;

const DIGITS =
  "(?:\\d{1,3}(?:[ ']\\d{3}(?!\\d)){1,6}|\\d+|(?=\\.\\d)(?<![.\\p{L}]))(?:[.,:]\\d+){0,8}";
const ATOM = new RegExp(
  `(?<![A-Za-z\\d_^√])(?=[\\d.])(?<digits>${DIGITS})` +
    "(?: (?<top>\\d{1,3})/(?<bottom>\\d{1,3})|/(?<over>-?\\d+))?" +
    "(?:(?:[eE]| ?[×x*] ?10\\^\\(?)(?<power>[+\\-]?\\d{1,3})\\)?)?" +
    "|[零一二两三四五六七八九十百千万萬亿億백천만억]|[[\\p{L}\\p{M}]--[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Hang}]]+",
  "gv",
);
const MINUS =
  /(?:(?<![\w)%])[-–][€£¥]?|(?<!\d )\b(?:minus|negative|moins|menos) |минус |负|マイナス)$/i;
const ASKS_UNIT =
  /(?:how many(?: more| total)?|what|wie viele|сколько|多少) ?(percent|\p{sc=Han}{1,2}|\p{L}{3,12})/giu;
const UNIT = /^[ -]?(%|°[CF]|\p{sc=Han}{1,2}|\p{L}{1,20})/u;
const IN_FORMULA = /^(?: ?[√π]|\^|\/[(a-z√π](?![a-z])|[xyn]\b|!\B(?=[ =+]*=))/;

/** Reads numbers. Those that the question gives are seldom its answer. */
export function quantityReader(question = ""): Reader<Quantity> {
  let given: Set<string> | undefined;
  const unit = askedUnit(question);
  const [units, isShare] = [unitsOf(unit), unit === "percent"];
  const isAsked = (other = "") =>
    isShare ? HUNDREDTHS.test(other) : units && units.get(other) === units.get(unit!);
  function find(text: string): Mention<Quantity>[] {
    const found = quantitiesIn(text, question);
    if (found.length > 0) given ??= new Set(question.match(/\d+(?:[.,]\d+)?/g));
    for (const mention of found) {
      mention.weak ||= given!.has(mention.value.digits);
      mention.asked = isAsked(mention.value.unit);
    }
    return found;
  }
  return { find, same: sameQuantity, computed: true };
}

/** The measure in "How many minutes…?" or "What percent…?". */
function askedUnit(question: string): string | undefined {
  const [asking = "", word] = [...question.slice(-200).matchAll(ASKS_UNIT)].at(-1) ?? [];
  const unit = singular(word);
  return unit === "percent" || (unitsOf(unit) && !/^what/i.test(asking)) ? unit : undefined;
}

/** "1 hour and 30 minutes" is one quantity, in its first unit. */
function withPartsJoined(all: Mention<Quantity>[], text: string): Mention<Quantity>[] {
  const joined: Mention<Quantity>[] = [];
  for (const part of all) {
    const [whole, units] = [joined.at(-1), unitsOf(part.value.unit)];
    const share = whole && units ? units.get(part.value.unit!)! / units.get(whole.value.unit!)! : 1;
    if (whole && share < 1 && /^ ?\p{L}+(?: and)? ?$/u.test(text.slice(whole.end, part.start))) {
      whole.value.readings = whole.value.readings.map((x) => x + part.value.readings[0] * share);
      whole.end = part.end;
    } else joined.push(part);
  }
  return joined;
}

/** A number being read: "two million five hundred" has a `total` and a `part`. */
type Run = Mention<Quantity> & { total: number; multiplier?: number };

function quantitiesIn(text: string, question: string): Mention<Quantity>[] {
  const runs: Run[] = [];
  let isEnglish: boolean | undefined;
  const english = () =>
    isEnglish ??= ENGLISH_WORDS.test(text + " " + question) ||
      !/\p{L}{3}|[^\0-\x7f]/u.test(text + question);
  for (const { 0: atom, index: start, groups } of text.matchAll(ATOM)) {
    const end = start + atom.length;
    const last = runs.at(-1);
    const follows = last && start - last.end < 6 &&
      /^(?:[ -]| and )?$/.test(text.slice(last.end, start));
    const word = atom.toLowerCase();
    const multiplier = MULTIPLIERS.get(word);
    if (multiplier && follows) {
      const { readings } = last.value;
      // "Five hundred thousand" multiplies all that came before; "two million five hundred", the end.
      const scalesAll = multiplier > (last.multiplier ?? 0);
      const total = scalesAll ? 0 : last.total;
      last.value.readings = readings.map((value) => total + (value - total) * multiplier);
      Object.assign(last, { end, multiplier, total: last.value.readings[0] });
      continue;
    }
    const readings = groups!.digits ? valuesOf(groups!, english) : spelled(word);
    if (!readings) continue;
    const [sum] = last?.value.readings ?? [];
    const room = last?.total === sum
      ? last?.multiplier
      : last?.weak && sum % 10 === 0 && sum >= 10 && 10;
    if (follows && room && readings[0] < room && (last.weak || last.end === start)) {
      [last.value.readings, last.end] = [[sum + readings[0]], end];
    } else {
      const value = { readings, digits: groups!.digits ?? "" };
      runs.push({ value, start, end, total: 0, weak: !groups!.digits });
    }
  }
  const found = runs.map(({ value, start, end, weak }) => {
    const after = text.slice(end, end + 24);
    const before = text.slice(Math.max(0, start - 12), start);
    const minus = before.match(MINUS)?.[0] ?? "";
    const inFormula = IN_FORMULA.test(after) || /[√π)][\d)]{0,4}\/$/.test(before);
    const factor = inFormula ? NaN : minus || /^\D{0,12} below zero/.test(after) ? -1 : 1;
    const unit = singular(after.match(UNIT)?.[1]);
    const readings = value.readings.map((reading) => factor * reading);
    return { value: { ...value, readings, unit }, start: start - minus.length, end, weak };
  });
  return withPartsJoined(found, text);
}

function spelled(word: string): number[] | undefined {
  const value = NAMES.get(word) ?? (word.length < 12 ? canonicalNumber(word) : undefined);
  return value === undefined ? undefined : [Number(value)];
}

function valuesOf(groups: Record<string, string>, isEnglish: () => boolean): number[] {
  const { top = 0, bottom = 1, over = 1, power = 0 } = groups;
  const digits = groups.digits.replace(/[ ']/g, "").replace(/:00$/, "");
  const withPoint = /^(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d+)?$/.test(digits);
  const withComma = /^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$/.test(digits);
  const values = withPoint ? [Number(digits.replaceAll(",", ""))] : [];
  if (withComma && (!withPoint || (/[.,]/.test(digits) && !isEnglish()))) {
    values.push(Number(digits.replaceAll(".", "").replace(",", ".")));
  }
  return (values.length > 0 ? values : [NaN])
    .map((value) => (value + Number(top) / Number(bottom)) / Number(over) * 10 ** Number(power));
}

/** Equal in value, or one a rounding of the other. A number with no unit takes the other's. */
function sameQuantity(a: Quantity, b: Quantity): boolean {
  if (/^\d{16}/.test(a.digits)) return a.digits === b.digits;
  const [inA, inB] = [unitsOf(a.unit), unitsOf(b.unit)];
  if (inA && inB && inA !== inB) return false;
  const [partA, partB] = [a, b].map(({ unit = "" }) => HUNDREDTHS.test(unit) && unit !== "per");
  const scales = inA && inB
    ? [inA.get(a.unit!)! / inB.get(b.unit!)!]
    : partA === partB
    ? [1]
    : [1, partA ? 0.01 : 100];
  return scales.some((scale) =>
    a.readings.some((x) =>
      b.readings.some((y) =>
        Math.abs(x * scale - y) <= 1e-14 * Math.abs(y) || rounds(a, x, y / scale) ||
        rounds(b, y, x * scale)
      )
    )
  );
}

/** Whether `value` is `exact` to two decimals or more, and to two significant digits or more. */
function rounds({ digits }: Quantity, value: number, exact: number): boolean {
  const decimals = digits.match(/[.,](\d{2,12})$/)?.[1].length ?? 0;
  const steps = Math.abs(value) * 10 ** decimals;
  return decimals > 0 && steps >= 10 && !Number.isInteger(value) &&
    Math.abs(value - exact) * 10 ** decimals < 0.5 + 1e-9;
}

/** The quantity that a whole text is, such as "$1,200", "x = 3/7" or "5 kg". */
export function asQuantity(text: string, question = ""): Quantity | undefined {
  const found = text.length < 60 ? quantitiesIn(text, question) : [];
  if (found.length !== 1) return undefined;
  const [{ value, start, end }] = found;
  const isWhole = /^(?:[a-z] ?= ?)?[€£¥₹+]?$/.test(text.slice(0, start)) &&
    /^ ?(?:[%°€₽]|°[CF]|[KMGT]B|[\p{Ll}\p{Lo}\p{M}]{1,20}(?:\^\d)?)?\.?$/u.test(text.slice(end));
  const unit = askedUnit(question);
  // A truth has one meaning, and its dot is a decimal point unless three zeros follow.
  const readings = [value.readings[value.digits.endsWith(".000") ? value.readings.length - 1 : 0]];
  return isWhole && !Number.isNaN(readings[0]) && !/:|^0\d|^\d{4}s/.test(text)
    ? { ...value, readings, unit: value.unit ?? (unit === "percent" ? undefined : unit) }
    : undefined;
}
