/** How much a version's score wobbles from round to round, and the rule that decides by it. */
import { moments } from "./descriptive.ts";
import { TOLERANCE } from "./scale.ts";
import type { Setup } from "./setup.ts";
import { INAPPLICABLE, type Table } from "./table.ts";
import type { RoundNoise, Ruling, VersionSummary } from "./verdict.ts";

const FLIPPED_IDS_KEPT = 50;

/** The noise between rounds; `null` with under two scored rounds, as it is then unknown, not 0. */
export function roundNoise(table: Table, version: string, scores: Float64Array): RoundNoise | null {
  const roundOfRow = table.column("round");
  if (!roundOfRow) return null;
  const { versionOfRow, queryOfRow, queryIds } = table;
  const wanted = table.versions.list.indexOf(version);
  const totals = new Map<number, { sum: number; scored: number }>();
  const firstScores = new Float64Array(queryIds.length).fill(NaN);
  const flips = new Uint8Array(queryIds.length);
  for (let row = 0; row < table.size; row++) {
    const score = scores[row], round = roundOfRow[row], query = queryOfRow[row];
    if (versionOfRow[row] !== wanted || !(score < INAPPLICABLE) || Number.isNaN(round)) continue;
    let total = totals.get(round);
    if (!total) totals.set(round, total = { sum: 0, scored: 0 });
    total.sum += score;
    total.scored++;
    if (Number.isNaN(firstScores[query])) firstScores[query] = score;
    else if (Math.abs(score - firstScores[query]) > TOLERANCE) flips[query] = 1;
  }
  if (totals.size < 2) return null;

  const rounds = [...totals]
    .map(([round, { sum, scored }]) => ({ round, mean: sum / scored, scored }))
    .sort((a, b) => a.round - b.round);
  const means = Float64Array.from(rounds, ({ mean }) => mean).sort();
  const { n, mean, variance } = moments(means);
  const flipped = queryIds.filter((_, query) => flips[query]);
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
