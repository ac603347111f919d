/** Shortens long texts, so that a page's size stays bounded. */
import { counted } from "../../text/format.ts";

/** Characters of users' and models' text in one page. Past it, the longest texts are shortened. */
const TEXT_BUDGET = 16_000_000;
const LONGEST_TEXT = 32_000;

/** Keeps both ends, since a conclusion stands last, and says how much is gone between them. */
export function shortened(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, Math.floor(limit * 0.7)).replace(/[\ud800-\udbff]$/, "");
  const end = text.slice(-Math.ceil(limit * 0.3)).replace(/^[\udc00-\udfff]/, "");
  const gone = text.length - start.length - end.length;
  return `${start} [… ${counted(gone, "character")} left out …] ${end}`;
}

/** The longest that a text may be for all to fit the budget; `null` if all fit whole. */
export function lengthLimit(lengths: number[]): number | null {
  const total = (limit: number) => lengths.reduce((sum, each) => sum + Math.min(each, limit), 0);
  let limit = LONGEST_TEXT;
  while (limit > 200 && total(limit) > TEXT_BUDGET) limit = Math.floor(limit * 0.8);
  return lengths.some((length) => length > limit) ? limit : null;
}
