/** The schedule of an early-stopping run: Kim-DeMets spending α·t² over ten equal steps. */
import { normalBound, normalCdf } from "./distributions.ts";
import { POLICY } from "./policy.ts";
import { threshold } from "./search.ts";

export const LOOKS = 10;

/** The looks that a run of this many queries (or groups) takes, and how many each one sees. */
export function lookSizes(plannedUnits: number): { number: number; units: number }[] {
  return Array.from({ length: LOOKS }, (_, index) => ({
    number: index + 1,
    units: Math.ceil((index + 1) * plannedUnits / LOOKS),
  })).filter(({ number, units }) => number === LOOKS || units >= POLICY.unitsForLook);
}

const levelsByAlpha = new Map<number, number[]>();

/** The level to test at in each look, so that all ten together err with probability `alpha`. */
export function lookLevels(alpha: number): readonly number[] {
  if (!levelsByAlpha.has(alpha)) levelsByAlpha.set(alpha, integrateLevels(alpha));
  return levelsByAlpha.get(alpha)!;
}

/** A point that the running sum of standard normal steps can be at, and its probability. */
type Path = { sum: number; mass: number };

function integrateLevels(alpha: number): number[] {
  const levels = [];
  let running: Path[] = [{ sum: 0, mass: 1 }];
  for (let look = 1; look <= LOOKS; look++) {
    const allowance = alpha * (look ** 2 - (look - 1) ** 2) / LOOKS ** 2;
    const crossing = (bound: number) =>
      running.reduce((chance, { sum, mass }) => chance + 2 * mass * normalCdf(sum - bound), 0);
    const widest = normalBound(allowance) * Math.sqrt(look);
    const bound = threshold(0, widest, (bound) => crossing(bound) <= allowance);
    levels.push(2 * normalCdf(-bound / Math.sqrt(look)));
    running = stepWithin(bound, running);
  }
  return levels;
}

/** Takes one more step, and keeps the paths within ±bound, weighted by Simpson's rule. */
function stepWithin(bound: number, running: Path[]): Path[] {
  const slices = 160;
  const width = 2 * bound / slices;
  return Array.from({ length: slices + 1 }, (_, index) => {
    const sum = index * width - bound;
    let density = 0;
    for (const path of running) density += path.mass * Math.exp(-((sum - path.sum) ** 2) / 2);
    const weight = index % slices === 0 ? 1 : 2 + 2 * (index % 2);
    return { sum, mass: density / Math.sqrt(2 * Math.PI) * weight * width / 3 };
  });
}
