/** One query's answers in; the same with their scores out. */
import type { Scoring } from "../experiment/scoring.ts";
import { hashOf, numberOf } from "../hash.ts";
import { CallFailed, type ChatRequest, type Reply } from "../models/call.ts";
import type { Answer, Route } from "../models/caller.ts";
import type { Model } from "../models/model.ts";
import { tidy } from "../models/prices.ts";
import { NOT_APPLICABLE, type Query, type Row } from "../records.ts";
import { isAnswerable, isRefusal } from "../scorers/abstention.ts";
import { buildScorers, type NamedScorer, type ScorerFunction } from "../scorers/mod.ts";
import type { AskJudge, JudgeQuestion, Sample, Score, Scorer } from "../scorers/scorer.ts";
import { afterThinking } from "../scorers/thinking.ts";
import type { Runner } from "./runner.ts";

/** An answer, and the query that it answers. */
export interface Answered {
  row: Row;
  query: Query;
}

/** A judge that was cut off gets four times the room, up to this. */
const MOST_JUDGE_TOKENS = 16_384;
const AS_GOOD_AS_ITSELF: Score = { value: 0.5, reason: "each challenger is compared with this" };
const REMINDER = "Reply with the JSON object alone, in exactly the form that was asked for.";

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

function addScore(row: Row, metric: string, { value, reason, details = {} }: Score): void {
  row[metric] = value;
  row[`${metric}_reason`] = reason;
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

function judgeAsker(model: Model, route: Route<ChatRequest>, { caller, settings }: Runner) {
  /** The room that this judge's thinking has turned out to need. */
  let thinkingRoom = 0;
  const params = (model.params || settings.judgeParams) &&
    { ...model.params, ...settings.judgeParams };

  return <T>(question: JudgeQuestion<T>, query: string, round: number): Promise<Answer<T>> => {
    const { messages, schema, maxTokens, read } = question;
    const seed = numberOf(settings.seed, query, round);
    const request = {
      model: model.requestName,
      messages,
      temperature: 0,
      maxTokens,
      seed,
      schema,
      params,
    };
    let room = Math.max(maxTokens, thinkingRoom);

    function reword(rejected?: Reply): ChatRequest {
      if (rejected?.finishReason === "length") {
        room = Math.min(4 * room, MOST_JUDGE_TOKENS);
        if (!afterThinking(rejected.text).trim()) thinkingRoom = Math.max(thinkingRoom, room);
      } else if (rejected) {
        // At temperature 0 the same request would get the same reply.
        const last = messages.at(-1)!;
        const reminded = messages.with(-1, { ...last, content: `${last.content}\n\n${REMINDER}` });
        return { ...request, messages: reminded, maxTokens: room };
      }
      return { ...request, maxTokens: room };
    }

    function readWhole(text: string, { finishReason }: Reply): T {
      if (finishReason === "length") throw new Error("its reply was cut off");
      return read(text);
    }

    return caller.ask({ purpose: "judge", query, round, route, request, reword, read: readWhole });
  };
}
