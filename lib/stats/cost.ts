/** Which version is cheaper. */
import { moments, orNull } from "./descriptive.ts";
import { compare } from "./layout.ts";
import { paddedTest, significantSign } from "./padded_t.ts";
import type { Setup } from "./setup.ts";
import type { Comparison, Decision, Verdict } from "./verdict.ts";

/** The first measure that every version has, so that dollars never meet tokens. */
export function costBasisOf({ table, order }: Setup): Verdict["costBasis"] {
  return (["uncached_cost", "cost", "tokens"] as const)
    .find((name) => order.every((version) => table.values(version, name).length > 0)) ?? null;
}

export function costTest(setup: Setup, basis: string, version: string): Comparison["cost"] {
  const { table, units, baseline, level } = setup;
  const [a, b] = [baseline, version].map((name) => units.means(name, table.column(basis)));
  const result = paddedTest(compare(setup, [a, b], false), { ...level, width: 0 });
  const sign = significantSign(result);
  return {
    ...result,
    ratio: orNull(moments(b).mean / moments(a).mean),
    cheaper: sign === 0 ? null : sign < 0 ? version : baseline,
  };
}

const ROUNDING = 1 + 1e-9;

type Recommendation = Pick<Decision, "recommended" | "recommendedBecause">;

/**
 * The cheapest; within 1% of it, the shortest prompt; then the baseline. A saving that may be chance
 * counts only with a shorter prompt behind it, or a prompt would replace itself half the time.
 */
export function breakTie(setup: Setup, tied: string[]): Recommendation {
  const { table, baseline, options: { promptLengths } } = setup;
  const basis = costBasisOf(setup);
  const meanOf = (version: string, column: string) => moments(table.values(version, column)).mean;
  const cheapest = basis ? least(tied, (version) => meanOf(version, basis), 1.01) : tied;
  const lengthOf = (version: string) =>
    promptLengths?.[version] ?? meanOf(version, "prompt_tokens");
  const isLucky = (version: string) =>
    !(lengthOf(version) * ROUNDING < lengthOf(baseline)) &&
    costTest(setup, basis!, version)!.cheaper !== version;
  const lucky = tied.includes(baseline) && !cheapest.includes(baseline)
    ? cheapest.filter(isLucky)
    : [];
  if (lucky.length > 0) {
    const next = breakTie(setup, tied.filter((version) => !lucky.includes(version)));
    return next.recommended === baseline ? { ...next, recommendedBecause: "baseline" } : next;
  }
  if (cheapest.length === 1) return { recommended: cheapest[0], recommendedBecause: "cheaper" };
  const shortest = least(cheapest, lengthOf, ROUNDING);
  if (shortest.length > 1 && shortest.includes(baseline)) {
    return { recommended: baseline, recommendedBecause: "baseline" };
  }
  const because = shortest.length < cheapest.length ? "shorter_prompt" : "cheaper";
  return { recommended: shortest[0], recommendedBecause: because };
}

/** The versions within a factor of the smallest size; all of them when a size is unknown. */
function least(versions: string[], sizeOf: (version: string) => number, factor: number): string[] {
  const sizes = versions.map(sizeOf);
  const limit = Math.min(...sizes) * factor;
  return limit >= 0 ? versions.filter((_, index) => sizes[index] <= limit) : versions;
}
