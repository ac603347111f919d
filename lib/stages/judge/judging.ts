/** Scores all the answers to one query. */
import { CallFailed } from "../../calls.ts";
import { queryOfRow } from "../../experiment/imported_run.ts";
import type { Answer } from "../../models/caller.ts";
import { tidy } from "../../models/prices.ts";
import type { Query, QueryRows, Row } from "../../records.ts";
import { judgeStance } from "../../scorers/judges/stance.ts";
import { markAnswer, takeStance } from "../../scorers/marks.ts";
import type { AskJudge, CallFunction, Sample, Score, Scorer } from "../../scorers/scorer.ts";
import { hasJudge, type Scoring } from "../../scorers/scoring.ts";
import { structureOf } from "../../tables/literals.ts";
import { afterThinking } from "../../text/thinking.ts";
import type { Runner } from "../run/runner.ts";
import { judgeAsker } from "./judge_model.ts";
import { scorerAskers } from "./own_scorers.ts";

const AS_GOOD_AS_ITSELF: Score = { value: 0.5, reason: "each challenger is compared with this" };

/** A query's calls, by their request. Each is made once, and charged to its first row. */
type Calls = Map<string, { answer: Promise<Answer<unknown>>; firstRow: number }>;

/**
 * Gives a function that scores all the answers to one query, by adding to their rows. Most runs
 * score most answers by code, so it makes a promise only where it makes a call.
 */
export async function judger(
  scoring: Scoring,
  runner: Runner,
  versions: string[],
): Promise<(answered: QueryRows) => void | Promise<void>> {
  const { scorers, model, correctness } = scoring;
  const { baseline = versions[0], abstentions } = runner.settings;
  const opponent = versions.length > 2 ? baseline : undefined;
  const askModel = model && judgeAsker(model, await runner.routes.toModel(model), runner);
  const askScorer = await scorerAskers(scorers, runner);
  const mayPay = Boolean(model) || askScorer.size > 0;
  const marking = {
    abstentions,
    correctness,
    hasJudge: Boolean(model) && hasJudge(runner.settings),
  };
  const byTruth = scorers.filter(({ metric }) =>
    ["faithfulness", "correctness"].includes(metric.name)
  );
  const comparesPairs = scorers.some(({ metric }) => metric.method === "pairwise");

  function scoreRow({ query, rows }: QueryRows, at: number, calls: Calls): void | Promise<void> {
    const row = rows[at];
    const round = row.round ?? 1;
    async function once<T>(key: unknown[], asking: () => Promise<Answer<T>>): Promise<T> {
      const call = calls.getOrInsertComputed(
        JSON.stringify(key),
        () => ({ answer: asking(), firstRow: at }),
      );
      call.firstRow = Math.min(call.firstRow, at);
      return (await call.answer).value as T;
    }
    const ask: AskJudge = (question) => {
      const inRound = question.isSharedByRounds ? 1 : round;
      return once([inRound, question.messages], () => askModel!(question, query.id, inRound));
    };
    const own = queryOfRow(row, query);
    const sample = sampleOf(row, own, comparesPairs ? rivalOf(row, rows, opponent) : undefined);

    function scoreBy(scorer: Scorer): Score | Promise<Score> {
      const { name, method } = scorer.metric;
      const reason = scorer.whyNot?.(own);
      if (reason) return { value: null, applies: false, reason };
      if (method === "pairwise" && row.version === opponent) return AS_GOOD_AS_ITSELF;
      if (!sample) return { value: null, reason: `no answer: ${row.error ?? "the cell is blank"}` };
      const call: CallFunction = (input) =>
        once([round, name, input], () => askScorer.get(name)!(input, round));
      const score = scorer.score(sample, ask, call);
      return score instanceof Promise ? score.catch((error) => asMissing(error, scorer)) : score;
    }
    // Under `--judge reference`, faithfulness is correctness by another name.
    const shared = scoring.judge === "reference" ? scoreBy(byTruth[0]) : undefined;
    const scores = scorers.map((each) => shared && byTruth.includes(each) ? shared : scoreBy(each));

    function record(scores: Score[]): void | Promise<void> {
      scorers.forEach(({ metric }, i) => addScore(row, metric.name, scores[i]));
      const stance = scores.find(({ stance }) => stance)?.stance;
      if (!markAnswer(row, sample, stance, marking)) return;
      return judgeStance(sample!, ask).catch(asMissing)
        .then(({ stance }) => stance && takeStance(row, stance));
    }
    return scores.some((score) => score instanceof Promise)
      ? Promise.all(scores).then(record)
      : record(scores as Score[]);
  }

  return (answered) => {
    const calls: Calls = new Map();
    const pending = answered.rows.map((row, at) => {
      if (mayPay) row.judge_cost = 0;
      return scoreRow(answered, at, calls);
    });
    if (pending.some(Boolean)) {
      return Promise.all(pending).then(() => addCosts(answered.rows, calls));
    }
  };
}

async function addCosts(rows: Row[], calls: Calls): Promise<void> {
  for (const { answer, firstRow } of calls.values()) {
    // A call that failed has its cost counted as wasted, and not with a row.
    const billed = await answer.then(({ cost }) => cost.billed, () => 0);
    const row = rows[firstRow];
    row.judge_cost = billed === null || row.judge_cost === null
      ? null
      : tidy(row.judge_cost! + billed);
  }
}

function sampleOf(row: Row, query: Query, rival?: Row): Sample | undefined {
  if (typeof row.answer !== "string") return undefined;
  return {
    query,
    context: row.context ?? query.context,
    answer: afterThinking(row.answer),
    steps: structureOf(row.steps ?? undefined),
    rival: typeof rival?.answer === "string" ? afterThinking(rival.answer) : undefined,
  };
}

function asMissing(error: unknown, scorer?: Scorer): Score {
  if (!(error instanceof CallFailed)) throw error;
  return {
    value: null,
    reason: scorer?.own ? error.message : `the judge failed: ${error.message}`,
  };
}

/** The row to compare with, in the same round: the baseline's, if there are over two versions. */
function rivalOf({ round, version }: Row, rows: Row[], opponent?: string): Row | undefined {
  return rows.find((other) =>
    other.round === round && other.version !== version &&
    other.version === (opponent ?? other.version)
  );
}

function addScore(row: Row, metric: string, { value, reason, applies, details }: Score): void {
  row[metric] = value;
  row[`${metric}_reason`] = reason;
  row[`${metric}_applies`] = applies === false ? 0 : undefined;
  for (const key in details) row[`${metric}_${key}`] = details[key];
}
