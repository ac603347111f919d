/** Parses JSON. Anything else gives `undefined`. */
export function parseJson(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

/** Gives integers past 2^53 as their digits, since two ids could round to one. It may throw. */
export function parseKeepingDigits(text: string): unknown {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, context?: { source?: string }) => {
    const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
    return isRounded ? context?.source : value;
  });
}

/** Like `parseJson`, but keeps the digits of large integers, for values that will be compared. */
export function parseExactJson(text: string): unknown {
  return parseJson(text, parseKeepingDigits);
}

/** The content of a text that is one Markdown code block, or else the text, trimmed. */
export function withoutCodeFence(text: string): string {
  const trimmed = text.trim();
  if (!trimmed.startsWith("```") || !trimmed.endsWith("```")) return trimmed;
  return trimmed.slice(3, -3).replace(/^(?:json|[a-z]+(?=\r?\n))/i, "").trim();
}

/** The outermost JSON objects of a text, whatever prose or Markdown is around them. */
export function jsonObjectsIn(text: string): Record<string, unknown>[] {
  return outermost(text, "{", "}") as Record<string, unknown>[];
}

/** The outermost JSON objects and lists of a text. */
export function jsonValuesIn(text: string): unknown[] {
  return outermost(text, "{[", "}]");
}

/** Parses the whole text as JSON, or else its last code block, or else its last object or list. */
export function jsonIn(text: string): unknown {
  const lastBlock = text.split("```").slice(1, -1).at(-1);
  for (const part of lastBlock ? [text, "```" + lastBlock + "```"] : [text]) {
    const value = parseExactJson(withoutCodeFence(part));
    if (value !== undefined) return value;
  }
  // A list of numbers beside an object is a citation.
  const values = jsonValuesIn(text);
  return values.findLast((value) => [value].flat().some((item) => typeof item !== "number")) ??
    values.at(-1);
}

/** A failed parse is slow, so what cannot begin JSON is not tried. */
export const JSON_START = /^(?:\{\s*["}]|\[\s*[-\d"[\]{tfn])/;

function outermost(text: string, openers: string, closers: string): unknown[] {
  const values = [];
  let [start, depth, inString] = [0, 0, false];
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (inString) {
      if (char === "\\") i++;
      else if (char === '"') inString = false;
    } else if (openers.includes(char)) {
      if (depth === 0 && !JSON_START.test(text.slice(i, i + 200))) continue;
      if (depth++ === 0) start = i;
    } else if (depth > 0) {
      if (char === '"') inString = true;
      else if (closers.includes(char) && --depth === 0) {
        values.push(parseExactJson(text.slice(start, i + 1)));
      }
    }
  }
  return values.filter((value) => value !== undefined);
}
