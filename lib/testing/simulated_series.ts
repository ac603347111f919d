/** Looking more than once: by trying again, by racing, and by labelling until it is settled. */
import { scoreMetric } from "../metrics.ts";
import { defaultDecision } from "../stats/advice.ts";
import { decideTable } from "../stats/decide.ts";
import { moments } from "../stats/descriptive.ts";
import { type Random, seededRandom } from "../stats/random.ts";
import { SCENARIOS } from "../stats/scenarios.ts";
import { Table } from "../stats/table.ts";
import { trialOf } from "../stats/trial.ts";
import type { TrialOptions, Verdict } from "../stats/verdict.ts";
import type { Row } from "../records.ts";
import { stopEarly } from "./early_stop.ts";
import { rowsOf, shareOf } from "./simulated_advice.ts";

const metrics = [scoreMetric("score", "match")];

function verdictOn(queries: Row[][], options?: Partial<TrialOptions>): Verdict {
  return decideTable(Table.from(queries.flat(), ["score"]), { metrics, ...options });
}

/** The verdict's winner alone, which is several times quicker. */
function winnerOf(baseline: number[], challenger: number[], earlierTries: number): string | null {
  const table = new Table(["score"]);
  challenger.forEach((score, query) => {
    table.add({ query_id: `${query}`, version: "v1", score: baseline[query] });
    table.add({ query_id: `${query}`, version: "v2", score });
  });
  return defaultDecision(trialOf(table, { metrics, earlierTries })).winner;
}

/** Queries that are answered right or wrong. Each gives the score of a version with some true gain. */
function drawQueries(count: number, random: Random): ((gain: number) => number)[] {
  return Array.from({ length: count }, () => {
    const answer = SCENARIOS[0].draw(random);
    // The scenario's gains are made on the hard queries; a loss is a share of the right answers.
    return (gain) => gain < 0 && random() < -gain / 0.625 ? 0 : answer(true, Math.max(0, gain))!;
  });
}

/**
 * How often some rewording with this true `gain` wins, of those from try `from` to try `to`.
 * The baseline's answers are reused, as a series does. Without `counted`, each is a first try.
 */
export function rewordings(
  runs: number,
  { queries, from = 1, to = 20, gain = 0, counted = true }: {
    queries: number;
    from?: number;
    to?: number;
    gain?: number;
    counted?: boolean;
  },
): number {
  const random = seededRandom(1);
  return shareOf(runs, () => {
    const drawn = drawQueries(queries, random);
    const baseline = drawn.map((answer) => answer(0));
    return Array.from({ length: to - from + 1 }).some((_, index) => {
      const challenger = drawn.map((answer) => answer(gain));
      return winnerOf(baseline, challenger, counted ? from - 1 + index : 0) === "v2";
    });
  });
}

/** How often an equal challenger wins when 100 queries are topped up by 50, to 600. */
export function topUps(runs: number, counted = true): number {
  const random = seededRandom(1);
  return shareOf(runs, () => {
    const drawn = drawQueries(600, random);
    const [a, b] = [0, 0].map((gain) => drawn.map((answer) => answer(gain)));
    return Array.from({ length: 11 })
      .some((_, index) => winnerOf(a, b.slice(0, 100 + 50 * index), counted ? index : 0) === "v2");
  });
}

/** Challengers with these true gains, the first being `v2`, on 400 queries. */
export function race(runs: number, gains: number[]) {
  const random = seededRandom(1);
  const results = Array.from({ length: runs }, () => {
    const rows = drawQueries(400, random)
      .map((answer, query) =>
        rowsOf(query, [0, ...gains].map((gain) => ({ score: answer(gain) })))
      );
    return { ...stopEarly(rows, { metrics }), full: verdictOn(rows) };
  });
  const mean = (of: (result: typeof results[0]) => number) => moments(results.map(of)).mean;
  const named = ({ winner }: Verdict) => Number(gains[0] > 0 ? winner === "v2" : winner !== null);
  return {
    calls: mean(({ calls }) => calls),
    /** The true winner or, where there is none, any. */
    named: mean(({ verdict }) => named(verdict)),
    namedByFullRun: mean(({ full }) => named(full)),
  };
}

/**
 * Equals, under a judge that passes 30% of the challenger's wrong answers. Labels are added, `step`
 * at a time or else look by look, until it is settled. How often that ends with a winner.
 */
export function labelling(runs: number, queries: number, step?: number): number {
  const random = seededRandom(1);
  return shareOf(runs, () => {
    const truths = drawQueries(queries, random).map((answer) => [answer(0), answer(0)]);
    const judged = truths.map(([a, b]) => [a, random() < 0.3 ? 1 : b]);
    for (let count = 20;;) {
      const rows = judged.map((scores, query) =>
        rowsOf(
          query,
          scores.map((score, side) => (
            { score, score_label: query < count ? truths[query][side] : null }
          )),
        )
      );
      const { labels, winner } = verdictOn(rows, { labelsInLooks: true });
      if (labels!.settled) return winner !== null;
      count = step ? count + step : labels!.nextLook!;
    }
  });
}
