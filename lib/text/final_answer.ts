/** Finds the final answer that a reply marks, as with a tag, a box or "Answer:". */
import { parseJson, withoutCodeFence } from "./json.ts";
import { remembered } from "./remembered.ts";

export interface MarkedAnswer {
  /** What a tag, a box or a field encloses, or all that follows "Answer:" or "the answer is". */
  text: string;
  /** Whether it follows "the answer is", which may stand in the middle of a longer answer. */
  isInSentence: boolean;
  /** Whether nothing casts doubt on it, as "some say that" before it or a second box would. */
  isCertain: boolean;
}

const oneOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;
const ANSWER = oneOf(`answer antwort r[ée]ponse respuesta resposta risposta antwoord odpowiedź
  odpověď svar(?:et)? vastaus cevap yanıt jawaban(?:nya)? jibu đáp.án απάντηση ответ відповідь 答案 答え
  解答 正解 정답 답변 الإجابة الجواب התשובה پاسخ उत्तर উত্তর คำตอบ`);
const RESULT = oneOf(`label class classification category sentiment intent verdict prediction
  decision result conclusion output choice option solution ergebnis lösung résultat resultado
  risultato результат итог 结果 結果 결과`);
const FINAL = oneOf(`final correct best right short my the die la a endgültige richtige finale?
  correcte correcta correta corretta bonne итоговый окончательный правильный верный 最终 正确 最終的な 최종`);
const IS = oneOf("is ist lautet est es é è är er jest adalah là είναι это هي هو");
const THEREFORE = oneOf("so thus hence therefore also donc итак 所以 因此");
const GAP = "[ \\t*_]{0,4}";
const DECORATION = "[ \\t*_#>-]*";

/** The first group is a label's colon or a heading's end. Without it, the mark is a phrase. */
const MARK = new RegExp(
  `${ANSWER}(?: ${FINAL})?${GAP}(?:([:：]|\\r?\\n)| ${IS}\\b:?| ${IS} |[是为は은는])`,
  "gi",
);
const OPENS_CLAUSE = new RegExp(
  `(?:(?:^|[\\n.!?。！？])${DECORATION}|(?:^|[\\n.!?。,，])${DECORATION}${THEREFORE}[,，]? ?\\**)` +
    `(?:${FINAL} ?){0,3}$`,
  "i",
);
const RESULT_LABEL = `${DECORATION}(?:${FINAL} )?${RESULT}${GAP}[:：]`;
/** "Result:" may head one step of many, so it counts only on the first line or the last. */
const ON_FIRST_LINE = new RegExp(`^${RESULT_LABEL}(.+)`, "is");
const ON_LAST_LINE = new RegExp(`^(?:${RESULT_LABEL}|A: |#### )(.+)`, "i");
const TAG =
  /<((?:final[_ -]?)?answer|label|result|category|class|solution|output)>([^<]*(?:<(?!\/?\1>)[^<]*)*)/gi;
const BOX = /\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){0,500})\}/g;
const ANSWER_FIELD = new RegExp(`^(?:${FINAL}[_ -]?)?${ANSWER}$`, "i");
const REASONING_FIELD = /reason|expla|thought|think|rational|confiden|step|source|justif|citation/i;
const LOOK_BACK = 48;

/** The answer that a reply marks. The last mark counts, so that a reply can correct itself. */
export const markedAnswer: (reply: string) => MarkedAnswer | undefined = remembered((reply) => {
  const text = reply.trim();
  return inTag(text) ?? inField(text) ?? inBox(text) ?? afterMark(text);
});

/** The answer that a reply sets apart, or else the whole reply. */
export function finalAnswer(reply: string): string {
  const marked = markedAnswer(reply);
  return marked && !marked.isInSentence ? marked.text : reply;
}

function setApart(text: string, isCertain = true): MarkedAnswer {
  return { text: text.trim(), isInSentence: false, isCertain };
}

/** No closing tag is needed, since a stop sequence may have taken it. */
function inTag(reply: string): MarkedAnswer | undefined {
  if (!reply.includes("<")) return undefined;
  const tags = [...reply.matchAll(TAG)];
  const answers = tags.filter(([, name]) => /answer/i.test(name));
  const texts = (answers.length > 0 ? answers : tags).map(([, , text]) => text.trim());
  if (texts.length === 0) return undefined;
  const last = texts.at(-1)!;
  return inBox(last) ?? setApart(last, new Set(texts).size === 1);
}

/** In a JSON reply, the field that is named as the answer, or the only one beside the reasoning. */
function inField(reply: string): MarkedAnswer | undefined {
  const json = withoutCodeFence(reply);
  if (!json.startsWith("{")) return undefined;
  const fields = Object.entries(parseJson(json) ?? {})
    .filter(([name]) => !REASONING_FIELD.test(name));
  const field = fields.length === 1
    ? fields[0]
    : fields.findLast(([name]) => ANSWER_FIELD.test(name));
  if (!field) return undefined;
  return setApart(typeof field[1] === "string" ? field[1] : JSON.stringify(field[1]));
}

function inBox(reply: string): MarkedAnswer | undefined {
  const boxes = reply.includes("\\boxed{") ? [...reply.matchAll(BOX)] : [];
  const last = boxes.at(-1);
  if (!last) return undefined;
  const rest = reply.slice(last.index + last[0].length);
  const isAlone = boxes.every(([, text]) => text === last[1]) && !/[\p{L}\p{N}]/u.test(rest);
  return afterMark(rest) ?? setApart(last[1], isAlone);
}

function afterMark(reply: string): MarkedAnswer | undefined {
  const withoutStars = (text: string): string => text.replace(/^\s*\*+\s/, "").trim();
  let inPassing: MarkedAnswer | undefined;
  for (const { 0: mark, 1: labelEnd, index } of [...reply.matchAll(MARK)].reverse()) {
    const text = withoutStars(reply.slice(index + mark.length));
    const before = index > LOOK_BACK
      ? "…" + reply.slice(index - LOOK_BACK, index)
      : reply.slice(0, index);
    if (!text) continue;
    if (OPENS_CLAUSE.test(before)) return { text, isInSentence: !labelEnd, isCertain: true };
    if (!labelEnd?.endsWith("\n")) inPassing ??= { text, isInSentence: true, isCertain: false };
  }
  const lastLine = reply.slice(reply.lastIndexOf("\n") + 1);
  const labelled = lastLine.match(ON_LAST_LINE) ?? reply.match(ON_FIRST_LINE);
  return labelled ? setApart(withoutStars(labelled[1])) : inPassing;
}
