/**
 * Holds the default scores to the labels of real answers, with no judge and with one that replays
 * the labels. Usage: labelled.ts DIR [--half tuning|held-back] [--misses] [--floors] [NAME…]
 *
 * DIR is as in labelled_sets.ts. `--half` takes half of the queries, by a hash of their ids.
 * `--misses` prints where code and the labels differ. `--floors` prints the leads that word overlap
 * gives to a version which the labels put behind. `--unmarked` rewords the marks of BBH's and
 * GSM8K's final answers, so that code cannot score the reasoning.
 */
import { parseArgs } from "node:util";
import { numberOf } from "../lib/hash.ts";
import { decide, type Row } from "../lib/mod.ts";
import {
  type Judge,
  type Metric,
  printTable,
  readSets,
  saysYes,
  scored,
  share,
} from "./labelled_sets.ts";

/** Two versions: the winner by our scores and by the labels, and our lead against the labels. */
interface Pair {
  name: string;
  ours: string | null;
  theirs: string | null;
  isWrong: boolean;
  bet: string;
  isWrongBet: boolean;
  /** The lead of the version that the labels put behind, for each answer that words scored. */
  wrongLead: number;
}

const { positionals: [folder, ...names], values: flags } = parseArgs({
  allowPositionals: true,
  options: {
    half: { type: "string" },
    misses: { type: "boolean" },
    floors: { type: "boolean" },
    unmarked: { type: "boolean" },
  },
});
if (!folder) throw new Error("Usage: deno task bench:labelled DIR [--half H] [--misses] [NAME…]");

function isTaken({ query_id }: Row): boolean {
  return !flags.half || (numberOf("half", query_id) % 2 === 0) === (flags.half === "tuning");
}

function unmarked(row: Row): Row {
  return { ...row, answer: row.answer!.replace(/So the answer is |(?<=\n)A: /g, "That leaves ") };
}

/** It finds a request's row by the texts in it. */
function replaying(rows: Row[]): Judge {
  const inTag = (tag: string, text: string): string =>
    text.match(new RegExp(`<${tag}>\n([^<]*)\n</${tag}>`))?.[1].replaceAll("&lt;", "<") ?? "";
  const keyOf = (question = "", answer = ""): string => `${question.trim()}\0${answer.trim()}`;
  const labels = new Map(rows.map((row) => [keyOf(row.question ?? "", row.answer!), row.label]));
  return (_, user) => ({
    score: labels.get(keyOf(inTag("question", user), inTag("answer", user))),
    stance: "answers",
  });
}

function pairsOf(task: string, rows: Row[], scores: Row[], metric: Metric): Pair[] {
  const versions = [...new Set(rows.map((row) => row.version))];
  return versions.flatMap((a, i) => versions.slice(i + 1).map((b) => [a, b])).map((pair) => {
    const inPair = (row: Row): boolean => pair.includes(row.version);
    const ours = decide(scores.filter(inPair), { metric });
    const labels = rows.filter(inPair)
      .map(({ query_id, version, label }) => ({ query_id, version, label }));
    const theirs = decide(labels, { metric: "label" });
    const [behind, ahead] = pair.toSorted((a, b) =>
      theirs.versions[a].mean! - theirs.versions[b].mean!
    );
    const differ = theirs.versions[behind].mean! < theirs.versions[ahead].mean!;
    const byWords = Math.max(...pair.map((version) => {
      const own = scores.filter((row) => row.version === version);
      return own.filter((row) => row.correctness_by !== "code").length / own.length;
    }));
    const lead = ours.versions[behind].mean! - ours.versions[ahead].mean!;
    return {
      name: `${task}: ${pair.join(", ")}`,
      ours: ours.winner,
      theirs: theirs.winner,
      bet: ours.bet,
      isWrong: differ && ours.winner === behind,
      isWrongBet: differ && ours.bet === behind && behind !== ours.baseline,
      wrongLead: differ && byWords > 0 && ours.versions[ahead].mean !== null ? lead / byWords : 0,
    };
  });
}

