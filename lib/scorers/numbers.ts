const SMALL = {
  english: "zero one two three four five six seven eight nine ten eleven twelve thirteen " +
    "fourteen fifteen sixteen seventeen eighteen nineteen",
  russian: "ноль один/одна/одно/одного два/две/двух три/трех четыре/четырех пять/пяти " +
    "шесть/шести семь восемь/восьми девять/девяти десять/десяти одиннадцать двенадцать",
};
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const CHINESE_DIGITS = "一二三四五六七八九";

const BY_NAME = new Map([
  ...Object.values(SMALL).flatMap((names) =>
    names.split(" ").flatMap((forms, value) => forms.split("/").map((f) => [f, value] as const))
  ),
  ...TENS.map((name, i) => [name, 20 + 10 * i] as const),
  ...[...CHINESE_DIGITS].map((name, i) => [name, i + 1] as const),
  ["两", 2],
]);

const THOUSANDS = "[1-9]\\d{0,2}(?:,\\d{3})+(?!\\d)(?:\\.\\d+)?";
const SPACED_THOUSANDS = "[1-9]\\d{0,2}(?: \\d{3})+(?!\\d)(?:[.,]\\d+)?";
// "1,5" is one number, but "1,2,3" is a list.
const DECIMAL_COMMA = "(?<!\\d,)\\d+,\\d+(?!,?\\d)";
const GROUPED_BY_COMMAS = new RegExp(`^-?${THOUSANDS}$`);

/** The pattern of a number that must stay one token, so that no part of it matches another. */
export const NUMBER = [
  `(?:(?<![^\\s\\(\\{=:*$])-)?(?=\\d)(?:${THOUSANDS}|${SPACED_THOUSANDS}|${DECIMAL_COMMA}|\\d+(?:[.:]\\d+)*)`,
  `(?:${
    TENS.map((name) => `[${name[0]}${name[0].toUpperCase()}]${name.slice(1)}`).join("|")
  })-[a-z]+`,
  `[${CHINESE_DIGITS}十百千]+`,
].join("|");

/** One spelling for a lower-case token that is a number: "1,000", "1 000" and "1000.0" share it. */
export function canonicalNumber(token: string): string | undefined {
  if (!/^-?\d/.test(token)) return spelledNumber(token)?.toString();
  const plain = GROUPED_BY_COMMAS.test(token) ? token.replaceAll(",", "") : token.replace(",", ".");
  // Text, not a float: long ids must not round to each other.
  return plain.replaceAll(" ", "")
    .replace(/^(-?)0+(?=\d)/, "$1")
    .replace(/(?::00){1,2}$/, "")
    .replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, "$1$2");
}

function spelledNumber(token: string): number | undefined {
  if (!/[-十]/.test(token)) return BY_NAME.get(token);
  const valueOf = (name: string) => BY_NAME.get(name) ?? NaN;
  const chinese = token.match(/^(.)?十(.)?$/);
  const value = chinese
    ? 10 * valueOf(chinese[1] ?? "one") + valueOf(chinese[2] ?? "zero")
    : token.split("-").reduce((sum, name) => sum + valueOf(name), 0);
  return Number.isNaN(value) ? undefined : value;
}
