/** One query's answers in; the same with their scores out. */
import type { Scoring } from "../../experiment/scoring.ts";
import { hashOf } from "../../hash.ts";
import { CallFailed } from "../../calls.ts";
import type { Answer } from "../../models/caller.ts";
import { tidy } from "../../models/prices.ts";
import { NOT_APPLICABLE, type Query, type Row } from "../../records.ts";
import { isAnswerable, isRefusal } from "../../text/refusals.ts";
import { buildScorers, type NamedScorer, type ScorerFunction } from "../../scorers/mod.ts";
import type { AskJudge, JudgeQuestion, Sample, Score, Scorer } from "../../scorers/scorer.ts";
import { afterThinking } from "../../text/thinking.ts";
import type { Runner } from "../run/runner.ts";
import { judgeAsker } from "./judge_model.ts";

/** An answer, and the query that it answers. */
export interface Answered {
  row: Row;
  query: Query;
}

const AS_GOOD_AS_ITSELF: Score = { value: 0.5, reason: "each challenger is compared with this" };

/** Gives a function that scores all the answers to one query, by adding to their rows. */
export async function judger(
  scoring: Scoring,
  runner: Runner,
  versions: string[],
): Promise<(answers: Answered[]) => Promise<Row[]>> {
  const { abstentions } = runner.settings;
  const scorers = buildScorers({ ...scoring, abstentions, scorers: await namedScorers(runner) });
  const { model } = scoring;
  const isPairwise = scoring.pairwiseMetrics.length > 0;
  const yardstick = versions.length > 2 ? runner.settings.baseline ?? versions[0] : undefined;
  const askModel = model && judgeAsker(model, await runner.routes.toModel(model), runner);

  function scoresOf(answered: Answered, all: Answered[], ask: AskJudge): Promise<Score[]> {
    const { row } = answered;
    const sample = sampleOf(answered, isPairwise ? rivalOf(row, all, yardstick) : undefined);
    return Promise.all(scorers.map((scorer) => {
      if (scorer.pairwise && row.version === yardstick) return AS_GOOD_AS_ITSELF;
      const score = sample ? scorer.score(sample, ask) : unanswered(scorer, answered);
      return score instanceof Promise ? score.catch(asMissing) : score;
    }));
  }

  return async (answers) => {
    const asked = new Map<string, Promise<Answer<unknown>>>();
    const used = answers.map((): Answer<unknown>[] => []);
    const scores = await Promise.all(
      answers.map((answered, index) =>
        scoresOf(answered, answers, async <T>(question: JudgeQuestion<T>) => {
          const round = answered.row.round ?? 1;
          const answer = await asked.getOrInsertComputed(
            hashOf(round, question.messages),
            () => askModel!(question, answered.query.id, round),
          );
          used[index].push(answer);
          return answer.value as T;
        })
      ),
    );

    const paidFor = new Set<Answer<unknown>>();
    return answers.map(({ row, query: { ground_truth: truths } }, index) => {
      scorers.forEach(({ name }, at) => addScore(row, name, scores[index][at]));
      row.abstained = typeof row.answer === "string" ? +isRefusal(row.answer, abstentions) : null;
      row.answerable = truths ? +isAnswerable(truths, abstentions) : null;
      // A call that two answers shared is counted with the first.
      if (model) {
        row.judge_cost = totalCost(used[index].filter((a) => !paidFor.has(a) && paidFor.add(a)));
      }
      return row;
    });
  };
}

function totalCost(answers: Answer<unknown>[]): number | null {
  const total = answers.reduce((sum, { cost }) => sum + (cost.billed ?? NaN), 0);
  return Number.isNaN(total) ? null : tidy(total);
}

function sampleOf({ row, query }: Answered, rival?: Row): Sample | undefined {
  if (typeof row.answer !== "string") return undefined;
  return {
    query,
    context: row.context ?? query.context,
    answer: afterThinking(row.answer),
    rival: typeof rival?.answer === "string" ? afterThinking(rival.answer) : undefined,
  };
}

function unanswered({ name }: Scorer, { row, query }: Answered): Score {
  const reason = name === "correctness" && !query.ground_truth
    ? `${NOT_APPLICABLE}: no ground truth`
    : `no answer: ${row.error ?? "the cell is blank"}`;
  return { value: null, reason };
}

function asMissing(error: unknown): Score {
  if (!(error instanceof CallFailed)) throw error;
  return { value: null, reason: `the judge failed: ${error.message}` };
}

/** The other version's row of the same round: among more than two versions, the yardstick's. */
function rivalOf({ round, version }: Row, all: Answered[], yardstick?: string): Row | undefined {
  return all.map(({ row }) => row).find((other) =>
    other.round === round && other.version !== version &&
    other.version === (yardstick ?? other.version)
  );
}

function addScore(row: Row, metric: string, { value, reason, applies, details = {} }: Score): void {
  row[metric] = value;
  row[`${metric}_reason`] = applies === false ? `${NOT_APPLICABLE}: ${reason}` : reason;
  for (const [key, detail] of Object.entries(details)) row[`${metric}_${key}`] = detail;
}

/** The columns that judging adds, in order. */
export function scoreColumns({ metrics, judge, model, pairwiseMetrics }: Scoring): string[] {
  const scores = [...new Set(["faithfulness", "correctness", "abstained", ...metrics])];
  return [
    ...scores,
    "answerable",
    ...model ? ["judge_cost"] : [],
    ...metrics.map((metric) => `${metric}_reason`),
    ...judge === "claims" ? ["faithfulness_claims"] : [],
    ...pairwiseMetrics.map((metric) => `${metric}_disagreed`),
  ];
}

async function namedScorers({ settings, routes }: Runner): Promise<Record<string, NamedScorer>> {
  const scorers: Record<string, NamedScorer> = {};
  for (const [name, scorer] of Object.entries(settings.scorers ?? {})) {
    if (scorer.function) {
      const loaded = await routes.load(scorer.function);
      const call = async (sample: unknown) => (await loaded.call(sample)).value;
      scorers[name] = { ...scorer, function: call as ScorerFunction };
    } else scorers[name] = scorer as NamedScorer;
  }
  return scorers;
}
