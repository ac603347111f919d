/** A stand-in for your app. Import your own code here, and call it in `answer`, which may be async. */

/** A row of queries.csv. */
interface Query {
  question: string;
  context: string;
}

/** It also has the version's model, temperature, round and seed. */
interface Version {
  params: { sentences: number };
}

export function answer(query: Query, { params }: Version) {
  const quoted = query.context.split(/(?<=\.) /).slice(0, params.sentences);
  // Text alone will do. Add what you have of context, usage, model, steps and metrics.
  return { answer: quoted.join(" "), metrics: { sentences: quoted.length } };
}
