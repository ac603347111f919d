/** What an experiment will take, before any call. */
import { versionsAnswering } from "../../experiment/experiment.ts";
import { judgeCallsAnAnswer, type Scoring } from "../../scorers/scoring.ts";
import { DEFAULT_MAX_TOKENS, type FullSettings } from "../../experiment/settings.ts";
import { likelyInputTokens, likelyTokensOf, mostUsageOf, tierOf } from "../../models/model.ts";
import { BATCH_DISCOUNT, tariffOf } from "../../models/prices.ts";
import type { QueryRows, Row } from "../../records.ts";
import { moments, orNull } from "../../stats/descriptive.ts";
import { requestsOf } from "../run/answering.ts";
import { answersHad } from "./answers_had.ts";
import type { Prepared } from "./prep.ts";

/** Of the whole run. A cost is in USD, and `null` when a price is unknown. */
export interface CostEstimate {
  answers: number;
  /** Of those, how many the series has already, and what the rest will likely cost. */
  reused?: { answers: number; restCost: number | null };
  /** At most: refusals and repeated answers take none. */
  judgeCalls: number;
  /** The judge's part of `likelyCost`. */
  judgeCost?: number | null;
  likelyCost: number | null;
  /** With every answer as long as its limit allows. */
  highCost: number | null;
}

/** Up to here every query is counted, and beyond it this many stand for the rest. */
const SAMPLE_SIZE = 1000;
const USUAL_ANSWER_TOKENS = 150;
const JUDGE_INSTRUCTION_TOKENS = 270;
const JUDGE_REPLY_TOKENS = 100;

function spreadOver<T>(items: T[]): T[] {
  const step = Math.ceil(items.length / SAMPLE_SIZE);
  return items.filter((_, index) => index % step === 0);
}

/** `answerTokens` gives a version's usual answer, where a pilot has measured it. */
export async function estimateRun(
  experiment: Prepared,
  answerTokens: (version: string) => number | undefined = () => undefined,
): Promise<CostEstimate> {
  const { settings, queries, rounds, scoring, versions } = experiment;
  const answers = queries.length * rounds * (settings.design === "paired" ? versions.length : 1);
  const sample = spreadOver(queries);
  const versionsOf = versionsAnswering(experiment);
  const judgeCost = await judgeCostEstimator(scoring, settings);
  const now = new Date();
  using had = answersHad(experiment);
  let [likely, high, reused, rest, judging] = [0, 0, 0, 0, 0];

  for (const version of versions) {
    const requestFor = version.kind === "function" ? undefined : requestsOf(version);
    const tariff = version.model && await tariffOf(version.model, settings);
    const limit = version.kind === "function"
      ? settings.maxTokens ?? DEFAULT_MAX_TOKENS
      : mostUsageOf(requestFor!(sample[0], 0)).output;
    const tier = version.kind === "chat" ? tierOf(version) : undefined;
    const usual = answerTokens(version.name) ?? Math.min(limit, USUAL_ANSWER_TOKENS);
    for (const query of sample.filter((query) => versionsOf(query).includes(version))) {
      const input = requestFor ? likelyInputTokens(requestFor(query, 0)) : 0;
      const costAt = (output: number): number =>
        ((version.kind === "function" ? version.maxCost : tariff!({ input, output, tier }, now)) ??
          NaN) +
        judgeCost(query, output);
      likely += costAt(usual);
      high += costAt(limit);
      judging += judgeCost(query, usual);
      const share = had.shareOf(version, query);
      reused += share;
      if (share < 1) rest += costAt(usual) * (1 - share);
    }
  }

  const scale = rounds * queries.length / sample.length * (settings.batch ? BATCH_DISCOUNT : 1);
  return {
    answers,
    ...reused > 0 &&
      {
        reused: {
          answers: Math.round(reused * rounds * queries.length / sample.length),
          restCost: orNull(rest * scale),
        },
      },
    judgeCalls: answers * judgeCallsAnAnswer(scoring),
    judgeCost: orNull(judging * scale),
    likelyCost: Number.isNaN(likely) ? null : likely * scale,
    highCost: Number.isNaN(high) ? null : high * scale,
  };
}

/** Of judging answers that are there already. */
export async function estimateJudging(
  answered: QueryRows[],
  scoring: Scoring,
  settings: FullSettings,
): Promise<CostEstimate> {
  const answers = answered.reduce((sum, { rows }) => sum + rows.length, 0);
  const judgeCost = await judgeCostEstimator(scoring, settings);
  const costs = spreadOver(answered)
    .flatMap(({ rows }) => rows.map((row) => judgeCost(row, likelyTokensOf(row.answer ?? ""))));
  const cost = orNull(moments(costs).mean * answers);
  return {
    answers,
    judgeCalls: answers * judgeCallsAnAnswer(scoring),
    likelyCost: cost,
    highCost: cost && 2 * cost,
  };
}

/** Gives USD for judging one answer of some length; NaN when the price is unknown. */
async function judgeCostEstimator(
  scoring: Scoring,
  settings: FullSettings,
): Promise<(query: Pick<Row, "question" | "context">, answerTokens: number) => number> {
  if (!scoring.model) return () => 0;
  const tariff = await tariffOf(scoring.model, settings);
  const tier = tierOf({ params: settings.judgeParams });
  return ({ question, context }, answerTokens) => {
    const input = JUDGE_INSTRUCTION_TOKENS + likelyTokensOf([question, context]) + answerTokens;
    const one = tariff({ input, output: JUDGE_REPLY_TOKENS, tier }, new Date()) ?? NaN;
    return one * judgeCallsAnAnswer(scoring);
  };
}
