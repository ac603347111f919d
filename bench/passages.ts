/**
 * How much of a context the labelling page leaves in view. Usage: passages.ts FILE...
 *
 * Each line of a file has a `context`. With a `query_id` and an `answer`, the first two answers of
 * each query are shown. With a `ground_truth`, its context is hidden among four others.
 */
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Row } from "../lib/mod.ts";
import { passagesOf } from "../lib/stages/label/passages.ts";

const wordsIn = (texts: string[]) => texts.join(" ").match(/\p{sc=Han}|\S+/gu)!.length;
const percent = (share: number) => `${Math.round(100 * share)}%`;

function inView(context: string, answers: string[]): string {
  const passages = passagesOf(context, answers)?.filter(({ bears }) => bears);
  return passages?.map(({ text }) => text).join(" ") ?? context;
}

function ofAnswers(rows: Row[]): string {
  const queries = [...Map.groupBy(rows, (row) => row.query_id).values()];
  const contexts = queries.map(([{ context }]) => context!);
  const shown = queries.map(([a, b]) =>
    inView(a.context!, [a.answer!, b.answer!, a.question ?? ""])
  );
  return `${percent(wordsIn(shown) / wordsIn(contexts))} of the words in view`;
}

function ofTruths(rows: Row[]): string {
  const truths = rows.map((row) => [row.ground_truth!].flat()[0]);
  const contexts = rows.map((_, at) =>
    [-14, -7, 0, 7, 14].map((step) => rows.at((at + step) % rows.length)!.context).join("\n\n")
  );
  const [answered, unanswered] = [truths, []].map((answers) =>
    rows.map(({ question }, at) => inView(contexts[at], [question!, answers[at] ?? ""]))
  );
  const found = (shown: string[]) =>
    percent(truths.filter((truth, at) => shown[at].includes(truth)).length / rows.length);
  return `${percent(wordsIn(answered) / wordsIn(contexts))} of the words in view; the truth is ` +
    `among them for ${found(answered)} of right answers, and ${found(unanswered)} of empty ones`;
}

for (const file of Deno.args) {
  const rows: Row[] = readFileSync(file, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  console.log(`${basename(file)}: ${rows[0].query_id ? ofAnswers(rows) : ofTruths(rows)}`);
}
