/** Labels out of a small set, and yes or no. */
import type { Mention, Reader } from "./mentions.ts";
import { folded } from "./notation.ts";

const YES =
  "yes yeah yep ja oui si sim tak evet да так 是 是的 对 对的 能 可以 はい 네 예 نعم हाँ हां true"
    .split(" ");
const NO =
  "no nope nein non nao nee nie hayır нет ні 否 不是 不对 不能 不可以 不会 不 いいえ 아니요 아니오 لا नहीं false"
    .split(" ");
/** A letter or digit of a script that sets its words apart. Korean joins endings to them. */
const IN_WORD = /[[\p{L}\p{M}\p{N}]--[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}]]/v;
// "No" is an answer in "No, it is not" and "no because", but not in "no fee".
const STANDS_ALONE =
  /^(?:$|[^\p{L} -]| [^\p{L}\d]| (?:because|since|or|and|as|but|it|i|he|she|they|you|the|is)\b)/u;

/** What the spellings of a label share: `Not_Spam.` and "not spam". */
export function labelKey(label: string): string {
  return spaced(label.normalize("NFKC")).replace(/^[\s*"'`]+/, "")
    .replace(/[\s*"'`.!。]{1,8}$/, "");
}

/** Folded, with the length kept, so that places in it are places in the text. */
function spaced(text: string): string {
  return folded(text).replace(/_|(?<=\p{L})-(?=\p{L})/gu, " ");
}

/** Where a text has any of `keys` as whole words. The longer of two that overlap counts. */
export function phrasesIn<T>(text: string, keys: Iterable<[string, T]>): Mention<T>[] {
  const plain = spaced(text);
  const joins = (inner: string, outer = "") => IN_WORD.test(inner) && IN_WORD.test(outer);
  const found: Mention<T>[] = [];
  for (const [key, value] of keys) {
    for (
      let at = key ? plain.indexOf(key) : -1;
      at >= 0;
      at = plain.indexOf(key, at + key.length)
    ) {
      const end = at + key.length + Number(key.length > 3 && plain[at + key.length] === "s");
      const inNumber = /\d[.,]\d|-\d$/.test(plain.slice(Math.max(0, at - 2), at + 1)) ||
        /\d[.,]\d/.test(plain.slice(end - 1, end + 2));
      if (inNumber || joins(key[0], plain[at - 1]) || joins(key.at(-1)!, plain[end])) continue;
      // "top_up" is not in "top_up_failed", even if the set has no such label.
      if (/[a-z\d]_$/i.test(text.slice(Math.max(0, at - 2), at))) continue;
      if (/^_[a-z\d]/i.test(text.slice(end, end + 2))) continue;
      found.push({ value, start: at, end });
    }
  }
  let reached = 0;
  return found.sort((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => start >= reached && (reached = end));
}

/** `true` for a yes in any language, `false` for a no. */
export function polarityOf(key: string): boolean | undefined {
  return YES.includes(key) ? true : NO.includes(key) ? false : undefined;
}

/** Reads the labels of `classes`, which holds each one's spelling by its key. */
export function labelReader(classes: Map<string, string>): Reader<string> {
  const keys = new Map([...classes.keys()].map((key) => [key, key]));
  for (const [key, spelling] of classes) {
    keys.getOrInsert(labelKey(spelling.replace(/(?<=[a-z])(?=[A-Z])/g, " ")), key);
    if (spelling.includes("_")) keys.getOrInsert(key.replaceAll(" ", ""), key);
    // "Contradicts", "entails".
    const verb = key.match(/^([a-z]{5,}t)ion$|^([a-z]{6,})ment$/);
    if (verb) keys.getOrInsert((verb[1] ?? verb[2]) + "s", key);
  }
  const [yes, no] = [true, false].map((side) =>
    [...keys.keys()].find((k) => polarityOf(k) === side)
  );
  for (const [words, key] of [[YES, yes], [NO, no]] as const) {
    if (key) words.forEach((word) => keys.getOrInsert(word, key));
  }
  const opposites = new Map<string, string>();
  for (const key of classes.keys()) {
    const base = key.replace(/^(?:not|non|no|un|in|ir|im|не) ?/, "");
    if (base !== key && classes.has(base)) opposites.set(key, base).set(base, key);
  }
  const [a, b] = classes.size === 2 ? classes.keys() : [yes, no];
  if (a && b) opposites.set(a, b).set(b, a);

  function isMeant(text: string, { value, start, end }: Mention<string>): boolean {
    if (value !== yes && value !== no) return true;
    const word = text.slice(start, end).toLowerCase();
    if (word === "true" || word === "false" || word === "yes") return true;
    // Another language's word is often an English one, or a part of a Chinese one.
    const opens = word === "no" || !/\p{L}/u.test(text[start - 1] ?? "");
    return opens && STANDS_ALONE.test(text.slice(end, end + 12));
  }
  return {
    find: (text) =>
      phrasesIn(text, keys).filter((mention) => isMeant(text, mention)).map((mention) => ({
        ...mention,
        weak: !classes.has(labelKey(text.slice(mention.start, mention.end))),
      })),
    same: (a, b) => a === b,
    opposite: (key) => opposites.get(key),
  };
}
