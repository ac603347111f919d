/** Splits a prompt into text, placeholders and Jinja tags, and refuses other engines' syntax. */
import { InputError } from "../errors.ts";
import { quote } from "../tables/cells.ts";
import { DECIMALS } from "./placeholder.ts";

/** A placeholder. `{{ yes or no }}` may be Jinja, or else a column's name. */
export interface Slot {
  path: string;
  format?: string;
  mayBeJinja?: boolean;
}

/** Text, a placeholder, or a tag of Jinja's. */
export type Piece = string | Slot | { tag: string };

export interface UnfilledSpelling {
  name: string;
  advice: string;
}

/** Starts with a letter, so that JSON and a regular expression's `{3}` are left alone. */
const NAME = String.raw`[\p{L}_](?:[\p{L}\p{M}\p{N}_ .-]{0,98}[\p{L}\p{M}\p{N}_])?`;
const WORD = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]{0,99}`;
const INDEX = String.raw`\[(?:-?\d{1,9}|${WORD}|"${NAME}"|'${NAME}')\]`;
const PATH = String.raw`${NAME}(?:${INDEX}(?:\.${WORD}){0,9}){0,9}`;
/** A string literal inside a tag, which may contain braces. */
export const QUOTED = String.raw`"(?:[^"\\]|\\.){0,10000}"|'(?:[^'\\]|\\.){0,10000}'`;
const INSIDE = String.raw`(?:${QUOTED}|[^"']){0,10000}?`;

/** Compiles on first use: Unicode classes take tens of milliseconds, and most prompts need few. */
function lazyMatcher(source: string): Matcher {
  let pattern: RegExp | undefined;
  return (text, start) => {
    (pattern ??= new RegExp(source, "suy")).lastIndex = start;
    return pattern.exec(text);
  };
}
type Matcher = (text: string, start: number) => RegExpExecArray | null;

const SINGLE = lazyMatcher(String.raw`\{(${PATH})(?::(${DECIMALS}))?\}`);
const DOUBLE = lazyMatcher(String.raw`\{\{ *(${NAME}) *\}\}`);
const EXPRESSION = lazyMatcher(String.raw`\{\{${INSIDE}\}\}`);
const STATEMENT = lazyMatcher(String.raw`\{%${INSIDE}%\}`);
const RAW = lazyMatcher(String.raw`\{%(-?)\s*raw\s*(-?)%\}(.*?)\{%(-?)\s*endraw\s*(-?)%\}`);
const OPENS_STATEMENT = lazyMatcher(String.raw`\{%[-+]?\s*([a-z]+)`);
const KEYWORD = /^(end)?(if|for|set|raw|macro|filter|call)$|^el(se|if)$/;
const OPERATOR = /^not | (if|or|and|in|is|-) /;
/** `{{1, 2}, {3, 4}}` is a matrix, and no engine's spelling. */
const OPENS_DOUBLE = lazyMatcher(String.raw`\{\{(?!\d)`);

export const AS_TEXT = `To keep braces as text, put a backslash before them: \\{{ or \\{%.`;

/** Other engines' syntax that starts with two braces, each with advice on what to write. */
const FOREIGN: [Matcher, (name: string) => string][] = [
  [
    lazyMatcher(String.raw`\{\{\{ *(${PATH}) *\}\}\}`),
    (name) =>
      `gives the value in Mustache, and the value in braces in Python. ` +
      `Write {{${name}}} for the first, or {{ "{" }}{${name}}} for the second.`,
  ],
  [
    lazyMatcher(String.raw`\{\{~? *[&^#/](?:if |unless |each |with )? *(${PATH}) *~?\}\}|\{\{!`),
    (name = "name") =>
      `is Mustache. Write {% if ${name} %}…{% endif %}, {% if not ${name} %}…{% endif %}, ` +
      `{% for item in ${name} %}{{ item }}{% endfor %}, {{${name}}} or {# a comment #}.`,
  ],
  [
    lazyMatcher(String.raw`\{\{\s*(?:(?:${QUOTED}|${WORD})\s*:|\}\})`),
    () =>
      `doubles its braces as Python's format strings do. JSON needs no escape here: ` +
      `write {"a": 1} with single braces.`,
  ],
];

