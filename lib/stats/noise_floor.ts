/** How much a version's score wobbles from round to round, and the rule that decides by it. */
import { indexesWhere, moments } from "./descriptive.ts";
import { TOLERANCE } from "./scale.ts";
import type { Setup } from "./setup.ts";
import type { Table } from "./table.ts";
import type { RoundNoise, Ruling, VersionSummary } from "./verdict.ts";

const FLIPPED_IDS_KEPT = 50;

/** `null` with under two scored rounds: the floor is then unknown, not 0. */
export function roundNoise(table: Table, version: string, scores: Float64Array): RoundNoise | null {
  const roundOfRow = table.column("round");
  if (!roundOfRow) return null;
  const rows = table.rowsOf(version, indexesWhere(scores, Number.isFinite))
    .filter((row) => !Number.isNaN(roundOfRow[row]));
  const rounds = [...Map.groupBy(rows, (row) => roundOfRow[row])].map(([round, own]) => (
    { round, mean: moments(own.map((row) => scores[row])).mean, scored: own.length }
  )).sort((a, b) => a.round - b.round);
  if (rounds.length < 2) return null;

  const { queryOfRow, queryIds } = table;
  const lastScores = new Float64Array(queryIds.length);
  for (const row of rows) lastScores[queryOfRow[row]] = scores[row];
  const differing = rows.filter((row) =>
    Math.abs(scores[row] - lastScores[queryOfRow[row]]) > TOLERANCE
  );
  const flipped = [...new Set(differing.map((row) => queryOfRow[row]))].map((at) => queryIds[at]);
  const means = Float64Array.from(rounds, ({ mean }) => mean).sort();
  const { n, mean, variance } = moments(means);
  return {
    rounds,
    mean,
    range: [means[0], means[n - 1]],
    floor: Math.sqrt(variance * (n - 1) / n),
    flipped: flipped.length,
    flippedIds: flipped.sort().slice(0, FLIPPED_IDS_KEPT),
  };
}

/** A difference above the baseline's floor wins; one inside it is a tie. */
export function floorRuling(setup: Setup, versions: Record<string, VersionSummary>): Ruling {
  const { mean, noise } = versions[setup.baseline];
  const gains = setup.challengers
    .map((version) => ((versions[version].mean ?? NaN) - (mean ?? NaN)) * setup.direction);
  const standings = gains.map((gain) => {
    if (!noise || Number.isNaN(gain)) return "open";
    if (Math.abs(gain) <= noise.floor + TOLERANCE) return "unproven_tie";
    return gain > 0 ? "better" : "worse";
  });
  const inconclusive = noise ? "too_few" : "floor_unknown";
  return { standings, gains, reasons: { win: "above_floor", tie: "within_floor", inconclusive } };
}
