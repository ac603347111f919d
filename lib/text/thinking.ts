const OPEN = /<(?:think|thinking|thought)>|\[THINK\]/;
const CLOSE = /<\/(?:think|thinking|thought)>|\[\/THINK\]/g;

/** What follows a model's thinking. Thinking that never ends leaves nothing. */
export function afterThinking(text: string): string {
  if (!text.includes("<") && !text.includes("THINK]")) return text;
  // Some chat templates put the opening tag in the prompt, so only the closing one is looked for.
  let rest = text;
  for (const tag of text.matchAll(CLOSE)) rest = text.slice(tag.index + tag[0].length);
  if (rest !== text) rest = rest.trimStart();
  const unclosed = rest.search(OPEN);
  if (unclosed < 0) return rest;
  // A tag inside a line is spoken of, as in "Wrap it in <thinking> tags".
  const before = rest.slice(0, unclosed);
  return before.slice(before.lastIndexOf("\n") + 1).trim() ? rest : before.trimEnd();
}

/** Whether a reply holds thinking, ended or not. */
export function hasThinking(text: string): boolean {
  return afterThinking(text) !== text;
}
