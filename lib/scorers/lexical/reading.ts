/** Reads data, dates and times as a person would say them, alike in a context and in an answer. */
import { type Token, tokens } from "../words.ts";

// A pattern and not a parser: data also comes amid prose, cut off, by lines, or printed by Python.
const FIELD =
  /(["'])(?<=(?:^|[{,\n`])[ \t]*.)([\p{L}_][\p{L}\d_ .-]{0,60})\1 ?:(?: *(["']?)(true|false|null|none|yes|no)\3(?=\s*(?:[,}`]|$)))?/giu;
const HAS_FIELDS = /["'] ?:/;
const BETWEEN_WORDS = /[_.]|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
// Detects backslash escapes: a serialised list of strings, or a piece cut from one.
const LOOKS_ESCAPED = /^\s*\[\s*["']|\\u[\da-f]{4}|\\n\\n/;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|[nrt\\"'/])/g;
const ISO_DATE = /\b\d{4}-(0[1-9]|1[0-2])-\d\d(?!\d)/g;
const MONTHS =
  "January February March April May June July August September October November December"
    .split(" ");
const BARE_ZERO_MINUTES = /:0(?<=\d:0)(?![\d:])/g;
const DOTTED_MERIDIEM = /\.m\b(?<=\d ?[ap]\.m)/gi;
const MERIDIEM = /(?<![a-z])[ap]m\b/i;
const CLOCK_HOUR = /^(?:1[0-2]|[1-9])(?=:\d\d$|$)/;

/** A text's tokens, and the keys of the data in it, in plain words. Each field is a sentence. */
export function readText(text: string): { all: Token[]; keys: string[] } {
  const keys: string[] = [];
  if (HAS_FIELDS.test(text)) {
    text = text.replace(FIELD, (_field, _quote, name: string, _valueQuote, flag?: string) => {
      const key = name.replace(BETWEEN_WORDS, " ").toLowerCase();
      keys.push(key);
      return flag ? `\n${key}: ${flag}\n` : `\n${key}: `;
    });
  }
  if (keys.length > 0 || LOOKS_ESCAPED.test(text)) text = text.replace(ESCAPE, unescaped);
  text = text.replace(ISO_DATE, (date, month) => `${date} ${MONTHS[month - 1]} `)
    .replace(BARE_ZERO_MINUTES, ":00")
    .replace(DOTTED_MERIDIEM, "m");
  return { all: MERIDIEM.test(text) ? onFullClock(tokens(text)) : tokens(text), keys };
}

/** The stems of a text's words and numbers. */
export function stemsOf(text: string): Set<string> {
  return new Set(readText(text.replaceAll("\n", " ")).all.map((token) => token.stem));
}

function unescaped(escape: string, code?: string): string {
  if (code) return String.fromCharCode(parseInt(code, 16));
  return "nrt".includes(escape[1]) ? "\n" : escape[1];
}

/** Whether a token's text is a time with "am" or "pm". */
export function isClockTime(text: string): boolean {
  return /\d [ap]m$/i.test(text);
}

/** Makes "5:30 pm" one token, with the stem of "17:30". */
function onFullClock(all: Token[]): Token[] {
  let kept = 0;
  for (let i = 0; i < all.length; i++) {
    let token = all[i];
    const half = token.isNumber && all[i + 1]?.stem;
    if ((half === "am" || half === "pm") && CLOCK_HOUR.test(token.stem)) {
      const stem = token.stem.replace(/\d+/, (hour) => `${+hour % 12 + (half === "pm" ? 12 : 0)}`);
      token = { ...token, stem, text: `${token.text} ${all[++i].text}` };
    }
    all[kept++] = token;
  }
  all.length = kept;
  return all;
}
