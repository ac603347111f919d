/** The queries that an edit fixed and broke, from the table of numbers that a verdict uses. */
import { inputOf, inputParts } from "../../experiment/input.ts";
import { type Metric, scoreMetric } from "../../metrics.ts";
import type { QueryRows } from "../../records.ts";
import { type Flips, isByLabels } from "../../report/history.ts";
import { nonAnswersOf } from "../../stats/non_answers.ts";
import { Table } from "../../stats/table.ts";
import type { Try } from "../../store/tries.ts";

export const SIDES = ["before", "after"];

/** A query's mean on one metric, before and after. NaN where there is no score. */
interface Move {
  metric: Metric;
  scores: number[];
}

/** `shared` has rows of the two `SIDES`. `tried` is the later try, whose metrics count. */
export function flipsAmong(shared: QueryRows[], tried: Try): Flips {
  const metrics = [tried.metric, ...tried.checked];
  // A query's group may have changed between the tries, which must not make it two queries.
  const ungrouped = shared.flatMap(({ rows }) => rows.map((row) => ({ ...row, group: undefined })));
  const table = Table.from(ungrouped, metrics.map(({ name }) => name));
  const byLabels = isByLabels(tried);
  // One wrong field barely moves a JSON record's score, so each field is its own metric here.
  const fields = byLabels ? [] : [...table.fields].sort().map((path) => `field: ${path}`);
  const answered = nonAnswersOf(table, SIDES, metrics)?.all.map((missed) => 1 - missed) ?? null;
  const measure = (metric: Metric, column = table.column(metric.name)) => (
    { metric, means: SIDES.map((side) => table.means(side, column)) }
  );
  const measures = [
    measure(scoreMetric("answering", "measurement"), answered),
    measure(tried.metric, table.column(tried.metric.name + (byLabels ? "_label" : ""))),
    ...tried.checked.map((metric) => measure(metric)),
    ...fields.map((name) => measure(scoreMetric(name, "match"))),
  ];

  const flips: Flips = { compared: 0, fixed: [], broke: [] };
  for (const [place, { query, rows }] of shared.entries()) {
    const [answering, ...moves] = measures.map(({ metric, means }): Move => (
      { metric, scores: means.map((side) => side[place]) }
    ));
    // Labels overrule the judge here, so skip a query that nobody labelled.
    if (byLabels && moves[0].scores.some(Number.isNaN)) continue;
    flips.compared++;
    // To refuse in place of a wrong answer breaks nothing, and the reverse fixes nothing.
    const withAnswering = (side: number): Move[] =>
      moves.some((move) => isPoor(move, side)) ? moves : [...moves, answering];
    const fall = withAnswering(0).find((move) => gainOf(move) < 0);
    const rise = !isPoor(answering, 1) && withAnswering(1).find((move) => gainOf(move) > 0);
    const move = fall ?? rise;
    if (!move) continue;
    flips[fall ? "broke" : "fixed"].push({
      id: query.id,
      question: query.question ?? null,
      input: inputParts(inputOf(query)),
      answers: SIDES.map((side) =>
        rows.find((row) => row.version === side && row.answer)?.answer ?? null
      ),
      metric: move.metric.name,
      scores: move.scores,
    });
  }
  return flips;
}

function isPoor({ metric: { range, better }, scores }: Move, side: number): boolean {
  const aboveMiddle = range ? scores[side] - (range[0] + range[1]) / 2 : 0;
  return better === "lower" ? aboveMiddle > 0 : aboveMiddle < 0;
}

/** 1, -1, or 0 for a move of under half the range, such as one round of three going the other way. */
function gainOf({ metric: { range, better }, scores: [before, after] }: Move): number {
  const least = (range ? range[1] - range[0] : Math.max(Math.abs(before), Math.abs(after))) / 2;
  if (!(Math.abs(after - before) >= least)) return 0;
  return Math.sign(better === "lower" ? before - after : after - before);
}
