/** The queries that an edit fixed and broke, by every metric that the verdict holds it to. */
import { existsSync } from "node:fs";
import type { Metric } from "../../metrics.ts";
import type { Row } from "../../records.ts";
import type { Flip } from "../../report/history.ts";
import type { Try } from "../../store/tries.ts";
import { truncate } from "../../text/format.ts";
import { scoresElsewhere } from "../analyze/analyze.ts";

const ANSWER_CHARS = 1000;
const ANSWERING = { name: "answering", range: [0, 1], better: "higher" } as Metric;

/** One version's rows for one query. */
interface Replies {
  question: string | null;
  /** The first. */
  answer: string | null;
  /** By metric, a value for each round that has one. */
  scores: Record<string, number[]>;
}

export async function flipsBetween(
  before: { tried: Try; version: string },
  after: { tried: Try; version: string },
): Promise<{ fixed: Flip[]; broke: Flip[] }> {
  const metrics = [after.tried.metric, ...after.tried.checked];
  const [earlier, later] = await Promise.all(
    [before, after].map((side) => repliesOf(side, metrics)),
  );
  const flips = { fixed: [] as Flip[], broke: [] as Flip[] };
  for (const [id, is] of later) {
    const was = earlier.get(id);
    if (was?.question !== is.question) continue;
    const isGood = (replies: Replies): boolean => !metrics.some((each) => isPoor(replies, each));
    const moved = (sign: number, good: Replies): Metric | undefined =>
      // To refuse in place of a wrong answer breaks nothing, and the reverse fixes nothing.
      [...metrics, ...isGood(good) ? [ANSWERING] : []].find((each) =>
        gainOf(was, is, each) === sign
      );
    const fell = moved(-1, was);
    const metric = fell ?? (isPoor(is, ANSWERING) ? undefined : moved(1, is));
    if (!metric) continue;
    flips[fell ? "broke" : "fixed"].push({
      ...{ id, question: is.question, metric: metric.name },
      answers: [was.answer, is.answer],
      scores: [meanOf(was, metric), meanOf(is, metric)],
    });
  }
  return flips;
}

/** NaN where there is no score. */
function meanOf({ scores }: Replies, { name }: Metric): number {
  return scores[name].reduce((sum, score) => sum + score, 0) / scores[name].length;
}

function isPoor(replies: Replies, metric: Metric): boolean {
  const { range, better } = metric;
  const aboveMiddle = range ? meanOf(replies, metric) - (range[0] + range[1]) / 2 : 0;
  return better === "lower" ? aboveMiddle > 0 : aboveMiddle < 0;
}

/** 1, -1, or 0 for a move of under half the range, such as one round of three going the other way. */
function gainOf(was: Replies, is: Replies, metric: Metric): number {
  const [{ range, better }, before, after] = [metric, meanOf(was, metric), meanOf(is, metric)];
  const least = (range ? range[1] - range[0] : Math.max(Math.abs(before), Math.abs(after))) / 2;
  if (!(Math.abs(after - before) >= least)) return 0;
  return Math.sign(better === "lower" ? before - after : after - before);
}

/** 1 or 0; `null` where to decline is right. */
function answering(row: Row): number | null {
  if (row.answerable === 0) return null;
  const declines = (row.abstained || row.evaded) && !(Number(row.correctness) >= 0.5);
  return Number(Boolean(row.answer) && !declines && !row.copied);
}

async function repliesOf(
  { tried, version }: { tried: Try; version: string },
  metrics: Metric[],
): Promise<Map<string, Replies>> {
  const byId = new Map<string, Replies>();
  if (!existsSync(tried.rows)) return byId;
  const names = [...metrics, ANSWERING].map(({ name }) => name);
  await scoresElsewhere({ results: tried.rows }).eachRow((row) => {
    if (row.version !== version) return;
    // A copy, because each text is a view of its piece of the file, and would keep it in memory.
    const { scores } = byId.getOrInsertComputed(row.query_id, () =>
      structuredClone({
        question: row.question ?? null,
        answer: row.answer ? truncate(row.answer, ANSWER_CHARS) : null,
        scores: Object.fromEntries(names.map((name) => [name, []])),
      }));
    for (const name of names) {
      const score = name === ANSWERING.name ? answering(row) : row[name];
      if (typeof score === "number") scores[name].push(score);
    }
  });
  return byId;
}
