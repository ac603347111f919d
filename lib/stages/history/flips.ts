/** The queries that an edit fixed and broke, by every metric that the verdict holds it to. */
import { inputOf, inputParts } from "../../experiment/input.ts";
import { type Metric, scoreMetric } from "../../metrics.ts";
import type { QueryRows, Row } from "../../records.ts";
import type { Flips } from "../../report/history.ts";
import { isUnchanged } from "./rows.ts";

const ANSWERING = scoreMetric("answering", "measurement");

/** One version in one try. */
export interface Side {
  version: string;
  queries: Map<string, QueryRows>;
}

/** A query's mean on one metric, before and after. NaN where there is no score. */
interface Move {
  metric: Metric;
  scores: [number, number];
}

export function flipsBetween(before: Side, after: Side, metrics: Metric[]): Flips {
  const flips: Flips = { compared: 0, fixed: [], broke: [] };
  for (const [id, later] of after.queries) {
    const earlier = before.queries.get(id);
    if (!earlier || !isUnchanged(earlier.query, later.query)) continue;
    const was = earlier.rows.filter(({ version }) => version === before.version);
    const is = later.rows.filter(({ version }) => version === after.version);
    if (was.length === 0 || is.length === 0) continue;
    flips.compared++;

    const moves = metrics.map((metric) => moveOf(was, is, metric));
    const answering = moveOf(was, is, ANSWERING);
    // To refuse in place of a wrong answer breaks nothing, and the reverse fixes nothing.
    const withAnswering = (side: 0 | 1): Move[] =>
      moves.some((move) => isPoor(move, side)) ? moves : [...moves, answering];
    const fall = withAnswering(0).find((move) => gainOf(move) < 0);
    const rise = isPoor(answering, 1)
      ? undefined
      : withAnswering(1).find((move) => gainOf(move) > 0);
    const move = fall ?? rise;
    if (!move) continue;
    flips[fall ? "broke" : "fixed"].push({
      id,
      question: later.query.question ?? null,
      input: inputParts(inputOf(later.query)),
      answers: [firstAnswer(was), firstAnswer(is)],
      metric: move.metric.name,
      scores: move.scores,
    });
  }
  return flips;
}

function firstAnswer(rows: Row[]): string | null {
  return rows.find(({ answer }) => answer)?.answer ?? null;
}

/** People's labels stand in for the judge's scores where both sides have them. */
function moveOf(was: Row[], is: Row[], metric: Metric): Move {
  const meansOf = (score: (row: Row) => unknown): Move["scores"] =>
    [was, is].map((rows) => {
      const scores = rows.map(score).filter((each) => typeof each === "number");
      return scores.reduce((sum, each) => sum + each, 0) / scores.length;
    }) as Move["scores"];
  if (metric === ANSWERING) return { metric, scores: meansOf(answeringOf) };
  const labels = meansOf((row) => row[`${metric.name}_label`]);
  return {
    metric,
    scores: labels.some(Number.isNaN) ? meansOf((row) => row[metric.name]) : labels,
  };
}

/** 1 or 0; `null` where to decline is right. */
function answeringOf(row: Row): number | null {
  if (row.answerable === 0) return null;
  const declines = (row.abstained || row.evaded) && !(Number(row.correctness) >= 0.5);
  return Number(Boolean(row.answer) && !declines && !row.copied);
}

function isPoor({ metric: { range, better }, scores }: Move, side: 0 | 1): boolean {
  const aboveMiddle = range ? scores[side] - (range[0] + range[1]) / 2 : 0;
  return better === "lower" ? aboveMiddle > 0 : aboveMiddle < 0;
}

/** 1, -1, or 0 for a move of under half the range, such as one round of three going the other way. */
function gainOf({ metric: { range, better }, scores: [before, after] }: Move): number {
  const least = (range ? range[1] - range[0] : Math.max(Math.abs(before), Math.abs(after))) / 2;
  if (!(Math.abs(after - before) >= least)) return 0;
  return Math.sign(better === "lower" ? before - after : after - before);
}
