/** One way to write what LaTeX and Unicode write in many. */

const WRAPPER = /\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it)|mbox|boxed|operatorname) ?\{([^{}]*)\}/g;
const FRACTION = /(\d ?)?\\[dt]?frac ?(?:\{([^{}]*)\}|(\d)) ?(?:\{([^{}]*)\}|(\d))/g;
const ROOT_OR_POWER = /(\\sqrt|\^|_) ?\{([^{}]*)\}/g;
const SYMBOLS: Record<string, string> = {
  ...{ times: "×", cdot: "×", div: "÷", approx: "≈", pi: "π", sqrt: "√", circ: "°", infty: "∞" },
  ...{ left: "", right: "", displaystyle: "", quad: " ", le: "≤", leq: "≤", ge: "≥", geq: "≥" },
  ...{ "−": "-", "⁄": "/", "٫": ".", "٬": ",", "’": "'" },
};
const DEEPEST = 4;

/** The text with ASCII digits, fractions as `a/b`, and no LaTeX wrappers or dollar signs. */
export function plainNotation(text: string): string {
  if (!/[^\0-\x7f]|[\\^$<{]/.test(text)) return text;
  // GSM8K's notes for a calculator stand in double angle brackets.
  let plain = text.replace(/<<[^<>\n]{1,80}>>/g, "").replaceAll("{,}", ",");
  if (/[^\0-\x7f]/.test(plain)) {
    plain = plain.replace(/(?<=\d)(?=[¼-¾⅐-⅞])/g, " ").replace(/[⁻⁰¹²³⁴-⁹]+/g, "^$&")
      .normalize("NFKC")
      .replace(/[−⁄٫٬’]/g, (char) => SYMBOLS[char])
      .replace(/[\p{Nd}--[0-9]]/gv, asciiDigit);
  }
  for (let depth = 0; depth < DEEPEST && /[\\^]/.test(plain); depth++) {
    plain = plain.replace(WRAPPER, "$1")
      .replace(ROOT_OR_POWER, (_, sign, inner) => sign + grouped(inner))
      .replace(FRACTION, (_, whole, a, b, c, d) => {
        return `${whole ? whole[0] + " " : ""}${grouped(a ?? b)}/${grouped(c ?? d)}`;
      });
  }
  return plain.replace(/\\([a-z]+)/g, (command, name) => {
    return Object.hasOwn(SYMBOLS, name) ? SYMBOLS[name] : command;
  })
    .replace(/\\[,;: ]/g, " ").replace(/\\[!()[\]$]|\\(?=[%{}])|\^(?=°)|\$/g, "");
}

function grouped(term: string): string {
  return /^-?[\w.\\]+$/.test(term.trim()) ? term.trim() : `(${term})`;
}

/** Unicode keeps each script's digits in a row, from zero. */
function asciiDigit(digit: string): string {
  let zero = digit.codePointAt(0)!;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((digit.codePointAt(0)! - zero) % 10);
}

/** Lower case, with no accents on Latin letters. */
export function folded(text: string): string {
  return unaccented(text).toLowerCase();
}

export function unaccented(text: string): string {
  return text.replace(/[À-ɏḀ-ỿё]/g, (letter) => letter.normalize("NFD")[0]);
}
