const ANSWER_LABEL =
  /(?:^|[.!?。！？] ?)[ \t*_#>-]{0,8}(?:(?:final |итоговый |окончательный |最终)?(?:answer|ответ|答案))[*_ ]{0,4}[:：]/gimu;

/** What follows the last "Answer:", "Ответ:" or "答案：" that starts a line or a sentence, or else all. */
export function finalAnswer(text: string): string {
  if (!text.includes(":") && !text.includes("：")) return text;
  let start = 0;
  for (const label of text.matchAll(ANSWER_LABEL)) start = label.index + label[0].length;
  return text.slice(start);
}
