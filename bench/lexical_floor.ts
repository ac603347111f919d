/** How often a judge's verdict on two versions is that of the labels, at each floor. */
import { LEXICAL_FLOOR } from "../lib/scorers/lexical/lexical.ts";
import {
  estimate,
  paddedTest,
  padFactor,
  plainTest,
  significantSign,
} from "../lib/stats/padded_t.ts";
import { seededRandom } from "../lib/stats/random.ts";

/** A version's answer to the context `group`. A missing score is NaN. */
export interface Scored {
  set: string;
  group: string;
  version: string;
  label: number;
  score: number;
}

const LEVEL = { alpha: 0.05, padFactor: padFactor(0.05), width: 1, ongoing: false };
const FLOORS = new Set([0, 0.1, 0.15, LEXICAL_FLOOR, 0.25]);
const RESAMPLES = 500;

/** Prints the verdicts on these contexts, and on contexts drawn from them with replacement. */
export function printFloors(answers: Scored[]) {
  const sets = [...Map.groupBy(answers, ({ set }) => set).values()]
    .map((set) => [...Map.groupBy(set, ({ group }) => group).values()]);
  const random = seededRandom(1);
  const redrawn = (contexts: Scored[][]) =>
    contexts.map(() => contexts[Math.floor(random() * contexts.length)]);
  const pairs = sets.flatMap(pairsOf);
  const resamples = Array.from({ length: RESAMPLES }, () => sets.map(redrawn).flatMap(pairsOf));

  console.log("| Floor | Wrong winners | Winners found | Resamples: none wrong | half found |");
  console.log("| --- | --- | --- | --- | --- |");
  for (const floor of FLOORS) {
    const { wrong, found, winners } = verdictsAt(floor, pairs);
    const others = resamples.map((resample) => verdictsAt(floor, resample));
    const shares = [
      others.filter((other) => other.wrong === 0),
      others.filter((other) => 2 * other.found >= other.winners),
    ].map((some) => `${(100 * some.length / RESAMPLES).toFixed(0)}%`);
    const cells = [floor, `${wrong} of ${pairs.length}`, `${found} of ${winners}`, ...shares];
    console.log(`| ${cells.join(" | ")} |`);
  }
  const wrongLeads = pairs.filter(({ lead, trueLead }) => lead * trueLead < 0);
  const largest = Math.max(0, ...wrongLeads.map(({ lead }) => Math.abs(lead)));
  console.log(
    `\nThe largest lead of a version that the labels put behind: ${largest.toFixed(3)}\n`,
  );
}

/** Every two versions of a set. The labels' winners are the plain test's, which finds more. */
function pairsOf(contexts: Scored[][]) {
  const versions = [...new Set(contexts.flat().map(({ version }) => version))];
  const between = (a: string, b: string, column: "label" | "score") => {
    const valuesOf = (name: string) =>
      Float64Array.from(
        contexts,
        (rows) => rows.find((row) => row.version === name)?.[column] ?? NaN,
      );
    return estimate("paired", valuesOf(a), valuesOf(b), true);
  };
  return versions.flatMap((a, i) =>
    versions.slice(i + 1).map((b) => {
      const [judged, labelled] = [between(a, b, "score"), between(a, b, "label")];
      return {
        lead: judged.difference,
        winner: significantSign(paddedTest(judged, LEVEL)),
        trueLead: labelled.difference,
        trueWinner: significantSign(plainTest(labelled, LEVEL.alpha)),
      };
    })
  );
}

function verdictsAt(floor: number, pairs: ReturnType<typeof pairsOf>) {
  const named = pairs.filter(({ lead, winner }) => winner !== 0 && Math.abs(lead) > floor);
  return {
    wrong: named.filter(({ winner, trueLead }) => winner * trueLead < 0).length,
    found: named.filter(({ winner, trueWinner }) => winner === trueWinner).length,
    winners: pairs.filter(({ trueWinner }) => trueWinner !== 0).length,
  };
}
