/** Fits the lexical judge's weights to labelled answers. */
import { numberOf } from "../lib/hash.ts";
import { scoreOf, WEIGHTS } from "../lib/scorers/lexical/lexical.ts";
import type { Signs } from "../lib/scorers/lexical/signs.ts";

/** A labelled answer. Those of one `group` share a context, and stay in one fold. */
export interface Example {
  set: string;
  group: string;
  label: 0 | 1;
  signs: Signs;
}

const FITTED = (Object.keys(WEIGHTS) as (keyof Signs)[]).filter((name) =>
  name !== "wrongSentences"
);
const FOLDS = 5;
const STEPS = 800;
const STEP_SIZE = 2;
const MOMENTUM = 0.95;

/**
 * One logistic regression for all sets, scaled so that even odds fall at a weighted sum of 1.
 * Within a set both labels weigh the same, and a set weighs the square root of its size.
 */
export function fit(examples: Example[]): Signs {
  const sets = Map.groupBy(examples, ({ set }) => set);
  const classes = Map.groupBy(examples, ({ set, label }) => `${set} ${label}`);
  const rows = examples.map(({ set, label, signs }) => ({
    x: [1, ...FITTED.map((name) => -signs[name])],
    label,
    weight: Math.sqrt(sets.get(set)!.length) / classes.get(`${set} ${label}`)!.length,
  }));
  const totalWeight = rows.reduce((sum, row) => sum + row.weight, 0);

  const slopes = rows[0].x.map(() => 0);
  let velocity = slopes.map(() => 0);
  for (let step = 0; step < STEPS; step++) {
    // The weight of one answer pulls each slope toward 0, since some signs go together.
    velocity = velocity.map((speed, i) => MOMENTUM * speed - STEP_SIZE * slopes[i] / rows.length);
    for (const { x, label, weight } of rows) {
      const odds = Math.exp(x.reduce((sum, value, i) => sum + value * slopes[i], 0));
      const push = STEP_SIZE * (label - odds / (1 + odds)) * weight / totalWeight;
      for (let i = 0; i < x.length; i++) velocity[i] += push * x[i];
    }
    velocity.forEach((speed, i) => slopes[i] += speed);
  }
  const fitted = FITTED.map((name, i) => [name, slopes[i + 1] / slopes[0]]);
  return { ...WEIGHTS, ...Object.fromEntries(fitted) };
}

/** Each example's score, from weights that were fitted without its group. */
export function crossValidatedScores(examples: Example[]): number[] {
  const folds = examples.map(({ group }) => numberOf(group) % FOLDS);
  const weights = Array.from(
    { length: FOLDS },
    (_, fold) => fit(examples.filter((_, i) => folds[i] !== fold)),
  );
  return examples.map(({ signs }, i) => scoreOf(signs, weights[folds[i]]));
}
