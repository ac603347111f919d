/**
 * How many words the labelling page leaves in view. Usage: passages.ts FILE...
 *
 * Each line of a file has a `context`. With a `query_id`, a `version` and an `answer`, the page's
 * first thirty queries are counted, for the first version beside each other one.
 * With a `ground_truth`, its context is hidden among four others.
 */
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Row } from "../lib/mod.ts";
import { type Passage, passagesOf } from "../lib/stages/label/passages.ts";
import { cardView } from "../lib/stages/label/view.ts";
import { decidingList, isOpen, worklistsOf } from "../lib/stages/label/worklists.ts";
import { openScored } from "../lib/stages/stages.ts";

const QUERIES = 30;

const wordsIn = (texts: string[]) => texts.join(" ").match(/\p{sc=Han}|\S+/gu)!.length;
const percent = (share: number) => `${Math.round(100 * share)}%`;

function inView(text: string, passages?: Passage[]): string {
  return passages?.filter(({ bears }) => bears).map(({ text }) => text).join(" ") ?? text;
}

async function ofAnswers(rows: Row[], versions: string[]): Promise<string> {
  // Nothing is written, so the folder need not exist.
  const out = join(tmpdir(), crypto.randomUUID());
  const results = rows.filter(({ version }) => versions.includes(version));
  using scored = await openScored({ settings: { results, out } }, "to label");
  const { units, criterion } = decidingList(await worklistsOf(scored), scored.run);
  const cards = units.slice(0, QUERIES).flat()
    .map((card) => cardView(card, card.find(isOpen)!, criterion));
  const answers = wordsIn(cards.flatMap(({ items }) => items).flatMap(({ answers }) => answers));
  const parts = cards.flatMap(({ input }) => input);
  const whole = wordsIn(parts.map(({ text }) => text));
  const seen = wordsIn(parts.map(({ text, passages }) => inView(text, passages)));
  return `${versions.join(" and ")}: ${answers + seen} of ${answers + whole} words in view, ` +
    `${answers} of them in the answers`;
}

function ofTruths(rows: Row[]): string {
  const truths = rows.map((row) => [row.ground_truth!].flat()[0]);
  const contexts = rows.map((_, at) =>
    [-14, -7, 0, 7, 14].map((step) => rows.at((at + step) % rows.length)!.context).join("\n\n")
  );
  const [answered, unanswered] = [truths, []].map((answers) =>
    rows.map(({ question }, at) =>
      inView(contexts[at], passagesOf(contexts[at], [question!, answers[at] ?? ""]))
    )
  );
  const found = (shown: string[]) =>
    percent(truths.filter((truth, at) => shown[at].includes(truth)).length / rows.length);
  return `${percent(wordsIn(answered) / wordsIn(contexts))} of the words in view; the truth is ` +
    `among them for ${found(answered)} of right answers, and ${found(unanswered)} of empty ones`;
}

for (const file of Deno.args) {
  const rows: Row[] = readFileSync(file, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  const [first, ...others] = new Set(rows.map(({ version }) => version));
  if (!first) console.log(`${basename(file)}: ${ofTruths(rows)}`);
  for (const other of others) {
    console.log(`${basename(file)}, ${await ofAnswers(rows, [first, other])}`);
  }
}
