import { remembered } from "./remembered.ts";

/** Quoting all of a context shorter than this may be a fair answer. */
const MIN_WORDS = 50;
/** The share of the context that an answer must contain to count as a copy. */
const NEARLY_ALL = 0.8;
/** Letters allowed for "Here is what the text says:" and the like. */
const LEAD_IN = 100;
const PROBES = 25;
const PROBE_LETTERS = 16;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
const CHARACTERS_A_WORD = 1.6;

/**
 * Whether an answer is a bare copy of a long context: nearly all of it, and little else.
 * Spacing, case and punctuation do not count.
 */
export function copiesContext(answer: string, context: string): boolean {
  // Lengths settle most answers. The margins leave room for indentation on either side.
  if (context.length < MIN_WORDS * CHARACTERS_A_WORD) return false;
  if (answer.length < context.length / 3 || answer.length > 2 * (context.length + LEAD_IN)) {
    return false;
  }
  const source = lettersOfContext(context);
  if (answer.length + 1 < NEARLY_ALL * source.length) return false;
  const copy = letters(answer);
  if (copy.length < MIN_WORDS) return false;
  const extra = copy.length - source.length;
  return Math.abs(extra) <= (1 - NEARLY_ALL) * source.length + (extra > 0 ? LEAD_IN : 0) &&
    holdsNearlyAll(copy, source) && wordCount(context) > MIN_WORDS;
}

const lettersOfContext = remembered(letters);

function letters(text: string): string {
  // Lower-casing comes last, as it also flattens the string that `replace` builds from pieces.
  return text.replace(/[^\p{L}\p{N}]+/gu, "").toLowerCase();
}

/** Looks for a fixed number of evenly spaced pieces, which keeps the time linear. */
function holdsNearlyAll(copy: string, source: string): boolean {
  const step = (source.length - PROBE_LETTERS) / (PROBES - 1);
  const allowed = Math.round((1 - NEARLY_ALL) * PROBES);
  let missing = 0;
  for (let i = 0; i < PROBES && missing <= allowed; i++) {
    const start = Math.round(i * step);
    if (!copy.includes(source.slice(start, start + PROBE_LETTERS))) missing++;
  }
  return missing <= allowed;
}

function wordCount(text: string): number {
  const spaced = text.replace(UNSPACED, "");
  const words = spaced.match(/[\p{L}\p{M}\p{N}]+/gu)?.length ?? 0;
  return words + (text.length - spaced.length) / CHARACTERS_A_WORD;
}
