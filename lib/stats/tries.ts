/** Each further try on the same queries is another chance to be lucky. */
import { total } from "./descriptive.ts";
import { POLICY } from "./policy.ts";
import type { Setup } from "./setup.ts";

/** The share of the plain level that a gain is tested at, now or `later` runs of this size on. */
export function triesShare({ options, challengers: { length } }: Setup, later = 0): number {
  const earlier = (options.earlierTries ?? 0) + later * length;
  if (earlier === 0) return 1;
  return total(
    Array.from({ length }, (_, index) => (earlier + index + 1) ** -POLICY.triesExponent),
  );
}
