const CLOSE = "</think>";

/** What follows a model's thinking. Thinking that never ends leaves nothing. */
export function afterThinking(text: string): string {
  // Some chat templates put the opening tag in the prompt, so only the closing one is looked for.
  const end = text.lastIndexOf(CLOSE);
  const rest = end < 0 ? text : text.slice(end + CLOSE.length).trimStart();
  const unclosed = rest.indexOf("<think>");
  return unclosed < 0 ? rest : rest.slice(0, unclosed).trimEnd();
}