function describePairs(pairs: Pair[]): string[] {
  const won = pairs.filter(({ theirs }) => theirs);
  return [
    `${pairs.filter(({ isWrong }) => isWrong).length} of ${pairs.length}`,
    `${pairs.filter(({ isWrongBet }) => isWrongBet).length}`,
    `${won.filter(({ ours, theirs }) => ours === theirs).length} of ${won.length}`,
    `${won.filter(({ bet, theirs }) => bet === theirs).length}`,
  ];
}

const tables: Record<Metric, unknown[][]> = { correctness: [], faithfulness: [], abstained: [] };
const allPairs: Pair[] = [];

for (const { name, metric, rows: all } of readSets(folder, names)) {
  const results: { row: Row; offline: Row; replayed?: Row }[] = [];
  const pairs: Pair[] = [];
  for (
    const [task, rows] of Map.groupBy(
      all.filter(isTaken).map((row) => flags.unmarked ? unmarked(row) : row),
      (row) => String(row.task ?? name),
    )
  ) {
    const offline = await scored(rows, metric);
    const replayed = metric === "correctness" ? await scored(rows, metric, replaying(rows)) : [];
    results.push(...rows.map((row, i) => ({ row, offline: offline[i], replayed: replayed[i] })));
    if (metric !== "abstained") pairs.push(...pairsOf(task, rows, offline, metric));
  }
  allPairs.push(...pairs);
  // An answer with no score disagrees with any label.
  const agrees = (row: Row, score: Row): boolean =>
    score[metric] !== null && Number(saysYes(score, metric, false)) === row.label;
  const agreement = (some: typeof results, by: "offline" | "replayed" = "offline"): string =>
    share(some.filter((each) => agrees(each.row, each[by]!)).length, some.length);
  const byCode = results.filter(({ offline }) => offline.correctness_by === "code");

  if (metric === "correctness") {
    const kept = share(byCode.length, results.length);
    // No scorer can meet labels that reject the reference itself, or that differ for one text.
    const sameText = Map.groupBy(results, ({ row }) => `${row.query_id}\0${row.answer}`);
    const isSound = ({ row }: { row: Row }): boolean =>
      (row.label === 1 || row.answer !== row.ground_truth) &&
      sameText.get(`${row.query_id}\0${row.answer}`)!.every((other) =>
        other.row.label === row.label
      );
    const sound = results.filter(isSound);
    const agreements = [
      agreement(byCode.filter(isSound)),
      agreement(sound, "replayed"),
      results.length - sound.length,
      agreement(results, "replayed"),
      agreement(results),
    ];
    tables[metric].push([name, kept, ...agreements, ...describePairs(pairs)]);
  } else if (metric === "faithfulness") {
    tables[metric].push([name, agreement(results), ...describePairs(pairs)]);
  } else {
    const marked = [1, 0].map((label) => results.filter(({ row }) => row.label === label))
      .map((some) => share(some.filter(({ offline }) => offline.abstained).length, some.length));
    tables[metric].push([name, ...marked]);
  }
  for (const { row, offline } of flags.misses ? byCode : []) {
    if (!agrees(row, offline)) {
      console.log(JSON.stringify({ ...row, reason: offline.correctness_reason }));
    }
  }
}

const OF_PAIRS = ["Wrong winners", "Wrong bets", "Winners found", "Bet on"];
const HEADERS: Record<Metric, string[]> = {
  correctness: [
    "Kept by code",
    "Of those, right",
    "With replayed labels",
    "Labels left out of those two",
    "Replayed, all labels",
    "With no judge",
    ...OF_PAIRS,
  ],
  faithfulness: ["`lexical` agrees", ...OF_PAIRS],
  abstained: ["Refusals found by wording", "False alarms"],
};
for (const [metric, rows] of Object.entries(tables)) {
  if (rows.length > 0) printTable(["Set", ...HEADERS[metric as Metric]], rows);
}
if (flags.floors) {
  const worst = allPairs.sort((a, b) => b.wrongLead - a.wrongLead).slice(0, 10);
  printTable(
    ["Pair", "Wrong lead"],
    worst.map(({ name, wrongLead }) => [name, wrongLead.toFixed(3)]),
  );
}
