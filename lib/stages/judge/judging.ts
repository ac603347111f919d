/** One query's answers in; the same with their scores out. */
import { CallFailed } from "../../calls.ts";
import { queryOfRow } from "../../experiment/imported_run.ts";
import { hashOf } from "../../hash.ts";
import type { Answer } from "../../models/caller.ts";
import { tidy } from "../../models/prices.ts";
import type { Query, QueryRows, Row } from "../../records.ts";
import { marksOf } from "../../scorers/marks.ts";
import type { AskJudge, CallFunction, Sample, Score, Scorer } from "../../scorers/scorer.ts";
import type { Scoring } from "../../scorers/scoring.ts";
import { structureOf } from "../../tables/literals.ts";
import { afterThinking } from "../../text/thinking.ts";
import type { Runner } from "../run/runner.ts";
import { judgeAsker } from "./judge_model.ts";
import { scorerAskers } from "./own_scorers.ts";

const AS_GOOD_AS_ITSELF: Score = { value: 0.5, reason: "each challenger is compared with this" };

/** Gives a function that scores all the answers to one query, by adding to their rows. */
export async function judger(
  scoring: Scoring,
  runner: Runner,
  versions: string[],
): Promise<(answered: QueryRows) => Promise<void>> {
  const { scorers, model } = scoring;
  const { baseline = versions[0], abstentions } = runner.settings;
  const yardstick = versions.length > 2 ? baseline : undefined;
  const askModel = model && judgeAsker(model, await runner.routes.toModel(model), runner);
  const askScorer = await scorerAskers(scorers, runner);

  return async ({ query, rows }) => {
    // Within a round, a question that two answers share is asked once, and counted with the first.
    const asked = new Map<string, Promise<Answer<unknown>>>();
    const paidFor = new Set<Answer<unknown>>();
    const judged = await Promise.all(rows.map(async (row) => {
      const round = row.round ?? 1;
      const used: Answer<unknown>[] = [];
      async function once<T>(key: unknown, asking: () => Promise<Answer<T>>): Promise<T> {
        const answer = await asked.getOrInsertComputed(hashOf(round, key), asking);
        used.push(answer);
        return answer.value as T;
      }
      const ask: AskJudge = (question) =>
        once(question.messages, () => askModel!(question, query.id, round));
      const sample = sampleOf(row, query, rivalOf(row, rows, yardstick));
      const scores = await Promise.all(scorers.map((scorer) => {
        const { name, method } = scorer.metric;
        const reason = scorer.whyNot?.(sample?.query ?? queryOfRow(row, query));
        if (reason) return { value: null, applies: false, reason } satisfies Score;
        if (method === "pairwise" && row.version === yardstick) return AS_GOOD_AS_ITSELF;
        if (!sample) {
          return { value: null, reason: `no answer: ${row.error ?? "the cell is blank"}` };
        }
        const call: CallFunction = (input) =>
          once([name, input], () => askScorer.get(name)!(input, round));
        const score = scorer.score(sample, ask, call);
        return score instanceof Promise ? score.catch((error) => asMissing(error, scorer)) : score;
      }));
      return { row, sample, scores, used };
    }));

    for (const { row, sample, scores, used } of judged) {
      scorers.forEach(({ metric }, at) => addScore(row, metric.name, scores[at]));
      // Marks that a row came with are those of another judging.
      row.abstained =
        row.evaded =
        row.copied =
        row.answerable =
          null;
      Object.assign(row, marksOf(row, abstentions, scoring.correctness?.isAnswer));
      const stance = scores.find(({ stance }) => stance)?.stance;
      if (stance) await takeStance(row, sample!, stance, scorers);
      if (!model && askScorer.size === 0) continue;
      row.judge_cost = totalCost(used.filter((each) => !paidFor.has(each) && paidFor.add(each)));
    }
  };
}

/** A judge knows a refusal in any words. But an answer that matches its ground truth is none. */
async function takeStance(
  row: Row,
  sample: Sample,
  stance: Score["stance"],
  scorers: Scorer[],
): Promise<void> {
  const isRight = Number(row.correctness) >= 0.5;
  row.evaded = +(stance === "evades" && !isRight && !row.abstained);
  if (stance !== "declines" || isRight) return;
  row.abstained = 1;
  if (sample.query.__assertions) return;
  for (const { metric, score } of scorers.filter(({ metric }) => metric.method === "match")) {
    addScore(row, metric.name, await score({ ...sample, declines: true }, undefined as never));
  }
}

function totalCost(answers: Answer<unknown>[]): number | null {
  const total = answers.reduce((sum, { cost }) => sum + (cost.billed ?? NaN), 0);
  return Number.isNaN(total) ? null : tidy(total);
}

function sampleOf(row: Row, query: Query, rival?: Row): Sample | undefined {
  if (typeof row.answer !== "string") return undefined;
  return {
    query: queryOfRow(row, query),
    context: row.context ?? query.context,
    answer: afterThinking(row.answer),
    steps: structureOf(row.steps ?? undefined),
    rival: typeof rival?.answer === "string" ? afterThinking(rival.answer) : undefined,
  };
}

function asMissing(error: unknown, { own }: Scorer): Score {
  if (!(error instanceof CallFailed)) throw error;
  return { value: null, reason: own ? error.message : `the judge failed: ${error.message}` };
}

/** The other version's row of the same round: among more than two versions, the yardstick's. */
function rivalOf({ round, version }: Row, rows: Row[], yardstick?: string): Row | undefined {
  return rows.find((other) =>
    other.round === round && other.version !== version &&
    other.version === (yardstick ?? other.version)
  );
}

function addScore(row: Row, metric: string, { value, reason, applies, details = {} }: Score): void {
  row[metric] = value;
  row[`${metric}_reason`] = reason;
  row[`${metric}_applies`] = applies === false ? 0 : undefined;
  for (const [key, detail] of Object.entries(details)) row[`${metric}_${key}`] = detail;
}
