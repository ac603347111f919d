const OPEN = /<(?:think|thinking|thought)>|\[THINK\]/;
const CLOSE = /<\/(?:think|thinking|thought)>|\[\/THINK\]/g;

/**
 * Thinking that counts only where it opens the reply, with what ends it. A prompt may well ask for
 * a `<reasoning>` tag after the answer, and "analysis" is an ordinary word.
 */
const OPENING_THOUGHTS: [start: RegExp, end: RegExp][] = [
  // Bedrock puts its models' thinking in this tag.
  [/^\s*<reasoning>/, /<\/reasoning>(?!\s*<reasoning>)/],
  // gpt-oss writes to channels, and some servers drop the marks but keep the channels' names.
  [
    /^\s*(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|final)/,
    /<\|channel\|>final.*?<\|message\|>/,
  ],
  [/^analysis(?:[A-Z][a-z]* [a-z]|.*assistantfinal)/s, /assistantfinal/],
];
const MAY_OPEN_WITH_THOUGHTS = /^\s*<|^analysis/;
const END_OF_CHANNEL = /<\|(?:return|end)\|>\s*$/;

/** What follows a model's thinking. Thinking that never ends leaves nothing. */
export function afterThinking(text: string): string {
  const [, ending] = MAY_OPEN_WITH_THOUGHTS.test(text) &&
      OPENING_THOUGHTS.find(([start]) => start.test(text)) || [];
  if (ending) {
    const end = text.match(ending);
    return end ? text.slice(end.index! + end[0].length).replace(END_OF_CHANNEL, "").trim() : "";
  }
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
