/** The result of `noise`, and its report. */
import type { Noise } from "../stats/power.ts";
import { type Block, code, heading, list, paragraph, table } from "./blocks.ts";
import {
  counted,
  formatCount,
  formatInterval,
  formatScore,
  signed,
  UNKNOWN,
} from "../text/format.ts";

/** One temperature at one set size. */
export interface NoiseRun extends Noise {
  temperature: number | null;
  queries: number;
}

/** The floor and the bar are those of the first run: the first temperature, on the largest set. */
export interface NoiseReport {
  metric: string;
  model: string | null;
  noiseFloor: number | null;
  bar: number | null;
  runs: NoiseRun[];
  notes: string[];
}

export function noiseBlocks({ metric, model, runs, notes }: NoiseReport): Block[] {
  const header = ["Temperature", "Queries", "Rounds", "Range", "Floor", "Flipped", "Copy", "Bar"];
  const rows = runs.map(({ temperature, queries, rounds, mean, floor, difference, bar }) => [
    `${temperature ?? UNKNOWN}`,
    formatCount(queries),
    (rounds?.rounds ?? [{ mean }]).map((round) => formatScore(round.mean)).join(", "),
    formatInterval(rounds?.range),
    formatScore(floor),
    formatCount(rounds?.flipped),
    signed(difference),
    formatScore(bar),
  ]);
  return [
    heading(`One prompt against itself: ${metric}`),
    table(header, rows),
    list([
      "Floor: the standard deviation of the rounds' scores. Flipped: queries that changed score.",
      "Copy: how much better a second copy of the same prompt scored, by luck alone.",
      "Bar: no smaller gain can win on this set. More queries lower it.",
      ...notes,
    ]),
    paragraph("For your README:"),
    code(readmeLine(runs[0], model)),
  ];
}

function readmeLine(
  { metric, floor, bar, queries, rounds, temperature }: NoiseRun,
  model: string | null,
): string {
  const setting = [
    model,
    temperature !== null && `temperature ${temperature}`,
    counted(queries, "query"),
    counted(rounds?.rounds.length ?? 1, "round"),
  ].filter(Boolean).join(", ");
  const rule = bar === null
    ? "This set is too small to show any change"
    : `A change must move ${metric} by more than ${formatScore(bar)} to count`;
  return `${rule} (noise floor ${floor === null ? "unknown" : formatScore(floor)}; ${setting}).`;
}
