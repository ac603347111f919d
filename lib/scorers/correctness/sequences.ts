/** Truths in which the order is the answer: a sorted list, or a formula. */
import { firstStatement, markedAnswers } from "../../text/final_answer.ts";
import { folded, plainNotation } from "./notation.ts";

const ITEM =
  /-?\d+(?:\.\d+)?(?![\p{L}\d])|\p{sc=Han}|[[\p{L}\p{M}\d]--\p{sc=Han}]+(?:['\&]\p{L}+)?/gv;
const BRACKET = /[()[\]{}<>]/g;
const ASKS_ORDER =
  /\b(?:sort|order|rank|arrang|sequence|alphabeti|chronolog|revers|reihenfolge|ordre|trie|orden)|сортир|поряд|排序|顺序|順|정렬|순서/i;
const LINK = /^(?:and|then|finally|und|et|y|и)$/;
const NUMBERING = /^[ \t*]*\d{1,3}[.)] /gm;
/** What a list says about an item: "1. Venus – 108 million km". */
const GLOSS = /^([ \t*]{0,8}(?:\d{1,3}[.)]|[-•*]) [^\n:(–—]{1,60}?)(?: [-–—] |:\** | \().*/gm;

const patternFor = (truth: string) => /[\p{L}\d]/u.test(truth) ? ITEM : BRACKET;
const itemsOf = (text: string, pattern: RegExp) => folded(text).match(pattern) ?? [];

/** Whether the order of a truth's items matters: the question asks for one, or the truth shows it. */
export function isSequence(truth: string, question = ""): boolean {
  if (/^[()[\]{}<>\s]+$/.test(truth)) return true;
  if (!/[\s,>→]/.test(truth)) return false;
  const items = itemsOf(truth, ITEM);
  if (items.length < 2) return false;
  if (truth.split(/ (?:-?>|<|→) /).length > 2) return true;
  if (!ASKS_ORDER.test(question)) return /^-?\d+(?:(?:, ?| )-?\d+){2,999}$/.test(truth);
  const asked = new Set(itemsOf(question, ITEM));
  return items.every((item) => asked.has(item)) || truth.split(",").length > 2;
}

/** The reply's last full run of the truth's items, and whether it is the truth. */
export function readSequence(reply: string, truth: string): { taken: string; right: boolean } {
  const pattern = patternFor(truth);
  const significant = (item: string) => !LINK.test(item);
  const wanted = itemsOf(truth.replace(NUMBERING, ""), pattern).filter(significant);
  const members = new Set(wanted);
  const text = markedAnswers(reply)[0]?.text ?? reply;
  const runs: string[][] = [[]];
  const lines = text.replace(GLOSS, "$1").replace(NUMBERING, "").replace(/\.(?!\d)|[:?]/g, "\n.\n")
    .split("\n");
  for (const line of lines.filter((line) => line.trim())) {
    const items = itemsOf(line, pattern).filter(significant);
    const first = pattern === BRACKET && items.length
      ? 0
      : items.findIndex((item) => members.has(item));
    // Words may lead up to the list. One that stands in it or after it is a wrong item.
    if (first !== 0 || (items.length > 1 && items.length >= wanted.length)) runs.push([]);
    if (first >= 0) {
      for (const item of items.slice(first > 1 ? first : 0)) runs.at(-1)!.push(item);
    }
  }
  const isFull = (run: string[]) => pattern === BRACKET || members.isSubsetOf(new Set(run));
  // A list in the middle of a reply is a step on the way, as in one that was cut off.
  const found = runs.filter((run) => run.length > 0);
  const ends = text === reply ? [found.at(-1) ?? [], found[0] ?? []] : found;
  const run = ends.find(isFull) ?? ends[0] ?? [];
  return { taken: run.join(" "), right: run.join(" ") === wanted.join(" ") };
}

/** Whether a truth is mathematics, in which every sign counts. */
export function isFormula(truth: string): boolean {
  if (/^-?\d+, -?\d+$/.test(truth)) return true;
  const plain = plainNotation(truth).replace(
    /\\[a-z]+(?:\{\w?matrix\})?|\b(?:sqrt|sin|cos|tan|log|pi)\b/g,
    "f",
  );
  return !/[a-z]{3}|[^\0-\x7f×÷π√∞°≤≥]/i.test(plain) && /[\da-zπ]/.test(plain) &&
    /[\\^=√π×*]| [-+] |\w\+\w|[\d)]\/[(a-z]|^[([].*,.*[)\]]$/.test(plainNotation(truth));
}

/** The formula that the reply ends on, and whether it is written as the truth is. */
export function readFormula(reply: string, truth: string): { taken: string; right: boolean } {
  const bare = (text: string) =>
    plainNotation(text).replace(/\*\*|[\s`×*{}]|≈.*/g, "").replaceAll("sqrt", "√")
      .replaceAll("pi", "π").replace(/\(([\w√π]{1,9})\)/g, "$1").replace(/\.$/, "");
  const marked = markedAnswers(reply)[0]?.text;
  const taken = marked
    ? firstStatement(marked.replace(/^(?:\\\[|\$\$)\s*/, ""))
    : reply.split("\n").findLast((line) => /[\d=^]|\\\w/.test(line)) ?? reply;
  // The formula is what stands between words, or after the last "=" there.
  const pieces = flatNotation(taken).split(
    /(?<![\\\p{L}])(?!sqrt|sin|cos|tan|log)(?:\p{L}{3,}|is|so|to|or|[ck]m(?:\^\d)?):?/u,
  )
    .map(bare).filter((piece) => /[\p{L}\d]/u.test(piece));
  const sides = (formula: string) => [formula, formula.slice(formula.lastIndexOf("=") + 1)];
  const wanted = bare(flatNotation(truth));
  const said = (marked ? pieces[0] : pieces.at(-1))?.replace(/[.,]$/, "") ?? "";
  const hedges = / or /.test(flatNotation(taken)) && !/ or /.test(flatNotation(truth));
  const forms = (/^[a-z]=/.test(wanted) ? [wanted, wanted.slice(2)] : [wanted]).map(inAnyOrder);
  return { taken, right: !hedges && sides(said).some((side) => forms.includes(inAnyOrder(side))) };
}

/** A matrix as its cells, "x ∈ …" as "x = …", and "x = 1 or x = 2" as "x = 1, 2". */
function flatNotation(text: string): string {
  return plainNotation(text.replace(/\\(?:begin|end)\{\w?matrix\}/g, "|").replaceAll("\\\\", ";"))
    .replace(/\\in\b|∈/g, "=").replace(/(?:,| or| and) ([a-z]) ?=(?<=\1 ?=[^=]{1,40}=)/g, ",");
}

/** The order of solutions, and of a sum's terms, says nothing. In brackets it may. */
function inAnyOrder(formula: string): string {
  if (/[([|=<>≤≥]/.test(formula)) return formula;
  const sorted = (sum: string) => sum.replace(/^(?![-+])/, "+").split(/(?<![\^/])(?=[-+])/).sort();
  return formula.split(",").map((sum) => sorted(sum).join("")).sort().join();
}
