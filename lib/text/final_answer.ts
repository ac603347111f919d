/** Where a reply says that it gives its answer. */
import { jsonIn } from "./json.ts";
import { remembered } from "./remembered.ts";

/** What follows a mark of the answer, up to the mark's own end or else the reply's. */
export interface Marked {
  text: string;
  /** A tag, box or field encloses it; "Answer:" opens it; or it follows "the answer is". */
  by: "enclosure" | "label" | "phrase";
}

const oneOf = (names: string) => `(?:${names.trim().split(/\s+/).join("|")})`;
const ANSWER = oneOf(`answer antwort r[ée]ponse respuesta resposta risposta antwoord odpowiedź
  odpověď svar(?:et)? vastaus cevap yanıt jawaban(?:nya)? jibu đáp.án απάντηση ответ відповідь 答案 答え
  回答 解答 正解 答 정답 답변 답 الإجابة الجواب התשובה پاسخ उत्तर উত্তর คำตอบ`);
const CHOICE = oneOf(`label class classification category sentiment intent verdict prediction
  decision result conclusion output choice option solution ergebnis lösung résultat resultado
  risultato результат итог 结果 結果 결과`);
const FINAL = oneOf(`final correct best right short my the endgültige richtige finale? correcte
  correcta correta corretta bonne итоговый окончательный правильный верный 最终 正确 最終的な 최종
  النهائية الصحيحة अंतिम`);
const IS = oneOf(`is are would.be should.be must.be will.be ist lautet est es é è är er jest to
  adalah là είναι это هي هو`);
const GAP = "[ \\t*_]{0,4}";
const COLON = `${GAP}(?:[:：=]|[—–-] )`;

// One scan finds the nouns. What stands around each is then read within a short window.
const NOUNS = new RegExp(`${ANSWER}|${CHOICE}|\\\\boxed|^####`, "gim");
const IS_ANSWER = new RegExp(`^${ANSWER}$`, "i");
const OPENS = new RegExp(
  `(?:^|[\\n.!?。！？,])[ \\t*_#>\\-\\p{S}\\p{M}]*(?:${FINAL} ?){0,3}$`,
  "iu",
);
const LABEL_END = new RegExp(`^(?: ${FINAL})?(?:${COLON}|${GAP}\\r?\\n)`, "i");
const PHRASE_END = new RegExp(
  `^(?: ${FINAL})?(?: (?:here|to (?:the|this|your) \\w+))?` +
    `(?:${GAP} ${IS}(?![\\p{L}])(?:${COLON})?|${COLON}|应该是|[是为為は은는]|คือ)`,
  "iu",
);
const NOT_MEANT =
  /\b(?:if|hope|whether|why|what|(?:might|may|could|many|some|people|often) (?:think|say|assume|believe)(?: that)?|wrong|incorrect|tempting|common|naive|intuitive|this|that|each|other)(?: the| an?)? $|[a-zа-я]$/i;
const ABOUT_THE_ANSWER =
  /^(?:often|commonly|based|provided|found|given|mentioned|derived|supported|correct|clear|in (?:the )?(?:pa|context|text))/;
/** "If it were twice as much, the answer would be 6" does not take back an answer. */
const SUPPOSED = /\b(?:if|had|otherwise)\b[^.\n]*$/i;
const CHOSEN = new RegExp(`(?:${FINAL.replace("|the|", "|")}) $`, "i");
const TAG = /<((?:final[_ -]?)?answer|label|result|category|class|solution|output)>/gi;
const FIELD = new RegExp(`^(?:${FINAL}[_ -]?)?(?:(${ANSWER})|${CHOICE})$`, "i");
const REASONING = /reason|expla|thought|think|rational|confiden|step|source|justif|citation/i;
/** In bold, or a number after "A:". */
const LAST_LINE =
  /\n(?:\*\*(?!Note|Let me|Feel|Hope|I hope|(?:It|He|She|They|This) (?!is|was))([^*\n]+)(?<![:!?])\*\*\.?|A: ([-$\d.,]+))$/;
const WINDOW = 48;
/** A reply that has not named its answer at one of its last marks never does. */
const MOST_MARKS = 6;

/** The marked answers of a reply, the most telling first: later ones correct earlier ones. */
export const markedAnswers: (reply: string) => readonly Marked[] = remembered(allMarks);

function allMarks(reply: string): Marked[] {
  const enclosed = inTag(reply) ?? inField(reply);
  if (enclosed !== undefined) {
    return [...marksIn(enclosed), { text: enclosed.trim(), by: "enclosure" }];
  }
  const marks = marksIn(reply);
  const line = marks.length === 0 && reply.trimEnd().slice(-200).match(LAST_LINE);
  return line ? [{ text: line[1] ?? line[2], by: "phrase" }] : marks;
}