/** Unsupported Python placeholders. JSON and CSS look alike, so a match must also name a column. */
const PYTHON = lazyMatcher(
  String.raw`\{(${WORD})(?:\.${WORD}|${INDEX}){0,9}` +
    String.raw`(?:![rsa](?::[^{}]{0,20})?|=|\([^{}]{0,100}\)|\[-?\d{0,9}:-?\d{0,9}\]|` +
    String.raw`:(?![1-9]\d*\}|0?\})(?:.?[<>^])?[+#]?\d{0,9}[,_]?(?:\.\d{1,9})?[deEfFgGs%]?|` +
    String.raw`:%[a-zA-Z][^{}]{0,30})\}|%\((${WORD})\)[\d.]{0,9}[sdfr]`,
);

export function scan(text: string): { pieces: Piece[]; unfilled: UnfilledSpelling[] } {
  const pieces: Piece[] = [];
  const unfilled: UnfilledSpelling[] = [];
  const [lastComment, lastStatement] = [text.lastIndexOf("#}"), text.lastIndexOf("%}")];

  /** The length and the pieces of what starts at a brace, or nothing if it is plain text. */
  function pieceAt(start: number): [number, ...Piece[]] | undefined {
    const at = (match: Matcher) => match(text, start);
    const refuse = (source: string, advice: string): InputError =>
      new InputError(`${quote(source).slice(1, -1).replaceAll('\\"', '"')} ${advice}`);
    const isComment = text.startsWith("{#", start) && lastComment >= start + 2;
    const keyword = at(OPENS_STATEMENT)?.[1];
    const isStatement = keyword && (lastStatement > start || KEYWORD.test(keyword));
    const slot = at(DOUBLE) ?? at(SINGLE);
    const python = slot ? null : at(PYTHON);

    if (text[start - 1] === "\\" && text[start] === "{") {
      const opens = isComment || isStatement || at(OPENS_DOUBLE);
      const literal = (slot ?? python)?.[0] ?? (opens && text.slice(start, start + 2));
      if (!literal) return;
      pieces.push((pieces.pop() as string).slice(0, -1));
      return [literal.length, literal];
    }
    if (slot) {
      const [source, path, format] = slot;
      return [source.length, {
        path,
        format,
        mayBeJinja: source[1] === "{" && OPERATOR.test(path),
      }];
    }
    if (python) {
      const name = python[1] ?? python[2];
      const advice = `is Python that is not filled. Write {${name}}, {${name}:.2f} for a ` +
        `number, or Jinja such as {{ ${name} | upper }}.`;
      unfilled.push({ name, advice: refuse(python[0], advice).message });
      return;
    }
    if (isComment) {
      const tag = text.slice(start, text.indexOf("#}", start + 2) + 2);
      return [tag.length, { tag }];
    }
    if (!isStatement && !at(OPENS_DOUBLE)) return;
    for (const [pattern, advice] of FOREIGN) {
      const found = at(pattern);
      if (found) throw refuse(found[0], advice(found[1]));
    }
    const raw = keyword === "raw" && at(RAW);
    if (raw) {
      // Comments carry the tags' dashes, which strip the white space beside them.
      const [source, before, atStart, content, atEnd, after] = raw;
      const [open, close] = [`{#${before} ${atStart}#}`, `{#${atEnd} ${after}#}`];
      return [source.length, { tag: open }, content, { tag: close }];
    }
    const tag = keyword !== "raw" && at(isStatement ? STATEMENT : EXPRESSION)?.[0];
    if (tag) return [tag.length, { tag }];
    throw refuse(text.slice(start, start + 30), `is never closed. ${AS_TEXT}`);
  }

  let end = 0;
  for (const { index } of text.matchAll(/\{|%\(/g)) {
    if (index < end) continue;
    pieces.push(text.slice(end, index));
    const [length, ...found] = pieceAt(index) ?? [0];
    pieces.push(...found);
    end = index + length;
  }
  pieces.push(text.slice(end));
  return { pieces, unfilled };
}
