/**
 * Measures the scorers that need no model: `deno task bench:lexical DIR [QA_DIR] [--versions DIR]`.
 *
 * DIR holds JSON Lines files with `question`, `context`, `answer` and `faithful` (0 or 1).
 * QA_DIR holds ones with `question`, `context` and `ground_truth`, in any language.
 * The files of `--versions` are those of labelled.ts, with `label` for `faithful`.
 * Those with no `context` are passed over.
 */
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { isRefusal } from "../lib/text/refusals.ts";
import { agreement } from "../lib/scorers/agreement.ts";
import { WEIGHTS } from "../lib/scorers/lexical/lexical.ts";
import { examine } from "../lib/scorers/lexical/signs.ts";
import { exactMatch, keywordMatch, rougeL } from "../lib/scorers/correctness/named_matches.ts";
import { faithfulnessBy } from "../lib/scorers/faithfulness.ts";
import type { Score } from "../lib/scorers/scorer.ts";
import { words } from "../lib/scorers/words.ts";
import { crossValidatedScores, fit } from "./lexical_fit.ts";

interface Item {
  set: string;
  id: string;
  question: string;
  context: string;
  answer: string;
  ground_truth: string;
  faithful: 0 | 1;
}

const TIMED_ANSWERS = 10_000;

function readFolder(path: string): Item[] {
  const folder = resolve(Deno.env.get("INIT_CWD") ?? ".", path);
  const names = [...Deno.readDirSync(folder)].map((entry) => entry.name).sort();
  return names.filter((name) => name.endsWith(".jsonl")).flatMap((name) =>
    Deno.readTextFileSync(join(folder, name)).trim().split("\n")
      .map((line) => JSON.parse(line))
      .map((row) => ({ faithful: row.label, ...row, set: basename(name, ".jsonl") }))
  );
}

const bySet = <T extends Item>(items: T[]) => Map.groupBy(items, (item) => item.set);
const lexical = faithfulnessBy("lexical");
const noModel = () => Promise.reject(new Error("the lexical judge asks no model"));
const judge = ({ id, question, context, answer }: Item) =>
  (lexical({ answer, context, query: { id, question } }, noModel) as Score).value;
const figure = (value: number | null) => value?.toFixed(3) ?? "unknown";

function measure<T extends Item>(items: T[], scoreOf: (item: T) => number | null) {
  const scored = items.map((item) => ({ ...item, label: item.faithful, score: scoreOf(item) }));
  return agreement(scored, { confidence: 0.95, seed: 1 });
}

/** Prints a Markdown table with a column for each set. */
function printTable<T extends Item>(items: T[], cellsOf: (set: T[]) => Record<string, string>) {
  const sets = bySet(items);
  const columns = [...sets.values()].map(cellsOf);
  const rows = Object.keys(columns[0]).map((
    name,
  ) => [name, ...columns.map((cells) => cells[name])]);
  const header = ["", ...sets.keys()];
  for (const row of [header, header.map(() => "---"), ...rows]) {
    console.log(`| ${row.join(" | ")} |`);
  }
  console.log();
}

function printAgreement(items: Item[]) {
  const examples = items.map((item) => ({
    ...item,
    group: words(item.context).join(" "),
    label: item.faithful,
    signs: examine(item.answer, item.context, item.question).signs,
  }));
  const heldOut = crossValidatedScores(examples);
  printTable(examples.map((example, i) => ({ ...example, heldOut: heldOut[i] })), (set) => {
    const [judged, shorter] = [measure(set, judge), measure(set, (item) => -item.answer.length)];
    const inBands = ({ lengthBands }: typeof judged) =>
      lengthBands.map((band) => band.auc?.toFixed(2)).join(", ");
    return {
      "Answers (unscored)": `${judged.answers} (${judged.unscored})`,
      "AUC (95% interval)": `${figure(judged.auc.value)} (${
        judged.auc.interval?.map(figure).join(" to ")
      })`,
      "AUC, cross-validated": figure(measure(set, (item) => item.heldOut).auc.value),
      "Balanced accuracy at 0.5": figure(judged.balancedAccuracy.value),
      "Kappa at 0.5": figure(judged.kappa.value),
      "AUC in each quarter by length": inBands(judged),
      "The same for 'shorter is better'": inBands(shorter),
      "Rank correlation with length: judge, labels": Object.values(judged.lengthBias).map(figure)
        .join(", "),
      "AUC of ROUGE-L F1": figure(
        measure(set, (item) => rougeL(item.answer, item.context)).auc.value,
      ),
    };
  });
  const fitted = Object.entries(fit(examples)).map(([name, weight]) => [name, +weight.toFixed(2)]);
  console.log("Weights in use:", WEIGHTS, "\nWeights fitted:", Object.fromEntries(fitted), "\n");
}

function printSpeed(items: Item[]) {
  printTable(items, (set) => {
    const time = (work: (item: Item, index: number) => unknown) => {
      const runs = [1, 2, 3].map(() => {
        const start = performance.now();
        for (let i = 0; i < TIMED_ANSWERS; i++) work(set[i % set.length], i);
        return performance.now() - start;
      });
      return `${(Math.min(...runs) / 1000).toFixed(2)} s`;
    };
    return {
      "lexical": time(judge),
      "lexical, no context twice": time((item, i) =>
        judge({ ...item, context: `${item.context} ${i}` })
      ),
      "keywords": time((item) => keywordMatch(item.answer, item.question)),
      "exact": time((item) => exactMatch(item.answer, item.question)),
      "rouge": time((item) => rougeL(item.answer, item.question)),
      "refusal check": time((item) => isRefusal(item.answer)),
    };
  });
}

/** A true answer should pass against its own context, and fail against an unrelated one. */
function printLanguages(items: Item[]) {
  printTable(items.filter((item) => !isRefusal(item.ground_truth)), (set) => {
    const passing = (offset: number) => {
      const passed = set.filter((item, i) => {
        const { context } = set[(i + offset) % set.length];
        return judge({ ...item, answer: item.ground_truth, context })! >= 0.5;
      });
      return `${passed.length} of ${set.length}`;
    };
    return { "Passed with its own context": passing(0), "With another": passing(set.length >> 1) };
  });
}

const { values, positionals: [labelled, questions] } = parseArgs({
  args: Deno.args,
  options: { versions: { type: "string" } },
  allowPositionals: true,
});
if (!labelled) {
  console.error("Usage: deno task bench:lexical DIR [QA_DIR] [--versions DIR]");
  Deno.exit(2);
}
const compared = values.versions ? readFolder(values.versions).filter((item) => item.context) : [];
// An answer that is in both folders counts once.
const wordsOf = ({ context, answer }: Item) => words(`${context} ${answer}`).join(" ");
const seen = new Set(compared.map(wordsOf));
const items = [
  ...compared,
  ...readFolder(labelled).filter((item) => !seen.has(wordsOf(item))),
];
printAgreement(items);
if (questions) printLanguages(readFolder(questions));
console.log(`${TIMED_ANSWERS} answers, best of three runs:\n`);
printSpeed(items);
