/** Enough for the answers that are under way at once. */
const KEPT = 512;

/** A pure function that keeps its latest results: several readers ask about one text in turn. */
export function remembered<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new Map<Key, Value>();
  return (key) => {
    if (results.size > KEPT) results.clear();
    return results.getOrInsertComputed(key, compute);
  };
}