/** What a reply sets apart as its answer, by a tag, a box, a field or "Answer:"; or else all. */
export function finalAnswer(reply: string): string {
  return markedAnswers(reply).find(({ by }) => by !== "phrase")?.text ?? reply;
}

/** The first sentence or line of a text, and not a further field such as ", reason:". */
export function firstStatement(text: string): string {
  const end = text.search(/\n|。|(?<=[^\s.]{2}[^\s.A-Z]|\d)(?<!Mrs|Prof)[.!?] |[,;] \w{1,20}: /);
  return end < 0 ? text : text.slice(0, end);
}

function marksIn(reply: string): Marked[] {
  const [answers, supposed, choices]: Marked[][] = [[], [], []];
  for (const { 0: noun, index } of [...reply.matchAll(NOUNS)].slice(-20 * MOST_MARKS).reverse()) {
    const rest = reply.slice(index + noun.length);
    const before = reply.slice(Math.max(0, index - WINDOW), index);
    const marked = noun[0] === "\\"
      ? inBraces(rest)
      : noun[0] === "#"
      ? afterHashes(rest)
      : afterNoun(noun, before, rest);
    if (!marked?.text) continue;
    const isAnswer = marked.by === "enclosure" || IS_ANSWER.test(noun) || CHOSEN.test(before);
    const isSupposed = rest.startsWith(" would") &&
      SUPPOSED.test(reply.slice(Math.max(0, index - 4 * WINDOW), index));
    (isSupposed ? supposed : isAnswer ? answers : choices).push(marked);
    if (answers.length === MOST_MARKS) break;
  }
  // "Result:" may head one step of many, so it counts only at either end of the reply.
  const atAnEnd = ({ text }: Marked) =>
    !text.includes("\n") || (choices.length === 1 && reply.length - text.length < WINDOW);
  return [...answers, ...supposed, ...choices.filter(atAnEnd)].slice(0, MOST_MARKS);
}

function afterNoun(noun: string, before: string, rest: string): Marked | undefined {
  const next = rest.slice(0, WINDOW);
  const [label, phrase] = [next.match(LABEL_END), next.match(PHRASE_END)];
  const after = (end: RegExpMatchArray) => rest.slice(end[0].length).replace(/^[\s*_]+/, "").trim();
  if (label && OPENS.test(before)) {
    return { text: after(label), by: IS_ANSWER.test(noun) ? "label" : "phrase" };
  }
  if (!phrase || NOT_MEANT.test(before) || ABOUT_THE_ANSWER.test(after(phrase))) return undefined;
  if (IS_ANSWER.test(noun) || CHOSEN.test(before)) return { text: after(phrase), by: "phrase" };
}

function inBraces(rest: string): Marked | undefined {
  if (rest[0] !== "{") return undefined;
  for (let [i, depth] = [0, 0]; i < Math.min(rest.length, 2000); i++) {
    if (rest[i] === "{") depth++;
    if (rest[i] === "}" && --depth === 0) return { text: rest.slice(1, i).trim(), by: "enclosure" };
  }
}

/** "####" is also a Markdown heading, which has words and is followed by more. */
function afterHashes(rest: string): Marked | undefined {
  const text = rest.trim();
  const line = text.split("\n", 1)[0];
  if (line[0] !== "#" && (line === text || !/\p{L}/u.test(line))) {
    return { text: line, by: "enclosure" };
  }
}

function inTag(reply: string): string | undefined {
  const tags = reply.includes("<") ? [...reply.matchAll(TAG)] : [];
  const tag = tags.findLast(([, name]) => /answer/i.test(name)) ?? tags.at(-1);
  if (!tag) return undefined;
  const [start, end] = [tag.index + tag[0].length, reply.indexOf(`</${tag[1]}>`, tag.index)];
  // A stop sequence may have taken the closing tag.
  return reply.slice(start, end < 0 ? undefined : end);
}

/** The field that is named as an answer, or the only one beside the reasoning of a JSON reply. */
function inField(reply: string): string | undefined {
  const object = reply.includes('":') ? jsonIn(reply) : undefined;
  if (typeof object !== "object" || object === null || Array.isArray(object)) return undefined;
  const fields = Object.entries(object).filter(([name]) => !REASONING.test(name));
  const field = fields.findLast(([name]) => name.match(FIELD)?.[1]) ??
    fields.find(([name]) => FIELD.test(name)) ??
    (fields.length === 1 && /^\s*[{`]/.test(reply) ? fields[0] : undefined);
  const value = field?.[1];
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) {
    return value.join(", ");
  }
  return field && (typeof value === "string" ? value : JSON.stringify(value));
}
