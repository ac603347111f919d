/** Each further try on the same queries is another chance to be lucky. */
import { total } from "./descriptive.ts";
import type { Setup } from "./setup.ts";

/** The k-th try tests a gain at α/k^1.5. At α/k, 20 rewordings of a large set win 8% of the time. */
const STEEPNESS = 1.5;

/** The share of the plain level that a gain is tested at, now or `later` runs of this size on. */
export function triesShare({ options, challengers: { length } }: Setup, later = 0): number {
  const earlier = (options.earlierTries ?? 0) + later * length;
  if (earlier === 0) return 1;
  return total(Array.from({ length }, (_, index) => (earlier + index + 1) ** -STEEPNESS));
}
