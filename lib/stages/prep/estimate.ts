/** What an experiment will take, before any call. */
import { versionsAnswering } from "../../experiment/experiment.ts";
import { contentPart } from "../../experiment/attachments.ts";
import { queryOfRow } from "../../experiment/imported_run.ts";
import { inputOf, inputParts } from "../../experiment/input.ts";
import { judgeCallsOf, type Scoring } from "../../scorers/scoring.ts";
import { DEFAULT_MAX_TOKENS, type FullSettings } from "../../experiment/settings.ts";
import type { Version } from "../../experiment/versions.ts";
import { likelyInputTokens, likelyTokensOf, mostUsageOf, tierOf } from "../../models/model.ts";
import { BATCH_DISCOUNT, tariffOf } from "../../models/prices.ts";
import type { Query, QueryRows } from "../../records.ts";
import { orNull, total } from "../../stats/descriptive.ts";
import { afterThinking } from "../../text/thinking.ts";
import { requestsOf } from "../run/answering.ts";
import { reusableShares, wereScored } from "./reusable_answers.ts";
import type { Prepared } from "./prep.ts";

/** An estimate for the whole run. A cost is in USD, and `null` when a price is unknown. */
export interface CostEstimate {
  answers: number;
  /** How many answers can be reused, and the judge calls and cost that remain. */
  reused?: { answers: number; restJudgeCalls: number; restCost: number | null };
  /** An upper bound: answers that code scores, bare refusals and repeats need no call. */
  judgeCalls: number;
  /** The judge's part of `likelyCost`. */
  judgeCost: number | null;
  likelyCost: number | null;
  /** The cost if every answer is as long as its token limit allows. */
  highCost: number | null;
}

/** A larger query set is estimated from a sample of at most this size. */
const SAMPLE_SIZE = 1000;
const USUAL_ANSWER_TOKENS = 150;
const JUDGE_INSTRUCTION_TOKENS = 330;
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
  const sample = spreadOver(queries);
  const versionsOf = versionsAnswering(experiment);
  const judgeCallCost = await judgeCallPricer(scoring, settings);
  const shares = reusableShares(experiment, sample);
  const areScored = shares.size > 0 && wereScored(experiment);
  const now = new Date();
  const sum = { likely: 0, high: 0, judging: 0, judgeCalls: 0, reused: 0, rest: 0, restCalls: 0 };

  for (const version of versions) {
    const requestFor = version.kind === "chat" ? requestsOf(version) : undefined;
    const tariff = version.model && await tariffOf(version.model, settings);
    const limit = requestFor
      ? mostUsageOf(requestFor(sample[0], 0)).output
      : settings.maxTokens ?? DEFAULT_MAX_TOKENS;
    const usual = answerTokens(version.name) ?? Math.min(limit, USUAL_ANSWER_TOKENS);

    for (const [at, query] of sample.entries()) {
      if (!versionsOf(query).includes(version)) continue;
      const input = requestFor ? likelyInputTokens(requestFor(query, 0)) : 0;
      const [likely, high] = [usual, limit].map((output) =>
        (version.kind === "chat"
          ? tariff!({ input, output, tier: tierOf(version) }, now)
          : version.maxCost) ?? NaN
      );
      const shareOf = (each: Version): number => shares.get(each)?.[at] ?? 0;
      const share = shareOf(version);
      let [calls, restCalls] = [0, 0];
      for (const scorer of scoring.scorers) {
        // A pair is compared anew when either of its answers is new.
        const old = scorer.metric.method === "pairwise"
          ? Math.min(...versions.map(shareOf))
          : share;
        const own = judgeCallsOf(scorer, query);
        calls += own;
        restCalls += areScored ? own * (1 - old) : own;
      }
      const callCost = judgeCallCost(query);
      sum.likely += likely + callCost(calls, usual);
      sum.high += high + callCost(calls, limit);
      sum.judging += callCost(calls, usual);
      sum.judgeCalls += calls;
      sum.reused += share;
      sum.rest += (share < 1 ? likely * (1 - share) : 0) + callCost(restCalls, usual);
      sum.restCalls += restCalls;
    }
  }

  const scale = rounds * queries.length / sample.length;
  const count = (sampled: number): number => Math.round(sampled * scale);
  const usd = (sampled: number): number | null =>
    orNull(sampled * scale * (settings.batch ? BATCH_DISCOUNT : 1));
  const reused = {
    answers: count(sum.reused),
    restJudgeCalls: count(sum.restCalls),
    restCost: usd(sum.rest),
  };
  return {
    answers: queries.length * rounds * (settings.design === "paired" ? versions.length : 1),
    ...sum.reused > 0 && { reused },
    judgeCalls: count(sum.judgeCalls),
    judgeCost: usd(sum.judging),
    likelyCost: usd(sum.likely),
    highCost: usd(sum.high),
  };
}

/** Estimates the judging of existing answers. Those that code can score cost nothing. */
export async function estimateJudging(
  answered: QueryRows[],
  scoring: Scoring,
  settings: FullSettings,
): Promise<CostEstimate> {
  const judgeCallCost = await judgeCallPricer(scoring, settings);
  const sample = scoring.model ? spreadOver(answered) : [];
  let [judgeCalls, cost] = [0, 0];
  for (const { query, rows } of sample) {
    for (const row of rows.filter(({ answer }) => typeof answer === "string")) {
      const [own, answer] = [queryOfRow(row, query), afterThinking(row.answer!)];
      const calls = total(scoring.scorers.map((scorer) => judgeCallsOf(scorer, own, answer)));
      judgeCalls += calls;
      if (calls > 0) cost += judgeCallCost(own, row.context)(calls, likelyTokensOf(answer));
    }
  }
  const scale = answered.length / Math.max(1, sample.length);
  return {
    answers: total(answered.map(({ rows }) => rows.length)),
    judgeCalls: Math.round(judgeCalls * scale),
    judgeCost: orNull(cost * scale),
    likelyCost: orNull(cost * scale),
    highCost: orNull(2 * cost * scale),
  };
}

/** USD for some calls to the judge about an answer of some length; NaN when the price is unknown. */
type JudgeCost = (calls: number, answerTokens: number) => number;

async function judgeCallPricer(
  { model }: Scoring,
  settings: FullSettings,
): Promise<(query: Query, context?: string | null) => JudgeCost> {
  if (!model) return () => () => 0;
  const tariff = await tariffOf(model, settings);
  const [tier, now] = [tierOf({ params: settings.judgeParams }), new Date()];
  return (query, context = query.context) => {
    const input = inputOf(query, context);
    const material = [inputParts(input), input.attachments.map(contentPart), query.ground_truth];
    const fixed = JUDGE_INSTRUCTION_TOKENS + likelyTokensOf(material);
    return (calls, answerTokens) =>
      calls &&
      calls *
        (tariff({ input: fixed + answerTokens, output: JUDGE_REPLY_TOKENS, tier }, now) ?? NaN);
  };
}
