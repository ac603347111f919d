/** Finds the passages of a long context that are relevant to some answers, by shared words. */

/** A shorter context is shown whole: reading it is quicker than unfolding it. */
const LEAST_CONTEXT_CHARS = 700;
const LEAST_FOLDED_CHARS = 100;
/** The most context sentences that one sentence of an answer is matched to. */
const MOST_SOURCES = 3;
/** Words are compared by this many first letters, as a crude stemmer for any language. */
const STEM_CHARS = 5;

export interface Passage {
  text: string;
  /** Whether the passage shares words with an answer, which it may support or contradict. */
  bears: boolean;
}

/** The whole context in order, or `undefined` where nothing is worth folding away. */
export function passagesOf(context: string, answers: string[]): Passage[] | undefined {
  if (context.length < LEAST_CONTEXT_CHARS) return undefined;
  const sentences = sentencesOf(context);
  const stems = sentences.map(stemsOf);
  const counts = new Map<string, number>();
  for (const own of stems) for (const stem of own) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  // The rarer a word is in the context, the more it says: inverse document frequency.
  const weightOf = (shared: Set<string>): number =>
    [...shared].reduce((sum, stem) => sum + Math.log(sentences.length / counts.get(stem)!), 0);
  const ofOneRareWord = Math.log(sentences.length);

  const bearing = new Set<number>();
  for (let left of answers.flatMap(sentencesOf).map(stemsOf)) {
    for (let sources = 0; sources < MOST_SOURCES; sources++) {
      const weights = stems.map((own) => weightOf(own.intersection(left)));
      const best = weights.reduce((best, weight, at) => weight > weights[best] ? at : best, 0);
      if (weights[best] <= (sources === 0 ? 0 : ofOneRareWord)) break;
      bearing.add(best);
      left = left.difference(stems[best]);
    }
  }
  const runs = joined(sentences.map((text, at) => ({ text, bears: bearing.has(at) })));
  const passages = joined(
    runs.map(({ text, bears }) => ({ text, bears: bears || text.length < LEAST_FOLDED_CHARS })),
  );
  return passages.length > 1 ? passages : undefined;
}

/** A record in JSON has no sentences, so it is cut before each of its keys. */
function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?]\s+|[。！？\n])(?!\s)|(?<=, ?)(?=["'][^"']{1,40}["']:)/);
}

function stemsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/\p{sc=Han}{1,2}|[[\p{L}\p{M}\d]--\p{sc=Han}]+/gv) ?? [];
  return new Set(words.map((word) => word.slice(0, STEM_CHARS)));
}

function joined(passages: Passage[]): Passage[] {
  const runs: Passage[] = [];
  for (const passage of passages) {
    const last = runs.at(-1);
    if (last?.bears === passage.bears) last.text += passage.text;
    else runs.push({ ...passage });
  }
  return runs;
}
