// What changed on a query between the baseline and another version. `query` and `measures` are
// those of `PageData`, in page_data.ts; `version` and `at` are indexes.

/** By measure: above 0 for a gain, in units of the measure's scale; `null` without a pair. */
export function queryGains(query, version, measures) {
  const [before, after] = [query.sides[0], query.sides[version]];
  return measures.map(({ direction, scale }, at) => {
    if (!after?.changes || before.values[at] === null || after.values[at] === null) return null;
    return after.changes[at]
      ? (direction || 1) * (after.values[at] - before.values[at]) / scale
      : 0;
  });
}

/** Whether the version answered less than the baseline, or not at all. That earns nothing. */
export function withheld(query, version, measures) {
  const at = measures.findIndex(({ kind }) => kind === "answering");
  const [before, after] = [query.sides[0]?.values[at], query.sides[version]?.values[at]];
  return after !== null && (after === 0 || after < before);
}

/**
 * The gain on one measure or, with `at` below 0, on all: any loss is then a regression, whatever
 * else was gained. Where correctness is known it says what a refusal cost, which may be nothing.
 */
export function queryGain(query, version, measures, at) {
  const gains = queryGains(query, version, measures);
  const labelled = measures.some(({ name }, at) => name === "correctness" && gains[at] !== null);
  const counts = ({ kind, direction }) =>
    direction !== 0 && (kind === "score" || kind === "answering" && !labelled);
  const own = gains.filter((gain, each) =>
    gain !== null && (at < 0 ? counts(measures[each]) : each === at)
  );
  if (own.length === 0) return null;
  const losses = own.filter((gain) => gain < 0);
  const total = (losses.length > 0 ? losses : own).reduce((sum, gain) => sum + gain);
  const unearned = total > 0 && (at < 0 || isJudged(measures[at])) &&
    withheld(query, version, measures);
  return unearned ? 0 : total;
}

export function isJudged({ kind, direction }) {
  return kind === "score" && direction !== 0;
}
