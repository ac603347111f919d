/** Parses JSON. Anything else gives `undefined`. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The content of a text that is one Markdown code block, or else the text, trimmed. */
export function withoutCodeFence(text: string): string {
  const trimmed = text.trim();
  if (!trimmed.startsWith("```") || !trimmed.endsWith("```")) return trimmed;
  return trimmed.slice(3, -3).replace(/^(?:json|[a-z]+(?=\r?\n))/i, "").trim();
}

/** The outermost JSON objects of a text, whatever prose or Markdown is around them. */
export function jsonObjectsIn(text: string): Record<string, unknown>[] {
  const objects = [];
  let [start, depth, inString] = [0, 0, false];
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (inString) {
      if (char === "\\") i++;
      else if (char === '"') inString = false;
    } else if (char === "{") {
      if (depth++ === 0) start = i;
    } else if (depth > 0) {
      if (char === '"') inString = true;
      else if (char === "}" && --depth === 0) objects.push(parseJson(text.slice(start, i + 1)));
    }
  }
  return objects.filter((object) => object !== undefined) as Record<string, unknown>[];
}
